"""A picture's MSERs with their attributes (sections III-A and III-B)."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.localization import mser, shapes

MAX_REGIONS = 12_000  # a plane and polarity; a full page of small print has about 4,000
PLANE_NAMES = ("gray", "red-green", "blue-yellow")
_COLOR_PLANES = np.array([[0.75, -0.75, 0, 128], [-0.375, -0.375, 0.75, 128]])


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

    def __getitem__(self, plane: int) -> Array:
        return self.colors[plane - 1] if plane else self.gray

    def mask(self, regions: Regions, index: int) -> Array:
        """The pixels of one region, as a boolean array the size of its box."""
        step = 2 if regions.plane[index] else 1
        left, top, right, bottom = (regions.box[index] / step).astype(int)
        patch = self[regions.plane[index]][top:bottom, left:right]
        below = ((~patch if regions.is_light[index] else patch) <= regions.level[index]).astype(np.uint8)
        x, y = regions.seed[index]
        cv2.floodFill(below, None, (int(x - left), int(y - top)), (2,))  # type: ignore[call-overload]
        return (below == 2).repeat(step, axis=0).repeat(step, axis=1)


def halved(pixels: Array) -> Array:
    height, width = (max(side // 2, 1) for side in pixels.shape[:2])
    return resized(pixels[: 2 * height, : 2 * width], (width, height), cv2.INTER_AREA)


def resized(pixels: Array, size: tuple[int, int], interpolation: int) -> Array:
    result = cv2.resize(pixels, size, interpolation=interpolation)
    result.flags.writeable = False  # like every picture, or Numba would compile its kernels twice
    return result


def find_regions(
    planes: Planes, delta: int, max_variation: float, min_contrast: float, use_color: bool
) -> Regions:
    """The MSERs of both polarities. A color plane adds only what the gray one lacks."""
    found = []
    for plane in range(len(PLANE_NAMES) if use_color and min(planes.gray.shape) > 1 else 1):
        for is_light in (False, True):
            values = ~planes[plane] if is_light else planes[plane]
            stable = mser.stable_regions(values, delta, max_variation, min_contrast)
            found.append(_described(stable, values, planes.half if plane else planes.pixels, plane, is_light))
    regions = Regions(**{name: np.concatenate([part[name] for part in found]) for name in found[0]})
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
