"""Small pictures of regions in their surroundings, all at one scale and in one polarity."""

import math

import numpy as np

from scenetext_core.compiled import fast_kernel
from scenetext_core.geometry import Array
from scenetext_core.localization.neural.features import letter_sizes
from scenetext_core.localization.regions.planes import Planes
from scenetext_core.localization.regions.regions import Regions

SIDE = 32
CONTEXT = 3  # letter sizes across a patch
_SHARE = np.float32(1 / SIDE**2)  # of each pixel


def pyramid_level(step: Array | float, planes: Planes) -> Array:
    """The level at which samples `step` pixels apart neither skip strokes nor blur them."""
    return np.clip(np.log2(np.multiply(step, 1.3)), 0, len(planes.pyramid) - 1).astype(int)


def region_patches(planes: Planes, regions: Regions) -> Array:
    """(regions, 32, 32, 3) of `uint8`: likeness to the region's color, other color, and the region itself."""
    patches = np.empty((len(regions), SIDE, SIDE, 3), np.uint8)
    steps = letter_sizes(regions) * (CONTEXT / SIDE)
    levels = pyramid_level(steps, planes)
    for level in np.unique(levels):
        rows, shrink = np.flatnonzero(levels == level), np.float32(0.5**level)
        _sample(planes.pyramid[level], regions.box * shrink, steps * shrink, regions.color, rows, patches)
    return patches


@fast_kernel
def _sample(pixels: Array, boxes: Array, steps: Array, colors: Array, rows: Array, patches: Array) -> None:
    rgb, stretched = np.empty((3, SIDE * SIDE), np.float32), np.empty((2 * SIDE, 3, SIDE), np.float32)
    places, inside = np.empty((2, SIDE), np.float32), np.empty((2, SIDE), np.float32)
    for row in rows:
        for axis in range(2):
            low, high = boxes[row, axis], boxes[row, axis + 2]
            for k in range(SIDE):
                offset = (k + 0.5 - SIDE / 2) * steps[row]
                places[axis, k] = min(max((low + high) / 2 + offset - 0.5, 0), pixels.shape[1 - axis] - 1)
                inside[axis, k] = min(max(((high - low) / 2 - abs(offset)) / steps[row] + 0.5, 0), 1)
        _interpolate(pixels, places[0], places[1], stretched, rgb)
        gain = _against_ink(rgb, colors[row])
        _write(rgb, gain, inside, patches[row].reshape(-1))


@fast_kernel
def _interpolate(pixels: Array, xs: Array, ys: Array, stretched: Array, rgb: Array) -> None:
    """Bilinear, across and then down: most regions are enlarged, so few of the picture's rows are needed."""
    height, width = pixels.shape[:2]
    lefts, rights, blends = np.empty(SIDE, np.uint32), np.empty(SIDE, np.uint32), np.empty(SIDE, np.float32)
    for x in range(SIDE):
        left = np.int32(xs[x])
        lefts[x], rights[x], blends[x] = left, min(left + 1, width - 1), xs[x] - np.float32(left)
    count, latest = 0, -1
    for y in range(SIDE):
        above = int(ys[y])
        below, down = min(above + 1, height - 1), ys[y] - np.float32(above)
        for source in range(max(above, latest + 1), below + 1):
            row, out = np.uint64(source), np.uint64(count)
            for x in range(SIDE):
                for c in range(3):
                    near, far = np.float32(pixels[row, lefts[x], c]), np.float32(pixels[row, rights[x], c])
                    stretched[out, c, x] = near + blends[x] * (far - near)
            count, latest = count + 1, source
        upper, lower = np.uint64(count - 1 - (below - above)), np.uint64(count - 1)
        for c in range(3):
            for x in range(len(xs)):  # a loop of a known length would be unrolled, and not vectorized
                near, far = stretched[upper, c, x], stretched[lower, c, x]
                rgb[c, np.uint64(y * SIDE + x)] = near + down * (far - near)


@fast_kernel
def _against_ink(rgb: Array, color: Array) -> np.float32:
    """Overwrites two planes with how far each pixel lies from the mean toward `color`, and how far aside.

    Returns the gain that spreads these over a byte.
    """
    reds, greens, blues = rgb[0], rgb[1], rgb[2]
    ground_r = ground_g = ground_b = spread = np.float32(0)
    for k in range(SIDE * SIDE):
        ground_r, ground_g, ground_b = ground_r + reds[k], ground_g + greens[k], ground_b + blues[k]
    ground_r, ground_g, ground_b = ground_r * _SHARE, ground_g * _SHARE, ground_b * _SHARE
    ink_r, ink_g, ink_b = color[0] - ground_r, color[1] - ground_g, color[2] - ground_b
    length = np.float32(math.sqrt(ink_r**2 + ink_g**2 + ink_b**2) + 1e-3)
    for k in range(SIDE * SIDE):
        red, green, blue = reds[k] - ground_r, greens[k] - ground_g, blues[k] - ground_b
        along = (red * ink_r + green * ink_g + blue * ink_b) / length
        aside = red * red + green * green + blue * blue - along * along
        reds[k], greens[k] = along, np.sqrt(max(aside, np.float32(0)))
        spread += along * along
    return np.float32(128 / (length + math.sqrt(spread) / SIDE + 8))


@fast_kernel
def _write(planes: Array, gain: np.float32, inside: Array, patch: Array) -> None:
    """Every number is a `float32`, so that the loops are vectorized at full width."""
    zero, middle, full = np.float32(0), np.float32(128), np.float32(255)
    least, usual, most = np.float32(16), np.float32(32), np.float32(127)
    along, aside, box = planes[0], planes[1], planes[2]
    for y in range(SIDE):
        for x in range(inside.shape[1]):
            box[np.uint64(y * SIDE + x)] = inside[0, x] * inside[1, y]
    for k in range(SIDE * SIDE):
        likeness = along[k] * gain
        patch[np.uint64(3 * k)] = np.int32(min(max(middle + likeness, zero), full))
        patch[np.uint64(3 * k + 1)] = np.int32(min(middle + aside[k] * gain, full))
        patch[np.uint64(3 * k + 2)] = np.int32(middle + box[k] * min(max(usual + likeness, least), most))
