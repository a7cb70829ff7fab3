"""Groups of linked regions (section III-D of the MSER paper)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from scenetext_core.geometry import Array
from scenetext_core.localization.regions.regions import Regions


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

    def subset(self, wanted: Array) -> Groups:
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


def principal_angles(regions: Regions, groups: Groups) -> Array:
    """The direction in which each group's centroids spread most; level for a group of one."""
    centroid = regions.centroid[:, 0].astype(float) + 1j * regions.centroid[:, 1]
    offset = centroid[groups.order] - (groups.mean(regions.centroid) @ [1, 1j]).repeat(groups.sizes)
    return np.angle(np.add.reduceat(offset**2, groups.starts) + 1e-6) / 2


def links_only_in(links: Array, others: Array) -> Array:
    codes, other_codes = (np.sort(pairs, axis=1).astype(np.int64) @ [2**32, 1] for pairs in (links, others))
    return links[~np.isin(codes, other_codes)]


def row_of(pairs: Array, region: int, other: int) -> int | None:
    """Where the two regions stand together in `pairs`, either way round."""
    rows = np.flatnonzero((np.sort(pairs, axis=1) == sorted((region, other))).all(axis=1))
    return int(rows[0]) if len(rows) else None


def partners(pairs: Array, region: int) -> Array:
    """The other ends of the pairs that hold `region`."""
    return pairs[(pairs == region).any(axis=1)].sum(axis=1) - region
