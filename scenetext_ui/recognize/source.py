"""Where the crop to recognize comes from: a sample, the current photo or an upload."""

import numpy as np
import streamlit as st

from scenetext_core.datasets.samples import sample_characters
from scenetext_core.geometry import Array
from scenetext_core.images import Picture, load_picture
from scenetext_core.localization.result import Localization
from scenetext_core.recognition.crops import cut_box
from scenetext_ui import finding, jobs, link, spot, theme, visit
from scenetext_ui.pictures import MAX_UPLOAD_MB, current_sample, picture_source, upload_button
from scenetext_ui.text import plain, reporting_bad_input
from scenetext_ui.viewer import Layer, viewer

_SOURCES = {"sample": "Sample", "photo": "From the photo", "upload": "Upload a crop"}
_CROP_FROM_SIDE = 2048


def crop_source() -> tuple[Picture | None, str]:
    """Draw the ways to choose a crop. Returns it, if there is one, and its script where that is known."""
    source = link.choice("Where the character comes from", _SOURCES, "from", label_visibility="collapsed")
    with st.container(key=f"crop-{source}"):
        return {"sample": _sample, "photo": _region, "upload": _upload}[source]()


def _sample() -> tuple[Picture, str]:
    characters = {character.text: character for character in sample_characters()}
    options = {text: text for text in characters}
    label = "Rendered in fonts that the models have not seen"
    chosen = characters[link.choice(label, options, "character", st.pills, wrap=True)]
    return chosen.picture, chosen.script


def _upload() -> tuple[Picture | None, str]:
    with st.container(), reporting_bad_input():
        if upload := visit.take_upload("crop"):
            with jobs.turn("Opening the crop"):
                st.session_state["crop.own"] = load_picture(
                    load_picture(upload[1], upload[0]).pixels(), upload[0]
                )
    crop = st.session_state.get("crop.own")
    with st.container(horizontal=True, vertical_alignment="center"):
        upload_button("Upload a crop", "crop", MAX_UPLOAD_MB)
        about = f"**{plain(crop.name[-80:])}**" if crop else "A picture of one character; margins are fine"
        st.caption(f"{about}. A link cannot carry an upload. For whole words, use the Read page.")
    return crop, ""


def _region() -> tuple[Picture | None, str]:
    picture, sample = picture_source(), current_sample()
    result = finding.localized(picture)
    boxes = result.regions.box * np.tile(result.scale, 2)
    in_text = result.groups.order[result.is_text.repeat(result.groups.sizes)]
    picked = _region_at(result, boxes, in_text, spot.current())
    corners = boxes[:, [[0, 1], [2, 1], [2, 3], [0, 3]]]
    layers = [
        Layer("Regions of text", corners[in_text], theme.OTHER),
        Layer("Picked", corners[[] if picked is None else [picked]], theme.PICKED),
    ]
    viewer(
        picture, layers, key="photo", alt="Click a character to recognize it.", height=300, on_click=spot.pick
    )
    st.caption("No region formed there. Click a character." if picked is None else "Click any character.")
    if picked is None:
        return None, ""
    pixels = picture.pixels(_CROP_FROM_SIDE)
    crop = cut_box(pixels, boxes[picked] * pixels.shape[1] / picture.width)
    return load_picture(crop, picture.name), sample.script if sample else ""


def _region_at(
    result: Localization, boxes: Array, in_text: Array, point: tuple[float, float] | None
) -> int | None:
    """The region of text at `point`, or else the smallest of any kind; with no point, the largest of text."""
    if point is None:
        return int(in_text[result.regions.area[in_text].argmax()]) if len(in_text) else None
    holds = (boxes[:, :2] <= point).all(axis=1) & (boxes[:, 2:] >= point).all(axis=1)
    rows = in_text[holds[in_text]] if holds[in_text].any() else np.flatnonzero(holds)
    return int(rows[result.regions.area[rows].argmin()]) if len(rows) else None
