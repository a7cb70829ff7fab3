"""The paper's sequence of stages (Fig. 2)."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from scenetext_core.images import Picture
from scenetext_core.localization.cascade.attributes import GroupAttributes
from scenetext_core.localization.cascade.graph import build_graph, close_pairs
from scenetext_core.localization.cascade.joining import join_groups
from scenetext_core.localization.cascade.lines import segment_lines
from scenetext_core.localization.cascade.nesting import nesting_ratios
from scenetext_core.localization.cascade.outlines import outline_of
from scenetext_core.localization.cascade.result import CascadeLocalization, Grouping
from scenetext_core.localization.cascade.settings import CascadeSettings
from scenetext_core.localization.cascade.tests import run_cascade
from scenetext_core.localization.cascade.texture import JUDGES, TextureJudge, TextureScores
from scenetext_core.localization.method import Method, Preset
from scenetext_core.localization.regions.groups import connected_groups
from scenetext_core.localization.regions.measurement import RegionMeasurement, measure_regions
from scenetext_core.localization.regions.selection import select_regions


@dataclass(frozen=True, eq=False, repr=False)
class CascadeMeasurement(RegionMeasurement):
    textures: Mapping[str, TextureScores]  # by window


def measure(
    picture: Picture, settings: CascadeSettings, judges: Mapping[str, TextureJudge] = JUDGES
) -> CascadeMeasurement:
    found = measure_regions(picture, settings)
    textures = {name: TextureScores(found, it) for name, it in judges.items()}
    return CascadeMeasurement(picture, found.key, found.looks, textures)


def group(measurement: CascadeMeasurement, settings: CascadeSettings) -> Grouping:
    regions, area = measurement.regions, measurement.area
    nesting = nesting_ratios if max(settings.piece_ratio, settings.halo_ratio) > 1 else None
    selection = select_regions(regions, area, settings, "min_contrast", regions.contrast, nesting)
    kept = np.flatnonzero(selection.kept)
    graph = build_graph(regions, close_pairs(regions, kept, kept, settings.limit("link_distance")), settings)
    clusters = connected_groups(selection.kept, graph.links)
    groups = segment_lines(regions, clusters, settings.direction_tolerance)
    texture = measurement.textures[settings.texture_window]
    return Grouping(selection, graph, clusters, GroupAttributes(regions, groups, texture, settings))


def decide(measurement: CascadeMeasurement, settings: CascadeSettings) -> CascadeLocalization:
    grouping = measurement.grouped(settings, settings.grouping_key(), group)
    cascade = run_cascade(grouping.attributes, settings)
    lines = join_groups(cascade, settings)
    outlines = {
        line: outline_of(band, settings.word_gap, settings.word_spacing, settings.outline_shape == "snug")
        for line, band in lines.bands.items()
    }
    groups = grouping.attributes.groups
    return CascadeLocalization(
        measurement, settings, grouping.selection, groups, outlines, lines.line_of, grouping, cascade
    )


METHOD = Method(
    "MSER cascade",
    CascadeSettings,
    (
        Preset("paper", "As printed", "Wiwatcharakoses and Patanukhom's stages and Table I."),
        Preset(
            "refitted",
            "Refitted",
            "The same nine tests, with our limits, weights and outlines.",
        ),
    ),
    measure,
    decide,
    finds_strokes=True,
)
