"""Where the crop to recognize comes from: a sample, the current photo or an upload."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from scenetext_core.datasets.samples import sample_characters
from scenetext_core.geometry import Array
from scenetext_core.images import Picture, load_picture
from scenetext_core.localization.regions.result import RegionLocalization
from scenetext_core.localization.settings import DEFAULT_PRESET, PRESETS
from scenetext_core.recognition.crops import cut_box
from scenetext_core.recognition.pipeline import compare_matchers
from scenetext_ui import finding, jobs, link, spot, theme, visit
from scenetext_ui.pictures import MAX_UPLOAD_MB, current_sample, picture_source, upload_button
from scenetext_ui.text import plain, reporting_bad_input
from scenetext_ui.viewer import Layer, viewer

BASELINE, OPENING_MATCHER = "sift", "oap"
_SOURCES = {"sample": "Sample", "photo": "From the photo", "upload": "Upload a crop"}
_CROP_FROM_SIDE = 2048


@dataclass(frozen=True)
class Source:
    """The crop, if there is one yet; the place for its answer; and its script and class, if known."""

    crop: Picture | None
    answer: DeltaGenerator
    script: str = ""
    truth: str = ""


def crop_source() -> Source:
    source = link.choice("Where the character comes from", _SOURCES, "from", label_visibility="collapsed")
    with st.container(key=f"crop-{source}"):
        return {"sample": _sample, "photo": _region, "upload": _upload}[source]()


def _sample() -> Source:
    characters = {character.text: character for character in sample_characters()}
    options = {text: text for text in characters}
    label = "Rendered in fonts that the models have not seen"
    chosen = characters[link.choice(label, options, "character", st.pills, opening_character(), wrap=True)]
    return Source(chosen.picture, st.container(), chosen.script, chosen.text)


@cache
def opening_character() -> str:
    """A sample that SIFT gets wrong and OAP right, with no tie. First comes n, which turned round is a u."""
    for sample in sorted(sample_characters(), key=lambda it: it.text != "n"):
        results = compare_matchers(sample.picture, sample.script)
        looks, located = results[BASELINE], results[OPENING_MATCHER]
        if sample.text not in (looks.text, *looks.tied) and located.text == sample.text and not located.tied:
            break
    return sample.text


def _upload() -> Source:
    uploads, crop = visit.workspace().uploads, None

    def opened(id: str) -> Picture:
        [file] = uploads.whole(id)
        return load_picture(file.read(), file.name)

    with st.container(), reporting_bad_input():
        if upload := visit.take_upload("crop"):
            with jobs.turn("Opening the crop", jobs.UPLOAD_WORK):
                reduced = load_picture(upload[1], upload[0]).pixels()
                png = cv2.imencode(".png", reduced[..., ::-1])[1].tobytes()
                uploads.keep_only(uploads.put("crop", {upload[0]: png}), "crop")
    with st.container(), reporting_bad_input():
        if id := uploads.latest("crop"):
            crop = visit.kept("crop", id, lambda: opened(id))
    with st.container(horizontal=True, vertical_alignment="center"):
        upload_button("Upload a crop", "crop", MAX_UPLOAD_MB)
        about = f"**{plain(crop.name[-80:])}**" if crop else "A picture of one character; margins are fine"
        st.caption(f"{about}. A link cannot carry an upload. For whole words, use the Read page.")
    return Source(crop, st.container())


def _region() -> Source:
    picture, sample = picture_source(), current_sample()
    # The default finder, whatever is set on Find text: this page only needs the characters' boxes.
    result = finding.rival(picture, PRESETS[DEFAULT_PRESET])
    assert isinstance(result, RegionLocalization)
    boxes = result.regions.box * np.tile(result.scale, 2)
    in_text = result.groups.order[result.is_text.repeat(result.groups.sizes)]
    picked = _picked(boxes, result.regions.contrast, in_text)
    corners = boxes[:, [[0, 1], [2, 1], [2, 3], [0, 3]]]
    layers = [
        Layer("Regions of text", corners[in_text], theme.OTHER, visible=False),
        Layer("Picked", corners[picked], theme.PICKED),
    ]
    photo, answer = st.columns(2, vertical_alignment="center")
    with photo:
        alt = "The photo. Click a character to recognize it."
        viewer(picture, layers, key="photo", alt=alt, height=280, on_click=spot.pick)
    answer.caption("Click any character on the photo." if picked else "No region there. Click a character.")
    script = sample.script if sample else ""
    if not picked:
        return Source(None, answer, script)
    pixels = picture.pixels(_CROP_FROM_SIDE)
    box = boxes[picked[0]] * pixels.shape[1] / picture.width
    crop = np.dstack([cut_box(pixels[..., channel], box) for channel in range(3)])
    return Source(load_picture(crop, picture.name), answer, script)


def _picked(boxes: Array, contrast: Array, in_text: Array) -> list[int]:
    """One region or none: the sharpest at the spot, those of text first. With no spot, the tallest."""
    if (point := spot.current()) is None:
        return in_text[np.argsort(boxes[in_text, 1] - boxes[in_text, 3])[:1]].tolist()
    holds = np.asarray(((boxes[:, :2] <= point) & (boxes[:, 2:] >= point)).all(axis=1))
    if not len(rows := in_text[holds[in_text]]):
        # A sign's board is sharp too, but much larger than anything written on it.
        sides = (boxes[:, 2:] - boxes[:, :2]).max(axis=1)
        rows = np.flatnonzero(holds & (sides <= 3 * sides[holds].min(initial=np.inf)))
    return rows[np.argsort(-contrast[rows])[:1]].tolist()
