"""What the last change of settings made appear and vanish."""

from collections.abc import Sequence

import numpy as np
import shapely

from scenetext_core.evaluation.overlap import meeting, to_shapes
from scenetext_core.geometry import Array
from scenetext_core.localization.result import Localization
from scenetext_ui import theme, visit
from scenetext_ui.find.layers import links_only_in
from scenetext_ui.theme import Style
from scenetext_ui.viewer import Layer

Shapes = Sequence[Array] | Array

SAME_LINE_IOU = 0.8
APPEARED, VANISHED = Style(theme.WHITE, "solid", 3.5), Style(theme.PINK, "dashed", 2.5)


def previous_result(result: Localization) -> Localization | None:
    """The result on this picture before the settings last changed."""
    before, latest = visit.scratch().get("changes", (None, None))
    if latest is None or latest.picture.digest != result.picture.digest:
        before = None
    elif latest.settings != result.settings:
        before = latest
    visit.scratch()["changes"] = before, result
    return before


def change_layers(before: Localization | None, after: Localization, stage: str) -> list[Layer]:
    """The regions or links that came and went on the stages that show those, and otherwise the lines."""
    if before is None:
        return []
    if stage not in ("regions", "graph"):
        old, new = ([line.polygon for line in result.lines] for result in (before, after))
        return line_change_layers(old, new)
    if before.measurement.key != after.measurement.key:
        return []
    if stage == "regions":
        gained, lost = (a.selection.kept & ~b.selection.kept for a, b in ((after, before), (before, after)))
        return _marks(after.regions.corners[gained], after.regions.corners[lost], scale=after.scale)
    gained, lost = (
        links_only_in(a.graph.links, b.graph.links) for a, b in ((after, before), (before, after))
    )
    return _marks(after.regions.centroid[gained], after.regions.centroid[lost], scale=after.scale)


def line_change_layers(old: list[Array], new: list[Array]) -> list[Layer]:
    old_shapes, new_shapes = to_shapes(old), to_shapes(new)
    was, now, shared = meeting(old_shapes, new_shapes)
    is_same = shared >= SAME_LINE_IOU * (
        shapely.area(old_shapes[was]) + shapely.area(new_shapes[now]) - shared
    )
    gained, lost = (
        np.setdiff1d(np.arange(len(new)), now[is_same]),
        np.setdiff1d(np.arange(len(old)), was[is_same]),
    )
    # A line that only changed its shape has both marks, and no caption.
    return _marks(
        [new[index] for index in gained],
        [old[index] for index in lost],
        np.where(np.isin(gained, now[shared > 0]), "", "new").tolist(),
        np.where(np.isin(lost, was[shared > 0]), "", "gone").tolist(),
    )


def _marks(
    gained: Shapes, lost: Shapes, new: Sequence[str] = (), gone: Sequence[str] = (), scale: float | Array = 1
) -> list[Layer]:
    return [
        Layer(name, shapes, style, "line" if len(shapes[0]) == 2 else "outline", captions=words, scale=scale)
        for name, shapes, style, words in (
            ("Vanished", lost, VANISHED, gone),
            ("Appeared", gained, APPEARED, new),
        )
        if len(shapes)
    ]
