"""A picture's MSERs with their attributes (sections III-A and III-B)."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.localization.regions import mser, shapes
from scenetext_core.localization.regions.planes import Planes

MAX_REGIONS = 12_000  # a plane and polarity; a full page of small print has about 4,000


@dataclass(frozen=True, eq=False)
class Regions:
    """Parallel arrays, one row a region, in pixels of the working picture."""

    plane: Array  # index into PLANE_NAMES
    is_light: Array
    level: Array  # the region is what lies at or below this level, in its plane inverted if it is light
    seed: Array  # one of its pixels, in its plane
    box: Array  # left, top, right, bottom
    area: Array
    centroid: Array
    color: Array  # median RGB
    major: Array
    minor: Array
    angle: Array  # of the major axis
    stroke: Array
    stroke_variation: Array  # standard deviation over mean
    stroke_variance: Array  # over the squared mean, without the rays that run along a stroke
    solidity: Array
    holes: Array
    roughness: Array  # power of the high-passed centroid-distance signature
    jitter: Array  # the same through a higher filter, which leaves pixel noise
    contrast: Array  # mean step across the boundary, in gray levels
    variation: Array  # MSER's instability
    perimeter: Array
    outer_length: Array
    corners: Array  # the hull's farthest point in each of 16 directions

    def __len__(self) -> int:
        return len(self.area)

    def __getitem__(self, rows: Array) -> Self:
        return type(self)(**{name: values[rows] for name, values in self.arrays().items()})

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(
            **{name: np.concatenate([getattr(it, name) for it in parts]) for name in parts[0].arrays()}
        )

    def arrays(self) -> dict[str, Array]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def size(self) -> Array:
        """Width and height of the box."""
        return self.box[:, 2:] - self.box[:, :2]

    @cached_property
    def extent(self) -> Array:
        return self.area / self.size.prod(axis=1)

    @cached_property
    def points(self) -> Array:
        """Fig. 3's five points: the centroid, then the middles of the top, bottom, left and right."""
        left, top, right, bottom = self.box.T
        x, y = (left + right) / 2, (top + bottom) / 2
        return np.stack([*self.centroid.T, x, top, x, bottom, left, y, right, y], axis=1).reshape(-1, 5, 2)

    def mask(self, planes: Planes, index: int) -> Array:
        """The pixels of one region, as a boolean array the size of its box."""
        step = 2 if self.plane[index] else 1
        left, top, right, bottom = (self.box[index] / step).astype(int)
        patch = planes[self.plane[index]][top:bottom, left:right]
        below = ((~patch if self.is_light[index] else patch) <= self.level[index]).astype(np.uint8)
        x, y = self.seed[index]
        cv2.floodFill(below, None, (int(x - left), int(y - top)), (2,))  # type: ignore[call-overload]
        return (below == 2).repeat(step, axis=0).repeat(step, axis=1)


def find_regions(
    planes: Planes, delta: int, max_variation: float, min_contrast: float, colors: Sequence[int]
) -> Regions:
    """The MSERs of both polarities. The color planes `colors` add only what the gray one lacks."""
    found = []
    for plane in (0, *colors) if min(planes.gray.shape) > 1 else (0,):
        for is_light in (False, True):
            values = ~planes[plane] if is_light else planes[plane]
            stable = mser.stable_regions(values, delta, max_variation, min_contrast)
            pixels = planes.half if plane else planes.pixels
            found.append(Regions(**_described(stable, values, pixels, plane, is_light)))
    regions = Regions.joined(found)
    return regions[~shapes.repeats_earlier_plane(regions.box, regions.plane)]


def _described(
    stable: mser.StableRegions, values: Array, pixels: Array, plane: int, is_light: bool
) -> dict[str, Array]:
    contrast = mser.LEVEL_STEP * stable.table[:, mser.CONTRAST] / stable.table[:, mser.PERIMETER]
    rows = np.sort(np.argsort(-contrast, kind="stable")[:MAX_REGIONS])
    table, step, stride = stable.table[rows], 2 if plane else 1, stable.rank.shape[1]
    numbers, color, corners = shapes.measure_shapes(table, stable.rank, stable.order, values, pixels)
    start, stop, level, left, first, right, last, _, perimeter, euler = table.T
    area = (stop - start).astype(np.float32)
    return {
        "plane": np.full(len(table), plane, np.uint8),
        "is_light": np.full(len(table), is_light),
        "level": (level + 1) * mser.LEVEL_STEP - 1,
        "seed": np.stack([first % stride - 1, first // stride - 1], axis=1),
        "box": step
        * np.stack([left - 1, first // stride - 1, right, last // stride], axis=1).astype(np.float32),
        "area": step**2 * area,
        "centroid": step * numbers[:, [shapes.X, shapes.Y]],
        "color": color,
        "major": step * numbers[:, shapes.MAJOR],
        "minor": step * numbers[:, shapes.MINOR],
        "angle": numbers[:, shapes.ANGLE],
        "stroke": step * numbers[:, shapes.STROKE],
        "stroke_variation": numbers[:, shapes.STROKE_VARIATION],
        "stroke_variance": numbers[:, shapes.STROKE_VARIANCE],
        "solidity": area / numbers[:, shapes.CONVEX_AREA],
        "holes": 1 - euler,
        "roughness": numbers[:, shapes.ROUGHNESS],
        "jitter": numbers[:, shapes.JITTER],
        "contrast": contrast[rows].astype(np.float32),
        "variation": stable.variation[rows],
        "perimeter": step * perimeter,
        "outer_length": step * numbers[:, shapes.OUTER_LENGTH],
        "corners": step * corners,
    }
