"""What the neural finder made of a picture. `stages.py` and `story.py` tell of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.localization.accounts import Loss, Move, Story
from scenetext_core.localization.cascade import verdicts
from scenetext_core.localization.cascade.attributes import GroupAttributes
from scenetext_core.localization.cascade.tests import Cascade
from scenetext_core.localization.neural import stages, story
from scenetext_core.localization.neural.settings import NeuralSettings
from scenetext_core.localization.neural.voting import Linking
from scenetext_core.localization.regions.diagnosis import diagnose
from scenetext_core.localization.regions.outlines import Outline
from scenetext_core.localization.regions.result import RegionLocalization
from scenetext_core.localization.views import Pick, Stage, Tally

if TYPE_CHECKING:
    from scenetext_core.localization.neural.method import NeuralMeasurement


@dataclass(frozen=True, eq=False)
class Tracing:
    """The stages before the line score is tested. A group too unlikely to trace has no features."""

    linking: Linking
    line_features: dict[int, Array]  # by group: what its first score was worked out from
    first_scores: Array  # the line scores, before a second opinion on the doubtful ones
    outlines: dict[int, Outline]
    attributes: GroupAttributes


@dataclass(frozen=True, eq=False, repr=False)
class NeuralLocalization(RegionLocalization):
    """A line's confidence is its line score, which is a calibrated probability."""

    measurement: NeuralMeasurement
    settings: NeuralSettings
    tracing: Tracing
    cascade: Cascade

    @property
    def tested(self) -> Cascade:
        return self.cascade

    def confidences(self, groups: Array) -> Array:
        return self.cascade.attributes("LS", groups)

    def promise(self, regions: Array) -> Array:
        scores = self.measurement.scores
        return 4 * scores.region[regions] + scores.shape[regions]

    def stages(self) -> list[Stage]:
        return [*stages.stages(self), self.result_stage()]

    def funnels(self) -> list[Tally]:
        return stages.funnels(self)

    def story(self, pick: Pick) -> Story:
        return story.NeuralNarrator(self).story(pick)

    def ways_to_keep(self, pick: Pick) -> Iterator[list[Move]]:
        return story.NeuralNarrator(self).ways_to_keep(pick)

    def ways_to_drop(self, line: int) -> Iterator[list[Move]]:
        ways = verdicts.ways_to_fail(self.cascade, int(self.line_groups[line]))
        return (way for way in ways if self.settings.has_any(way[0].name))

    def diagnose(self, polygon: Array) -> Loss:
        groupings = {Loss("links", "its letters were not joined"): self.groups}
        return diagnose(self, polygon, groupings, self._loss)

    def _loss(self, group: int) -> Loss:
        if group not in self.tracing.line_features:
            return Loss("tracing", "not traced as a line")
        if not self.settings.passes("weak_line_score", self.confidences(np.array([group]))[0]):
            return Loss("line score", "too low")
        return verdicts.loss(self.cascade, group)
