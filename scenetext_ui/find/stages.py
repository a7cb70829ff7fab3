"""The stages that the page can show, and the row of buttons that chooses one."""

from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from scenetext_core.localization.cascade import Verdict
from scenetext_core.localization.result import Localization
from scenetext_ui import link
from scenetext_ui.find import layers
from scenetext_ui.finding import line_layers
from scenetext_ui.text import counted
from scenetext_ui.viewer import Layer

RESULT, COMPARE = "result", "compare"


@dataclass(frozen=True)
class Stage:
    title: str
    count: Callable[[Localization], int]
    summary: Callable[[Localization], str]
    layers: Callable[[Localization], list[Layer]]
    dim: float


def _cascade_summary(result: Localization) -> str:
    strong, weak, rejected = ((result.cascade.verdict == verdict).sum() for verdict in reversed(Verdict))
    return (
        f"Each group takes {len(result.cascade.tests)} tests against strict limits, then lenient ones: "
        f"{strong:,} strong, {weak:,} weak, {rejected:,} rejected. A weak group is kept only beside a "
        f"strong one, which rescues {(result.rescuer >= 0).sum():,}."
    )


STAGES = {
    "regions": Stage(
        "Regions",
        lambda result: result.selection.kept.sum(),
        lambda result: (
            f"Patches that keep their shape over a range of gray levels (MSERs). Of {len(result.regions):,}, "
            f"{result.selection.kept.sum():,} could be letters."
        ),
        layers.regions,
        0.45,
    ),
    "graph": Stage(
        "Graph",
        lambda result: len(result.graph.links),
        lambda result: (
            f"Each region links to its {result.settings.link_count} nearest neighbors of like color, size "
            f"and stroke width: {counted(len(result.graph.links), 'link')}."
        ),
        layers.graph,
        0.55,
    ),
    "groups": Stage(
        "Groups",
        lambda result: len(result.clusters),
        lambda result: (
            f"Linked regions form {counted(len(result.clusters), 'group')}, counting those that stand alone. "
            "One group may still hold several lines."
        ),
        layers.clusters,
        0.6,
    ),
    "lines": Stage(
        "Split",
        lambda result: len(result.groups),
        lambda result: (
            f"Line segmentation splits them into single lines: {counted(len(result.groups), 'group')} "
            f"where there were {len(result.clusters):,}."
        ),
        layers.lines,
        0.6,
    ),
    "cascade": Stage("Cascade", lambda result: result.is_text.sum(), _cascade_summary, layers.cascade, 0.45),
    RESULT: Stage(
        "Result",
        lambda result: len(result.lines),
        lambda result: f"Found {counted(len(result.lines), 'line')} of text.",
        lambda result: line_layers(result.lines),
        0,
    ),
}


def chosen_stage() -> str:
    return name if (name := link.get("stage")) in (*STAGES, COMPARE) else RESULT


def stage_buttons(result: Localization) -> None:
    """Buttons rather than a segmented control, whose options must not change with the counts."""
    labels = {name: f"{stage.title} **{stage.count(result):,}**" for name, stage in STAGES.items()}
    with st.container(horizontal=True, gap="xxsmall", key="stages"):
        for name, label in {**labels, COMPARE: "Compare"}.items():
            st.button(
                label,
                key=f"stage-{name}",
                type="primary" if name == chosen_stage() else "secondary",
                on_click=link.put,
                args=("stage", None if name == RESULT else name),
            )
