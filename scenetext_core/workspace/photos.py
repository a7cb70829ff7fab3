"""A workspace's photos: each file as it came, a thumbnail, and a record of its name and size."""

import hashlib
import io
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import partial
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Annotated

from PIL import Image
from pydantic import BaseModel, ConfigDict, Field

from scenetext_core.datasets.files import DataFile, tidy_name
from scenetext_core.errors import InputError
from scenetext_core.images import Picture, load_picture
from scenetext_core.workspace.folder import Folder
from scenetext_core.workspace.records import Records

MAX_PHOTOS = 5000
MAX_PHOTO_BYTES = 200 * 2**20
THUMBNAIL_SIDE = 320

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

    def add(self, name: str, content: bytes) -> list[Photo]:
        """The file's photo, or one for each of its pages. A file that is already here is not added again.

        Raises `InputError` if it is no picture, or there is no room for it.
        """
        return self.keep(content, first_page(name, content))

    def keep(self, content: bytes, first: Picture, pages: Sequence[int] = ()) -> list[Photo]:
        """As `add`, for a file whose `first_page` is open already. `pages` leaves out the other pages."""
        original = hashlib.sha256(content).hexdigest() if first.page else first.digest
        file, name, photos = original_file(original), None, []
        with self._room_for(0 if file in self._folder.entries else len(content), first.name):
            if len(self.records.ids()) + first.page_count > MAX_PHOTOS and not self.get(photo_id(first)):
                raise InputError(f"There is no room for {first.name}: the limit is {MAX_PHOTOS:,} photos.")
            if file not in self._folder.entries:
                self._folder.write(file, content)
        for page in pages or range(1, first.page_count + 1):
            picture = first if page == 1 else load_picture(content, first.name, page)
            with self._folder.lock:
                if not (photo := self.get(id := photo_id(picture))):
                    photo = Photo(
                        id=id,
                        name=name or self._free_name(first.name),
                        original=original,
                        width=picture.width,
                        height=picture.height,
                        page=picture.page,
                        added=time.time_ns(),
                    )
                    self.records.put(id, photo)
            name = photo.name
            photos.append(photo)
        return photos

    def remove(self, *photos: Photo) -> None:
        """With every record that is filed under their ids, such as labels and readings."""
        with self._folder.lock:
            ids = {photo.id for photo in photos}
            self.records.remove(*ids)
            ids |= {photo.original for photo in photos} - {photo.original for photo in self.all()}
            self._folder.remove_about(ids)

    def source(self, photo: Photo) -> DataFile:
        """The file as it was uploaded."""
        return self._folder.file(original_file(photo.original), photo.name)

    def place(self, photo: Photo) -> bytes | Path:
        """Where `load_picture` finds that file, in this process or another."""
        return self._folder.source(original_file(photo.original))

    def picture(self, photo: Photo) -> Picture:
        return load_picture(self.place(photo), photo.name, photo.page)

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

    def _free_name(self, name: str) -> str:
        taken, path = {photo.name.casefold() for photo in self.all()}, PurePosixPath(name)
        names = (name if n == 1 else str(path.with_stem(f"{path.stem} ({n})")) for n in count(1))
        return next(free for free in names if free.casefold() not in taken)


def first_page(name: str, content: bytes) -> Picture:
    """Raises `InputError` unless the file can be one of the photos."""
    name = tidy_name(tidy_name(name)[-_LONGEST_NAME:]) or "photo"
    if len(content) > MAX_PHOTO_BYTES:
        raise InputError(f"{name} is larger than the limit of {MAX_PHOTO_BYTES >> 20} MB.")
    return load_picture(content, name, 1)


def original_file(digest: str) -> str:
    return f"original.{digest}.bin"
