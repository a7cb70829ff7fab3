"""The import report: what was paired, what was not, and the labels drawn on a few pictures."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from scenetext_core.datasets.crops import CropSet
from scenetext_core.datasets.files import Problem
from scenetext_core.datasets.label_rows import ROW_FORMATS
from scenetext_core.datasets.photos import LabeledPhoto, PhotoSet
from scenetext_core.evaluation.pixels import PixelTruth
from scenetext_core.evaluation.runs import Run
from scenetext_core.images import Picture
from scenetext_core.tables import to_csv
from scenetext_core.wording import counted
from scenetext_ui import link, theme
from scenetext_ui.evaluate import gallery, source
from scenetext_ui.evaluate.state import Evaluation
from scenetext_ui.text import plain, reporting_bad_input
from scenetext_ui.viewer import Layer, Tint, viewer

_PROBLEMS_SHOWN, _NAMES_SHOWN = 12, 200
_CHOICES = {
    "format": ("Rows of numbers are", ROW_FORMATS),
    "orientation": (
        "Rotated photos were labeled",
        {"turned": "as they are shown", "stored": "as they are stored"},
    ),
    "masks": ("Masks mark", {"strokes": "the strokes of letters", "filled": "whole words"}),
}


def import_report(evaluation: Evaluation) -> None:
    if isinstance(evaluation.data, PhotoSet):
        _photo_report(evaluation, evaluation.data)
    elif evaluation.data:
        _crop_report(evaluation.data)


def left_out(
    problems: Sequence[Problem],
    expanded: bool,
    of: str = "the score",
    kind: tuple[str, str] = ("file or row", "files or rows"),
) -> None:
    if not problems:
        return
    title = f"{counted(len(problems), *kind)} left out of {of}"
    with st.expander(title, expanded, icon=":material/warning:"):
        st.markdown("\n".join(f"- {plain(problem.message[:400])}" for problem in problems[:_PROBLEMS_SHOWN]))
        if len(problems) > _PROBLEMS_SHOWN:
            rows = ({"file": p.file, "line": p.line, "problem": p.message} for p in problems)
            st.download_button("Download them all", to_csv(rows), "left-out.csv", on_click="ignore")


def warnings(run: Run, lead: str = "") -> None:
    """What may make a run's scores mislead, and the pictures that it had no prediction for."""
    if run.warnings:
        st.warning(lead + plain(" ".join(run.warnings)), icon=":material/warning:")
    if names := run.unpredicted:
        with st.expander(f"{lead}{counted(len(names), 'picture')} without a prediction"):
            st.markdown(plain(", ".join(names[:_NAMES_SHOWN])) + ", …" * (len(names) > _NAMES_SHOWN))


def _photo_report(evaluation: Evaluation, data: PhotoSet) -> None:
    labels = [label for photo in data.photos for label in photo.labels or ()]
    ignored = sum(label.ignored for label in labels)
    if data.photos:
        formats = "; ".join(f"{name}, {counted(count, 'photo')}" for name, count in data.formats.items())
        to_find = f": {len(labels) - ignored:,} to find" + f" and {ignored:,} to ignore" * bool(ignored)
        st.markdown(
            f"**{counted(len(data.photos), 'photo')} paired with labels**{to_find if labels else ''}."
            f" Read as {formats or 'empty files'}. {plain(' '.join(data.notes))}"
        )
    else:
        st.warning("No photo could be paired with a label file. *Bring your own* lists the formats.")
    left_out(data.problems, expanded=True)
    _import_choices(evaluation, data)
    photos = data.photos
    if data.turned:  # these are the ones to check
        photos = tuple(sorted(photos, key=lambda photo: photo.name not in data.turned))
    for place, (cell, photo) in enumerate(gallery.paged(photos, "labeled", columns=3, rows=1)):
        with cell, reporting_bad_input():
            st.markdown(plain(photo.name[-60:]))
            picture, alt = photo.picture(), "A photo with its labels"
            viewer(
                picture,
                _layers(photo, picture),
                key=f"labeled-{place}",
                alt=alt,
                side=gallery.SIDE,
                height=400,
            )


def _import_choices(evaluation: Evaluation, data: PhotoSet) -> None:
    """Only those that could matter for this set."""
    has_rows = data.formats.keys() & ROW_FORMATS.values() or any(problem.line for problem in data.problems)
    matters = {"format": has_rows, "orientation": data.turned, "masks": "masks" in data.formats}
    with st.container(horizontal=True):
        for name, (label, captions) in _CHOICES.items():
            if matters[name] or getattr(evaluation.options, name) != "auto":
                captions = {"auto": "judged from the files", **captions}
                st.selectbox(
                    label,
                    list(captions),
                    format_func=captions.__getitem__,
                    key=link.seeded(f"import-{name}", getattr(evaluation.options, name)),
                    on_change=_choose,
                    args=(evaluation, name),
                    width=300,
                )


def _choose(evaluation: Evaluation, name: str) -> None:
    source.read_again(evaluation, replace(evaluation.options, **{name: st.session_state[f"import-{name}"]}))


def _layers(photo: LabeledPhoto, picture: Picture) -> list[Layer | Tint]:
    layers: list[Layer | Tint] = []
    if photo.mask:
        layers.append(
            Tint("Mask", 0.7 * PixelTruth.of(photo, picture.width, picture.height).text, theme.PINK)
        )
    labels = photo.labels or ()
    for name, style, marks in (
        ("Characters", theme.Style(theme.WHITE, "dotted", 1), photo.characters or ()),
        ("Ignored", theme.FAINT, [label for label in labels if label.ignored]),
        ("Labels", theme.FOUND, [label for label in labels if not label.ignored]),
    ):
        if marks:
            layers.append(
                Layer(name, [m.polygon for m in marks], style, values={"Text": [m.text for m in marks]})
            )
    return layers


def _crop_report(data: CropSet) -> None:
    firsts = list({crop.label: crop for crop in reversed(data.crops)}.values())[::-1]
    st.markdown(f"**{counted(len(data.crops), 'crop')}** with {len(firsts):,} labels, from {data.format}.")
    left_out(data.problems, expanded=True)
    with st.container(horizontal=True):
        for crop in firsts[: gallery.CROPS_A_PAGE]:
            with reporting_bad_input():
                gallery.crop_tile(crop.picture(), plain(crop.label[:40]))
