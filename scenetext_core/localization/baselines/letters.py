"""Letter candidates, as either baseline hands them to the line finder."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.localization.baselines.settings import Rules


@dataclass(frozen=True, eq=False)
class Letters:
    """Parallel arrays for one run, in pixels of its working picture. What a method lacks is constant."""

    number: Array  # in the run's label picture
    box: Array  # left, top, right, bottom
    color: Array
    stroke: Array
    stroke_variation: Array
    holes: Array
    solidity: Array
    template: Array  # the letter in a small square, with zero mean and unit length
    hull: Array  # an array of points for each

    def __len__(self) -> int:
        return len(self.box)

    def __getitem__(self, rows: Array) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    @property
    def size(self) -> Array:
        return self.box[:, 2:] - self.box[:, :2]

    @property
    def center(self) -> Array:
        return (self.box[:, :2] + self.box[:, 2:]) / 2

    def passing(self, rules: Rules) -> Self:
        """Those that pass the geometric and stroke width filters."""
        longer, shorter = self.size.max(axis=1), self.size.min(axis=1)
        return self[
            (longer >= rules.min_size)
            & (longer <= rules.max_aspect * shorter)
            & (self.holes <= rules.max_holes)
            & (self.stroke_variation <= rules.max_stroke_variation)
        ]


def ragged(outlines: list[Array]) -> Array:
    return np.fromiter(outlines, object, len(outlines))
