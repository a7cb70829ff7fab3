"""Table 1's four matchers, which differ only in their location test.

The paper names these tests without defining them, so the definitions are our reading of it.
"""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.recognition.matcher import Marks, Matcher
from scenetext_core.recognition.oap.keypoints import Keypoints, sift_keypoints
from scenetext_core.recognition.oap.matching import Neighbors, Tally, count_votes, find_neighbors
from scenetext_core.recognition.oap.result import VotedRecognition
from scenetext_core.recognition.oap.settings import MatchSettings

if TYPE_CHECKING:
    from scenetext_core.recognition.model import Model


@dataclass(frozen=True, eq=False)
class Search:
    """Some crops' keypoints and their nearest prototypes, from which all four matchers start."""

    crops: Sequence[Array]
    model: Model
    keypoints: Sequence[Keypoints]
    neighbors: Neighbors


class PaperMatcher(Matcher):
    preset = "paper"
    setting_names: tuple[str, ...] = ("ratio",)

    @abstractmethod
    def in_place(self, neighbors: Neighbors, settings: MatchSettings) -> Array:
        """The location test, by (class, keypoint), whatever the ratio test says."""

    @abstractmethod
    def on_place(self, passes: bool, offset: float, settings: MatchSettings) -> str:
        """What the location test found of a keypoint that lies `offset` from its prototype."""

    def guides(self, settings: MatchSettings) -> list[Marks]:
        """What to draw on the crop to make the location test plain."""
        return []

    def can_use(self, model: Model) -> bool:
        return bool(model.patches)

    def tally(self, neighbors: Neighbors, settings: MatchSettings) -> Tally:
        return count_votes(
            neighbors, (neighbors.ratios < settings.ratio) & self.in_place(neighbors, settings)
        )

    @staticmethod
    def measure(crops: Sequence[Array], model: Model) -> Search:
        keypoints = [sift_keypoints(crop) for crop in crops]
        return Search(crops, model, keypoints, find_neighbors(keypoints, model.patches))

    def decide(self, measured: Search, settings: MatchSettings | None = None) -> list[VotedRecognition]:
        """Confidence is the share of keypoints that voted for the answer. No keypoints give no guess."""
        settings, model, results = settings or MatchSettings(), measured.model, []
        tally = self.tally(measured.neighbors, settings)
        for crop, points, votes, order in zip(
            measured.crops, measured.keypoints, tally.votes, tally.order, strict=True
        ):
            text = model.labels[order[0]] if len(points) else ""
            share = int(votes.max()) / max(len(points), 1)
            answer = crop, text, share, share > 0, model.labels, votes, order
            results.append(VotedRecognition(*answer, points, model.patches, self, settings))
        return results


class Sift(PaperMatcher):
    name, title = "sift", "SIFT"
    summary = "Every keypoint that looks like a part of a class votes for it, wherever it lies."

    def in_place(self, neighbors: Neighbors, settings: MatchSettings) -> Array:
        return np.ones(neighbors.ratios.shape, bool)

    def on_place(self, passes: bool, offset: float, settings: MatchSettings) -> str:
        return "SIFT does not ask where it lies"


class RegionOfInterest(PaperMatcher):
    name, title = "roi", "SIFT+ROI"
    summary = "A match votes if the keypoint and its prototype are nearest to the same point of interest."

    def in_place(self, neighbors: Neighbors, settings: MatchSettings) -> Array:
        return neighbors.shares_point

    def on_place(self, passes: bool, offset: float, settings: MatchSettings) -> str:
        return f"The two belong to {'the same point' if passes else 'different points'} of interest"


class Grid(PaperMatcher):
    name, title = "grid", "SIFTGrid"
    summary = "A match votes if the keypoint lies in the same cell of a grid as its prototype."
    setting_names = ("ratio", "cells")

    def in_place(self, neighbors: Neighbors, settings: MatchSettings) -> Array:
        here, there = (
            np.clip(np.floor((xy + 0.5) * settings.cells), 0, settings.cells - 1)
            for xy in (neighbors.positions, neighbors.places)
        )
        return (here[..., 0] == there[..., 0]) & (here[..., 1] == there[..., 1])

    def on_place(self, passes: bool, offset: float, settings: MatchSettings) -> str:
        return f"The two lie in {'the same cell' if passes else 'different cells'} of the grid"

    def guides(self, settings: MatchSettings) -> list[Marks]:
        cuts = np.arange(1, settings.cells) / settings.cells - 0.5
        upright = np.array([[[cut, -0.6], [cut, 0.6]] for cut in cuts]).reshape(-1, 2, 2)
        return [Marks("Grid", "guide", np.concatenate([upright, upright[..., ::-1]]), "line")]


class AttentionPatch(PaperMatcher):
    name, title = "oap", "OAP"
    summary = "A match votes if the keypoint lies near its prototype's place in the attention patch."
    setting_names = ("ratio", "radius")

    def in_place(self, neighbors: Neighbors, settings: MatchSettings) -> Array:
        return neighbors.offsets <= settings.radius

    def on_place(self, passes: bool, offset: float, settings: MatchSettings) -> str:
        return f"The two lie {offset:.2f} of the crop apart, and the radius is {settings.radius:g}"


OAP = AttentionPatch()
PAPER_MATCHERS = (Sift(), RegionOfInterest(), Grid(), OAP)
