"""The row of buttons that chooses one of the method's stages, and that stage on the picture."""

from dataclasses import dataclass

import streamlit as st

from scenetext_core.localization.accounts import Story
from scenetext_core.localization.result import Localization
from scenetext_core.localization.views import Shapes, Stage
from scenetext_ui import link, spot, theme
from scenetext_ui.find import changes, picks
from scenetext_ui.find.layers import layer_of
from scenetext_ui.find.score import Score
from scenetext_ui.viewer import Layer, viewer

RESULT, COMPARE = "result", "compare"
_SCORED = ("cascade", RESULT)  # the stages on which misses and false boxes are marked


@dataclass(frozen=True, eq=False)
class StageView:
    """While the methods are compared, `stage` is the last one."""

    result: Localization
    stage: Stage
    drawn: list[Shapes]
    story: Story | None
    is_compared: bool

    @property
    def layers(self) -> list[Layer]:
        return [layer_of(shapes) for shapes in self.drawn]

    @property
    def dim(self) -> float:
        return 0 if self.stage.name == RESULT else 0.5

    def show(self) -> None:
        result, story = self.result, self.story
        marks = changes.change_layers(changes.previous_result(result), result, self.stage.name, self.drawn)
        picked = [layer_of(story.subject, theme.PICKED)] if story and story.subject else []
        viewer(
            result.picture,
            [*marks, *self.layers, *picked],
            key="photo",
            alt=self.stage.summary,
            dim=self.dim,
            marker=spot.current() if story else None,
            zoom_with=result.picture.digest,
            on_click=picks.on_click(result, self.drawn),
        )
        st.markdown(self.stage.summary)


def stage_view(score: Score, story: Story | None) -> StageView:
    """Draw the buttons. They are not a segmented control, whose options must not change with the counts."""
    stages, name = score.result.stages(), link.get("stage")
    stage = next((stage for stage in stages if stage.name == name), stages[-1])
    labels = {stage.name: f"{stage.title} **{stage.count:,}**" for stage in stages} | {COMPARE: "Compare"}
    with st.container(horizontal=True, gap="xxsmall", key="stages"):
        for other, label in labels.items():
            st.button(
                label,
                key=f"stage-{other}",
                type="primary" if other == (COMPARE if name == COMPARE else stage.name) else "secondary",
                on_click=link.put,
                args=("stage", None if other == RESULT else other),
            )
    return view_of(score, stage, story, name == COMPARE)


def view_of(score: Score, stage: Stage, story: Story | None = None, is_compared: bool = False) -> StageView:
    marks = score.marks() if stage.name in _SCORED else []
    return StageView(score.result, stage, [*stage.layers(), *marks], story, is_compared)
