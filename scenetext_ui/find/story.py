"""The story of the clicked spot, and the smallest change of settings that would turn it round."""

from dataclasses import dataclass, replace
from html import escape

import numpy as np
import shapely
import streamlit as st

from scenetext_core.geometry import Array
from scenetext_core.localization.result import Localization
from scenetext_core.localization.why.remedy import remedy
from scenetext_core.localization.why.story import Story, explain
from scenetext_ui import finding, jobs, link, spot, theme, visit
from scenetext_ui.find.layers import LABELS, region_outlines
from scenetext_ui.text import counted
from scenetext_ui.viewer import Layer

LINK_REACH = 0.005  # of the picture's longer side: how near a click must be to mean a link
_STAGES_WITH_LINKS = ("graph", "groups", "lines")


@dataclass(frozen=True)
class Picked:
    at: tuple[float, float]
    story: Story


@dataclass(frozen=True)
class _Offer:
    changes: dict[str, object]
    side_effects: str


def picked(result: Localization, stage: str) -> Picked | None:
    """The story of the spot in the link. A click on a drawn link tells of it and of its nearer end."""
    at, picture = spot.current(), result.picture
    if at is None or at[0] > picture.width or at[1] > picture.height:
        return None
    if stage in _STAGES_WITH_LINKS and len(links := result.graph.links):
        ends = result.regions.centroid[links] * result.scale
        distances = shapely.distance(shapely.linestrings(ends), shapely.Point(at))
        if distances.min() <= LINK_REACH * max(picture.width, picture.height):
            nearest = distances.argmin()
            near, far = links[nearest][np.linalg.norm(ends[nearest] - at, axis=1).argsort()].tolist()
            at = spot_on(result, near)
            story = explain(result, *at)
            return Picked(at, replace(story, region=near, neighbor=far))
    return Picked(at, explain(result, *at))


def spot_on(result: Localization, region: int) -> tuple[float, float]:
    """A spot of the full picture that lies on a region's ink."""
    inside = np.argwhere(result.measurement.planes.mask(result.regions, region))
    x, y = (inside[len(inside) // 2, ::-1] + result.regions.box[region, :2] + 0.5) * result.scale
    return float(x), float(y)


def picked_layers(result: Localization, pick: Picked | None) -> list[Layer]:
    if pick is None or pick.story.region is None:
        return []
    shapes: list[Array] = region_outlines(result, np.array([pick.story.region]))
    if pick.story.group is not None:
        shapes.append(result.group_polygons[pick.story.group])
    values = {"This is": ["the region", "its group"][: len(shapes)]}
    return [Layer("Picked", shapes, replace(theme.PICKED, width=2), values=values, scale=result.scale)]


def story_card(pick: Picked) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        title = ":green[:material/check_circle:] Why this was found"
        st.subheader(
            title if pick.story.is_text else ":red[:material/cancel:] Why this was not found", anchor=False
        )
        st.button("Close", type="tertiary", on_click=link.put, args=("spot", None))
    steps = "".join(
        f'<li class="{"passed" if step.went_well else "failed"}">{escape(step.sentence)}</li>'
        for step in pick.story.steps
    )
    below = '<li class="aside">Close-ups with all its numbers are below.</li>' * (
        pick.story.region is not None
    )
    st.html(f'<ol class="steps">{steps}{below}</ol>')


def remedy_offer(result: Localization, pick: Picked) -> None:
    """Sought at once on a click. After the settings change it waits to be asked, so sliders stay quick."""
    verb, asked = "drop" if pick.story.is_text else "keep", (result.picture.digest, spot.current())
    if st.session_state.get("remedy.asked", (None,))[0] != asked:
        st.session_state["remedy.asked"] = asked, result.settings
    if st.session_state["remedy.asked"][1] != result.settings:
        st.button(f"What would {verb} it?", on_click=st.session_state.pop, args=("remedy.asked", None))
        return
    offer = visit.kept("remedy", (asked, pick.at, result.settings), lambda: _offer(result, pick))
    if offer is None:
        tip = "If it is text, zoom in and click another of its letters, or take the photo from closer."
        st.markdown(f"No small change of settings would {verb} this spot. {tip * (verb == 'keep')}")
        return
    moves = [
        f"*{LABELS[name]}* from {_written(getattr(result.settings, name))} to **{_written(value)}**"
        for name, value in offer.changes.items()
    ]
    st.markdown(f"**To {verb} it**, move {'; '.join(moves)}. {offer.side_effects}")
    st.button(
        f"Apply, and {verb} it",
        key="apply",
        type="secondary" if pick.story.is_text else "primary",
        on_click=finding.use_settings,
        args=(result.settings.changed(offer.changes),),
    )


def _offer(result: Localization, pick: Picked) -> _Offer | None:
    with jobs.turn("Looking for the smallest change"):
        found = remedy(result, *pick.at)
    if found is None:
        return None
    effects = [
        f"{verb} {counted(len(lines), 'other line')}"
        for verb, lines in (("adds", found.gained), ("loses", found.lost))
        if lines
    ]
    return _Offer(
        found.changes, f"That also {' and '.join(effects)}." if effects else "No other line comes or goes."
    )


def _written(value: object) -> str:
    return value if isinstance(value, str) else f"{value:g}"
