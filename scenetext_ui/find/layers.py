"""Each stage of a result as layers for the viewer."""

from typing import Any
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.localization.attributes import extents
from scenetext_core.localization.cascade import PASSED, Verdict
from scenetext_core.localization.graph import LIMITS, differences
from scenetext_core.localization.groups import Groups
from scenetext_core.localization.measurement import Measurement
from scenetext_core.localization.outlines import group_boxes
from scenetext_core.localization.result import Localization
from scenetext_core.localization.settings import LocalizationSettings
from scenetext_ui import theme
from scenetext_ui.theme import Style
from scenetext_ui.viewer import Layer

LINKS, CUT_LINKS, UNUSED_LINKS = "Links", "Cut links", "Candidates beyond K"
RESCUED = Style(theme.BLUE, "dash-dot", 2.5, 0.12)
LINK = Style(theme.YELLOW, "solid", 1.5)
LABELS = {name: about.label for name, about in LocalizationSettings.described().items()}

_NEW_RING, _MAX_RINGS = np.full((1, 2), np.nan), 12
_outlines: WeakKeyDictionary[Measurement, dict[int, Array]] = WeakKeyDictionary()


def region_outlines(result: Localization, wanted: Array) -> list[Array]:
    """In working pixels. Each is traced once for a picture."""
    known = _outlines.setdefault(result.measurement, {})
    for region in set(wanted.tolist()) - known.keys():
        known[region] = _traced(result, region)
    return [known[region] for region in wanted.tolist()]


def _traced(result: Localization, region: int) -> Array:
    mask = result.measurement.planes.mask(result.regions, region).view(np.uint8)
    rings = sorted(cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0], key=len, reverse=True)
    parts = [
        part for ring in rings[:_MAX_RINGS] for part in (_NEW_RING, cv2.approxPolyDP(ring, 0.8, True)[:, 0])
    ]
    return np.concatenate(parts[1:], dtype=np.float32) + result.regions.box[region, :2] + 0.5


def links_only_in(links: Array, others: Array) -> Array:
    codes, other_codes = (np.sort(pairs, axis=1).astype(np.int64) @ [2**32, 1] for pairs in (links, others))
    return links[~np.isin(codes, other_codes)]


def region_values(result: Localization, wanted: Array) -> dict[str, Array]:
    regions = result.regions
    values = {
        "Area, px": regions.area[wanted],
        "Length, px": regions.major[wanted],
        "Width, px": regions.minor[wanted],
        "Stroke width, px": regions.stroke[wanted],
        "Extent": extents(regions)[wanted],
        "Solidity": regions.solidity[wanted],
        "Holes": regions.holes[wanted],
    }
    if "region_score" in result.selection.values:
        values[LABELS["region_score"]] = result.selection.values["region_score"][wanted]
    return values


def region_layer(name: str, result: Localization, wanted: Array, style: Style, **looks: Any) -> Layer:
    values = region_values(result, wanted)
    return Layer(name, region_outlines(result, wanted), style, values=values, scale=result.scale, **looks)


def link_layer(name: str, result: Localization, pairs: Array, style: Style, **looks: Any) -> Layer:
    columns = differences(result.regions, pairs).T
    values = {LABELS[limit]: column for limit, column in zip(LIMITS, columns, strict=True)}
    ends = result.regions.centroid[pairs]
    return Layer(name, ends, style, "line", values, scale=result.scale, **looks)


def regions(result: Localization) -> list[Layer]:
    kept, is_light = result.selection.kept, result.regions.is_light
    boxes = result.regions.box[~kept][:, [[0, 1], [2, 1], [2, 3], [0, 3]]]
    reasons = {"Dropped by": [LABELS[name] for name in result.selection.dropped_by[~kept].tolist()]}
    dark, light = Style(theme.BLUE, "solid", 1.5, 0.25), Style(theme.ORANGE, "dashed", 1.5, 0.25)
    return [
        Layer("Dropped", boxes, theme.FAINT, values=reasons, visible=False, scale=result.scale),
        region_layer("Dark regions", result, np.flatnonzero(kept & ~is_light), dark),
        region_layer("Light regions", result, np.flatnonzero(kept & is_light), light),
    ]


def graph(result: Localization) -> list[Layer]:
    kept = np.flatnonzero(result.selection.kept)
    unused = result.graph.pairs[result.graph.is_candidate & ~result.graph.is_linked]
    neighbors = {"Links": np.bincount(result.graph.links.ravel(), minlength=len(result.regions))[kept]}
    nodes, style = result.regions.centroid[kept], Style(theme.BLUE)
    return [
        link_layer(UNUSED_LINKS, result, unused, theme.FAINT, visible=False),
        link_layer(LINKS, result, result.graph.links, LINK),
        Layer("Regions", nodes, style, "point", neighbors, scale=result.scale),
    ]


def clusters(result: Localization) -> list[Layer]:
    return colored_groups(result, result.clusters)


def lines(result: Localization) -> list[Layer]:
    cut = links_only_in(result.graph.links, result.groups.links)
    return [
        *colored_groups(result, result.groups),
        link_layer(CUT_LINKS, result, cut, Style(theme.RED, "dashed", 2.5)),
    ]


def cascade(result: Localization) -> list[Layer]:
    outcome, is_rescued = result.cascade, result.rescuer >= 0
    tests = np.array([*(f"{test.label} ({test.symbol})" for test in outcome.tests), "–"])

    def layer(name: str, chosen: Array, style: Style, **failures: Array) -> Layer:
        groups = np.flatnonzero(chosen)
        values = {"Regions": result.groups.sizes[groups]}
        values |= {f"First {chain} test failed": tests[failed[groups]] for chain, failed in failures.items()}
        shapes = [result.group_polygons[group] for group in groups]
        return Layer(name, shapes, style, values=values, scale=result.scale)

    is_weak = (outcome.verdict == Verdict.WEAK) & ~is_rescued
    middles = result.groups.mean(result.regions.centroid)
    lifelines = np.stack([middles[is_rescued], middles[result.rescuer[is_rescued]]], axis=1)
    return [
        layer("Rejected", outcome.failed_weak != PASSED, theme.REJECTED, weak=outcome.failed_weak),
        layer("Weak", is_weak, theme.WEAK, strong=outcome.failed_strong),
        layer("Weak, rescued", is_rescued, RESCUED, strong=outcome.failed_strong),
        Layer("Rescuing links", lifelines, Style(theme.BLUE, "dotted"), "line", scale=result.scale),
        layer("Strong", outcome.verdict == Verdict.STRONG, theme.FOUND),
    ]


def colored_groups(result: Localization, groups: Groups) -> list[Layer]:
    palette, several = np.array(theme.DISTINCT), np.flatnonzero(groups.sizes > 1)
    colors = np.full(len(groups), theme.GRAY)
    colors[several] = palette[np.arange(len(several)) % len(palette)]
    is_alone = (groups.sizes == 1).repeat(groups.sizes)
    members, ink = groups.order[~is_alone], Style(theme.BLUE, "solid", 1, 0.45)
    members = members[np.argsort(-result.regions.area[members])]  # so that the small ones lie on top
    return [
        region_layer("Alone", result, groups.order[is_alone], theme.FAINT),
        region_layer("Members", result, members, ink, colors=colors[groups.label[members]].tolist()),
        Layer(
            "Groups",
            group_boxes(result.regions, groups)[several],
            Style(theme.BLUE, "solid", 1.5),
            values={"Regions": groups.sizes[several]},
            colors=colors[several].tolist(),
            scale=result.scale,
        ),
        link_layer(LINKS, result, groups.links, Style(theme.WHITE, "solid", 1)),
    ]
