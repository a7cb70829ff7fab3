"""The paper's stages, as a page shows them."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.localization.cascade.links import pair_values
from scenetext_core.localization.cascade.tests import PASSED, Cascade, Verdict
from scenetext_core.localization.regions import views
from scenetext_core.localization.regions.groups import links_only_in
from scenetext_core.localization.regions.result import RegionLocalization
from scenetext_core.localization.views import Role, Shapes, Stage, Tally
from scenetext_core.wording import counted

if TYPE_CHECKING:
    from scenetext_core.localization.cascade.result import CascadeLocalization

_ALONE = "Rejected, alone"  # hidden at first, as these are most of the clutter


def stages(result: CascadeLocalization) -> list[Stage]:
    graph, clusters, groups = result.grouping.graph, result.grouping.clusters, result.groups
    kept, linked, cut = (
        int(result.selection.kept.sum()),
        len(graph.links),
        len(graph.links) - len(groups.links),
    )
    before, after = views.group_count(clusters), views.group_count(groups)
    judged = cascade_stage(result, result.cascade, "Cascade")
    nearest = "" if result.settings.link_count is None else f"{result.settings.link_count} nearest "
    return [
        Stage(
            "regions",
            "Regions",
            kept,
            "Regions are patches that keep their shape over a range of gray levels (MSERs). "
            f"Of {len(result.regions):,}, the filter keeps {kept:,}.",
            partial(views.selection_layers, result),
        ),
        Stage(
            "graph",
            "Graph",
            linked,
            f"Each region links to its {nearest}neighbors of like color, size and stroke width, if it has so "
            f"many: {counted(linked, 'link')}.",
            partial(_graph_layers, result),
        ),
        Stage(
            "groups",
            "Groups",
            before,
            f"Linked regions form {counted(before, 'group')}, and {len(clusters) - before:,} stand alone. "
            "One group may still hold several lines.",
            lambda: [*views.colored_groups(result, clusters), _links(result, "Links", "plain", graph.links)],
        ),
        Stage(
            "lines",
            "Split",
            after,
            f"Cutting the {counted(cut, 'link')} that stray from their group's main direction leaves "
            f"{counted(after, 'group')}, and {counted(len(groups) - after, 'region')} alone.",
            partial(_split_layers, result),
        ),
        replace(judged, layers=lambda: [_links(result, "Links", "plain", groups.links), *judged.layers()]),
        _result_stage(result),
    ]


def _result_stage(result: CascadeLocalization) -> Stage:
    stage, kept = result.result_stage(), int(result.is_text.sum())
    if kept == stage.count:
        return stage
    return replace(stage, summary=f"{stage.summary} Of the {kept:,} groups kept, some share an outline.")


def cascade_stage(
    result: RegionLocalization, cascade: Cascade, title: str, shown: Array | bool = True
) -> Stage:
    """Of the groups that are `shown`. A lone region counts as a group here."""
    verdict, is_rescued = cascade.verdict, cascade.rescuer >= 0
    is_rejected = (verdict == Verdict.REJECTED) & shown
    kinds: dict[str, tuple[Role, Array]] = {
        _ALONE: ("rejected", is_rejected & (result.groups.sizes == 1)),
        "Rejected": ("rejected", is_rejected & (result.groups.sizes > 1)),
        "Weak, dropped": ("weak", (verdict == Verdict.WEAK) & ~is_rescued),
        "Weak, rescued": ("rescued", is_rescued),
        "Strong": ("kept", verdict == Verdict.STRONG),
    }
    alone, rejected, dropped, rescued, strong = (int(chosen.sum()) for _, chosen in kinds.values())

    def layers() -> list[Shapes]:
        titles = np.array([*(test.title for test in cascade.tests), "–"])
        failures = {"strong": titles[cascade.failed_strong], "weak": titles[cascade.failed_weak]}
        found = []
        for name, (role, chosen) in kinds.items():
            values = {f"First {chain} test failed": failed[chosen] for chain, failed in failures.items()}
            found.append(
                views.group_shapes(result, name, role, np.flatnonzero(chosen), values, visible=name != _ALONE)
            )
        middles = result.groups.mean(result.regions.centroid)
        ends = np.stack([middles[is_rescued], middles[cascade.rescuer[is_rescued]]], axis=1)
        return [
            *found,
            Shapes("Rescuing links", "rescued", ends, "line", scale=result.scale, pick=found[3].pick),
        ]

    summary = (
        f"Each group, or lone region, takes {counted(len(cascade.tests), 'test')} against strict limits, and "
        f"if it fails, against lenient ones: {strong:,} strong, {dropped + rescued:,} weak and "
        f"{alone + rejected:,} rejected. A weak group is kept only beside a strong one, which rescues "
        f"{rescued:,}."
    )
    return Stage("cascade", title, strong + rescued, summary, layers)


def cascade_funnels(cascade: Cascade) -> list[Tally]:
    def left_after(failed: Array, chain: str) -> dict[str, int]:
        return {
            test.title: int(((failed == PASSED) | (failed > place)).sum())
            for place, test in enumerate(cascade.tests)
            if getattr(test, chain)
        }

    needed, demoted = cascade.evaluated, cascade.failed_weak[cascade.failed_strong != PASSED]
    note = (
        f"A chain stops at a group's first failure, so it needed {needed.sum():,} of {needed.size:,} values."
    )
    strong = {"All groups": len(needed), **left_after(cascade.failed_strong, "strong")}
    weak = {
        "Not strong": len(demoted),
        **left_after(demoted, "weak"),
        "Rescued": int((cascade.rescuer >= 0).sum()),
    }
    return [
        Tally("Groups left after each strong test", strong, note=note),
        Tally("The others, left after each weak test", weak),
    ]


def _links(result: CascadeLocalization, name: str, role: Role, pairs: Array, **looks: Any) -> Shapes:
    described = result.settings.described()
    values = {described[limit].label: column for limit, column in pair_values(result.regions, pairs).items()}
    return views.link_shapes(result, name, role, pairs, values, **looks)


def _graph_layers(result: CascadeLocalization) -> list[Shapes]:
    graph = result.grouping.graph
    unused = graph.pairs[graph.is_candidate & ~graph.is_linked]
    return [
        _links(result, "Candidates beyond K", "faint", unused, visible=False),
        _links(result, "Links", "link", graph.links),
        views.node_shapes(result, graph.links),
    ]


def _split_layers(result: CascadeLocalization) -> list[Shapes]:
    return [
        *views.colored_groups(result, result.groups),
        _links(result, "Links", "plain", result.groups.links),
        _links(result, "Cut links", "cut", links_only_in(result.grouping.graph.links, result.groups.links)),
    ]
