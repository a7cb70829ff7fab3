"""A workspace's photos: each file as it came, a thumbnail, and a record of its name and size."""

import hashlib
import io
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Annotated

from PIL import Image
from pydantic import BaseModel, ConfigDict, Field

from scenetext_core.datasets.files import DataFile, tidy_name
from scenetext_core.errors import InputError
from scenetext_core.images import Picture, load_kept, load_picture
from scenetext_core.workspace.folder import Folder
from scenetext_core.workspace.records import Records

MAX_PHOTOS = 5000
MAX_PHOTO_BYTES = 200 * 2**20
THUMBNAIL_SIDE = 320

Turn = Callable[[], AbstractContextManager[object]]

_ID_LENGTH = 16
_LONGEST_NAME = 240
_Side = Annotated[int, Field(ge=1, le=1_000_000)]


class Photo(BaseModel):
    """No other file has its `name`. Each page of a TIFF is a photo, and they share one `original`."""

    model_config = ConfigDict(frozen=True)

    id: str = Field(pattern=f"^[0-9a-f]{{{_ID_LENGTH}}}$")
    name: str = Field(min_length=1, max_length=_LONGEST_NAME + 20)
    original: str = Field(pattern="^[0-9a-f]{64}$")
    width: _Side
    height: _Side
    page: int | None = Field(None, ge=1)
    added: int = 0

    @property
    def title(self) -> str:
        return f"{self.name}, page {self.page}" if self.page else self.name


def photo_id(picture: Picture) -> str:
    """What the records about a picture are filed under. The same file has the same id under any name."""
    return picture.digest[:_ID_LENGTH]


class Photos:
    """A photo counts only while both its record and its original are there."""

    def __init__(self, folder: Folder, room_for: Callable[[int, str], AbstractContextManager[None]]) -> None:
        self._folder, self._room_for = folder, room_for
        self.records = Records[Photo](folder, "photo", Photo)

    def all(self) -> list[Photo]:
        """In the order in which they were added."""
        entries = self._folder.entries
        whole = (photo for photo in self.records.all().values() if original_file(photo.original) in entries)
        return sorted(whole, key=lambda photo: photo.added)

    def get(self, id: str) -> Photo | None:
        photo = self.records.get(id)
        return photo if photo and original_file(photo.original) in self._folder.entries else None

    def add(
        self,
        name: str,
        content: bytes,
        pages: Sequence[int] = (),
        turn: Turn = nullcontext,
        on_open: Callable[[Photo, Picture], object] = lambda photo, picture: None,
    ) -> list[Photo]:
        """The file's photo, or one for each of its `pages`, by default all. None is ever added twice.

        Each is opened once, in a `turn`, and shown to `on_open`. Raises `InputError` if the file is no
        picture, or there is no room for it.
        """
        name = tidy_name(tidy_name(name)[-_LONGEST_NAME:]) or "photo"
        if len(content) > MAX_PHOTO_BYTES:
            raise InputError(f"{name} is larger than the limit of {MAX_PHOTO_BYTES >> 20} MB.")
        if not content:
            raise InputError(f"{name} is an empty file.")
        original, photos = hashlib.sha256(content).hexdigest(), list[Photo]()
        if original_file(original) not in self._folder.entries:
            with self._room_for(len(content), name):
                self._folder.write(original_file(original), content)
        waiting = list(pages) or [1]
        try:
            for page in waiting:
                with turn():
                    picture = open_photo(self._folder.source(original_file(original)), name, original, page)
                    photos.append(photo := self._record(picture, original))
                    on_open(photo, replace(picture, name=photo.name))
                if page == 1 and not pages:
                    waiting += range(2, picture.page_count + 1)
        except InputError:
            self._remove_unused({original})
            raise
        return photos

    def remove(self, *photos: Photo) -> None:
        """With every record that is filed under their ids, such as labels and readings."""
        with self._folder.lock:
            self.records.remove(*(ids := {photo.id for photo in photos}))
            self._folder.remove_about(ids)
            self._remove_unused({photo.original for photo in photos})

    def source(self, photo: Photo) -> DataFile:
        """The file as it was uploaded."""
        return self._folder.file(original_file(photo.original), photo.name)

    def place(self, photo: Photo) -> bytes | Path:
        """Where `open_photo` finds that file, in this process or another."""
        return self._folder.source(original_file(photo.original))

    def picture(self, photo: Photo) -> Picture:
        return open_photo(self.place(photo), photo.name, photo.original, photo.page)

    def file(self, photo: Photo) -> DataFile:
        """A file of this photo alone, for a labeled set or an export. A page of a TIFF becomes a PNG."""
        if not photo.page:
            return self.source(photo)
        pixels = self.picture(photo).pixels(max(photo.width, photo.height))
        Image.fromarray(pixels).save(png := io.BytesIO(), "PNG", compress_level=1)
        name = f"{PurePosixPath(photo.name).with_suffix('')}-page-{photo.page}.png"
        return DataFile(name, png.tell(), partial(io.BytesIO, png.getvalue()))

    def thumbnail(self, photo: Photo, picture: Picture | None = None) -> bytes:
        """A small JPEG. It is made once, from `picture` if the photo is open already."""
        if not (jpeg := self._folder.read(file := f"thumbnail.{photo.id}.bin")):
            small = Image.fromarray((picture or self.picture(photo)).pixels())
            small.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))
            small.save(buffer := io.BytesIO(), "JPEG", quality=80)
            with self._folder.lock:
                if (jpeg := buffer.getvalue()) and self.get(photo.id):
                    self._folder.write(file, jpeg)
        return jpeg

    def _record(self, picture: Picture, original: str) -> Photo:
        with self._folder.lock:
            if photo := self.get(id := photo_id(picture)):
                return photo
            if len(others := self.all()) >= MAX_PHOTOS:
                raise InputError(f"There is no room for {picture.name}: the limit is {MAX_PHOTOS:,} photos.")
            taken = {other.name.casefold() for other in others if other.original != original}
            path = PurePosixPath(picture.name)
            names = (str(path if n == 1 else path.with_stem(f"{path.stem} ({n})")) for n in count(1))
            photo = Photo(
                id=id,
                name=next(name for name in names if name.casefold() not in taken),
                original=original,
                width=picture.width,
                height=picture.height,
                page=picture.page,
                added=time.time_ns(),
            )
            self.records.put(id, photo)
            return photo

    def _remove_unused(self, originals: set[str]) -> None:
        with self._folder.lock:
            self._folder.remove_about(originals - {photo.original for photo in self.all()})


def open_photo(place: bytes | Path, name: str, original: str, page: int | None) -> Picture:
    """From `Photos.place`. A file on the disk is not held in memory."""
    if isinstance(place, bytes):
        return load_picture(place, name, page)
    return load_kept(place, name, original, page)


def original_file(digest: str) -> str:
    return f"original.{digest}.bin"
