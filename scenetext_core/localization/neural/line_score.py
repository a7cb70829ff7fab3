"""A traced line's probability of being text, from what both networks said of it."""

import math

import numpy as np

from scenetext_core.compiled import kernel
from scenetext_core.geometry import Array
from scenetext_core.localization.neural.merging import TracedLines
from scenetext_core.localization.neural.scores import RegionScores
from scenetext_core.localization.regions.regions import Regions
from scenetext_core.odds import logit

# In the order of `line_features`, as they are named in explanations.
LINE_NAMES = (
    *("how the straightened line looks", "how the straightened line looks", "its best region's score"),
    *("its regions' scores", "its regions' scores", "its number of regions", "its length", "its height"),
    *("how much of it regions fill", "its contrast", "its slant", "its unsteady outline"),
    *("the text in its row", "the text near it"),
)
_SURE, _SURE_REGIONS = 0.7, 3  # the score and size of a line that can vouch for another


def line_features(regions: Regions, scores: RegionScores, lines: TracedLines, steps: Array) -> Array:
    """A row for each of `lines.traces`. `steps` are the working pixels to one of each region's own."""
    traced = np.array(list(lines.traces), int)
    groups, traces = lines.groups.subset(traced), list(lines.traces.values())
    mass = scores.region * regions.major
    total = groups.mean(mass)
    length, height = np.array([(one.length, one.height) for one in traces]).reshape(-1, 2).T
    region_score = groups.mean(mass * scores.region) / total
    is_sure = (np.minimum([one.score for one in traces], region_score) > _SURE) & (
        groups.sizes >= _SURE_REGIONS
    )
    columns = [
        _logit([one.score for one in traces]),
        _logit([one.in_line.max() for one in traces]),
        _logit(np.maximum.reduceat(scores.region[groups.order], groups.starts)),
        _logit(region_score),
        _logit(groups.mean(mass * scores.own) / total),
        np.log(np.minimum(groups.sizes, 30)),
        np.log(np.clip(length / height, 0.3, 12)),
        np.log(np.minimum(height / np.minimum.reduceat(steps[groups.order], groups.starts), 400)),
        np.log(np.minimum(total * groups.sizes / np.maximum(length, height), 3) + 0.05),
        np.log(groups.mean(mass * regions.contrast) / total),
        [abs(one.window.arc.tangent.imag) for one in traces],
        [not one.is_settled for one in traces],
    ]
    middles = np.array([one.centers[len(one.along) // 2] for one in traces], complex)
    tangents = np.array([one.window.arc.tangent for one in traces], complex)
    is_light = np.array([one.is_light for one in traces], bool)
    return np.column_stack([*columns, company(middles, tangents, length, height, is_light, is_sure)])


@kernel
def company(
    middles: Array, tangents: Array, lengths: Array, heights: Array, is_light: Array, is_sure: Array
) -> Array:
    """For each line, from 0 to 1: how well a sure line of its kind stands level with it, and near it.

    Alone, a quantity of 1 on a receipt is only a stroke.
    """
    found = np.zeros((len(middles), 2))
    for other in np.flatnonzero(is_sure):
        height = heights[other]
        for line in range(len(middles)):
            if line == other or is_light[line] != is_light[other]:
                continue
            offset = (middles[line] - middles[other]) / tangents[other] / height
            gap, drop = abs(offset.real) - (lengths[line] + lengths[other]) / 2 / height, abs(offset.imag)
            if gap > 25 or drop > 6 or (gap < 0 and drop < 0.7):  # too far, or a piece of the same text
                continue
            unlikeness = math.log(heights[line] / height) ** 2
            in_row = math.exp(-unlikeness / 0.15 - (drop / (0.35 + 0.015 * gap)) ** 2) if gap >= 0 else 0
            near = math.exp(-unlikeness / 0.5 - math.hypot(max(gap, 0), drop) / 4)
            found[line] = max(found[line, 0], in_row), max(found[line, 1], near)
    return found


def _logit(chances: Array | list[float]) -> Array:
    return logit(np.clip(chances, 0.002, 0.998))
