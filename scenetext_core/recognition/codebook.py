"""Attention patches: a class's prototypical keypoints (Algorithm 1) and points of interest (Algorithm 2)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scenetext_core.geometry import Array

_ROUNDS = 6  # with only a few keypoints to a cluster, little moves after these
_BLOCK = 2**20  # distances held at once


@dataclass(frozen=True, eq=False)
class Patch:
    """One class's model (Fig. 8). Positions run from -0.5 to 0.5 across the crop."""

    descriptors: Array
    positions: Array
    points_of_interest: Array

    def __len__(self) -> int:
        return len(self.positions)

    @cached_property
    def point_of(self) -> Array:
        """For each prototype, the index of its point of interest."""
        return nearest(self.positions, self.points_of_interest)


def build_patch(descriptors: Array, positions: Array, k: int, location_clusters: int, points: int) -> Patch:
    """Algorithms 1 and 2 on a class's SIFT keypoints. If k or fewer differ, each is a prototype."""
    centers, cluster = k_means(descriptors, k)
    places = major_positions(positions, cluster, location_clusters)
    return with_points_of_interest(np.round(centers).astype(np.uint8), places, points)


def with_points_of_interest(descriptors: Array, positions: Array, points: int) -> Patch:
    """Algorithm 2. Numbers are rounded as a file holds them, so that a saved model answers alike."""
    if descriptors.dtype != np.uint8:
        descriptors = descriptors.astype(np.float16)
    centers, _ = k_means(positions, points, rounds=25)
    return Patch(descriptors, *(xy.astype(np.float16).astype(np.float32) for xy in (positions, centers)))


def k_means(points: Array, k: int, rounds: int = _ROUNDS) -> tuple[Array, Array]:
    """Forgy's k-means, seeded: at most k centers, none of them empty, and each point's center."""
    rows = np.ascontiguousarray(points).view(np.dtype((np.void, points.shape[1] * points.itemsize))).ravel()
    _, distinct, cluster = np.unique(rows, return_index=True, return_inverse=True)
    points = points.astype(np.float32)
    if len(distinct) <= k:
        return points[distinct], cluster
    centers = points[np.random.default_rng(0).choice(distinct, k, replace=False)]
    for _ in range(rounds):
        _, cluster, sizes = np.unique(nearest(points, centers), return_inverse=True, return_counts=True)
        sums = np.add.reduceat(points[np.argsort(cluster, kind="stable")], sizes.cumsum() - sizes)
        centers = sums / sizes[:, None].astype(np.float32)
    return centers, cluster


def major_positions(positions: Array, cluster: Array, groups: int) -> Array:
    """For every cluster at once: k-means on its members' positions, and the center of the largest group.

    >>> major_positions(np.array([[0, 0], [0, 0.1], [0.5, 0.5]]), np.array([0, 0, 0]), 2).round(2).tolist()
    [[0.0, 0.05]]
    """
    if not len(positions):
        return positions
    count = cluster.max() + 1
    # Each group starts at the member farthest from the groups so far.
    centers = np.zeros((count, groups, 2))
    gaps, ends = np.full(len(positions), np.inf), np.bincount(cluster).cumsum() - 1
    for group in range(groups):
        centers[:, group] = positions[np.lexsort((gaps, cluster))[ends]]
        gaps = np.minimum(gaps, np.square(positions - centers[cluster, group]).sum(axis=1))
    for _ in range(_ROUNDS):
        slot = cluster * groups + np.square(positions[:, None] - centers[cluster]).sum(axis=2).argmin(axis=1)
        sizes, x, y = (
            np.bincount(slot, w, count * groups).reshape(count, groups) for w in (None, *positions.T)
        )
        centers[sizes > 0] = np.stack([x, y], axis=2)[sizes > 0] / sizes[sizes > 0, None]
    return centers[np.arange(count), sizes.argmax(axis=1)]


def nearest(points: Array, centers: Array) -> Array:
    """The index of each point's nearest center."""
    if not len(centers):
        return np.zeros(len(points), np.intp)
    queries, targets = as_queries(points), as_targets(centers)
    blocks = in_blocks(len(points), len(centers))
    return np.concatenate([(queries[block] @ targets).argmin(axis=1) for block in blocks])


def as_queries(vectors: Array) -> Array:
    """`as_queries(a) @ as_targets(b)` holds the squared distance from each row of a to each row of b."""
    vectors = vectors.astype(np.float32, copy=False)
    lengths = np.square(vectors).sum(axis=1)
    return np.column_stack([vectors, lengths, np.ones_like(lengths)])


def as_targets(vectors: Array) -> Array:
    vectors = vectors.astype(np.float32, copy=False)
    lengths = np.square(vectors).sum(axis=1)
    return np.column_stack([-2 * vectors, np.ones_like(lengths), lengths]).T


def in_blocks(rows: int, columns: int) -> list[slice]:
    """Slices of the rows, at least one, each of which keeps a table of distances small."""
    step = max(1, _BLOCK // max(columns, 1))
    return [slice(start, start + step) for start in range(0, max(rows, 1), step)]
