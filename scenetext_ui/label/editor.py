"""The editor on its page. Its edits go to saving.py, and the page runs only for a check or another photo."""

from collections.abc import Sequence
from pathlib import Path

import streamlit as st

from scenetext_core.reading.readers import Reader
from scenetext_core.workspace.labels import PhotoLabels
from scenetext_core.workspace.photos import Photo
from scenetext_core.workspace.workspace import Workspace
from scenetext_ui import pictures, visit
from scenetext_ui.label import saving
from scenetext_ui.viewer.stage import StagedComponent

KEY = "editor"
RESTARTS = "label.restarts"
SIDE = 1600  # of the copy that is sent: small print must be legible in the list without zooming

_SCRIPTS = ("../post.js", "outlines.js", "edits.js", "rows.js", "drawing.js", "editor.js")
_EDITOR = StagedComponent("scenetext_editor", Path(__file__).parent, "editor.html", "editor.css", *_SCRIPTS)
_ALT = (
    "The photo and its boxes. The arrows move the chosen one, Space picks a corner, Enter goes to its text."
)


def editor(photo: Photo, labels: PhotoLabels, photos: Sequence[Photo], reader: Reader | None) -> None:
    """`reader` reads the boxes that are drawn."""
    workspace = visit.workspace()
    if reader:
        saving.readers(workspace)[reader.name] = reader
    data = {
        "id": photo.id,
        "name": photo.title,
        "start": f"{labels.start} {st.session_state.get(RESTARTS, 0)}",
        "state": saving.state_of(workspace, labels),
        "reader": reader.name if reader else "",
        "place": photos.index(photo) + 1,
        "count": len(photos),
        "hasMore": next_unchecked(workspace, photo.id) is not None,
        "went": st.session_state.get("label.went"),
    }
    _EDITOR.mount(pictures.picture_of(photo), data, key=KEY, alt=_ALT, side=SIDE, on_go_change=_go)


def next_unchecked(workspace: Workspace, after: str | None) -> Photo | None:
    """The first after the photo with that id, going round from the last to the first."""
    photos, labels = workspace.photos.all(), workspace.labels.all()
    place = next((place for place, photo in enumerate(photos) if photo.id == after), -1)
    others = photos[place + 1 :] + photos[: max(place, 0)]
    return next((it for it in others if not (it.id in labels and labels[it.id].is_checked)), None)


def _go() -> None:
    """The browser asks again until a run says that it `went`."""
    if not (going := st.session_state.get(KEY, {}).get("go")):
        return
    st.session_state["label.went"] = going["id"]
    if not (current := pictures.current_photo()) or current.id != going["from"]:
        return
    if step := {"previous": -1, "next": 1}.get(going["to"]):
        pictures.step(step)
    elif going["to"] == "unchecked" and (following := next_unchecked(visit.workspace(), current.id)):
        pictures.show_photo(following.id)
