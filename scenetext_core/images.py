"""The one place where pictures enter: a file, an array or a Pillow image in, upright RGB `uint8` out."""

import hashlib
import io
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image

from scenetext_core import decoding
from scenetext_core.errors import InputError, naming_file_errors
from scenetext_core.geometry import Array
from scenetext_core.reduction import Rows, fitted, reduced, scaled_down

MAX_FILE_BYTES = 800 * 2**20
WORKING_SIDE = 1024
HELD_SIDE = 1280  # a picture is decoded once at this size, and smaller sizes are made from that
SUFFIXES = frozenset(
    f".{suffix}"
    for suffix in "jpg jpeg jpe jfif mpo png gif bmp tif tiff webp heic heif avif pbm pgm ppm pnm jp2".split()  # noqa: SIM905
)

_MOST_BYTES_HELD = 32 * 2**20  # a larger file is read from its disk whenever it is decoded


@dataclass(frozen=True, eq=False, repr=False)
class Picture:
    """A picture known to decode. `width` and `height` are its upright, full size.

    `page` counts from 1 in a file of `page_count` pages, and is `None` in a file of one.
    """

    name: str
    digest: str
    width: int
    height: int
    exif_orientation: int
    _held: Array
    _decode: Callable[[int], Array]
    page: int | None = None
    page_count: int = 1

    def pixels(self, max_side: int = WORKING_SIDE) -> Array:
        """Read-only RGB pixels, reduced (never enlarged) so that the longer side is at most `max_side`."""
        side = min(max_side, max(self.width, self.height))
        if side >= (held_side := max(self._held.shape[:2])):
            return self._held if side == held_side else self._decode(side)
        pixels = scaled_down(self._held, fitted((self.width, self.height), side))
        pixels.flags.writeable = False
        return pixels

    @property
    def identity(self) -> dict[str, str | int]:
        """The fields that open every record about this picture."""
        return {"image": self.name, "page": self.page} if self.page else {"image": self.name}

    def __repr__(self) -> str:
        page = f", page {self.page} of {self.page_count}" if self.page else ""
        return f"<Picture {self.name[-80:]!r}{page}, {self.width} × {self.height}>"


PictureFile = bytes | str | os.PathLike[str]
PictureSource = Picture | Image.Image | Array | PictureFile


def load_picture(source: PictureSource, name: str | None = None, page: int | None = None) -> Picture:
    """Open one picture, turned upright, with transparency and deep samples made into ordinary RGB.

    Args:
        source: A path, a file's bytes, a Pillow image (its current frame), or an array: gray of shape
            (height, width) and any number type, or `uint8` RGB or RGBA of shape (height, width, 3 or 4).
        name: What results and messages call it. By default, the path.
        page: Which page of a multi-page TIFF, counting from 1. Without it such a file is refused, so that
            no page is lost unnoticed. `load_pages` gives them all.

    Raises:
        InputError: It is missing, damaged, not a picture, or above 250 megapixels.

    >>> picture = load_picture(np.zeros((300, 400, 3), np.uint8), "black")
    >>> picture
    <Picture 'black', 400 × 300>
    >>> picture.pixels(max_side=100).shape
    (75, 100, 3)
    """
    if isinstance(source, Picture):
        return source
    if isinstance(source, np.ndarray):
        return _from_image(_array_as_image(source, name or "array"), name or "array")
    if isinstance(source, Image.Image):
        return _from_image(source, name or os.fsdecode(getattr(source, "filename", "")) or "picture")
    return _file(source, name).picture(page)


def load_kept(path: Path, name: str, digest: str, page: int | None = None) -> Picture:
    """A picture whose file never changes, and has this SHA-256. Its bytes are not held in memory."""
    return _File(name, digest, path).picture(page)


def load_pages(source: PictureFile, name: str | None = None) -> Iterator[Picture]:
    """Each page of a multi-page TIFF in turn, or the one picture of any other file.

    `source` is a path or a file's bytes. For example, `[read(page).text for page in load_pages("scan.tif")]`.
    """
    file = _file(source, name)
    with file.open() as stream:
        page_count = decoding.count_pages(stream, file.name)
    return map(file.picture, range(1, page_count + 1))


def is_picture_name(path: str | os.PathLike[str]) -> bool:
    """Whether a file met in a folder or ZIP is meant as a picture; `path` is relative to that folder."""
    path = Path(path)
    return path.suffix.lower() in SUFFIXES and not any(map(_is_hidden, path.parts))


def find_pictures(paths: Iterable[Path]) -> list[Path]:
    """Each file named, and the pictures at any depth in each folder named."""
    found: list[Path] = []
    for path in paths:
        if path.is_dir():
            found += (file for file in files_under(path) if is_picture_name(file.name) or file.is_dir())
        else:
            found.append(path)
    return found


def files_under(folder: Path) -> list[Path]:
    """The files at any depth that are not hidden, in order. Links are followed, to each folder once.

    A broken link, or a folder that cannot be listed, stands among them, to be refused when it is opened.
    """
    found, seen, waiting = [], set(), deque([folder])
    while waiting:
        if (real := (folder := waiting.popleft()).resolve()) in seen:
            continue
        seen.add(real)
        try:
            for path in sorted(path for path in folder.iterdir() if not _is_hidden(path.name)):
                if path.is_dir():  # links go last, so that a folder is met under its own name first
                    (waiting.append if path.is_symlink() else waiting.appendleft)(path)
                elif path.is_file() or not path.exists():
                    found.append(path)
        except OSError:
            found.append(folder)
    return sorted(found)


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "lost+found", "System Volume Information")


@dataclass(frozen=True)
class _File:
    name: str
    digest: str
    content: bytes | Path

    def open(self) -> IO[bytes]:
        with naming_file_errors(self.name, "opened"):
            return io.BytesIO(self.content) if isinstance(self.content, bytes) else self.content.open("rb")

    def picture(self, page: int | None) -> Picture:
        first = self._decode(page, HELD_SIDE)
        header = first.header
        page = page if header.page_count > 1 else None
        digest = hashlib.sha256(f"{self.digest} {page}".encode()).hexdigest() if page else self.digest
        decode = partial(self._pixels, page)
        size = header.width, header.height
        return Picture(
            self.name, digest, *size, header.exif_orientation, first.pixels, decode, page, header.page_count
        )

    def _pixels(self, page: int | None, side: int) -> Array:
        return self._decode(page, side).pixels

    def _decode(self, page: int | None, side: int) -> decoding.Decoded:
        with self.open() as stream:
            name = f"Page {page} of {self.name}" if page not in (None, 1) else self.name
            return decoding.decode(stream, name, page, side)


def _file(source: PictureFile, name: str | None) -> _File:
    if not isinstance(source, bytes):
        name, path = name or os.fspath(source), Path(source).absolute()
        with naming_file_errors(name, "opened"):
            if (stat := path.stat()).st_size > MAX_FILE_BYTES:
                raise InputError(f"{name} is larger than the limit of {MAX_FILE_BYTES >> 20} MB.")
            if stat.st_size > _MOST_BYTES_HELD:
                return _File(name, _digest_on_disk(path, stat.st_size, stat.st_ctime_ns), path)
            source = path.read_bytes()
    if not source:
        raise InputError(f"{name or 'picture'} is an empty file.")
    return _File(name or "picture", hashlib.sha256(source).hexdigest(), source)


@lru_cache(1)
def _digest_on_disk(path: Path, *version: int) -> str:
    """Remembered, as each page of a file asks for it."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _array_as_image(array: Array, name: str) -> Image.Image:
    is_gray = array.ndim == 2 and array.dtype.kind in "buif"
    is_color = array.ndim == 3 and array.shape[2] in (3, 4) and array.dtype == np.uint8
    if not (is_gray or is_color) or not array.size:
        raise InputError(f"{name} must be a gray array, or an RGB or RGBA array of uint8.")
    decoding.check_size(array.shape[1], array.shape[0], name)
    return Image.fromarray(array if array.dtype == np.uint8 else array.astype(np.float32))


def _from_image(image: Image.Image, name: str) -> Picture:
    decoding.check_size(*image.size, name)
    if not all(image.size):
        raise InputError(f"{name} has no pixels.")
    with decoding.naming_faults(name):
        own = image.copy()  # the caller may go on to draw on theirs
    orientation = decoding.orientation_of(image)
    digest = hashlib.sha256(repr((own.mode, own.size, orientation, own.getpalette(None))).encode())
    digest.update(repr(own.info.get("transparency")).encode())
    for band in Rows.of_image(own).bands():
        digest.update(band.tobytes())
    width, height = own.size[::-1] if orientation > 4 else own.size
    decode = partial(_pixels_of, own, orientation)
    held = decode(min(HELD_SIDE, max(own.size)))
    return Picture(name, digest.hexdigest(), width, height, orientation, held, decode)


def _pixels_of(image: Image.Image, orientation: int, side: int) -> Array:
    return decoding.upright(reduced(Rows.of_image(image), fitted(image.size, side)), orientation)
