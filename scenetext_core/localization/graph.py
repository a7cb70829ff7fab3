"""The graph of regions (section III-C): four differences, their thresholds, and the K nearest."""

import math
from dataclasses import dataclass

import numpy as np
from numba import njit

from scenetext_core.geometry import Array
from scenetext_core.localization.regions import Regions
from scenetext_core.localization.settings import LocalizationSettings

LIMITS = ("link_distance", "link_color", "link_size", "link_stroke")


@dataclass(frozen=True, eq=False)
class Graph:
    """Pairs of regions that were weighed. Eq. 5 makes some candidates, and eq. 6 links some of those."""

    pairs: Array
    differences: Array  # a column for each of LIMITS
    is_candidate: Array
    is_linked: Array

    @property
    def links(self) -> Array:
        return self.pairs[self.is_linked]


def differences(regions: Regions, pairs: Array) -> Array:
    """SPD, CLD, SZD and SWD (eqs. 1 to 4). The last two are ratios, as in Table I, rather than their logs."""
    first, second = pairs.T
    spans = regions.major * regions.minor
    return np.column_stack(
        [
            spatial_distances(regions, pairs),
            np.linalg.norm(regions.color[first] - regions.color[second], axis=1),
            ratio(spans[first], spans[second]),
            ratio(regions.stroke[first], regions.stroke[second]),
        ]
    )


def ratio(first: Array, second: Array) -> Array:
    return np.maximum(first, second) / np.minimum(first, second)


def build_graph(
    pairs: Array, differences: Array, settings: LocalizationSettings, is_allowed: Array | bool = True
) -> Graph:
    """Link each region to its K nearest candidates. A link stands if either of its ends chooses it."""
    limits = [getattr(settings, name) for name in LIMITS]
    is_candidate = (differences <= limits).all(axis=1) & is_allowed
    nearest_first = np.flatnonzero(is_candidate)[np.argsort(differences[is_candidate, 0], kind="stable")]
    ends = pairs[nearest_first].ravel()
    by_end = np.argsort(ends, kind="stable")
    place = np.arange(len(ends)) - np.searchsorted(ends[by_end], ends[by_end])
    is_linked = np.zeros(len(pairs), bool)
    is_linked[nearest_first[by_end[place < settings.link_count] // 2]] = True
    return Graph(pairs, differences, is_candidate, is_linked)


def close_pairs(regions: Regions, first: Array, second: Array, limit: float) -> Array:
    """The pairs, one of each set of region numbers, whose SPD is within `limit`; each pair once."""
    found = _close_pairs(
        regions.box[first], regions.minor[first], regions.box[second], regions.minor[second], limit
    )
    pairs = np.column_stack([first[found[0::2]], second[found[1::2]]])
    if first is second:
        pairs = pairs[pairs[:, 0] < pairs[:, 1]]
    return pairs[spatial_distances(regions, pairs) <= limit]


def spatial_distances(regions: Regions, pairs: Array) -> Array:
    return _nearest_points(regions.points, np.ascontiguousarray(pairs)) / regions.minor[pairs].min(axis=1)


@njit(cache=True, nogil=True)
def _nearest_points(points: Array, pairs: Array) -> Array:
    distances = np.empty(len(pairs))
    for k in range(len(pairs)):
        first, second, least = points[pairs[k, 0]], points[pairs[k, 1]], math.inf
        for p in range(5):
            for q in range(5):
                least = min(least, (first[p, 0] - second[q, 0]) ** 2 + (first[p, 1] - second[q, 1]) ** 2)
        distances[k] = math.sqrt(least)
    return distances


@njit(cache=True, nogil=True)
def _close_pairs(box: Array, minor: Array, other_box: Array, other_minor: Array, limit: float) -> Array:
    """No two points are nearer than their boxes, so this is a quick superset, as a flat list."""
    found = []
    for i in range(len(box)):
        for j in range(len(other_box)):
            gap_x = max(box[i, 0] - other_box[j, 2], other_box[j, 0] - box[i, 2])
            gap_y = max(box[i, 1] - other_box[j, 3], other_box[j, 1] - box[i, 3])
            if max(gap_x, gap_y) <= limit * min(minor[i], other_minor[j]):
                found.append(i)
                found.append(j)
    return np.array(found, np.int64)
