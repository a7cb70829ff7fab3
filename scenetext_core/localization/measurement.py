"""The slow half of localization: what is measured once for a picture, whatever the thresholds."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, TypeVar

import cv2
import numpy as np

from scenetext_core.cache import Arrays, remember
from scenetext_core.geometry import Array
from scenetext_core.images import Picture
from scenetext_core.localization.learned.models import SHIPPED
from scenetext_core.localization.perceptron import Perceptron
from scenetext_core.localization.regions import Planes, Regions, find_regions, resized
from scenetext_core.localization.settings import GROUPING, MEASURING, LocalizationSettings
from scenetext_core.localization.texture import TextureScores

FAINTEST_EDGE = 3  # gray levels across a boundary; anything fainter is noise or a gradient
SMALL_SIDE = 640  # smaller pictures are enlarged toward this, so that thin strokes hold together
MAX_ENLARGEMENT = 3
T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Measurement:
    picture: Picture
    key: tuple[object, ...]
    planes: Planes
    regions: Regions
    texture: TextureScores

    @property
    def scale(self) -> Array:
        """Multiplies a working (x, y) into one of the full picture."""
        return np.array([self.picture.width, self.picture.height]) / self.planes.pixels.shape[1::-1]

    def serves(self, settings: LocalizationSettings) -> bool:
        """Whether these settings can be decided without measuring again."""
        return self.key == measuring_key(settings)

    def grouped(self, settings: LocalizationSettings, group: Callable[[Self, LocalizationSettings], T]) -> T:
        """`group(self, settings)`, or what it gave last time if no setting that it reads has moved."""
        key = tuple(getattr(settings, name) for name in GROUPING)
        if (latest := self._latest_grouping[0])[0] != key:
            self._latest_grouping[0] = latest = key, group(self, settings)
        return latest[1]

    @cached_property
    def _latest_grouping(self) -> list[tuple[object, Any]]:
        return [(None, None)]

    def remember(self, what: str, compute: Callable[[], Arrays]) -> Arrays:
        return remember((what, self.picture.digest, self.key), compute)


def measuring_key(settings: LocalizationSettings) -> tuple[object, ...]:
    return tuple(getattr(settings, name) for name in MEASURING)


def measure_regions(
    picture: Picture, settings: LocalizationSettings, texture: Perceptron | None = None
) -> Measurement:
    planes, key = Planes(working_pixels(picture, settings.working_side)), measuring_key(settings)
    arrays = remember(("regions", picture.digest, key), lambda: regions_in(planes, settings).arrays())
    regions = Regions(**arrays)
    return Measurement(
        picture, key, planes, regions, TextureScores(planes.pixels, regions, texture or SHIPPED.texture)
    )


def regions_in(planes: Planes, settings: LocalizationSettings) -> Regions:
    use_color = settings.color_planes == "on"
    return find_regions(planes, settings.mser_delta, settings.mser_variation, FAINTEST_EDGE, use_color)


def working_pixels(picture: Picture, side: int) -> Array:
    """The picture at the size searched. A receipt or a panorama gets the pixels that a 2:1 photo would."""
    longer, shorter = sorted((picture.width, picture.height), reverse=True)
    pixels = picture.pixels(min(round(side * math.sqrt(max(longer / shorter / 2, 1))), 16_000))
    if (zoom := min(min(side, SMALL_SIDE) / longer, MAX_ENLARGEMENT)) <= 1:
        return pixels
    return resized(pixels, (round(picture.width * zoom), round(picture.height * zoom)), cv2.INTER_CUBIC)
