"""The editor's Python side. The browser sends each edit until a run of the page says that it is saved."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import groupby
from pathlib import Path
from typing import Literal

import streamlit as st
from pydantic import BaseModel, Field

from scenetext_core.errors import InputError
from scenetext_core.workspace.labels import Edit, PhotoLabels
from scenetext_core.workspace.photos import Photo
from scenetext_core.workspace.workspace import Workspace
from scenetext_ui import pictures, visit
from scenetext_ui.text import plain
from scenetext_ui.viewer.stage import StagedComponent

KEY = "editor"
SIDE = 1600  # of the copy that is sent: small print must be legible in the list without zooming

_SCRIPTS = ("outlines.js", "edits.js", "rows.js", "drawing.js", "editor.js")
_EDITOR = StagedComponent("scenetext_editor", Path(__file__).parent, "editor.html", "editor.css", *_SCRIPTS)
_ALT = (
    "The photo with its boxes. The arrows move the chosen one, Space picks a corner, Enter goes to its text."
)


class _Entry(BaseModel):
    id: str
    photo: str
    edit: Edit
    to_read: list[str] = Field([], alias="toRead")


class _Going(BaseModel):
    id: str
    start: str = Field(alias="from")
    to: Literal["previous", "next", "unchecked"]


class _Message(BaseModel):
    entries: list[_Entry]
    go: _Going | None = None


@dataclass
class Received:
    """What this tab has sent: the edits and the step that are done, and by photo the boxes still to read."""

    saved: set[str] = field(default_factory=set)
    went: str = ""
    to_read: dict[str, set[str]] = field(default_factory=dict)
    restarts: int = 0


def received() -> Received:
    return st.session_state.setdefault("label.received", Received())


def editor(photo: Photo, labels: PhotoLabels, photos: Sequence[Photo]) -> None:
    data = {
        "id": photo.id,
        "name": photo.title,
        "start": f"{labels.start} {received().restarts}",
        "boxes": [(name, box.model_dump(exclude_defaults=True)) for name, box in labels.boxes.items()],
        "isChecked": labels.is_checked,
        "place": photos.index(photo) + 1,
        "count": len(photos),
        "hasMore": next_unchecked(visit.workspace(), photo.id) is not None,
        "saved": list(received().saved),
        "isOnDisk": visit.workspace().folder.is_saved,
        "went": received().went,
    }
    _EDITOR.mount(pictures.picture_of(photo), data, key=KEY, alt=_ALT, side=SIDE, on_message_change=_receive)


def next_unchecked(workspace: Workspace, after: str | None) -> Photo | None:
    """The first after the photo with that id, going round from the last to the first."""
    photos, labels = workspace.photos.all(), workspace.labels.all()
    place = next((place for place, photo in enumerate(photos) if photo.id == after), -1)
    others = photos[place + 1 :] + photos[: max(place, 0)]
    return next((it for it in others if not (it.id in labels and labels[it.id].is_checked)), None)


def _receive() -> None:
    if not (sent := st.session_state[KEY].get("message")):
        return
    message, workspace, state = _Message.model_validate(sent), visit.workspace(), received()
    new = [entry for entry in message.entries if entry.id not in state.saved]
    for id, entries in groupby(new, lambda entry: entry.photo):
        if workspace.photos.get(id):
            _save(workspace, id, list(entries))
    state.saved = {entry.id for entry in message.entries}
    if (going := message.go) and going.id != state.went:
        state.went = going.id
        _go(workspace, going)


def _save(workspace: Workspace, id: str, entries: list[_Entry]) -> None:
    refusals = set()

    def edited(labels: PhotoLabels, entry: _Entry) -> PhotoLabels:
        try:
            return labels.edited(entry.edit)
        except InputError as error:
            refusals.add(str(error))
            return labels

    workspace.labels.update(id, lambda labels: reduce(edited, entries, labels or PhotoLabels()))
    received().to_read.setdefault(id, set()).update(name for entry in entries for name in entry.to_read)
    for refusal in refusals:
        st.toast(plain(refusal), icon=":material/error:")


def _go(workspace: Workspace, going: _Going) -> None:
    current = pictures.current_photo()
    if not current or current.id != going.start:  # pressed twice, or sent again after a restart
        return
    if going.to != "unchecked":
        pictures.step(1 if going.to == "next" else -1)
    elif following := next_unchecked(workspace, current.id):
        pictures.show_photo(following.id)
