"""Turns what was dropped on the Photos page into photos and their labels, and accounts for every file."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace

from pydantic import BaseModel

from scenetext_core.datasets import pairing
from scenetext_core.datasets.files import DataFile, FileSet, upload_of
from scenetext_core.datasets.formats import FORMATS, ROW_SUFFIXES
from scenetext_core.datasets.photos import LabeledPhoto, read_photo_set
from scenetext_core.errors import InputError, naming_out_of_memory
from scenetext_core.images import is_picture_name
from scenetext_core.progress import Counting
from scenetext_core.workspace.folder import Deleted
from scenetext_core.workspace.labels import PhotoLabels
from scenetext_core.workspace.photos import MAX_PHOTO_BYTES, Photo, Turn
from scenetext_core.workspace.workspace import Workspace

_LABEL_SUFFIXES = {suffix for it in FORMATS if it.role == "labels" for suffix in it.suffixes} | {
    *ROW_SUFFIXES
}


class Receipt(BaseModel):
    """What became of an upload. `refused` has a sentence for each file that could not be used."""

    added: int = 0
    already_here: int = 0
    labeled: int = 0
    refused: list[str] = []
    notes: list[str] = []

    @contextmanager
    def noting_refusal(self, name: str) -> Iterator[None]:
        try:
            with naming_out_of_memory(name):
                yield
        except Deleted:
            raise
        except InputError as error:
            self.refused.append(str(error))


class Intake:
    """`progress` may raise to stop the work, which keeps what is done. Each photo is opened in a `turn`.

    Taking the same files again does no harm, so work that a kill cut short is simply done again.
    """

    def __init__(
        self, workspace: Workspace, progress: Counting = lambda done, total: None, turn: Turn = nullcontext
    ) -> None:
        self.workspace, self.progress, self._turn, self.receipt = workspace, progress, turn, Receipt()
        self._known = {photo.id for photo in workspace.photos.all()}

    def unpacked(self, files: Sequence[DataFile]) -> FileSet:
        """The files with their ZIPs opened. A ZIP that cannot be opened costs only itself."""
        usable = [file for file in files if not file.name.lower().endswith(".zip")]
        for file in files:
            if file.name.lower().endswith(".zip"):
                with self.receipt.noting_refusal(file.name):
                    if not upload_of([file]).files:
                        raise InputError(f"{file.name} holds no files.")
                    usable.append(file)
        return upload_of(usable, "The upload")

    def add(self, files: FileSet) -> None:
        """Label files that come without any picture are paired with the photos that are here."""
        pictures = [name for name in files.files if is_picture_name(name)]
        others = [name for name in files.files if not is_picture_name(name)]
        masks = pairing.mask_names(pictures) if len(pictures) > 1 else set()
        store = self.workspace.photos
        own = [] if pictures else [(photo, store.file(photo)) for photo in store.all()]
        here = {file.name: photo for photo, file in own}
        documents = [name for name in others if files.files[name].path.suffix.lower() in _LABEL_SUFFIXES]
        labeled = (
            self._labeled(replace(files, files={file.name: file for _, file in own} | files.files), documents)
            if documents
            else {}
        )
        for name in here.keys() & labeled.keys():
            self._label(here[name], labeled[name])
        if masks:
            self.receipt.notes.append(
                f"Masks, such as {min(masks)}, were left out. The Evaluate page takes a set with its masks."
            )
        # Any other file is tried too, as a picture is known by its content.
        names = sorted(files.files.keys() - masks - {*documents}, key=_in_natural_order)
        for done, name in enumerate(names):
            self.progress(done, len(names))
            with self.receipt.noting_refusal(name):
                photos = self.add_photo(files.files[name])
                if name in labeled:
                    self._label(photos[0], labeled[name])

    def add_photo(self, file: DataFile, pages: Sequence[int] = ()) -> list[Photo]:
        """Raises `InputError`."""
        store = self.workspace.photos
        photos = store.add(file.name, file.read(MAX_PHOTO_BYTES), pages, self._turn, store.thumbnail)
        for photo in photos:
            self.receipt.added += photo.id not in self._known
            self.receipt.already_here += photo.id in self._known
            self._known.add(photo.id)
        return photos

    def keep_labels(self, photo_id: str, name: str, labels: PhotoLabels) -> None:
        """A visitor's own work on a photo is never replaced."""
        kept = self.workspace.labels.update(photo_id, lambda old: old if old and not old.is_draft else labels)
        if kept == labels:
            self.receipt.labeled += labels.is_checked
        elif not labels.is_draft:
            self.receipt.notes.append(
                f"{name} keeps the labels that it has here. To take the new ones, remove the photo first."
            )

    def _label(self, photo: Photo, marked: LabeledPhoto) -> None:
        self.keep_labels(
            photo.id,
            photo.name,
            PhotoLabels.imported(marked.labels or (), marked.characters or (), marked.began_as),
        )

    def _labeled(self, files: FileSet, documents: list[str]) -> dict[str, LabeledPhoto]:
        found = None
        with self.receipt.noting_refusal(files.name), self._turn():
            found = read_photo_set(files)
        if not found:
            return {}
        if not found.photos:
            unused = sorted({*documents} - {problem.file for problem in found.problems})
            self.receipt.refused += [f"{name} is neither a picture nor the labels of one." for name in unused]
        self.receipt.notes += found.notes
        for problem in found.problems:
            if not problem.is_refused_picture and "has no label file" not in problem.message:
                self.receipt.refused.append(problem.message.replace(" is left out", " stays unlabeled"))
        return {photo.name: photo for photo in found.photos if photo.labels is not None}


def _in_natural_order(name: str) -> list[str | int]:
    """
    >>> sorted(["b.jpg", "A10.jpg", "a2.jpg"], key=_in_natural_order)
    ['a2.jpg', 'A10.jpg', 'b.jpg']
    """
    parts = re.split("([0-9]{1,18})", name.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]
