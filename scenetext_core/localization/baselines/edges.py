"""Canny edges that are safe on any picture."""

from collections.abc import Iterator
from contextlib import contextmanager

import cv2

from scenetext_core.geometry import Array


@contextmanager
def without_ipp() -> Iterator[None]:
    """Intel's Canny, which OpenCV 5.1 uses on one thread, corrupts the heap where edges are dense.

    The switch is the calling thread's own.
    """
    was_on = cv2.ipp.useIPP()
    cv2.ipp.setUseIPP(False)
    try:
        yield
    finally:
        cv2.ipp.setUseIPP(was_on)


def canny(gray: Array, low: float, high: float, is_euclidean: bool) -> Array:
    with without_ipp():
        return cv2.Canny(gray, low, high, L2gradient=is_euclidean)
