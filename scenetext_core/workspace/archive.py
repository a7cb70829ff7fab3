"""A whole workspace as one ZIP file, which opens again on any server. It holds data only, and no key."""

import json
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from pydantic import BaseModel

from scenetext_core.datasets.files import MAX_ZIP_BYTES, MAX_ZIP_FILES, DataFile, FileSet
from scenetext_core.errors import InputError
from scenetext_core.files import Pipe
from scenetext_core.workspace.folder import HEADING
from scenetext_core.workspace.intake import Intake
from scenetext_core.workspace.models import Models, weights_file
from scenetext_core.workspace.photos import Photo, original_file
from scenetext_core.workspace.records import WORD, Records, new_id
from scenetext_core.workspace.workspace import FORMAT_VERSION, HEADING_CONTENT, Workspace

FILE_NAME = "scenetext-workspace.zip"

_MEMBER = re.compile(rf"({WORD})\.({WORD})\.(json|bin|[0-9]+\.bin)")
_PASSING = {"thumbnail", "job", "receipt"}  # these are made again, or mean something on one server only
_CHECKED_APART = {"photo", "original", "labels", "model", "weights", "settings"}
_MAX_RECORD_BYTES = 32 * 2**20


class _Heading(BaseModel):
    format: Literal["scenetext-workspace"]
    version: int


def members(workspace: Workspace) -> list[str]:
    """The files to save. Raises `InputError` if they would make a ZIP too large to open again."""
    passing = {id for id, upload in workspace.uploads.records.all().items() if not upload.is_claimed}
    sizes = {
        name: entry.size
        for name, entry in workspace.folder.entries.items()
        if (found := _MEMBER.fullmatch(name)) and found[1] not in _PASSING and found[2] not in passing
    }
    if len(sizes) >= MAX_ZIP_FILES or sum(sizes.values()) + len(HEADING_CONTENT) > MAX_ZIP_BYTES:
        raise InputError(f"Your work is above the limit of {MAX_ZIP_BYTES >> 30} GB for one file.")
    return sorted(sizes)


def save(workspace: Workspace) -> Iterator[bytes]:
    """The ZIP, piece by piece, so that only one of its files is in memory at a time."""
    pipe = Pipe()
    with zipfile.ZipFile(pipe, "w") as archive:
        archive.writestr(HEADING, HEADING_CONTENT)
        for name in members(workspace):
            if (content := workspace.folder.read(name)) is not None:
                is_text = name.endswith(".json") or name.startswith("scores.")
                archive.writestr(name, content, zipfile.ZIP_DEFLATED if is_text else zipfile.ZIP_STORED)
                yield pipe.take()
    yield pipe.take()


def is_saved_workspace(files: FileSet) -> bool:
    return any(
        file.path.name == HEADING and "scenetext-workspace" in file.head(200) for file in files.files.values()
    )


def restore(files: FileSet, intake: Intake) -> None:
    """Add a saved workspace to the visitor's. What is here stays, except that the file's settings apply.

    It may have been unpacked into a folder, as Safari does. Raises `InputError` if none of it can be used.
    """
    saved = {file.path.name: file for file in files.files.values()}
    _check_heading(saved.pop(HEADING, None))
    workspace, receipt = intake.workspace, intake.receipt
    lacking = sum(file.size for name, file in saved.items() if name not in workspace.folder.entries)
    with workspace.room_for(lacking, "the saved workspace"):
        pass
    photos = _restore_photos(saved, intake)
    for id, labels in _records(saved, workspace.labels, "labels", intake):
        intake.keep_labels(id, photos[id].name if id in photos else "A sample", labels)
    for id, record in _records(saved, (models := Models(workspace)).records, "model", intake):
        with receipt.noting_refusal(record.name):
            models.add(_member(saved, weights_file(id), record.name).read(), record)
    # Records go last, as they may name the other files.
    differing = 0
    for name in sorted(saved, key=lambda name: name.endswith(".json")):
        with receipt.noting_refusal(name):
            differing += _copy(name, saved[name], workspace)
    if differing:
        receipt.notes.append("Where notes, readings or results here differ from the file's, yours were kept.")
    receipt.notes.insert(0, "The saved workspace is open, with its settings, models, runs and notes.")
    for id, values in _records(saved, workspace.settings, "settings", intake):
        if id == "link":
            workspace.settings.put(id, values)
            workspace.settings.put("opened", {"occasion": new_id()})


def _check_heading(file: DataFile | None) -> None:
    try:
        heading = _Heading.model_validate_json(file.head(1000) if file else "")
    except ValueError:
        raise InputError("That is not a saved workspace, or it is damaged.") from None
    if heading.version > FORMAT_VERSION:
        raise InputError("That workspace was saved by a newer SceneText Lab, so upgrade to open it.")


def _restore_photos(saved: dict[str, DataFile], intake: Intake) -> dict[str, Photo]:
    """Each file is opened like any upload, so nothing that its record says is taken on trust."""
    photos = dict(_records(saved, intake.workspace.photos.records, "photo", intake))
    by_original: dict[str, list[Photo]] = {}
    for photo in sorted(photos.values(), key=lambda photo: photo.added):
        by_original.setdefault(photo.original, []).append(photo)
    for done, (original, pages) in enumerate(by_original.items()):
        intake.progress(done, len(by_original))
        with intake.receipt.noting_refusal(name := pages[0].name):
            file = replace(_member(saved, original_file(original), name), name=name)
            intake.add_photo(file, [photo.page for photo in pages if photo.page])
    return photos


def _records(saved: dict[str, DataFile], records: Records, kind: str, intake: Intake) -> Iterator[tuple]:
    for name, file in saved.items():
        if (found := _MEMBER.fullmatch(name)) and (found[1], found[3]) == (kind, "json"):
            try:
                value = records.parse(file.read(_MAX_RECORD_BYTES))
            except ValueError:
                intake.receipt.refused.append(_damaged(name))
            else:
                yield found[2], value


def _copy(name: str, file: DataFile, workspace: Workspace) -> bool:
    """Whether another file of that name was here already. Each is checked further when it is used."""
    if not (found := _MEMBER.fullmatch(name)):
        raise InputError(f"{name} is no part of a workspace.")
    if found[1] in _CHECKED_APART | _PASSING:
        return False
    content = file.read(_MAX_RECORD_BYTES) if found[3] == "json" else file.read()
    if name in workspace.folder.entries:
        return workspace.folder.read(name) != content
    if found[3] == "json":
        try:
            json.loads(content)
        except ValueError, RecursionError:
            raise InputError(_damaged(name)) from None
    with workspace.room_for(len(content), name):
        workspace.folder.write(name, content)
    return False


def _member(saved: dict[str, DataFile], member: str, name: str) -> DataFile:
    if member not in saved:
        raise InputError(f"{name} is missing from the saved workspace.")
    return saved[member]


def _damaged(name: str) -> str:
    return f"{name} in the saved workspace is damaged."
