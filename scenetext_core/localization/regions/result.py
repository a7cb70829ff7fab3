"""The result of a method that joins regions into groups, and keeps some of the groups as lines."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from scenetext_core.elements import Line
from scenetext_core.geometry import Array
from scenetext_core.localization.regions.diagnosis import missed_letter
from scenetext_core.localization.regions.groups import Groups
from scenetext_core.localization.regions.measurement import RegionMeasurement
from scenetext_core.localization.regions.outlines import Outline, group_boxes
from scenetext_core.localization.regions.regions import Regions
from scenetext_core.localization.regions.selection import Selection
from scenetext_core.localization.regions.settings import RegionSettings
from scenetext_core.localization.result import Localization, holds
from scenetext_core.localization.views import Pick

SLACK = 3  # pixels of a region's look by which a finger may miss
_LOOKED_AT = 40


@dataclass(frozen=True, eq=False, repr=False)
class RegionLocalization(Localization):
    """The stages are in working pixels: multiply by `scale` for those of the full picture."""

    measurement: RegionMeasurement
    settings: RegionSettings
    selection: Selection
    groups: Groups
    outlines: Mapping[int, Outline]  # by group; every line's group has one
    line_of: Array  # for each group, the group whose line it is part of, or -1

    @abstractmethod
    def confidences(self, groups: Array) -> Array: ...

    @abstractmethod
    def promise(self, regions: Array) -> Array:
        """How much each of these regions looks like a letter; above 0.5 for a likely one."""

    @property
    def regions(self) -> Regions:
        return self.measurement.regions

    @property
    def region_count(self) -> int:
        return len(self.regions)

    @property
    def scale(self) -> Array:
        return self.measurement.scale

    @property
    def is_text(self) -> Array:
        """For each group, whether it is part of a line."""
        return self.line_of >= 0

    @cached_property
    def line_groups(self) -> Array:
        """The group behind each of `lines`, from the top down."""
        leaders = np.flatnonzero(self.line_of == np.arange(len(self.groups)))
        return leaders[np.argsort([self.outlines[group].polygon[:, 1].mean() for group in leaders.tolist()])]

    @cached_property
    def lines(self) -> list[Line]:  # type: ignore[override]
        size, scale = (self.picture.width, self.picture.height), self.scale
        return [
            self.outlines[group].to_line(self.settings.margin, scale, size, float(confidence))
            for group, confidence in zip(self.line_groups, self.confidences(self.line_groups), strict=True)
        ]

    @cached_property
    def group_polygons(self) -> list[Array]:
        """A polygon round every group, rejected ones too."""
        boxes = group_boxes(self.regions, self.groups)
        return [self.outlines[g].polygon if g in self.outlines else box for g, box in enumerate(boxes)]

    def stroke_mask(self) -> Array:
        measurement, strokes = self.measurement, np.zeros((self.picture.height, self.picture.width), bool)
        in_text = self.groups.order[self.is_text.repeat(self.groups.sizes)]
        for place, look in enumerate(measurement.looks):
            mask = np.zeros(look.planes.gray.shape, np.uint8)
            for region in in_text[measurement.look_of[in_text] == place]:
                left, top, right, bottom = look.regions.box[measurement.source(region)[1]].astype(int)
                mask[top:bottom, left:right][measurement.mask(region)] = 255
            left, top, right, bottom = (look.box * np.tile(self.scale, 2)).round().astype(int)
            strokes[top:bottom, left:right] |= cv2.resize(mask, (right - left, bottom - top)) > 127
        return strokes

    def line_holding(self, region: int) -> int | None:
        """The place in `lines` of the line that a region is part of."""
        group = self.groups.label[region]
        is_text = group >= 0 and self.is_text[group]
        return int(np.argmax(self.line_groups == self.line_of[group])) if is_text else None

    def pick_in_line(self, line: int, x: float, y: float) -> Pick:
        groups = np.flatnonzero(self.line_of == self.line_groups[line])
        return self.pick_among(np.flatnonzero(np.isin(self.groups.label, groups)), x, y)

    def pick_within(self, polygon: Array) -> Pick:
        letter = missed_letter(self, polygon)
        pick = None if letter is None else self.pick_of(letter)
        return pick if pick and holds(polygon, pick.x, pick.y) else super().pick_within(polygon)

    def pick_among(self, regions: Array, x: float, y: float) -> Pick:
        """Of these regions, the one nearest to a spot of the full picture."""
        spot = np.array([x, y]) / self.scale
        nearness = self._gaps(spot)[regions].clip(0) + 1e-3 * np.hypot(
            *(self.regions.centroid[regions] - spot).T
        )
        return self.pick_of(int(regions[nearness.argmin()]))

    def pick_of(self, region: int, neighbor: int | None = None) -> Pick:
        """A region, or its link to `neighbor`, with a spot on its ink."""
        ink, (look, row) = np.argwhere(self.measurement.mask(region)), self.measurement.source(region)
        x, y = look.to_working(ink[len(ink) // 2, ::-1] + look.regions.box[row, :2] + 0.5) * self.scale
        return Pick(float(x), float(y), region, neighbor)

    def region_meant(self, pick: Pick) -> int | None:
        """The picked region, or the one most likely meant by the spot: a letter, not its hole or its sign."""
        if pick.region is not None:
            return pick.region
        if (line := self.line_at(pick.x, pick.y)) is not None:
            return self.pick_in_line(line, pick.x, pick.y).region
        regions, spot = self.regions, np.array([pick.x, pick.y]) / self.scale
        is_small = regions.size.prod(axis=1) < 0.1 * self.measurement.area
        rows = np.flatnonzero(
            self._gaps(spot) <= SLACK * self.measurement.steps + is_small * 0.15 * regions.minor
        )
        rows = rows[np.argsort(regions.area[rows], kind="stable")[:_LOOKED_AT]]
        is_on, promise = np.fromiter(self._are_on(rows, spot), bool), self.promise(rows)
        is_meant = is_on | (is_small[rows] & (promise > 0.5))
        merit = promise + 0.6 * is_on - 0.03 * np.log(regions.area[rows])
        return int(rows[is_meant][merit[is_meant].argmax()]) if is_meant.any() else None

    def _gaps(self, spot: Array) -> Array:
        """How far the spot is outside each region's box; negative inside."""
        return np.maximum(self.regions.box[:, :2] - spot, spot - self.regions.box[:, 2:]).max(axis=1)

    def _are_on(self, regions: Array, spot: Array) -> Iterator[bool]:
        for region in regions.tolist():
            look, row = self.measurement.source(region)
            x, y = (look.to_own(spot) - look.regions.box[row, :2]).astype(int)
            rows, columns = (slice(max(at - SLACK, 0), max(at + SLACK + 1, 0)) for at in (y, x))
            yield bool(self.measurement.mask(region)[rows, columns].any())
