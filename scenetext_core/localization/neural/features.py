"""What the networks are told about regions and about pairs of neighbors."""

import math

import numpy as np
from numba import njit

from scenetext_core.compiled import fast_kernel
from scenetext_core.geometry import Array
from scenetext_core.localization.regions.regions import Regions

SECTORS, NEIGHBORS = 8, 12
REACH = 8  # letter sizes
PAIR_FEATURES = 20
# In the order of `shape_features`, as they are named in explanations.
SHAPE_NAMES = (
    *("size", "length against width", "height against width", "stroke width", "stroke width"),
    *("stroke variation", "extent", "solidity", "number of holes", "roughness", "contrast", "stability"),
    *("length of boundary", "length of boundary", "balance", "balance", "slant", "slant"),
    *("color plane", "polarity", "brightness", "color", "contrast", "likeness to a neighbor"),
    "likeness to a neighbor",
)


def letter_sizes(regions: Regions) -> Array:
    """About the height of a letter, whether the region is a thin I, a round O or a joined word."""
    return np.minimum(regions.major, np.maximum(1.3 * regions.minor, 8 * regions.stroke))


def shape_features(regions: Regions) -> Array:
    width, height = regions.size.T
    lean = np.abs(regions.centroid - regions.box[:, :2] - regions.size / 2) / regions.size
    by_left = np.argsort(regions.box[:, 0], kind="stable")
    unlikeness = np.empty((len(regions), 2), np.float32)
    unlikeness[by_left] = _unlikeness(_traits(regions)[by_left])
    columns = [
        np.log(regions.major) - 3,
        np.log(regions.major / regions.minor),
        np.log(height / width),
        np.log(regions.stroke) - 1,
        np.log(regions.stroke / regions.major) + 1.5,
        2 * np.minimum(regions.stroke_variation, 2),
        3 * regions.extent - 1.5,
        3 * regions.solidity - 2,
        np.log1p(regions.holes),
        10 * regions.jitter - 1,
        np.log(regions.contrast) - 2.5,
        3 * regions.variation,
        np.log(regions.outer_length / regions.major) - 1,
        np.log(regions.perimeter * regions.stroke / regions.area),
        *(5 * lean.T),
        np.cos(2 * regions.angle),
        np.abs(np.sin(2 * regions.angle)),
        regions.plane > 0,
        regions.is_light,
        regions.color.mean(axis=1) / 64 - 2,
        np.ptp(regions.color, axis=1) / 64,
        np.log(regions.contrast / (np.median(regions.contrast) if len(regions) else 1)),
        *(unlikeness.T - 2),
    ]
    return np.stack(columns, axis=1, dtype=np.float32)


def neighbor_features(regions: Regions) -> tuple[Array, Array]:
    """Each region's neighbors (itself in the unused places), and the features of each such pair."""
    traits = _traits(regions)
    by_top = np.argsort(regions.box[:, 1], kind="stable")
    neighbors = np.empty((len(regions), NEIGHBORS), np.int64)
    neighbors[by_top] = by_top[_neighbors(traits[by_top], np.maximum.accumulate(regions.box[by_top, 3]))]
    return neighbors, _pair_features(traits, neighbors)


_SIZE, _STROKE, _CONTRAST, _MAJOR, _MINOR, _KIND, _COLOR = range(4, 11)  # after the box


def _traits(regions: Regions) -> Array:
    logs = np.log([regions.stroke, regions.contrast, regions.major, regions.minor])
    kind = 2 * regions.plane + regions.is_light
    return np.column_stack([regions.box, letter_sizes(regions), *logs, kind, regions.color]).astype(
        np.float32, order="C"
    )


@njit(inline="always")
def _gap(a: Array, b: Array) -> float:
    return max(a[0] - b[2], b[0] - a[2], a[1] - b[3], b[1] - a[3])


@njit(inline="always")
def _color_difference(a: Array, b: Array) -> float:
    red, green, blue = a[_COLOR] - b[_COLOR], a[_COLOR + 1] - b[_COLOR + 1], a[_COLOR + 2] - b[_COLOR + 2]
    return math.sqrt(red * red + green * green + blue * blue)


@njit(inline="always")
def _difference(a: Array, b: Array) -> float:
    """How unlike two letters of one line the regions are, apart from the gap between them."""
    size = abs(a[_SIZE] - b[_SIZE]) / min(a[_SIZE], b[_SIZE])
    ink = abs(a[_STROKE] - b[_STROKE]) + abs(a[_CONTRAST] - b[_CONTRAST]) + _color_difference(a, b) / 50
    return size + ink + 2 * (a[_KIND] != b[_KIND])


@fast_kernel
def _unlikeness(traits: Array) -> Array:
    """How unlike each region its two best matches beside it are. Rows are sorted by left edge."""
    best = np.full((len(traits), 2), 4, np.float32)
    columns = traits[:, : _SIZE + 1].T.copy()
    left, top, right, bottom, sizes = columns[0], columns[1], columns[2], columns[3], columns[_SIZE]
    gaps = np.empty(len(traits), np.float32)
    for i in range(len(traits)):
        a, stop = traits[i], np.searchsorted(left, right[i] + 2 * sizes[i], side="right")
        for j in range(np.uint64(i + 1), np.uint64(stop)):  # without branches, so that it is vectorized
            gap = max(left[i] - right[j], left[j] - right[i], top[i] - bottom[j], top[j] - bottom[i])
            size = min(sizes[i], sizes[j])
            is_near = (-size < 4 * gap) & (gap < 2 * size) & (abs(sizes[i] - sizes[j]) < 4 * size)
            gaps[j] = max(gap, np.float32(0)) if is_near else np.float32(-1)
        for j in range(np.uint64(i + 1), np.uint64(stop)):
            if gaps[j] >= 0:
                cost = _difference(a, traits[j]) + gaps[j] / min(sizes[i], sizes[j]) / 2
                best[i, 0], best[i, 1] = min(best[i, 0], cost), min(best[i, 1], max(best[i, 0], cost))
                best[j, 0], best[j, 1] = min(best[j, 0], cost), min(best[j, 1], max(best[j, 0], cost))
    return best


@fast_kernel
def _neighbors(traits: Array, lowest: Array) -> Array:
    """The best match in each of eight directions, to bridge wide spacing, then the best of the rest.

    Rows are sorted by top edge, and `lowest` is the lowest bottom edge up to each.
    """
    neighbors = np.empty((len(traits), NEIGHBORS), np.int64)
    costs, gaps, boxes = np.empty(NEIGHBORS), np.empty(len(traits), np.float32), traits[:, :4].T.copy()
    near = np.empty(len(traits) + 1, np.uint32)
    for i in range(len(traits)):
        a, chosen, reach = traits[i], neighbors[i], REACH * traits[i, _SIZE]
        chosen.fill(i)
        costs.fill(12.0)
        first, stop = np.searchsorted(lowest, a[1] - reach), np.searchsorted(boxes[1], a[3] + reach, "right")
        band, count = range(np.uint64(first), np.uint64(stop)), 0
        for j in band:
            gaps[j] = max(a[0] - boxes[2, j], boxes[0, j] - a[2], a[1] - boxes[3, j], boxes[1, j] - a[3])
        for j in band:
            near[count] = j
            count += (gaps[j] <= reach) & (i != j)
        for j in near[:count]:
            b, gap = traits[j], gaps[j]
            dx, dy = (b[0] + b[2] - a[0] - a[2]) / 2, (b[1] + b[3] - a[1] - a[3]) / 2
            cost = (max(gap, 0) + 0.25 * math.sqrt(dx * dx + dy * dy)) / a[_SIZE] + _difference(a, b) / 2
            other = np.int64(j)
            if gap > -0.25 * min(a[_SIZE], b[_SIZE]):
                sector = (
                    0 if abs(dy) < 0.414 * abs(dx) else 1 if abs(dx) < 0.414 * abs(dy) else 2 + (dx * dy > 0)
                )
                sector += 4 * ((dy if sector else dx) > 0)
                if cost < costs[sector]:
                    cost, costs[sector], other, chosen[sector] = costs[sector], cost, chosen[sector], other
            if cost >= costs[-1]:
                continue
            for place in range(SECTORS, NEIGHBORS):
                if cost < costs[place]:
                    cost, costs[place], other, chosen[place] = costs[place], cost, chosen[place], other
    return neighbors


@fast_kernel
def _pair_features(traits: Array, neighbors: Array) -> Array:
    """The first three are exact: the offset between the boxes' centers and the other's size, in own sizes."""
    features = np.zeros((len(traits), NEIGHBORS, PAIR_FEATURES), np.float32)
    for i in range(len(traits)):
        for place in range(NEIGHBORS):
            if neighbors[i, place] == i:
                continue
            a, b, out = traits[i], traits[neighbors[i, place]], features[i, place]
            size = a[_SIZE]
            dx, dy = (b[0] + b[2] - a[0] - a[2]) / 2 / size, (b[1] + b[3] - a[1] - a[3]) / 2 / size
            distance = math.sqrt(dx * dx + dy * dy) + 1e-3
            out[0], out[1], out[2] = dx, dy, b[_SIZE] / size
            out[3], out[4], out[5] = (
                (dx * dx - dy * dy) / distance**2,
                2 * dx * dy / distance**2,
                dx / distance,
            )
            out[6], out[7] = dy / distance, math.log(distance + 0.2)
            out[8] = math.log(max(_gap(a, b) / size, -0.4) + 0.5)
            out[9], out[10] = math.log(b[_SIZE] / size) * 2, math.sqrt(_color_difference(a, b)) / 4
            for k in range(4):
                out[11 + k] = 2 * (b[_STROKE + k] - a[_STROKE + k])
                out[15 + k] = math.log(abs(b[k] - a[k]) / size + 0.05) / 2  # how well each edge lines up
            out[19] = a[_KIND] == b[_KIND]
    return features
