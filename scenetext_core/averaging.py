"""Reduces a photo as OpenCV's `INTER_AREA` does, in a third of the time that it takes at odd ratios."""

import math

import numpy as np

from scenetext_core.compiled import fast_kernel
from scenetext_core.geometry import Array


def averaged(pixels: Array, size: tuple[int, int]) -> Array:
    """RGB `uint8` pixels at a smaller width and height, each the mean of the area that it covers."""
    (width, height), (full_height, full_width) = size, pixels.shape[:2]
    rows = np.ascontiguousarray(pixels).reshape(full_height, -1)
    rows.flags.writeable = False  # like every picture, or Numba would compile its kernel twice
    return _averaged(rows, *_shares(full_height, height), *_shares(full_width, width))


def _shares(full: int, count: int) -> tuple[Array, Array]:
    """For each of `count` new pixels along an axis: the first old one that it takes, and each one's share."""
    ratio = full / count
    taps, edges = min(math.ceil(ratio) + 1, full), np.arange(count + 1)[:, None] * ratio
    first = np.minimum(edges[:-1].astype(np.int64), full - taps)
    covered = np.diff((first + np.arange(taps + 1)).clip(edges[:-1], edges[1:]))
    return first.ravel().astype(np.uint64), (covered / ratio).astype(np.float32)


@fast_kernel
def _averaged(rows: Array, tops: Array, down: Array, lefts: Array, across: Array) -> Array:
    result, mixed = np.empty((len(tops), len(lefts), 3), np.uint8), np.empty(rows.shape[1], np.float32)
    colors = mixed.reshape(-1, 3)
    for y in range(len(tops)):
        mixed.fill(0.5)  # so that cutting off the fraction rounds
        for tap in range(np.uint64(down.shape[1])):
            row, share = rows[tops[y] + tap], down[y, tap]
            for at in range(len(mixed)):
                mixed[at] += share * row[at]
        for x in range(len(lefts)):
            red = green = blue = np.float32(0)
            for tap in range(np.uint64(across.shape[1])):
                column, share = lefts[x] + tap, across[x, tap]
                red += share * colors[column, 0]
                green += share * colors[column, 1]
                blue += share * colors[column, 2]
            result[y, x, 0], result[y, x, 1], result[y, x, 2] = red, green, blue
    return result
