"""Why a crop was taken for a character: its keypoints and their matches, and the class's patch."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.recognition.alphabets import THAI_MARKS
from scenetext_core.recognition.matching import find_neighbors
from scenetext_core.recognition.pipeline import Matches, Recognition
from scenetext_ui import theme
from scenetext_ui.theme import Style
from scenetext_ui.viewer import Layer, viewer

# A crop is drawn stretched square, as it is matched, in a margin for the keypoints that fall outside it.
_CROP, _MARGIN = 224, 24
_SIDE = _CROP + 2 * _MARGIN


def shown(label: str) -> str:
    """A class's label as people print it: a Thai mark sits on a dotted circle."""
    return f"◌{label}" if len(label) == 1 and label in THAI_MARKS else label


@dataclass(frozen=True, eq=False)
class Evidence:
    """For the class `label`, which need not be the answer."""

    result: Recognition
    label: str

    @cached_property
    def matches(self) -> Matches:
        return self.result.matches(self.label)

    @cached_property
    def ratios(self) -> Array:
        return find_neighbors([self.result.keypoints], [self.matches.patch]).ratios[0]

    @property
    def costs(self) -> Array:
        return self.matches.distances**2

    @cached_property
    def rival(self) -> "Evidence":
        """For the best other class."""
        others = (it.label for it in self.result.candidates if it.label != self.label)
        return Evidence(self.result, next(others, self.label))

    def crop_view(self, *, key: str, height: int = 340) -> int | None:
        """Draw the keypoints on the crop, and return the one nearest to the last click."""
        points = _drawn(self.result.keypoints.positions)
        layers = self._cost_layers(points) if self.result.matcher == "weighted" else self._vote_layers(points)
        alt = f"The crop's {len(points)} keypoints, matched with the class {self.label}."
        click = viewer(self._backdrop, layers, key=key, alt=alt, height=height, dim=0.35)
        return int(np.hypot(*(points - (click.x, click.y)).T).argmin()) if click and len(points) else None

    def patch_view(self, *, key: str, height: int = 340) -> None:
        """Fig. 8: the class's prototypes and points of interest, over a shadow of the crop."""
        patch = self.matches.patch
        diamonds = _rings(_drawn(patch.points_of_interest), 9, corners=4)
        members = {"Prototypes": np.bincount(patch.point_of, minlength=len(diamonds))}
        layers = [
            Layer("Prototypes", _drawn(patch.positions), Style(theme.ORANGE, width=1.5), "point"),
            Layer("Points of interest", diamonds, Style(theme.YELLOW, fill=0.5), values=members),
        ]
        alt = f"The attention patch of {self.label}, with {len(patch)} prototypes."
        viewer(self._backdrop, layers, key=key, alt=alt, height=height, dim=0.8)

    def _cost_layers(self, points: Array) -> list[Layer]:
        """A ring's area is how much cheaper the keypoint is in one class than in the other."""
        saving = self.rival.costs - self.costs
        rings = _rings(points, 3 + 20 * np.sqrt(np.abs(saving) / max(np.abs(saving).max(), 1e-6)))
        values = {"Cost": self.costs, "Cost in the rival": self.rival.costs}
        sides = (
            (self.label, saving >= 0, Style(theme.GREEN, fill=0.25)),
            (self.rival.label, saving < 0, Style(theme.RED, "dashed", fill=0.25)),
        )
        return [
            Layer(f"For {shown(label)[:20]}", rings[rows], style, values=_of(values, rows))
            for label, rows, style in sides
        ]

    def _vote_layers(self, points: Array) -> list[Layer]:
        """Each keypoint is a ring. One that matched has a tail to its prototype's place."""
        alike, votes = self.matches.passes_descriptor, self.matches.passes_location
        places = _drawn(self.matches.places)
        values = {"Distance ratio": self.ratios, "Offset": np.hypot(*(places - points).T) / _CROP}
        rings = _rings(points, 4, start=np.arctan2(*(places - points).T[::-1]))
        tailed = np.concatenate([rings, places[:, None]], axis=1)
        kinds = (
            ("No match", ~alike, rings, Style(theme.GRAY, "dotted", 1.5)),
            ("Wrong place", alike & ~votes, tailed, Style(theme.RED, "dashed", 1.5)),
            ("Votes", votes, tailed, Style(theme.GREEN)),
        )
        layers = [
            Layer(name, shapes[rows], style, "line", _of(values, rows)) for name, rows, shapes, style in kinds
        ]
        if self.result.matcher == "grid":
            cuts = _drawn(np.arange(1, self.result.settings.cells) / self.result.settings.cells - 0.5)
            upright = np.array([[[cut, 0], [cut, _SIDE]] for cut in cuts]).reshape(-1, 2, 2)
            layers.insert(
                0, Layer("Grid", np.concatenate([upright, upright[..., ::-1]]), theme.OTHER, "line")
            )
        return layers

    @cached_property
    def _backdrop(self) -> Array:
        square = cv2.resize(self.result.crop, (_CROP, _CROP), interpolation=cv2.INTER_CUBIC)
        return np.pad(square, _MARGIN, constant_values=int(np.percentile(square, 75)))


def _drawn(positions: Array) -> Array:
    return (positions + 0.5) * _CROP + _MARGIN


def _rings(centers: Array, radii: Array | float, start: Array | float = 0, corners: int = 16) -> Array:
    turns = np.reshape(start, (-1, 1)) + np.linspace(0, 2 * np.pi, corners + 1)
    return centers[:, None] + np.reshape(radii, (-1, 1, 1)) * np.stack([np.cos(turns), np.sin(turns)], axis=2)


def _of(columns: dict[str, Array], rows: Array) -> dict[str, Array]:
    return {name: column[rows] for name, column in columns.items()}
