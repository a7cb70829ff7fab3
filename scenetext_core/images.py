"""The one place where pictures enter: bytes in, an upright RGB `uint8` array out."""

import hashlib
import io
import os
import struct
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from pathlib import Path

import cv2
import numpy as np
import pi_heif
from PIL import ExifTags, Image, UnidentifiedImageError

from scenetext_core.errors import InputError
from scenetext_core.geometry import Array

MAX_MEGAPIXELS = 250
MAX_FILE_BYTES = 800 * 2**20
WORKING_SIDE = 1024
MAX_REMEMBERED_SIDE = 2560  # larger decodes are for one download, and would weigh on a shared server
SUFFIXES = frozenset(
    f".{suffix}"
    for suffix in "jpg jpeg jpe jfif mpo png gif bmp tif tiff webp heic heif avif pbm pgm ppm pnm jp2".split()  # noqa: SIM905
)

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

pi_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # ours is higher, and is checked before any decoding


@dataclass(frozen=True, eq=False)
class Picture:
    """A picture known to decode. `width` and `height` are its upright, full size."""

    name: str
    digest: str
    width: int
    height: int
    exif_orientation: int
    _decode: Callable[[int], Array] = field(repr=False)

    def pixels(self, max_side: int = WORKING_SIDE) -> Array:
        """Read-only RGB pixels, reduced (never enlarged) so that the longer side is at most `max_side`."""
        side = min(max_side, max(self.width, self.height))
        return self._remembered(side) if side <= MAX_REMEMBERED_SIDE else self._decode(side)

    @cached_property
    def _remembered(self) -> Callable[[int], Array]:
        return lru_cache(2)(self._decode)


PictureSource = Picture | Array | bytes | str | os.PathLike[str]


def load_picture(source: PictureSource, name: str | None = None) -> Picture:
    """A picture from a path, a file's bytes, or a gray, RGB or RGBA array. Raises `InputError`."""
    if isinstance(source, Picture):
        return source
    if isinstance(source, np.ndarray):
        return _from_array(source, name or "array")
    if isinstance(source, bytes):
        return _from_bytes(source, name or "picture")
    name = name or os.fspath(source)
    try:
        if Path(source).stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{name} is larger than the limit of {MAX_FILE_BYTES >> 20} MB.")
        data = Path(source).read_bytes()
    except OSError as error:
        raise InputError(f"{name} cannot be opened: {(error.strerror or 'unreadable').lower()}.") from None
    return _from_bytes(data, name)


def is_picture_name(path: str | os.PathLike[str]) -> bool:
    """Whether a file met in a folder or ZIP is meant as a picture; `path` is relative to that folder."""
    path = Path(path)
    hidden = any(part.startswith(".") or part == "__MACOSX" for part in path.parts)
    return path.suffix.lower() in SUFFIXES and not hidden


def find_pictures(paths: Iterable[Path]) -> list[Path]:
    """Each file named, and the pictures at any depth in each folder named."""
    found = []
    for path in paths:
        if path.is_dir():
            found += sorted(
                p for p in path.rglob("*") if is_picture_name(p.relative_to(path)) and p.is_file()
            )
        else:
            found.append(path)
    return found


def _from_bytes(data: bytes, name: str) -> Picture:
    if not data:
        raise InputError(f"{name} is an empty file.")
    try:
        header = Image.open(io.BytesIO(data), formats=_FORMATS)
        _check_size(*header.size, name)
        orientation = header.getexif().get(ExifTags.Base.Orientation, 1)
        # Pillow itself turns a TIFF, and reports its turned size.
        orientation = orientation if orientation in _UPRIGHT and header.format != "TIFF" else 1
        width, height = header.size[::-1] if orientation > 4 else header.size
        del header
        decode = partial(_decode, data, orientation)
        picture = Picture(name, hashlib.sha256(data).hexdigest(), width, height, orientation, decode)
        picture.pixels()
    except InputError:
        raise
    except UnidentifiedImageError:
        raise InputError(f"{name} is not a picture in a known format, such as JPEG, PNG or HEIC.") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError, struct.error):
        raise InputError(f"{name} is damaged or cut short.") from None
    return picture


def _from_array(array: Array, name: str) -> Picture:
    is_gray = array.ndim == 2 and array.dtype.kind in "buif"
    is_color = array.ndim == 3 and array.shape[2] in (3, 4) and array.dtype == np.uint8
    if not (is_gray or is_color) or not array.size:
        raise InputError(f"{name} must be a gray array, or an RGB or RGBA array of uint8.")
    height, width = array.shape[:2]
    _check_size(width, height, name)
    image = Image.fromarray(array.copy() if array.dtype == np.uint8 else array.astype(np.float32))
    digest = hashlib.sha256(f"{array.shape}{array.dtype}".encode() + array.tobytes()).hexdigest()
    return Picture(name, digest, width, height, 1, partial(_reduce, image, image.size, 1))


def _check_size(width: int, height: int, name: str) -> None:
    if (megapixels := width * height / 1e6) > MAX_MEGAPIXELS:
        raise InputError(f"{name} has {megapixels:.0f} megapixels, above the limit of {MAX_MEGAPIXELS}.")


def _decode(data: bytes, orientation: int, side: int) -> Array:
    image = Image.open(io.BytesIO(data), formats=_FORMATS)
    full_size = image.size
    image.draft("RGB", _fitted(full_size, side))
    return _reduce(image, full_size, orientation, side)


def _fitted(size: tuple[int, int], side: int) -> tuple[int, int]:
    return max(1, round(size[0] * side / max(size))), max(1, round(size[1] * side / max(size)))


def _reduce(image: Image.Image, full_size: tuple[int, int], orientation: int, side: int) -> Array:
    size = _fitted(full_size, side)
    is_deep = image.mode[0] in "IF"
    mode = "F" if is_deep else "RGBA" if image.has_transparency_data else "RGB"
    if image.mode != mode:
        image = image.convert(mode)
    if (factor := max(image.size) // side) > 1:
        image = image.reduce(factor)
    pixels = np.asarray(image)
    if is_deep:
        pixels = _rescaled(pixels)
    elif mode == "RGBA":
        pixels = _on_contrasting_ground(pixels)
    if image.size != size:
        pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    pixels = np.ascontiguousarray(_UPRIGHT.get(orientation, np.asarray)(pixels))
    pixels.flags.writeable = False
    return pixels


def _rescaled(samples: Array) -> Array:
    """Deep files seldom fill their range (10, 12 and 14 bits all travel as 16), so the brightest sets it."""
    samples = np.nan_to_num(samples, posinf=0, neginf=0).astype(np.float64)
    samples -= min(samples.min(), 0)
    gray = np.round(samples * (255 / (samples.max() or 1))).astype(np.uint8)
    return cv2.cvtColor(gray, cv2.COLOR_GRAY2RGB)


def _on_contrasting_ground(rgba: Array) -> Array:
    color, alpha = rgba[..., :3], rgba[..., 3].astype(np.float32) / 255
    brightness = (cv2.cvtColor(rgba, cv2.COLOR_RGBA2GRAY) * alpha).sum() / max(alpha.sum(), 1e-6)
    ground = np.full_like(color, 255 if brightness < 128 else 0)
    return cv2.blendLinear(np.ascontiguousarray(color), ground, alpha, 1 - alpha)
