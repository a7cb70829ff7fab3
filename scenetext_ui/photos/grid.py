"""The photos as thumbnails, a page at a time, with what a search has hit."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

import streamlit as st

from scenetext_core.errors import InputError
from scenetext_core.wording import counted
from scenetext_core.workspace.photos import Photo
from scenetext_core.workspace.readings import Hit, PhotoReading, hits, readings
from scenetext_ui import link, pictures, streamlit_internals, visit

_CSS, _JS = (Path(__file__).with_suffix(kind).read_text(encoding="utf-8") for kind in (".css", ".js"))
TILES_A_PAGE = 36
_CONTEXT = 14  # characters on each side of a hit


@dataclass(frozen=True)
class Found:
    photo: Photo
    reading: PhotoReading | None
    hits: list[Hit]


def search(photos: Sequence[Photo], query: str) -> list[Found]:
    """The photos whose text or name holds `query`; with none, all of them."""
    read = readings(visit.workspace()).all()
    found = [Found(it, read.get(it.id), hits(read[it.id], query) if it.id in read else []) for it in photos]
    unread = sum(not it.reading for it in found)
    if not query.strip():
        st.caption(f"{counted(len(found), 'photo')}, {len(found) - unread:,} read.")
        return found
    matching = [it for it in found if it.hits or query.strip().casefold() in it.photo.name.casefold()]
    with_hits = [it for it in matching if it.hits]
    words = f"{counted(sum(len(it.hits) for it in with_hits), 'hit')} in {counted(len(with_hits), 'photo')}."
    words += f" The name matches in {len(matching) - len(with_hits):,} more." * (matching != with_hits)
    st.caption(words + f" {counted(unread, 'photo is', 'photos are')} not read yet." * bool(unread))
    return with_hits + [it for it in matching if not it.hits]


def show(found: Sequence[Found], shown: Photo, query: str) -> None:
    """It turns to the page of the photo on show whenever that, or the search, changes."""
    state, ids = st.session_state, [it.photo.id for it in found]
    page_count = max(1, -(-len(ids) // TILES_A_PAGE))
    if state.get("grid.for") != (shown.id, query):
        state["grid.for"] = shown.id, query
        state["grid.page"] = ids.index(shown.id) // TILES_A_PAGE + 1 if shown.id in ids else 1
    page = min(state["grid.page"], page_count)
    tiles = [_tile(it, it.photo == shown) for it in found[(page - 1) * TILES_A_PAGE :][:TILES_A_PAGE]]

    def picked() -> None:
        if (id := state.get("grid", {}).get("pick")) in ids:
            pictures.show_photo(id)
            state["grid.picks"] = state.get("grid.picks", 0) + 1

    mount = st.components.v2.component("scenetext_grid", css=_CSS, js=_JS, isolate_styles=False)
    mount(key="grid", data=tiles, on_pick_change=picked)
    if page_count > 1:
        key = link.seeded("grid-page", page)
        st.pagination(page_count, key=key, on_change=lambda: state.update({"grid.page": state[key]}))


def marked(text: str, own: Sequence[Hit]) -> str:
    """`text` as HTML, with the hits in it marked."""
    html, at = "", 0
    for hit in own:
        html += f"{escape(text[at : hit.start])}<mark>{escape(text[hit.start : hit.end])}</mark>"
        at = hit.end
    return html + escape(text[at:])


def _tile(found: Found, is_shown: bool) -> dict[str, Any]:
    workspace, photo, reading, address = visit.workspace(), found.photo, found.reading, None
    with suppress(InputError):  # the side of the page says why, when the photo is picked
        jpeg = workspace.photos.thumbnail(photo)
        address = streamlit_internals.media_address(jpeg, "image/jpeg", f"thumbnail.{photo.id}")
    labels, facts = workspace.labels.get(photo.id), []
    if reading:
        facts.append("could not be read" if reading.problem else counted(len(reading.lines), "line"))
    if labels and not labels.is_draft:
        facts.append("✓\u00a0labeled" if labels.is_checked else "labels not checked")
    words = [" · ".join(facts), "", ""]
    for hit in found.hits[:1]:
        text = hit.line.text
        words = [text[: hit.start][-_CONTEXT:], text[hit.start : hit.end], text[hit.end :][:_CONTEXT]]
    return {
        "id": photo.id,
        "title": photo.title,
        "address": address,
        "size": (photo.width, photo.height),
        "isShown": is_shown,
        "words": words,
        "hits": [polygon for hit in found.hits[:100] for polygon in hit.polygons],
    }
