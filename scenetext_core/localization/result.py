"""What every way of finding text gives: the lines, each stage on the way, and an account of any spot."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import cv2
import numpy as np

from scenetext_core.geometry import Array, outline_size
from scenetext_core.images import Picture
from scenetext_core.localization.accounts import Loss, Move, Story
from scenetext_core.localization.method import LocalizationSettings, Measurement
from scenetext_core.localization.views import Pick, Shapes, Stage, Tally
from scenetext_core.results import PictureText
from scenetext_core.wording import counted

if TYPE_CHECKING:
    from scenetext_core.localization.cascade.tests import Cascade


@dataclass(frozen=True, eq=False, repr=False)
class Localization(PictureText):
    """The text found in a picture. `lines` are in pixels of the upright, full-size picture."""

    measurement: Measurement
    settings: LocalizationSettings

    @property
    def picture(self) -> Picture:  # type: ignore[override]
        return self.measurement.picture

    @abstractmethod
    def stages(self) -> list[Stage]:
        """In order, ending with `result_stage`."""

    @abstractmethod
    def story(self, pick: Pick) -> Story:
        """Why the picked spot or shape is, or is not, part of a line."""

    @abstractmethod
    def ways_to_keep(self, pick: Pick) -> Iterator[list[Move]]:
        """Changes of settings that might make it text. Nothing has been tried yet."""

    @abstractmethod
    def ways_to_drop(self, line: int) -> Iterator[list[Move]]:
        """Changes of settings that might remove that one of `lines`."""

    @abstractmethod
    def pick_in_line(self, line: int, x: float, y: float) -> Pick:
        """The part of that line which is nearest to the spot."""

    @abstractmethod
    def pick_of(self, region: int) -> Pick:
        """One of the method's smallest parts, with a spot on it."""

    @property
    @abstractmethod
    def region_count(self) -> int:
        """How many of those parts there are."""

    @abstractmethod
    def funnels(self) -> list[Tally]:
        """How many candidates are left after each test."""

    @property
    def tested(self) -> Cascade | None:
        """Each group's values and verdict, if the method tests groups of regions."""
        return None

    def diagnose(self, polygon: Array) -> Loss | None:
        """Why the label `polygon` was not matched, if the method can tell."""
        return None

    def stroke_mask(self) -> Array:
        """The pixels judged to be ink, as a boolean array the size of the full picture."""
        raise NotImplementedError(f"The {self.settings.preset} preset finds no strokes.")

    def pick_within(self, polygon: Array) -> Pick:
        """What to ask about, for text with this outline that was not found."""
        import shapely

        spot = shapely.make_valid(shapely.Polygon(polygon)).point_on_surface()
        return Pick(spot.x, spot.y)

    def line_at(self, x: float, y: float) -> int | None:
        """The place in `lines` of the smallest line whose outline holds the spot."""
        holding = [place for place, line in enumerate(self.lines) if holds(line.polygon, x, y)]
        return min(holding, key=lambda place: np.prod(outline_size(self.lines[place].polygon)), default=None)

    def result_stage(self) -> Stage:
        summary = f"It found {counted(len(self.lines), 'line')} of text."
        return Stage("result", "Result", len(self.lines), summary, self._line_layers)

    def _line_layers(self) -> list[Shapes]:
        lines = self.lines
        values: dict[str, list] = {
            "Confidence": [line.confidence for line in lines],
            "Height, px": [round(outline_size(line.polygon)[1]) for line in lines],
            "Words": [len(line.words) for line in lines],
        }
        owners = [place for place, line in enumerate(lines) for _ in line.words]
        return [
            Shapes("Lines", "kept", [line.polygon for line in lines], values=values, pick=self.pick_in_line),
            Shapes(
                "Words",
                "plain",
                [word.polygon for line in lines for word in line.words],
                visible=False,
                pick=lambda word, x, y: self.pick_in_line(owners[word], x, y),
            ),
        ]


def holds(polygon: Array, x: float, y: float) -> bool:
    return cv2.pointPolygonTest(polygon.astype(np.float32), (float(x), float(y)), False) >= 0
