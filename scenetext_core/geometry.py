"""Outlines of found text: n points along the top in reading direction, then n back along the bottom.

Points are (x, y), and a pixel's corners lie on whole numbers.
"""

import math
from itertools import pairwise, starmap
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


def polygon_to_json(polygon: ArrayLike) -> list[list[float]]:
    return np.round(np.asarray(polygon, float), 1).tolist()


def outline_edges(outline: Array) -> tuple[Array, Array]:
    """The top and the bottom of an outline, both in reading direction."""
    half = len(outline) // 2
    return outline[:half], outline[: half - 1 : -1]


def outline_from_edges(top: Array, bottom: Array) -> Array:
    return np.concatenate([top, bottom[::-1]])


def outline_size(outline: Array) -> tuple[float, float]:
    """Length along the middle, and mean height."""
    top, bottom = outline_edges(outline)  # too few points for NumPy to pay
    length = sum(starmap(math.dist, pairwise((top + bottom).tolist()))) / 2
    return length, sum(map(math.dist, top.tolist(), bottom.tolist(), strict=True)) / len(top)


def reading_direction(angle: float) -> Array:
    """The unit vector along a line at `angle` radians: rightwards, or downwards for a column."""
    along = np.array([np.cos(angle), np.sin(angle)])
    is_column = abs(along[0]) < 0.26
    return along if along[1 if is_column else 0] > 0 else -along


def box_around(points: Array, angle: float = 0.0) -> Array:
    """The tightest four-point outline round `points` that runs at `angle` radians."""
    along = reading_direction(angle)
    axes = np.array([along, [-along[1], along[0]]])
    local = points @ axes.T
    (left, top), (right, bottom) = local.min(axis=0), local.max(axis=0)
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]]) @ axes


def straighten(pixels: Array, outline: Array, height: int, width: int | None = None) -> Array:
    """The part of `pixels` under `outline`, unrolled into a level strip; in proportion unless given `width`.

    >>> straighten(np.zeros((50, 90), np.uint8), box_around(np.array([[0, 0], [80, 20]])), 10).shape
    (10, 40)
    """
    length, thickness = outline_size(outline)
    width = width or int(np.clip(round(length * height / max(thickness, 1e-6)), 1, 8000))
    # Sampling more finely and then averaging keeps thin strokes from falling between the samples.
    fineness = min(max(round(thickness / height), 1), 4)
    top, bottom = edges_at(outline, (np.arange(width * fineness) + 0.5) / (width * fineness))
    down = ((np.arange(height * fineness) + 0.5) / (height * fineness)).astype(np.float32)[:, None]
    x, y = (
        (top[:, axis] - 0.5).astype(np.float32) + down * (bottom - top)[:, axis].astype(np.float32)
        for axis in (0, 1)
    )
    strip = cv2.remap(pixels, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return strip if fineness == 1 else cv2.resize(strip, (width, height), interpolation=cv2.INTER_AREA)


def edges_at(outline: Array, shares: Array) -> tuple[Array, Array]:
    """Points on an outline's top and bottom at `shares` (0 to 1) of its length."""
    top, bottom = outline_edges(outline)
    if len(top) == 2:
        along = np.minimum(np.maximum(shares, 0), 1)[:, None]
        return top[0] + along * (top[1] - top[0]), bottom[0] + along * (bottom[1] - bottom[0])
    reached = np.concatenate([[0], np.hypot(*np.diff((top + bottom) / 2, axis=0).T).cumsum()])
    wanted = np.asarray(shares) * reached[-1]
    points = np.array([np.interp(wanted, reached, values) for values in (*top.T, *bottom.T)]).T
    return points[:, :2], points[:, 2:]
