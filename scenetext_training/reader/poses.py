"""How flat lettering lies in a crop: bent round an arc, then seen from some side."""

import math
from dataclasses import dataclass, replace
from random import Random
from typing import Self

import cv2
import numpy as np

from scenetext_core.geometry import Array


@dataclass(frozen=True, eq=False)
class Pose:
    """Flat points are measured from the middle of the lettering. A positive `curvature` makes a rainbow."""

    curvature: float
    homography: Array

    def placed(self, points: Array) -> Array:
        """Where flat points, of shape (rows, columns, 2), come to lie."""
        if self.curvature:
            angle, radius = points[..., 0] * self.curvature, 1 / self.curvature - points[..., 1]
            points = np.dstack([radius * np.sin(angle), 1 / self.curvature - radius * np.cos(angle)])
        return cv2.perspectiveTransform(points, self.homography)

    def fitted(self, corner: Array, scale: Array) -> Self:
        """Then moved so that `corner` is at the origin, and scaled."""
        (x, y), (across, down) = corner, scale
        frame = np.array([[across, 0, -across * x], [0, down, -down * y], [0, 0, 1]])
        return replace(self, homography=frame @ self.homography)

    def seen(self, sheet: Array, middle: tuple[float, float], width: int, height: int) -> Array:
        """A picture of a flat `sheet`, on which the lettering's middle is at `middle`."""
        to_flat = np.linalg.inv(self.homography) @ [[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]]
        x, y = middle[0] - 0.5, middle[1] - 0.5
        if not self.curvature:
            to_sheet = np.array([[1, 0, x], [0, 1, y], [0, 0, 1]]) @ to_flat
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            return cv2.warpPerspective(sheet, to_sheet, (width, height), flags=flags)
        grid = np.dstack(np.meshgrid(*(np.arange(side, dtype=np.float32) for side in (width, height))))
        across, down = cv2.split(cv2.perspectiveTransform(grid, to_flat) * self.curvature)
        along, inward = np.arctan2(across, 1 - down), 1 - cv2.magnitude(across, 1 - down)
        maps: list[Array] = [along / self.curvature + x, inward / self.curvature + y]
        return cv2.remap(sheet, maps[0], maps[1], cv2.INTER_LINEAR)


def random_pose(tall: int, long: int, random: Random, is_print: bool = False) -> Pose:
    """Mostly about level, as a finder gives it. People's boxes also hold tilted and curved words."""
    kind, curvature = random.random() * (0.65 if is_print else 1), 0.0
    rise = random.gauss(0, random.choice([0.03, 0.1, 0.25]))  # from end to end, in heights
    if kind > 0.85 and long > 1.8 * tall:
        sag = random.uniform(0.2, 1.3) ** 1.5 * tall
        curvature = min(8 * sag / long**2, 2.6 / long, 0.6 / tall) * random.choice([1, 1, -1])
    elif kind > 0.67:
        rise = random.uniform(0.3, 1.4) * random.choice([1, -1])
    slope = max(min(rise * min(tall / long, 0.45), 0.6), -0.6)
    turned = random.choice([1, 1, 0, random.random()])  # seen from the side, letters stay upright
    slant = random.gauss(0, random.choice([0.03, 0.03, 0.18]))
    stretch = math.exp(random.gauss(-0.1, 0.22))
    nearer = random.gauss(0, random.choice([0.02, 0.15])) / (long + 2 * tall)
    rows = [[stretch, slant - slope * turned, 0], [slope * stretch, 1, 0], [nearer, 0, 1]]
    return Pose(curvature, np.array(rows))
