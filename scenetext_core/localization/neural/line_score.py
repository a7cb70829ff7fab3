"""A traced line's probability of being text, from what both networks said of it."""

import numpy as np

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
)


def line_features(regions: Regions, scores: RegionScores, lines: TracedLines, steps: Array) -> Array:
    """A row for each of `lines.traces`. `steps` are the working pixels to one of each region's own."""
    traced = np.array(list(lines.traces), int)
    groups, traces = lines.groups.subset(traced), list(lines.traces.values())
    mass = scores.region * regions.major
    total = groups.mean(mass)
    length, height = np.array([(one.length, one.height) for one in traces]).reshape(-1, 2).T
    columns = [
        _logit([one.score for one in traces]),
        _logit([one.in_line.max() for one in traces]),
        _logit(np.maximum.reduceat(scores.region[groups.order], groups.starts)),
        _logit(groups.mean(mass * scores.region) / total),
        _logit(groups.mean(mass * scores.own) / total),
        np.log(np.minimum(groups.sizes, 30)),
        np.log(np.clip(length / height, 0.3, 12)),
        np.log(np.minimum(height / np.minimum.reduceat(steps[groups.order], groups.starts), 400)),
        np.log(np.minimum(total * groups.sizes / np.maximum(length, height), 3) + 0.05),
        np.log(groups.mean(mass * regions.contrast) / total),
        [abs(one.window.arc.tangent.imag) for one in traces],
        [not one.is_settled for one in traces],
    ]
    return np.column_stack(columns)


def _logit(chances: Array | list[float]) -> Array:
    return logit(np.clip(chances, 0.002, 0.998))
