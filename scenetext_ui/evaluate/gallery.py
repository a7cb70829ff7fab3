"""Scored pictures with their hits, misses and false boxes, a page at a time."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from scenetext_core.evaluation.exports import outcome_summary, outline_rows
from scenetext_core.evaluation.records import Record
from scenetext_core.evaluation.report import picture_of
from scenetext_core.evaluation.runs import Item, Run
from scenetext_core.images import Picture
from scenetext_ui import finding, link, pictures, theme, visit
from scenetext_ui.evaluate.bench import Bench
from scenetext_ui.text import plain
from scenetext_ui.viewer import Layer, viewer

T = TypeVar("T")

SIDE = 800
CROPS_A_PAGE = 36
_LAYERS = {
    "ignored": theme.FAINT,
    "false": theme.Style(theme.RED, "dotted", 3, 0.2),
    "missed": theme.Style(theme.YELLOW, "dashed", 3, 0.15),
    "right": theme.FOUND,
}
_BLANK_SIDE = 2000


def page_of(things: Sequence[T], key: str, size: int) -> Sequence[T]:
    """Draw the page buttons, and return the chosen page's share of `things`."""
    pages = -(-len(things) // size)
    page = st.pagination(pages, key=f"{key}-pages-{pages}") if pages > 1 else 1
    return things[(page - 1) * size : page * size]


def paged(things: Sequence[T], key: str, columns: int, rows: int) -> Iterator[tuple[DeltaGenerator, T]]:
    """Each thing of the chosen page, with its cell of a grid. The page buttons come below."""
    grid = st.container()
    shown = page_of(things, key, columns * rows)
    for start in range(0, len(shown), columns):
        yield from zip(grid.columns(columns), shown[start : start + columns], strict=False)


def scored_photo(bench: Bench, run: Run, item: Item, protocol: str, key: str, title: str = "") -> None:
    record, picture = item.record(), _picture(bench, item)
    rows = outline_rows(record, protocol)
    scale = 1 if picture else min(1, _BLANK_SIDE / max(record.width, record.height))
    layers = [
        _layer(outcome, rows, scale) for outcome in _LAYERS if any(r["outcome"] == outcome for r in rows)
    ]
    summary = f"F {item.counts[protocol].f:.0f}%" if protocol == "pixel" else outcome_summary(rows)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.markdown(f"**{plain(title or item.name[-50:])}** · {summary}", width="stretch")
        if picture and run.recipe.uses_settings and st.button("Open in Find text", f"open-{key}"):
            _open(picture, run, rows)
    ground = picture or _blank(record, scale)
    viewer(ground, layers, key=key, alt=summary, side=SIDE, height=480, zoom_with=record.digest)


def scored_crops(bench: Bench, items: Sequence[Item], key: str) -> None:
    tiles = st.container(horizontal=True)
    for item in page_of(items, key, CROPS_A_PAGE):
        record = item.record()
        with tiles:
            crop_tile(
                picture_of(item, bench.data),
                f"**{plain(record.label[:40])}** read as {plain(record.text[:40]) or 'nothing'}",
            )


def crop_tile(picture: Picture | None, caption: str) -> None:
    with st.container(width=120, gap="xxsmall"):
        if picture:
            width = int(np.clip(64 * picture.width / picture.height, 8, 120))
            st.image(picture.pixels(240), width=width, alt="A labeled crop")
        st.caption(caption)


def _picture(bench: Bench, item: Item) -> Picture | None:
    return visit.kept("scored-photos", (bench, item), lambda: picture_of(item, bench.data), size=4)


def _blank(record: Record, scale: float) -> np.ndarray:
    return np.full((max(1, round(record.height * scale)), max(1, round(record.width * scale))), 50, np.uint8)


def _layer(outcome: str, rows: list[dict[str, Any]], scale: float) -> Layer:
    rows = [row for row in rows if row["outcome"] == outcome]
    columns = {"Text": "text", "Lost at": "cause", "Confidence": "confidence"}
    values = {
        title: [row.get(name, "") for row in rows]
        for title, name in columns.items()
        if any(r.get(name) for r in rows)
    }
    return Layer(
        outcome.capitalize(), [row["polygon"] for row in rows], _LAYERS[outcome], values=values, scale=scale
    )


def _open(picture: Picture, run: Run, rows: list[dict[str, Any]]) -> None:
    """With the run's settings, and already asking about the first miss."""
    pictures.use_picture(picture)
    finding.use_settings(run.recipe.settings)
    missed = [row["polygon"] for row in rows if row["outcome"] == "missed"]
    link.put("spot", "{:.0f}_{:.0f}".format(*missed[0].mean(axis=0)) if missed else None)
    st.switch_page("pages/find_text.py")
