"""What the server does with the editor's edits: it saves them, and reads the boxes that were drawn."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

from pydantic import BaseModel, Field

from scenetext_core.elements import Line
from scenetext_core.errors import InputError
from scenetext_core.reading.pipeline import read
from scenetext_core.reading.readers import Reader
from scenetext_core.workspace.labels import Box, Edit, PhotoLabels, reading_of
from scenetext_core.workspace.photos import Photo
from scenetext_core.workspace.workspace import Workspace
from scenetext_ui import jobs


class _Entry(BaseModel):
    photo: str
    edit: Edit
    to_read: list[str] = Field(alias="toRead")


class _Message(BaseModel):
    """`shown` is the photo on show, and `reader` names one of `readers`."""

    entries: list[_Entry]
    shown: str
    reader: str


def readers(workspace: Workspace) -> dict[str, Reader]:
    """Those that the visitor's tabs have chosen."""
    return workspace.held("readers-of-new-boxes", dict)


def state_of(workspace: Workspace, labels: PhotoLabels) -> dict[str, Any]:
    """The boxes are a list, as a script would put names that look like numbers first."""
    boxes = [(name, box.model_dump(exclude_defaults=True)) for name, box in labels.boxes.items()]
    return {"boxes": boxes, "isChecked": labels.is_checked, "isOnDisk": workspace.folder.is_saved}


def answer(workspace: Workspace, sent: Any) -> dict[str, Any]:
    """The labels of the photo on show, once the edits are saved. Edits to a removed photo are dropped."""
    message, refusals = _Message.model_validate(sent), list[str]()
    for id, some in groupby(message.entries, lambda entry: entry.photo):
        if photo := workspace.photos.get(id):
            entries = list(some)
            workspace.labels.update(id, partial(_edited, entries, refusals))
            names = {name for entry in entries for name in entry.to_read}
            if names and (reader := readers(workspace).get(message.reader)):
                _read_boxes(workspace, photo, names, reader)
    labels = workspace.labels.get(message.shown)
    return {"state": labels and state_of(workspace, labels), "refusal": "".join(refusals[:1])}


def _edited(entries: list[_Entry], refusals: list[str], labels: PhotoLabels | None) -> PhotoLabels:
    labels = labels or PhotoLabels()
    for entry in entries:
        try:
            labels = labels.edited(entry.edit)
        except InputError as error:
            refusals.append(str(error))
    return labels


def _read_boxes(workspace: Workspace, photo: Photo, names: set[str], reader: Reader) -> None:
    """If the server is too busy, their texts are left to be typed."""
    with suppress(InputError), workspace.at_work(), jobs.SLIDER_WORK.turn(lambda place: None):
        picture, labels = workspace.photos.picture(photo), workspace.labels.get(photo.id) or PhotoLabels()
        for name, box in labels.boxes.items():
            if name in names and box.confidence is not None and len(box.polygon) % 2 == 0:
                for line in read(picture, reader, lines=[Line(box.points)]).lines:
                    workspace.labels.update(photo.id, partial(_with_reading, name, box, line, reader))


def _with_reading(
    name: str, box: Box, line: Line, reader: Reader, labels: PhotoLabels | None
) -> PhotoLabels | None:
    """Unless the box has been changed meanwhile."""
    if not (labels and line.text and labels.boxes.get(name) == box):
        return labels
    origin = replace(labels.began_as, reader=labels.began_as.reader or reader.name)
    return labels.edited(Edit(boxes={name: reading_of(line)})).model_copy(update={"began_as": origin})
