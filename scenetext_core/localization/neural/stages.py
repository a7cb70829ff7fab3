"""The neural finder's stages, as a page shows them. They go by the names of the paper's in links."""

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.localization.cascade.stages import cascade_funnels, cascade_stage
from scenetext_core.localization.regions import views
from scenetext_core.localization.regions.groups import links_only_in
from scenetext_core.localization.views import Role, Shapes, Stage, Tally
from scenetext_core.wording import counted

if TYPE_CHECKING:
    from scenetext_core.localization.neural.result import NeuralLocalization


def stages(result: NeuralLocalization) -> list[Stage]:
    settings, linking, traced = result.settings, result.tracing.linking, _traced(result)
    graph, kept, voted = linking.graph, int(result.selection.kept.sum()), views.group_count(linking.groups)
    cut = len(graph.links) - len(linking.groups.links)
    scored = np.count_nonzero(result.measurement.scores.region)
    by_table = " and pass Table I's limits" * (len(graph.links) < int(linking.is_likely.sum()))
    return [
        Stage(
            "regions",
            "Region scores",
            kept,
            f"Of {counted(len(result.regions), 'MSER')}, a small network on shape passes {scored:,} to "
            f"larger ones that look at each, alone and then among its neighbors. {kept:,} score at least "
            f"{settings.region_score:g} and pass the filter.",
            partial(views.selection_layers, result),
        ),
        Stage(
            "graph",
            "Link scores",
            len(graph.links),
            f"The last of those scores {counted(len(graph.pairs), 'pair')} of neighbors for being in one "
            f"line. {len(graph.links):,} score at least {settings.link_score:g}{by_table}.",
            partial(_link_layers, result),
        ),
        Stage(
            "groups",
            "Voting",
            voted,
            "Links join strongest first, unless the other pairs between the two sides vote against it, or no "
            f"one arc fits the whole. That cuts {counted(cut, 'link')} and leaves {counted(voted, 'group')}.",
            partial(_voting_layers, result),
        ),
        Stage(
            "lines",
            "Tracing",
            len(traced),
            "A second network follows each likely group or lone region along its line. Traces that continue "
            f"each other are merged, which leaves {counted(len(traced), 'traced line')}.",
            partial(_tracing_layers, result),
        ),
        _line_score_stage(result),
    ]


def funnels(result: NeuralLocalization) -> list[Tally]:
    if result.settings.has_weak_groups:
        return [views.selection_funnel(result), *cascade_funnels(result.cascade)]
    left = {
        "Groups and lone regions": len(result.tracing.linking.groups),
        "Traced and merged": len(result.tracing.line_features),
        "Line score": len(result.lines),
    }
    return [views.selection_funnel(result), Tally("Lines left after each step", left)]


def _line_score_stage(result: NeuralLocalization) -> Stage:
    traced, is_traced = _traced(result), np.zeros(len(result.groups), bool)
    if result.settings.has_weak_groups:
        is_traced[traced] = True
        return cascade_stage(result, result.cascade, "Line score and Table I", is_traced)
    is_kept = result.is_text[traced]
    summary = (
        "A small network gives each traced line its probability of being text, and another looks for letters "
        f"in the doubtful ones. {is_kept.sum():,} of {len(traced):,} reach "
        f"{result.settings.strong_line_score:g}."
    )
    kinds: dict[str, tuple[Role, Array]] = {"Too low": ("rejected", ~is_kept), "Text": ("kept", is_kept)}
    return Stage(
        "cascade",
        "Line score",
        int(is_kept.sum()),
        summary,
        lambda: [_lines(result, name, role, traced[chosen]) for name, (role, chosen) in kinds.items()],
    )


def _traced(result: NeuralLocalization) -> Array:
    return np.array(list(result.tracing.line_features), int)


def _lines(result: NeuralLocalization, name: str, role: Role, groups: Array, **looks: Any) -> Shapes:
    return views.group_shapes(result, name, role, groups, {"Line score": result.confidences(groups)}, **looks)


def _links(result: NeuralLocalization, name: str, role: Role, pairs: Array, **looks: Any) -> Shapes:
    values = {"Link score": result.measurement.scores.of_pairs(pairs)}
    return views.link_shapes(result, name, role, pairs, values, **looks)


def _link_layers(result: NeuralLocalization) -> list[Shapes]:
    graph = result.tracing.linking.graph
    return [
        _links(result, "Not linked", "faint", graph.pairs[~graph.is_linked], visible=False),
        _links(result, "Links", "link", graph.links),
        views.node_shapes(result, graph.links),
    ]


def _voting_layers(result: NeuralLocalization) -> list[Shapes]:
    linking = result.tracing.linking
    return [
        *views.colored_groups(result, linking.groups),
        _links(result, "Links", "plain", linking.groups.links),
        _links(result, "Cut links", "cut", links_only_in(linking.graph.links, linking.groups.links)),
    ]


def _tracing_layers(result: NeuralLocalization) -> list[Shapes]:
    traced, groups = np.sort(_traced(result)), result.groups
    is_traced = np.isin(groups.label[groups.order], traced)
    members = groups.order[is_traced]
    hues = np.searchsorted(traced, groups.label[members])
    return [
        views.region_shapes(result, "Not traced", "faint", groups.order[~is_traced]),
        views.region_shapes(result, "Regions in traced lines", "member", members, hues=hues),
        _lines(result, "Traced lines", "plain", traced, hues=np.arange(len(traced))),
    ]
