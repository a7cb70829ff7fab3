"""A look at a picture: the whole of it or a window, at one size, with the regions found there."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.localization.regions.planes import Planes
from scenetext_core.localization.regions.regions import Regions

_LENGTHS = ("major", "minor", "stroke", "perimeter", "outer_length")


@dataclass(frozen=True, eq=False)
class Look:
    """`regions` are in its own pixels. Working pixels are those of a picture's closest look.

    Its own (x, y) lies at `corner + stretch * (x, y)` in working pixels.
    """

    planes: Planes
    regions: Regions
    corner: Array = field(default_factory=lambda: np.zeros(2))
    stretch: Array = field(default_factory=lambda: np.ones(2))

    @cached_property
    def step(self) -> float:
        """Working pixels to one of its own."""
        return float(self.stretch.mean())

    @cached_property
    def box(self) -> Array:
        """What it shows: left, top, right and bottom, in working pixels."""
        return np.concatenate([self.corner, self.to_working(np.array(self.planes.pixels.shape[1::-1]))])

    def to_working(self, points: Array) -> Array:
        return self.corner + self.stretch * points

    def to_own(self, points: Array) -> Array:
        return (points - self.corner) / self.stretch

    def placed_regions(self) -> Regions:
        """Its regions in working pixels. What tells of their ink, such as `seed`, stays its own."""
        regions = self.regions
        points = {name: getattr(regions, name) for name in ("box", "centroid", "corners")}
        placed = {name: self.to_working(it.reshape(-1, 2)).reshape(it.shape) for name, it in points.items()}
        placed |= {name: self.step * getattr(regions, name) for name in _LENGTHS}
        placed["area"] = self.step**2 * regions.area
        return replace(regions, **{name: values.astype(np.float32) for name, values in placed.items()})
