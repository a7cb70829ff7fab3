"""Maximally stable extremal regions of one plane, by Nistér and Stewénius's linear-time flood.

The flood takes the pixels of each region one after another. A region is therefore a slice of that order,
and any sum over it is the difference of two running totals, so nested near-copies are weeded out before
any pixel list is made. OpenCV's MSER spends most of its time making those lists.
"""

# Numba treats Python's and NumPy's numbers alike.
# mypy: disable-error-code="assignment"

from typing import NamedTuple

import numpy as np
from numba import njit

from scenetext_core.compiled import kernel
from scenetext_core.geometry import Array

LEVEL_STEP = 2  # gray levels a step; halving the levels speeds the flood and loses only noise
MIN_AREA = 10
NEAR_COPY = 0.7  # nested regions whose boxes share this much are the same thing

# Columns of the table of extremal regions. TOP and BOTTOM hold positions in the padded, flattened plane.
START, STOP, LEVEL, LEFT, TOP, RIGHT, BOTTOM, CONTRAST, PERIMETER, EULER = range(10)
# A pixel's cell holds its level and its shares, and is below -1 until the flood sees it. Once flooded, it
# holds its rank. With all that in one number, the flood takes a sixth less time.
_LEVEL_AT, _UNSEEN, _CONTRAST_BIAS = 20, -(2**31), 2**10
_LEVELS = 256 // LEVEL_STEP


class StableRegions(NamedTuple):
    """Region i is the pixels whose `rank` lies in `table[i, START]:table[i, STOP]`.

    `rank` has a border of -1 one pixel wide, and `order` lists flat positions in it by rank.
    """

    table: Array
    variation: Array
    rank: Array
    order: Array


def stable_regions(plane: Array, delta: int, max_variation: float, min_contrast: float) -> StableRegions:
    """The dark MSERs of a `uint8` plane.

    Variation is a region's relative growth over the next `delta` gray levels. Contrast is the mean step in
    gray levels across its boundary; of near-copies, the one with the most stays.
    """
    levels = np.pad(plane // LEVEL_STEP, 1, mode="edge").astype(np.int16)
    table, order = _flood(cells := _cells(levels), levels.shape[1])
    steps = max(1, round(delta / LEVEL_STEP))
    chosen, variation = _choose(table, levels.shape[1], steps, max_variation, min_contrast / LEVEL_STEP)
    return StableRegions(table[chosen], variation[chosen], cells.reshape(levels.shape), order)


@kernel
def _cells(levels: Array) -> Array:
    """Each pixel's level, and what it adds to its region's boundary contrast, perimeter and Euler number.

    Steps between two pixels of one region cancel. The Euler number is pixels - edges + 2 x 2 blocks, where
    an edge or a block belongs to the last of its pixels to be flooded.
    """
    height, width = levels.shape
    cells = np.full((height, width), -1, np.int32)
    for y in range(1, height - 1):
        above, row, below, out = levels[y - 1], levels[y], levels[y + 1], cells[y]
        has_above, has_below = y > 1, y < height - 2
        for x in range(width - 2):
            here, west, east, north, south = row[x + 1], row[x], row[x + 2], above[x + 1], below[x + 1]
            rises = (west > here) + (east > here) + (north > here) + (south > here)
            falls = (west < here) + (east < here) + (north < here) + (south < here)
            w, e = (west <= here) & (x > 0), east < here
            n, s = (north <= here) & has_above, (south < here) & has_below
            blocks = (n & w & (above[x] <= here)) + (n & e & (above[x + 2] <= here))
            blocks += (s & w & (below[x] < here)) + (s & e & (below[x + 2] < here))
            contrast = west + east + north + south - 4 * here + _CONTRAST_BIAS
            shares = (contrast << 8) + ((rises - falls + 4) << 4) + (5 - (w + e + n + s) + blocks)
            out[x + 1] = _UNSEEN + (here << _LEVEL_AT) + shares
    return cells.ravel()


@kernel
def _flood(cells: Array, width: int) -> tuple[Array, Array]:
    """Every extremal region of at least MIN_AREA pixels, each before the region that holds it."""
    base = np.zeros(_LEVELS + 1, np.int64)
    for cell in cells:
        base[np.uint64(_level(cell) + 1)] += cell < -1
    for level in range(_LEVELS):
        base[level + 1] += base[level]
    total = base[_LEVELS]
    waiting, tip = np.empty(total, np.int32), base.copy()  # one stack of shore pixels for each level
    order = np.empty(total, np.int32)
    table, found = np.empty((total, 10), np.int32), 0
    basins, depth = np.empty((258, 10), np.int64), 0  # the basins left half full on the way down
    basins[0, LEVEL] = 999

    pixel = width + 1
    level = _level(cells[pixel])
    cells[pixel] -= _UNSEEN
    count = contrast = perimeter = euler = start = contrast_0 = perimeter_0 = euler_0 = 0
    left, top, right, bottom = width, len(cells), 0, 0
    while True:
        descended = False
        for step in (1, -1, width, -width):
            cell = np.int64(cells[np.uint64(pixel + step)])
            if cell >= -1:
                continue
            other = _level(cell)
            cells[np.uint64(pixel + step)] = cell - _UNSEEN
            descended = other < level
            shore = np.uint64(level if descended else other)
            waiting[np.uint64(tip[shore])] = pixel if descended else pixel + step
            tip[shore] += 1
            if descended:
                depth += 1
                _write(basins[depth], start, 0, level, left, top, right, bottom)
                _write_sums(basins[depth], contrast_0, perimeter_0, euler_0)
                start, contrast_0, perimeter_0, euler_0 = count, contrast, perimeter, euler
                left, top, right, bottom = width, len(cells), 0, 0
                pixel, level = pixel + step, other
                break
        if descended:
            continue

        share = cells[np.uint64(pixel)]
        cells[np.uint64(pixel)], order[np.uint64(count)] = count, pixel
        count += 1
        contrast += ((share >> 8) & 4095) - _CONTRAST_BIAS
        perimeter += ((share >> 4) & 15) - 4
        euler += (share & 15) - 4
        x = np.int64(np.uint32(pixel) % np.uint32(width))
        left, top, right, bottom = min(left, x), min(top, pixel), max(right, x), max(bottom, pixel)

        if tip[np.uint64(level)] == base[np.uint64(level)]:
            if count - start >= MIN_AREA:
                _write(table[found], start, count, level, left, top, right, bottom)
                _write_sums(table[found], contrast - contrast_0, perimeter - perimeter_0, euler - euler_0)
                found += 1
            if count == total:
                return table[:found], order
            while tip[np.uint64(level)] == base[np.uint64(level)]:
                level += 1
            if level == basins[depth, LEVEL]:
                basin = basins[depth]
                depth -= 1
                start, contrast_0 = basin[START], basin[CONTRAST]
                perimeter_0, euler_0 = basin[PERIMETER], basin[EULER]
                left, top = min(left, basin[LEFT]), min(top, basin[TOP])
                right, bottom = max(right, basin[RIGHT]), max(bottom, basin[BOTTOM])
        tip[np.uint64(level)] -= 1
        pixel = np.int64(waiting[np.uint64(tip[np.uint64(level)])])


@njit(inline="always")
def _level(cell: int | np.int64) -> int | np.int64:
    return (cell >> _LEVEL_AT) & (_LEVELS - 1)


@njit(inline="always")
def _write(row: Array, start: int, stop: int, level: int, left: int, top: int, right: int, end: int) -> None:
    row[START], row[STOP], row[LEVEL] = start, stop, level
    row[LEFT], row[TOP], row[RIGHT], row[BOTTOM] = left, top, right, end


@njit(inline="always")
def _write_sums(row: Array, contrast: int, perimeter: int, euler: int) -> None:
    row[CONTRAST], row[PERIMETER], row[EULER] = contrast, perimeter, euler


@kernel
def _choose(
    table: Array, width: int, delta: int, max_variation: float, min_contrast: float
) -> tuple[Array, Array]:
    count = len(table)
    parent, heir = np.full(count, -1), np.full(count, -1)  # the heir is the largest child
    area, orphans, pending = np.empty(count, np.int64), np.empty(count, np.int64), 0
    for node in range(count):
        area[node] = table[node, STOP] - table[node, START]
        while pending and table[orphans[pending - 1], START] >= table[node, START]:
            pending -= 1
            child = orphans[pending]
            parent[child] = node
            if heir[node] < 0 or area[child] > area[heir[node]]:
                heir[node] = child
        orphans[pending] = node
        pending += 1

    variation = np.empty(count, np.float32)
    for node in range(count):
        grown = node
        while parent[grown] >= 0 and table[parent[grown], LEVEL] <= table[node, LEVEL] + delta:
            grown = parent[grown]
        variation[node] = (area[grown] - area[node]) / area[node]

    chosen, contrast, box = np.zeros(count, np.bool_), np.zeros(count), np.zeros(count)
    holder = np.full(count, -1)  # the nearest stable region round this one
    for node in range(count - 2, -1, -1):
        up, row = parent[node], table[node]
        holder[node] = up if box[up] > 0 else holder[up]
        contrast[node] = row[CONTRAST] / row[PERIMETER]
        if variation[node] > max_variation or contrast[node] < min_contrast:
            continue
        if table[up, LEVEL] == row[LEVEL] + 1 and heir[up] == node and variation[up] < variation[node]:
            continue
        down = heir[node]
        if down >= 0 and table[down, LEVEL] == row[LEVEL] - 1 and variation[down] < variation[node]:
            continue
        box[node] = (row[RIGHT] - row[LEFT] + 1) * (row[BOTTOM] // width - row[TOP] // width + 1)
        chosen[node] = True
        other = holder[node]
        while other >= 0 and box[node] >= NEAR_COPY * box[other]:
            chosen[other if contrast[node] > contrast[other] else node] = False
            other = holder[other]
    return chosen, variation
