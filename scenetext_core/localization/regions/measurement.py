"""A picture's regions, measured once, and what is worked out from them when first needed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import cv2
import numpy as np

from scenetext_core.cache import remember
from scenetext_core.geometry import Array
from scenetext_core.images import Picture
from scenetext_core.localization.method import Measurement
from scenetext_core.localization.regions.looks import Look
from scenetext_core.localization.regions.planes import COLORS, Planes, working_pixels
from scenetext_core.localization.regions.regions import Regions, find_regions
from scenetext_core.localization.regions.settings import RegionSettings

FAINTEST_EDGE = 3  # gray levels across a boundary; anything fainter is noise or a gradient
_GROUPINGS_KEPT = 2  # the one on show, and the one that a search or a curve is trying
_NEW_RING, _MAX_RINGS = np.full((1, 2), np.nan), 12


@dataclass(frozen=True, eq=False, repr=False)
class RegionMeasurement(Measurement):
    """The first of `looks` shows the whole picture, and any others are closer ones."""

    looks: tuple[Look, ...]
    _groupings: list[tuple[object, Any]] = field(default_factory=list, init=False)
    _contours: dict[int, Array] = field(default_factory=dict, init=False)

    @property
    def planes(self) -> Planes:
        return self.looks[0].planes

    @cached_property
    def regions(self) -> Regions:
        """Those of all the looks in turn, in working pixels."""
        if len(self.looks) == 1:
            return self.looks[0].regions
        return Regions.joined([look.placed_regions() for look in self.looks])

    @cached_property
    def look_of(self) -> Array:
        """For each region, the place in `looks` of the one that found it."""
        return np.repeat(np.arange(len(self.looks)), [len(look.regions) for look in self.looks])

    @cached_property
    def steps(self) -> Array:
        """For each region, the working pixels to one of its look's."""
        return np.array([look.step for look in self.looks], np.float32)[self.look_of]

    @property
    def area(self) -> float:
        """Of the picture, in working pixels."""
        return float(self.looks[0].box[2:].prod())

    @property
    def scale(self) -> Array:
        """Multiplies a working (x, y) into one of the full picture."""
        return np.array([self.picture.width, self.picture.height]) / self.looks[0].box[2:]

    def grouped[S: RegionSettings, T](self, settings: S, key: object, group: Callable[[Self, S], T]) -> T:
        """`group(self, settings)`, or what it lately gave for `key`, which holds all that it reads."""
        known = dict(self._groupings)
        grouping = known.pop(key) if key in known else group(self, settings)
        self._groupings[:] = [*known.items(), (key, grouping)][-_GROUPINGS_KEPT:]
        return grouping

    def source(self, region: int) -> tuple[Look, int]:
        """The look that found a region, and the region's row there."""
        place = self.look_of[region]
        return self.looks[place], int(region - np.searchsorted(self.look_of, place))

    def mask(self, region: int) -> Array:
        """The region's box, in its look's pixels."""
        look, row = self.source(region)
        return look.regions.mask(look.planes, row)

    def contour(self, region: int) -> Array:
        """A region's edge for drawing, with a row of NaN before each hole."""
        if region not in self._contours:
            found = cv2.findContours(self.mask(region).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
            rings = sorted(found[0], key=len, reverse=True)[:_MAX_RINGS]
            parts = [part for ring in rings for part in (_NEW_RING, cv2.approxPolyDP(ring, 0.8, True)[:, 0])]
            look, row = self.source(region)
            points = np.concatenate(parts[1:]) + look.regions.box[row, :2] + 0.5
            self._contours[region] = look.to_working(points).astype(np.float32)
        return self._contours[region]


def measure_regions(picture: Picture, settings: RegionSettings) -> RegionMeasurement:
    planes, key = Planes(working_pixels(picture, settings.working_side)), settings.measuring_key()
    arrays = remember(("regions", picture.digest, key), lambda: regions_in(planes, settings).arrays())
    return RegionMeasurement(picture, key, (Look(planes, Regions(**arrays)),))


def regions_in(planes: Planes, settings: RegionSettings, colors: Sequence[int] = COLORS) -> Regions:
    colors = colors if settings.color_planes == "on" else ()
    return find_regions(planes, settings.mser_delta, settings.mser_variation, FAINTEST_EDGE, colors)
