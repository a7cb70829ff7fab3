"""Fits the line score, on pictures that the region and line networks have not seen."""

from collections.abc import Iterable

import numpy as np

from scenetext_core.evaluation.protocols import match
from scenetext_core.images import load_picture
from scenetext_core.localization.neural.line_score import line_features
from scenetext_core.localization.neural.method import measure
from scenetext_core.localization.neural.networks import FinderNetworks
from scenetext_core.localization.neural.voting import link_regions
from scenetext_training.finder.dense.fit import FittedDense
from scenetext_training.finder.pictures import TUNED, Example
from scenetext_training.finder.scoring import labels_of
from scenetext_training.finder.sets import headline_protocol


def fit_line_score(examples: Iterable[Example], networks: FinderNetworks) -> FittedDense:
    """A line counts half for lying on text and half for matching its labels."""
    settings, features, targets = TUNED, [], []
    for example in examples:
        found, truth = measure(load_picture(example.pixels), settings, networks), labels_of(example)
        groups = link_regions(found.regions, found.scores, found.area, settings, found.steps).groups
        traced = found.merger(groups, settings.region_score)
        size = found.picture.width, found.picture.height
        rows = line_features(found.regions, found.scores, traced, found.steps)
        for row, trace in zip(rows, traced.traces.values(), strict=True):
            lines = [trace.outline.to_line(settings.margin, found.scale, size, 1)]
            (on_text,) = match("cover", truth, lines).outline_credit
            if not np.isnan(on_text):
                matched = match(headline_protocol(example.source), truth, lines).outline_credit
                features.append(row)
                targets.append((on_text + np.nan_to_num(matched, nan=on_text).mean()) / 2)
    # Each line comes once as text and once as clutter, weighted by its share of each.
    shares, is_text = np.array(targets), np.repeat([True, False], len(targets))
    return FittedDense(
        np.array(features * 2), is_text, np.r_[shares, 1 - shares], [16], epochs=150, decay=0.3
    )
