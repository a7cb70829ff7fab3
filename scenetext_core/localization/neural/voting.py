"""From scored regions and links to groups, and the first guess at each group's path."""

from dataclasses import dataclass

import numpy as np

from scenetext_core.compiled import kernel
from scenetext_core.geometry import Array
from scenetext_core.localization.cascade.graph import Graph, build_graph
from scenetext_core.localization.neural.scores import RegionScores
from scenetext_core.localization.neural.settings import NeuralSettings
from scenetext_core.localization.regions.arcs import Arc, fit_arc
from scenetext_core.localization.regions.groups import Groups, connected_groups
from scenetext_core.localization.regions.regions import Regions
from scenetext_core.localization.regions.selection import Selection, select_regions
from scenetext_core.odds import logit

MISFIT = 0.45  # line heights
SURE = 0.97  # no one link counts for more than this, so many doubts outweigh one mistake


@dataclass(frozen=True, eq=False)
class Linking:
    selection: Selection
    graph: Graph
    is_likely: Array  # which of the graph's pairs reach the link score
    groups: Groups


def link_regions(
    regions: Regions,
    scores: RegionScores,
    picture_area: float,
    settings: NeuralSettings,
    steps: Array | float = 1,
) -> Linking:
    selection = select_regions(regions, picture_area, settings, "region_score", scores.region, steps=steps)
    among = selection.kept[scores.pairs].all(axis=1)
    is_likely = settings.passes("link_score", scores.link[among])
    graph = build_graph(regions, scores.pairs[among], settings, is_likely)
    voted = segment_by_votes(selection.kept, graph, scores.link[among], settings.link_score)
    return Linking(selection, graph, is_likely, split_windings(regions, scores, voted))


def segment_by_votes(kept: Array, graph: Graph, scores: Array, threshold: float) -> Groups:
    """Join along links, strongest first, unless the pairs between the two sides vote against it on the whole.

    One wrong link between stacked lines is so outvoted by all the other pairs across them.
    """
    logits = logit(np.append(scores, threshold).clip(1 - SURE, SURE))
    ends = graph.pairs.ravel()
    by_end = np.argsort(ends, kind="stable")
    starts = np.searchsorted(ends[by_end], np.arange(len(kept) + 1))
    links = graph.links[np.argsort(-scores[graph.is_linked], kind="stable")]
    side = _join(links, starts, ends[by_end ^ 1], (logits[:-1] - logits[-1])[by_end // 2])
    return connected_groups(kept, links[side[links[:, 0]] == side[links[:, 1]]])


@kernel
def _join(links: Array, starts: Array, others: Array, votes: Array) -> Array:
    count = len(starts) - 1
    side, size = np.arange(count), np.ones(count, np.int64)
    following = np.arange(count)  # a side's members form a ring
    for k in range(len(links)):
        small, large = side[links[k, 0]], side[links[k, 1]]
        if small == large:
            continue
        if size[small] > size[large]:
            small, large = large, small
        total, member = 0.0, small
        for _ in range(size[small]):
            for pair in range(starts[member], starts[member + 1]):
                total += votes[pair] * (side[others[pair]] == large)
            member = following[member]
        if total >= 0:
            for _ in range(size[small]):
                side[member], member = large, following[member]
            size[large] += size[small]
            following[small], following[large] = following[large], following[small]
    return side


def split_windings(regions: Regions, scores: RegionScores, groups: Groups) -> Groups:
    """Cut groups that no one arc fits, such as rings and waves, at their widest gaps."""
    for _ in range(2):
        is_cut = np.zeros(len(groups.links), bool)
        for group in np.flatnonzero((groups.sizes >= 8) & (groups.mean(scores.region) > 0.4)).tolist():
            members = groups.members(group)
            if (
                first_guess(regions, scores, members).misfit(
                    scores.line_center[members], scores.region[members]
                )
                > MISFIT
            ):
                rows = np.flatnonzero(groups.link_label == group)
                is_cut[rows] = _widest_gaps(regions, groups.links[rows], len(members))
        if not is_cut.any():
            break
        groups = connected_groups(groups.label >= 0, groups.links[~is_cut])
    return groups


def _widest_gaps(regions: Regions, links: Array, count: int) -> Array:
    """The links left over when the shortest join first, and no part may hold most of the group."""
    first, second = links.T
    gaps = np.hypot(*(regions.centroid[first] - regions.centroid[second]).T) - regions.minor[links].mean(
        axis=1
    )
    part, size = np.arange(len(regions)), np.ones(len(regions), int)
    for link in links[np.argsort(gaps, kind="stable")]:
        a, b = part[link]
        if a != b and size[a] + size[b] <= 0.7 * count:
            part[part == a], size[b] = b, size[a] + size[b]
    return part[first] != part[second]


def first_guess(regions: Regions, scores: RegionScores, members: Array) -> Arc:
    """The path that a group's regions agree on. Whole letters know it better than dots and fragments do."""
    heights = scores.line_height[members]
    weights = scores.region[members] * np.minimum(regions.major[members] / heights, 1) + 1e-6
    shares = weights / weights.sum()
    height = max(float(np.exp(shares @ np.log(heights))), 4)
    arc = fit_arc(scores.line_center[members], weights, shares @ scores.line_direction[members], height)
    return arc.spanning(regions.corners[members].view(np.complex64))


def is_light(regions: Regions, scores: RegionScores, members: Array) -> bool:
    return bool((scores.region[members] * regions.major[members]) @ (regions.is_light[members] - 0.5) > 0)
