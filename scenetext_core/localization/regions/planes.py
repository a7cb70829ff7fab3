"""The picture as it is searched: at its working size, as gray and color planes and as a pyramid."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.images import Picture

PLANE_NAMES = ("gray", "red-green", "blue-yellow")
COLORS = (1, 2)
SMALL_SIDE = 640  # smaller pictures are enlarged toward this, so that thin strokes hold together
MAX_ENLARGEMENT = 3
_CLEARER, _LEAST_HIDDEN = 16, 80  # levels by which an edge beats that in gray, and pixels of such edges
_COLOR_PLANES = np.array([[0.75, -0.75, 0, 128], [-0.375, -0.375, 0.75, 128]])


@dataclass(frozen=True, eq=False)
class Planes:
    """The planes that regions are cut from. Cameras keep color at half size, and so do we."""

    pixels: Array

    @cached_property
    def gray(self) -> Array:
        return cv2.cvtColor(self.pixels, cv2.COLOR_RGB2GRAY)

    @cached_property
    def half(self) -> Array:
        return halved(self.pixels)

    @cached_property
    def pyramid(self) -> tuple[Array, ...]:
        """The picture, then halved six times."""
        levels = [self.pixels, self.half]
        for _ in range(5):
            levels.append(halved(levels[-1]))
        return tuple(levels)

    @cached_property
    def colors(self) -> tuple[Array, ...]:
        return tuple(cv2.split(cv2.transform(self.half, _COLOR_PLANES)))

    def telling_colors(self) -> list[int]:
        """The color planes that show edges which the gray one hides."""
        gray, *colors = (
            cv2.morphologyEx(plane, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
            for plane in (cv2.cvtColor(self.half, cv2.COLOR_RGB2GRAY), *self.colors)
        )
        hidden = (np.count_nonzero(cv2.subtract(edges, gray) > _CLEARER) for edges in colors)
        return [plane for plane, count in zip(COLORS, hidden, strict=True) if count >= _LEAST_HIDDEN]

    def __getitem__(self, plane: int) -> Array:
        return self.colors[plane - 1] if plane else self.gray


def halved(pixels: Array) -> Array:
    height, width = (max(side // 2, 1) for side in pixels.shape[:2])
    return resized(pixels[: 2 * height, : 2 * width], (width, height), cv2.INTER_AREA)


def resized(pixels: Array, size: tuple[int, int], interpolation: int) -> Array:
    result = cv2.resize(pixels, size, interpolation=interpolation)
    result.flags.writeable = False  # like every picture, or Numba would compile its kernels twice
    return result


def working_pixels(picture: Picture, side: int) -> Array:
    """The picture at the size searched. A receipt or a panorama gets the pixels that a 2:1 photo would."""
    longer, shorter = sorted((picture.width, picture.height), reverse=True)
    pixels = picture.pixels(min(round(side * math.sqrt(max(longer / shorter / 2, 1))), 16_000))
    if (zoom := min(min(side, SMALL_SIDE) / longer, MAX_ENLARGEMENT)) <= 1:
        return pixels
    return resized(pixels, (round(picture.width * zoom), round(picture.height * zoom)), cv2.INTER_CUBIC)
