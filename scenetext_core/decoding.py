"""Reading a picture file's header and pixels, within fixed limits of size and memory."""

import struct
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import IO, Any

import cv2
import numpy as np
import pillow_heif
from PIL import ExifTags, Image, UnidentifiedImageError

from scenetext_core.errors import InputError, naming_out_of_memory
from scenetext_core.geometry import Array
from scenetext_core.reduction import Rows, fitted, reduced
from scenetext_core.sharing import Shared

MAX_MEGAPIXELS = 250
MAX_SIDE = 1_000_000
MAX_PAGES = 1000
MAX_DECODER_BYTES = 1020 * 10**6  # the largest picture at four bytes a pixel, and a little more

# Pillow's other readers are rare in practice, and one of them starts Ghostscript.
_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP", "AVIF", "HEIF", "PPM", "JPEG2000")
_UPRIGHT: dict[int, Callable[[Array], Array]] = {
    2: np.fliplr,
    3: partial(np.rot90, k=2),
    4: np.flipud,
    5: lambda pixels: pixels.swapaxes(0, 1),
    6: partial(np.rot90, k=-1),
    7: lambda pixels: np.rot90(pixels, 2).swapaxes(0, 1),
    8: np.rot90,
}
_TAG = ExifTags.Base
_PREVIEW_OR_MASK = 0b101  # in a TIFF image's NewSubfileType

# One large picture is decoded at a time. Ordinary ones have places of their own, and never wait for it.
_LARGE_BYTES = 150 * 10**6
_LARGE_DECODES, _SMALL_DECODES = threading.Semaphore(1), threading.Semaphore(4)

pillow_heif.register_heif_opener()


@dataclass(frozen=True)
class Header:
    """`width` and `height` are the upright, full size."""

    width: int
    height: int
    exif_orientation: int = 1
    page_count: int = 1


@dataclass(frozen=True, eq=False)
class Decoded:
    header: Header
    pixels: Array


def read_header(stream: IO[bytes], name: str = "The picture") -> Header:
    """What a file says of its first page, without decoding it. Raises `InputError`."""
    with naming_faults(name), _NO_LIMIT.in_use():
        image = Image.open(stream, formats=_FORMATS)
        pages = _page_frames(image, name)
        image.seek(pages[0])
        check_size(*image.size, name)
        return _header(image, image.size, len(pages))


def count_pages(stream: IO[bytes], name: str) -> int:
    """Only a TIFF has pages. The other frames of an animation or of a phone's photo are not pictures."""
    return read_header(stream, name).page_count if stream.read(2) in (b"II", b"MM") else 1


def decode(stream: IO[bytes], name: str, page: int | None, side: int) -> Decoded:
    """Upright, read-only RGB pixels, at most `side` on the longer side. Raises `InputError`."""
    with naming_faults(name):
        with _NO_LIMIT.in_use() as hosts_limit:
            image = Image.open(stream, formats=_FORMATS)
            pages = _page_frames(image, name)
            _check_page(page, len(pages), name)
            image.seek(pages[(page or 1) - 1])
        size = image.size
        check_size(*size, name)
        side = min(side, max(size))
        if (needed := _prepare(image, side, stream)) > MAX_DECODER_BYTES:
            most = size[0] * size[1] * MAX_DECODER_BYTES // needed // 10**6
            raise InputError(
                f"{name} has {size[0] * size[1] / 1e6:.0f} megapixels, above the limit of {most} for this "
                f"kind of {image.format} file: save it smaller, or as PNG or ordinary JPEG."
            )
        is_guarded = hosts_limit is not None and 2 * size[0] * size[1] > hosts_limit
        with (
            _LARGE_DECODES if needed > _LARGE_BYTES else _SMALL_DECODES,
            _NO_LIMIT.in_use() if is_guarded else nullcontext(),
        ):
            rows = _load(image, stream)
            header = _header(image, size, len(pages))
            del image  # so that its memory goes as soon as `reduced` has done with the rows
            pixels = reduced(rows, fitted(size, side))
    return Decoded(header, upright(pixels, header.exif_orientation))


def check_size(width: int, height: int, name: str) -> None:
    if (megapixels := width * height / 1e6) > MAX_MEGAPIXELS:
        raise InputError(f"{name} has {megapixels:.0f} megapixels, above the limit of {MAX_MEGAPIXELS}.")
    if max(width, height) > MAX_SIDE:
        raise InputError(f"{name} has a side of more than {MAX_SIDE:,} pixels, which is the limit.")


def orientation_of(image: Image.Image) -> int:
    """The EXIF orientation that is still to be applied. With a damaged block, the picture stays as stored."""
    with suppress(Exception):
        # PNG's own `getexif` would decode the pixels. Pillow itself turns a TIFF.
        orientation = Image.Image.getexif(image).get(_TAG.Orientation)
        if orientation in _UPRIGHT and image.format != "TIFF":
            return int(orientation)
    return 1


def upright(pixels: Array, orientation: int) -> Array:
    pixels = np.ascontiguousarray(_UPRIGHT.get(orientation, np.asarray)(pixels))
    pixels.flags.writeable = False
    return pixels


def _header(image: Image.Image, size: tuple[int, int], page_count: int) -> Header:
    orientation = orientation_of(image)
    return Header(*(size[::-1] if orientation > 4 else size), orientation, page_count)


def _page_frames(image: Any, name: str) -> list[int]:
    """Pillow's numbers for the frames that are pages."""
    if image.format != "TIFF":
        return [image.tell()]
    frames: list[int] = []
    with suppress(EOFError):
        for frame in count():
            if frame > 3 * MAX_PAGES or len(frames) > MAX_PAGES:
                raise InputError(f"{name} has more than {MAX_PAGES:,} pages, which is the limit.")
            # Pillow reads the tags even of a frame that it cannot decode, which is refused in its turn.
            with suppress(SyntaxError, KeyError, ValueError, TypeError):
                image.seek(frame)
            if not image.tag_v2.get(_TAG.NewSubfileType, 0) & _PREVIEW_OR_MASK:
                frames.append(frame)
    image.seek(0)
    return frames or [0]


def _check_page(page: int | None, page_count: int, name: str) -> None:
    if page is None and page_count > 1:
        raise InputError(
            f"{name} has {page_count} pages where one picture is needed: save each page as a file of its "
            "own or, in Python, open it with load_pages."
        )
    if page is not None and not 1 <= page <= page_count:
        raise InputError(f"{name} does not exist: the file's pages go from 1 to {page_count}.")


def _prepare(image: Any, side: int, stream: IO[bytes]) -> int:
    """Ask the decoder for no more detail than `side` needs. Returns the bytes that it will then take."""
    pixels, bands = image.width * image.height, len(image.getbands())
    stored = {"1": 1, "L": 1, "P": 1}.get(image.mode, 2 if image.mode.startswith("I;16") else 4)
    file_bytes = stream.seek(0, 2)
    match image.format:
        case "JPEG" | "MPO":
            image.draft("RGB", fitted(image.size, side))
            # A progressive file is held whole as coefficients, of two bytes each.
            samples = [across * down for _, across, down, _ in image.layer]
            coefficients = 2 * pixels * sum(samples) // max(samples) if "progressive" in image.info else 0
            return coefficients + image.width * image.height * stored
        case "TIFF":
            tags = image.tag_v2
            width, height = tags[_TAG.ImageWidth], tags[_TAG.ImageLength]
            strip = width * min(tags.get(_TAG.RowsPerStrip, height), height)
            block = tags.get(_TAG.TileWidth, 0) * tags.get(_TAG.TileLength, 0) or strip
            sample_bytes = max(stored, sum(tags.get(_TAG.BitsPerSample, ())) // 8)
            packed = sum(tags.get(_TAG.StripByteCounts) or tags.get(_TAG.TileByteCounts, ()))
            buffers = block * sample_bytes + min(packed, file_bytes) if image.use_load_libtiff else 0
            return pixels * stored * (2 if tags.get(_TAG.Orientation, 1) != 1 else 1) + buffers
        case "JPEG2000":
            if (needed := pixels * (stored + 6 * bands)) > MAX_DECODER_BYTES / 2 and 2 * side <= max(
                image.size
            ):
                image.reduce, needed = 1, needed // 3  # half size; Pillow rounds smaller ones wrongly
            return needed + file_bytes
        case "WEBP":
            return pixels * (16 if image.is_animated else 8) + 3 * file_bytes
        case "AVIF":
            return pixels * (stored + 4 * bands) + 2 * file_bytes
        case "HEIF":
            is_plain = image.info.get("bit_depth") == 8 and image.info.get("chroma") == 420 and bands == 3
            return int(pixels * (4.6 if is_plain else 4 * bands)) + 2 * file_bytes
        case "BMP" | "PPM" if image.tile[0].codec_name != "raw":  # decoded in Python, through two copies
            return pixels * 3 * stored
        case "GIF":  # with the frame that would replace this one
            return pixels * 2 * stored
    return pixels * stored


def _load(image: Any, stream: IO[bytes]) -> Rows:
    """Pillow's own way with HEIF and WebP keeps two to four copies of the pixels."""
    stream.seek(0)
    if image.format == "HEIF":
        heif = pillow_heif.open_heif(stream, remove_stride=False)
        return Rows.of_array(np.asarray(heif)[:, : heif.size[0]], heif.mode)
    if image.format == "WEBP" and not image.is_animated and 16 * image.width * image.height > _LARGE_BYTES:
        pixels = cv2.imdecode(np.frombuffer(stream.read(), np.uint8), cv2.IMREAD_UNCHANGED)
        if pixels is None:
            raise EOFError
        return Rows.of_array(pixels, *(("RGBA", "BGRA") if pixels.shape[2] == 4 else ("RGB", "BGR")))
    image.load()
    return Rows.of_image(image)


@contextmanager
def naming_faults(name: str) -> Iterator[None]:
    try:
        with naming_out_of_memory(name):
            yield
    except InputError:
        raise
    except UnidentifiedImageError:
        raise InputError(f"{name} is not a picture in a known format, such as JPEG, PNG or HEIC.") from None
    except (
        *(OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError, LookupError, ArithmeticError),
        *(struct.error, cv2.error, Image.DecompressionBombError),
    ):
        raise InputError(f"{name} is damaged or cut short.") from None


@contextmanager
def _lifting_pillows_limit() -> Iterator[int | None]:
    """Pillow's limit on pixels is below a phone's photo, and is one value for the whole process.

    It is lifted only while a header is read or a picture above it is decoded. Ours is checked instead.
    """
    limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
    yield limit
    Image.MAX_IMAGE_PIXELS = limit


_NO_LIMIT = Shared(_lifting_pillows_limit)
