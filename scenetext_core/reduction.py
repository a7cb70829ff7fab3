"""From decoded pixels in any mode to 8-bit RGB of a smaller size, without a second full-size copy."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from PIL import Image

from scenetext_core.geometry import Array

_BAND_PIXELS = 2**20

Size = tuple[int, int]  # width and height, as Pillow and OpenCV have it


@dataclass
class Rows:
    """A picture that gives its rows once, a band at a time, and then lets go of its memory."""

    size: Size
    _between: Callable[[int, int], Image.Image]

    @classmethod
    def of_image(cls, image: Image.Image) -> Self:
        def between(top: int, bottom: int) -> Image.Image:
            # As `crop` does, but without being subject to Pillow's limit on pixels.
            box = 0, top, image.width, bottom
            return image.resize((image.width, bottom - top), Image.Resampling.NEAREST, box)

        return cls(image.size, between)

    @classmethod
    def of_array(cls, pixels: Array, mode: str, order: str | None = None) -> Self:
        def between(top: int, bottom: int) -> Image.Image:
            size = pixels.shape[1], bottom - top
            return Image.frombytes(mode, size, pixels[top:bottom].tobytes(), "raw", order or mode)

        return cls((pixels.shape[1], pixels.shape[0]), between)

    def bands(self, multiple: int = 1) -> Iterator[Image.Image]:
        width, height = self.size
        step = multiple * max(1, _BAND_PIXELS // (width * multiple))
        for top in range(0, height, step):
            yield self._between(top, min(top + step, height))
        del self._between


def fitted(size: Size, side: int) -> Size:
    return max(1, round(size[0] * side / max(size))), max(1, round(size[1] * side / max(size)))


def reduced(rows: Rows, size: Size) -> Array:
    """RGB `uint8` pixels of `size`."""
    factor = max(1, max(rows.size) // max(size))
    parts = [_shrunk(band, factor) for band in rows.bands(factor)]
    if parts[0].ndim == 2:
        _rescale(parts)
    elif parts[0].shape[2] == 4:
        _put_on_contrasting_ground(parts)
    pixels = np.concatenate(parts)
    parts.clear()
    return pixels if pixels.shape[1::-1] == size else scaled_down(pixels, size)


def scaled_down(pixels: Array, size: Size) -> Array:
    if pixels.shape[1] % size[0] == len(pixels) % size[1] == 0:
        return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    from scenetext_core.averaging import averaged  # Numba is slow to import, and small pictures do without

    return averaged(pixels, size)


def _shrunk(band: Image.Image, factor: int) -> Array:
    mode = "F" if band.mode[0] in "IF" else "RGBA" if band.has_transparency_data else "RGB"
    band = band if band.mode == mode else band.convert(mode)
    return np.asarray(band.reduce(factor) if factor > 1 else band)


def _rescale(parts: list[Array]) -> None:
    """Deep files seldom fill their range (10, 12 and 14 bits all travel as 16), so the brightest sets it."""
    for index, samples in enumerate(parts):
        parts[index] = np.nan_to_num(samples, posinf=0, neginf=0)
    darkest = min(0, *(float(samples.min()) for samples in parts))
    span = max(float(samples.max()) for samples in parts) - darkest
    for index, samples in enumerate(parts):
        gray = np.round((samples.astype(np.float64) - darkest) * (255 / (span or 1))).astype(np.uint8)
        parts[index] = cv2.cvtColor(gray, cv2.COLOR_GRAY2RGB)


def _put_on_contrasting_ground(parts: list[Array]) -> None:
    lightness = sum(
        ((cv2.cvtColor(rgba, cv2.COLOR_RGBA2GRAY) - 128.0) * rgba[..., 3]).sum() for rgba in parts
    )
    for index, rgba in enumerate(parts):
        color, alpha = np.ascontiguousarray(rgba[..., :3]), rgba[..., 3].astype(np.float32) / 255
        ground = np.full_like(color, 0 if lightness > 0 else 255)
        parts[index] = cv2.blendLinear(color, ground, alpha, 1 - alpha)
