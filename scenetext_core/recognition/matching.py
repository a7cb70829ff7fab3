"""Algorithm 3: match by descriptor, keep the matches in the right place, and count them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.recognition.codebook import Patch, as_queries, as_targets, in_blocks, nearest
from scenetext_core.recognition.keypoints import Keypoints
from scenetext_core.recognition.settings import MatchSettings


@dataclass(frozen=True, eq=False)
class Neighbors:
    """Each keypoint's nearest prototype in each class. Arrays are (classes, keypoints), except the first two.

    It is the slow half of matching, and depends on no setting.
    """

    crop_starts: Array  # where each crop's keypoints begin, and last where they all end
    positions: Array
    prototypes: Array
    distances: Array
    ratios: Array  # of the nearest distance to the next; infinite in a class with no prototypes
    places: Array  # the prototypes' positions
    shares_point: Array  # the keypoint's nearest point of interest is its prototype's


def find_neighbors(crops: Sequence[Keypoints], patches: Sequence[Patch]) -> Neighbors:
    queries = as_queries(np.concatenate([crop.descriptors for crop in crops]))
    positions = np.concatenate([crop.positions for crop in crops])
    shape = len(patches), len(positions)
    prototypes, shares_point = np.zeros(shape, np.int32), np.zeros(shape, bool)
    first, second = np.full((2, *shape), np.inf, np.float32)
    places = np.zeros((*shape, 2), np.float32)
    for index, patch in enumerate(patches):
        if not len(patch):
            continue
        targets = as_targets(patch.descriptors)
        for block in in_blocks(len(queries), len(patch)):
            table = queries[block] @ targets
            prototypes[index, block] = best = table.argmin(axis=1)
            first[index, block] = table[np.arange(len(table)), best]
            table[np.arange(len(table)), best] = np.inf
            second[index, block] = table.min(axis=1)
        places[index] = patch.positions[prototypes[index]]
        shares_point[index] = (
            nearest(positions, patch.points_of_interest) == patch.point_of[prototypes[index]]
        )
    distances = np.sqrt(np.maximum(first, 0))
    ratios = distances / np.sqrt(np.clip(second, 1e-6, 1e30))
    starts = np.cumsum([0, *map(len, crops)])
    return Neighbors(starts, positions, prototypes, distances, ratios, places, shares_point)


def in_place(neighbors: Neighbors, matcher: str, settings: MatchSettings) -> Array:
    """The location test of each matcher in Table 1, whatever the ratio test says."""
    match matcher:
        case "roi":
            return neighbors.shares_point
        case "grid":
            here, there = (_cells(xy, settings.cells) for xy in (neighbors.positions, neighbors.places))
            return here == there
        case "oap":
            offsets = neighbors.places - neighbors.positions
            return np.hypot(offsets[..., 0], offsets[..., 1]) <= settings.radius
    return np.ones(neighbors.ratios.shape, bool)


def count_votes(neighbors: Neighbors, matcher: str, settings: MatchSettings) -> tuple[Array, Array]:
    """Votes, and the classes in order of merit, both (crops, classes). The closer descriptors win a tie."""
    passes = (neighbors.ratios < settings.ratio) & in_place(neighbors, matcher, settings)
    distances = np.minimum(neighbors.distances, 1e4)
    votes, voters_total, total = (
        np.diff(np.pad(values.cumsum(axis=1, dtype=float), ((0, 0), (1, 0)))[:, neighbors.crop_starts]).T
        for values in (passes, distances * passes, distances)
    )
    return votes.astype(int), np.lexsort((np.where(votes > 0, voters_total, total), -votes))


def _cells(positions: Array, cells: int) -> Array:
    index = np.clip(np.floor((positions + 0.5) * cells), 0, cells - 1)
    return index[..., 1] * cells + index[..., 0]
