"""Groups of linked regions (section III-D), and their segmentation into lines (section III-E)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from scenetext_core.geometry import Array
from scenetext_core.localization.regions import Regions

DIRECTION_BINS = 6
_BIN_WIDTH = np.pi / DIRECTION_BINS


@dataclass(frozen=True, eq=False)
class Groups:
    """`label` is each region's group, or -1 for a dropped region. `links` join regions of one group."""

    label: Array
    links: Array

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def sizes(self) -> Array:
        return np.bincount(self.label[self.label >= 0])

    @cached_property
    def order(self) -> Array:
        """The grouped regions, group after group."""
        return np.argsort(self.label, kind="stable")[np.count_nonzero(self.label < 0) :]

    @cached_property
    def starts(self) -> Array:
        return self.sizes.cumsum() - self.sizes

    @property
    def link_label(self) -> Array:
        return self.label[self.links[:, 0]]

    def members(self, group: int) -> Array:
        return self.order[self.starts[group] : self.starts[group] + self.sizes[group]]

    def subset(self, wanted: Array) -> "Groups":
        """Only these groups, numbered in the order given."""
        renumbered = np.full(len(self) + 1, -1)
        renumbered[wanted] = np.arange(len(wanted))
        return Groups(renumbered[self.label], self.links[renumbered[self.link_label] >= 0])

    def mean(self, values: Array) -> Array:
        """Each group's mean of `values`, which has a row for every region."""
        return (np.add.reduceat(values[self.order], self.starts, dtype=float).T / self.sizes).T


def connected_groups(kept: Array, links: Array) -> Groups:
    """The graph's connected components (eqs. 7 to 10). A region with no link is a group of one."""
    graph = coo_array((np.ones(len(links)), tuple(links.T)), shape=(len(kept), len(kept)))
    label = np.full(len(kept), -1)
    label[kept] = np.unique(connected_components(graph, directed=False)[1][kept], return_inverse=True)[1]
    return Groups(label, links)


def segment_lines(regions: Regions, groups: Groups, tolerance_degrees: float) -> Groups:
    """Cut the links that stray from their group's most voted direction, and group again."""
    angles = link_angles(regions, groups.links)
    main = direction_votes(groups, angles).argmax(axis=1) * _BIN_WIDTH
    stray = np.abs((angles - main[groups.link_label] + np.pi / 2) % np.pi - np.pi / 2)
    return connected_groups(groups.label >= 0, groups.links[np.degrees(stray) <= tolerance_degrees + 1e-4])


def link_angles(regions: Regions, links: Array) -> Array:
    dx, dy = (regions.centroid[links[:, 1]] - regions.centroid[links[:, 0]]).T
    return np.arctan2(dy, dx, dtype=float)


def direction_votes(groups: Groups, angles: Array) -> Array:
    """For each group, how many of its links fall in each bin. The first bin is centered on 0."""
    bins = np.round(angles / _BIN_WIDTH).astype(int) % DIRECTION_BINS
    votes = np.bincount(groups.link_label * DIRECTION_BINS + bins, minlength=len(groups) * DIRECTION_BINS)
    return votes.reshape(-1, DIRECTION_BINS)


def principal_angles(regions: Regions, groups: Groups) -> Array:
    """The direction in which each group's centroids spread most; level for a group of one."""
    centroid = regions.centroid[:, 0].astype(float) + 1j * regions.centroid[:, 1]
    offset = centroid[groups.order] - (groups.mean(regions.centroid) @ [1, 1j]).repeat(groups.sizes)
    return np.angle(np.add.reduceat(offset**2, groups.starts) + 1e-6) / 2
