"""The paper's sequence of stages (Fig. 2)."""

import numpy as np

from scenetext_core.localization.attributes import GroupAttributes
from scenetext_core.localization.cascade import Verdict, rescue, run_cascade
from scenetext_core.localization.graph import build_graph, close_pairs, differences
from scenetext_core.localization.groups import connected_groups, principal_angles, segment_lines
from scenetext_core.localization.measurement import Measurement, measure_regions
from scenetext_core.localization.outlines import box_outline, join_rescued
from scenetext_core.localization.result import Grouping, Localization
from scenetext_core.localization.selection import select_regions
from scenetext_core.localization.settings import LocalizationSettings

measure = measure_regions


def decide(measurement: Measurement, settings: LocalizationSettings) -> Localization:
    regions, grouping = measurement.regions, measurement.grouped(settings, _group)
    groups, attributes = grouping[-2:]
    cascade = run_cascade(attributes, len(groups), settings)
    rescuer = rescue(regions, groups, cascade.verdict, settings)

    line_of = join_rescued(regions, groups, cascade.verdict == Verdict.STRONG, rescuer)
    angles, region_line = principal_angles(regions, groups), np.append(line_of, -1)[groups.label]
    outlines = {
        group: box_outline(regions, np.flatnonzero(region_line == group), angles[group], settings.word_gap)
        for group in np.unique(line_of[line_of >= 0]).tolist()
    }
    return Localization(measurement, settings, *grouping, cascade, rescuer, outlines, line_of, "HFC")


def _group(measurement: Measurement, settings: LocalizationSettings) -> Grouping:
    regions = measurement.regions
    selection = select_regions(
        regions, measurement.planes.gray.size, settings, "min_contrast", regions.contrast
    )
    kept = np.flatnonzero(selection.kept)
    pairs = close_pairs(regions, kept, kept, settings.link_distance)
    graph = build_graph(pairs, differences(regions, pairs), settings)
    clusters = connected_groups(selection.kept, graph.links)
    groups = segment_lines(regions, clusters, settings.direction_tolerance)
    attributes = GroupAttributes(regions, groups, measurement.texture, settings.residual_degree)
    return selection, graph, clusters, groups, attributes
