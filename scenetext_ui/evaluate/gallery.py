"""Scored pictures with their hits, misses and false boxes, a page at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from scenetext_core.datasets.origins import Origin
from scenetext_core.evaluation.outcomes import Outcome, outcomes_of, summary_of
from scenetext_core.evaluation.protocols import PROTOCOLS
from scenetext_core.evaluation.records import Record
from scenetext_core.evaluation.runs import Run, ScoredPicture
from scenetext_core.images import Picture
from scenetext_core.localization.method import LocalizationSettings
from scenetext_ui import finding, pictures, theme, visit
from scenetext_ui.evaluate.state import Evaluation
from scenetext_ui.find import score
from scenetext_ui.text import plain
from scenetext_ui.viewer import Layer, viewer

SIDE = 800
CROPS_A_PAGE = 36
_LAYERS = {
    "ignored": theme.FAINT,
    "false": theme.Style(theme.RED, "dotted", 3, 0.2),
    "missed": theme.Style(theme.YELLOW, "dashed", 3, 0.15),
    "split": theme.Style(theme.WHITE, "dashed", 2),
    "right": theme.FOUND,
}
_EXAMPLES = {"missed": "labels", "false": "detections", "split": "split labels", "right": "their pieces"}
_BLANK_SIDE = 2000


def page_of[T](things: Sequence[T], key: str, size: int) -> Sequence[T]:
    """Draw the page buttons, and return the chosen page's share of `things`."""
    pages = -(-len(things) // size)
    page = st.pagination(pages, key=f"{key}-pages-{pages}") if pages > 1 else 1
    return things[(page - 1) * size : page * size]


def paged[T](things: Sequence[T], key: str, columns: int, rows: int) -> Iterator[tuple[DeltaGenerator, T]]:
    """Each thing of the chosen page, with its cell of a grid. The page buttons come below."""
    grid = st.container()
    shown = page_of(things, key, columns * rows)
    for start in range(0, len(shown), columns):
        yield from zip(grid.columns(columns), shown[start : start + columns], strict=False)


def scored_photo(
    evaluation: Evaluation,
    run: Run,
    scored: ScoredPicture,
    protocol: str,
    key: str,
    title: str = "",
    only: Callable[[Outcome], bool] | None = None,
) -> None:
    """With `only`, the outlines that it refuses are hidden until asked for."""
    record, picture = scored.record(), _picture(evaluation, scored)
    outcomes = outcomes_of(record, protocol)
    wanted = list(filter(only, outcomes))
    scale = 1 if picture else min(1, _BLANK_SIDE / max(record.width, record.height))
    layers = _layers(wanted, scale, by_kind=bool(only))
    if others := [one for one in outcomes if only and not only(one)]:
        layers.append(replace(_layer("all others", others, theme.FAINT, scale), visible=False))
    has_own_misses = not PROTOCOLS[protocol].drawn_as
    summary = summary_of(outcomes) if has_own_misses else f"F {scored.counts[protocol].f:.0f}%"
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.markdown(f"**{plain(title or scored.name[-50:])}** · {summary}", width="stretch")
        if picture and run.predictor.settings and st.button("Open in Find text", f"open-{key}"):
            pictures.use_picture(picture, evaluation.originals.file(scored))
            _open(
                picture,
                record,
                run.predictor.settings,
                protocol,
                wanted,
                evaluation.originals.began_as(scored),
            )
    ground = picture or _blank(record, scale)
    viewer(ground, layers, key=key, alt=summary, side=SIDE, height=480, zoom_with=record.digest)


def scored_crops(evaluation: Evaluation, items: Sequence[ScoredPicture], key: str) -> None:
    tiles = st.container(horizontal=True)
    for item in page_of(items, key, CROPS_A_PAGE):
        record = item.record()
        with tiles:
            crop_tile(
                evaluation.originals.picture(item),
                f"**{plain(record.label[:40])}** read as {plain(record.text[:40]) or 'nothing'}",
            )


def crop_tile(picture: Picture | None, caption: str) -> None:
    with st.container(width=120, gap="xxsmall"):
        if picture:
            width = int(np.clip(64 * picture.width / picture.height, 8, 120))
            st.image(picture.pixels(240), width=width, alt="A labeled crop")
        st.caption(caption)


def _picture(evaluation: Evaluation, item: ScoredPicture) -> Picture | None:
    return visit.kept("scored-photos", (evaluation, item), lambda: evaluation.originals.picture(item), size=4)


def _blank(record: Record, scale: float) -> np.ndarray:
    return np.full((max(1, round(record.height * scale)), max(1, round(record.width * scale))), 50, np.uint8)


def _layers(outcomes: list[Outcome], scale: float, by_kind: bool) -> list[Layer]:
    """Examples of one mistake are named as labels and detections: "missed" and "false" are mistakes too."""
    by_verdict = {verdict: [one for one in outcomes if one.verdict == verdict] for verdict in _LAYERS}
    return [
        _layer(_EXAMPLES.get(verdict, verdict) if by_kind else verdict, alike, _LAYERS[verdict], scale)
        for verdict, alike in by_verdict.items()
        if alike
    ]


def _layer(name: str, outcomes: list[Outcome], style: theme.Style, scale: float) -> Layer:
    columns: dict[str, list] = {
        "Text": [outcome.text for outcome in outcomes],
        "Mistake": [outcome.mistake for outcome in outcomes],
        "Lost at": [outcome.cause for outcome in outcomes],
        "Confidence": [outcome.confidence for outcome in outcomes],
    }
    values = {title: column for title, column in columns.items() if any(column)}
    polygons = [outcome.polygon for outcome in outcomes]
    return Layer(name.capitalize(), polygons, style, values=values, scale=scale)


def _open(
    picture: Picture,
    record: Record,
    settings: LocalizationSettings,
    protocol: str,
    outcomes: list[Outcome],
    began_as: Origin,
) -> None:
    """With the run's settings and labels, and already asking how to find the first miss."""
    finding.use_settings(settings)
    missed = next((outcome.polygon for outcome in outcomes if outcome.verdict == "missed"), None)
    score.open_on(picture, record.truth.labels, missed, PROTOCOLS[protocol].drawn_as or protocol, began_as)
    st.switch_page("pages/find_text.py")
