"""The tuned preset's sequence of stages: the paper's, with learned scores and a second round on lines."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.images import Picture
from scenetext_core.localization.attributes import GroupAttributes
from scenetext_core.localization.cascade import Verdict, rescue, run_cascade
from scenetext_core.localization.graph import Graph, build_graph
from scenetext_core.localization.groups import Groups, connected_groups
from scenetext_core.localization.learned.assembly import segment_by_votes, split_windings
from scenetext_core.localization.learned.clues import Clues, find_clues
from scenetext_core.localization.learned.confidence import line_features
from scenetext_core.localization.learned.models import SHIPPED, FinderModels
from scenetext_core.localization.learned.tracer import Tracer
from scenetext_core.localization.measurement import Measurement, measure_regions
from scenetext_core.localization.outlines import Outline
from scenetext_core.localization.regions import Regions
from scenetext_core.localization.result import Grouping, Localization
from scenetext_core.localization.selection import Selection, select_regions
from scenetext_core.localization.settings import LocalizationSettings


@dataclass(frozen=True, eq=False)
class ScoredMeasurement(Measurement):
    models: FinderModels
    clues: Clues

    @cached_property
    def tracer(self) -> Tracer:
        return Tracer(self.planes, self.regions, self.clues, self.models)


@dataclass(frozen=True, eq=False)
class TunedLocalization(Localization):
    measurement: ScoredMeasurement
    line_features: dict[int, Array]  # what each traced group's line score was worked out from


def measure(
    picture: Picture, settings: LocalizationSettings, models: FinderModels = SHIPPED
) -> ScoredMeasurement:
    found = measure_regions(picture, settings, models.texture)
    arrays = found.remember(
        f"clues by {models}", lambda: vars(find_clues(found.planes, found.regions, models))
    )
    return ScoredMeasurement(
        picture, found.key, found.planes, found.regions, found.texture, models, Clues(**arrays)
    )


def decide(measurement: ScoredMeasurement, settings: LocalizationSettings) -> TunedLocalization:
    grouping, outlines, features = measurement.grouped(settings, _group)
    groups, attributes = grouping[-2:]
    cascade = run_cascade(attributes, len(groups), settings)
    rescuer = rescue(measurement.regions, groups, cascade.verdict, settings)
    line_of = np.where((cascade.verdict == Verdict.STRONG) | (rescuer >= 0), np.arange(len(groups)), -1)
    return TunedLocalization(
        measurement, settings, *grouping, cascade, rescuer, outlines, line_of, "LS", features
    )


def link_regions(
    regions: Regions, clues: Clues, picture_area: int, settings: LocalizationSettings
) -> tuple[Selection, Graph, Groups]:
    """The first round, up to the groups that line segmentation leaves."""
    selection = select_regions(regions, picture_area, settings, "region_score", clues.score)
    among = selection.kept[clues.pairs].all(axis=1)
    scores = clues.link_score[among]
    graph = build_graph(clues.pairs[among], clues.differences[among], settings, scores >= settings.link_score)
    voted = segment_by_votes(selection.kept, graph, scores, settings.link_score)
    return selection, graph, split_windings(regions, clues, voted)


def clues_of(result: Localization) -> Clues | None:
    """The region network's scores behind a result, if it has any."""
    return result.measurement.clues if isinstance(result, TunedLocalization) else None


def _group(
    measurement: ScoredMeasurement, settings: LocalizationSettings
) -> tuple[Grouping, dict[int, Outline], dict[int, Array]]:
    regions = measurement.regions
    selection, graph, pieces = link_regions(
        regions, measurement.clues, measurement.planes.gray.size, settings
    )
    traced = measurement.tracer(pieces, settings.region_score)
    features, line_scores = line_features(regions, measurement.clues, traced), np.zeros(len(traced.groups))
    line_scores[list(traced.traces)] = measurement.models.confidence(features)
    attributes = GroupAttributes(
        regions, traced.groups, measurement.texture, settings.residual_degree, LS=line_scores
    )
    grouping = selection, graph, connected_groups(selection.kept, graph.links), traced.groups, attributes
    outlines = {group: trace.outline for group, trace in traced.traces.items() if line_scores[group] >= 0.01}
    return grouping, outlines, dict(zip(traced.traces, features, strict=True))
