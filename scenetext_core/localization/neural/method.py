"""The neural finder's sequence of stages."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache

import numpy as np

from scenetext_core.cache import Arrays, remember
from scenetext_core.geometry import Array
from scenetext_core.images import Picture
from scenetext_core.localization.cascade.attributes import GroupAttributes
from scenetext_core.localization.cascade.tests import run_cascade
from scenetext_core.localization.cascade.texture import JUDGES, TextureScores
from scenetext_core.localization.method import Method, Preset
from scenetext_core.localization.neural.closer import chosen_looks
from scenetext_core.localization.neural.line_score import line_features
from scenetext_core.localization.neural.merging import MAX_TRACED, LineMerger
from scenetext_core.localization.neural.networks import SHIPPED, FinderNetworks
from scenetext_core.localization.neural.result import NeuralLocalization, Tracing
from scenetext_core.localization.neural.scores import LEAST_SCORE, RegionScores, joined_scores, score_regions
from scenetext_core.localization.neural.second_opinion import (
    checked,
    is_doubtful,
    line_crop,
    opinion_features,
)
from scenetext_core.localization.neural.settings import NeuralSettings
from scenetext_core.localization.neural.traces import Trace
from scenetext_core.localization.neural.voting import link_regions
from scenetext_core.localization.regions.looks import Look
from scenetext_core.localization.regions.measurement import RegionMeasurement, regions_in
from scenetext_core.localization.regions.planes import Planes, working_pixels
from scenetext_core.localization.regions.regions import Regions


@dataclass(frozen=True, eq=False, repr=False)
class NeuralMeasurement(RegionMeasurement):
    networks: FinderNetworks
    scores: RegionScores

    @cached_property
    def merger(self) -> LineMerger:
        return LineMerger(self.looks, self.regions, self.scores, self.networks.lines)

    @cached_property
    def check(self) -> Callable[[Trace], Array]:
        """Remembered, as the traces are."""
        looks, checker = self.looks, self.networks.checker
        return lru_cache(MAX_TRACED)(lambda trace: checked(line_crop(trace, looks), checker))

    @cached_property
    def texture(self) -> TextureScores:
        """For Table I's last test, should it be set."""
        return TextureScores(self, JUDGES["plain"])


def measure(
    picture: Picture, settings: NeuralSettings, networks: FinderNetworks = SHIPPED
) -> NeuralMeasurement:
    key = settings.measuring_key()

    def search(planes: Planes, place: tuple[int, ...]) -> tuple[Regions, RegionScores]:
        def arrays() -> Arrays:
            # A closer look's color planes would be no finer than the gray one of the look before.
            regions = regions_in(planes, settings, () if place else planes.telling_colors())
            return regions.arrays() | vars(score_regions(planes, regions, networks))

        found = remember(("look", networks, picture.digest, key, place), arrays)
        regions = Regions(**{it.name: found.pop(it.name) for it in fields(Regions)})
        return regions, RegionScores(**found)

    if settings.working_side is None:
        chosen = chosen_looks(picture, search)
        looks = tuple(it.look for it in chosen)
        scores = joined_scores(looks, [it.scores for it in chosen])
    else:
        planes = Planes(working_pixels(picture, settings.working_side))
        regions, scores = search(planes, ())
        looks = (Look(planes, regions),)
    return NeuralMeasurement(picture, key, looks, networks, scores)


def trace(measurement: NeuralMeasurement, settings: NeuralSettings) -> Tracing:
    regions, scores = measurement.regions, measurement.scores
    linking = link_regions(regions, scores, measurement.area, settings, measurement.steps)
    traced = measurement.merger(linking.groups, settings.region_score)
    features = line_features(regions, scores, traced, measurement.steps)
    first_scores = np.zeros(len(traced.groups))
    first_scores[list(traced.traces)] = measurement.networks.line_score.scores(features)
    line_scores, asked = first_scores.copy(), np.flatnonzero(is_doubtful(first_scores))
    checks = np.array([measurement.check(traced.traces[group]) for group in asked.tolist()])
    opinions = opinion_features(first_scores[asked], checks)
    line_scores[asked] = measurement.networks.second_opinion.scores(opinions)
    return Tracing(
        linking,
        dict(zip(traced.traces, features, strict=True)),
        first_scores,
        {group: it.outline for group, it in traced.traces.items() if line_scores[group] >= LEAST_SCORE},
        GroupAttributes(regions, traced.groups, measurement.texture, settings, LS=line_scores),
    )


def decide(measurement: NeuralMeasurement, settings: NeuralSettings) -> NeuralLocalization:
    tracing = measurement.grouped(settings, settings.grouping_key(), trace)
    selection, groups = tracing.linking.selection, tracing.attributes.groups
    cascade = run_cascade(tracing.attributes, settings)  # the line score, then any of Table I's that are set
    line_of = np.where(cascade.is_kept, np.arange(len(groups)), -1)
    return NeuralLocalization(
        measurement, settings, selection, groups, tracing.outlines, line_of, tracing, cascade
    )


METHOD = Method(
    "Neural finder",
    NeuralSettings,
    (Preset("tuned", "Neural", "Not the paper's method: our own networks judge the regions."),),
    measure,
    decide,
    finds_strokes=True,
)
