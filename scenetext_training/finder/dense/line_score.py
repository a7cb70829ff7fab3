"""Fits the line score and its second opinion, on pictures that the finder's networks have not seen."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from scenetext_core.evaluation.protocols import match
from scenetext_core.geometry import Array
from scenetext_core.images import load_picture
from scenetext_core.localization.neural.line_score import line_features
from scenetext_core.localization.neural.method import measure
from scenetext_core.localization.neural.networks import FinderNetworks
from scenetext_core.localization.neural.second_opinion import is_doubtful, opinion_features
from scenetext_core.localization.neural.voting import link_regions
from scenetext_training.finder.dense.fit import FittedDense
from scenetext_training.finder.pictures import TUNED, Example
from scenetext_training.finder.scoring import labels_of
from scenetext_training.finder.sets import headline_protocol

LEAST_DOUBTFUL = 50  # lines; with fewer, as in a brief trial, the second opinion learns from all


class TracedLine(NamedTuple):
    """Its `worth` is half for lying on text and half for matching its labels."""

    features: Array
    check: Array
    worth: float


def fit_line_scores(lines: Iterable[TracedLine], networks: FinderNetworks) -> None:
    features, checks, worths = map(np.array, zip(*lines, strict=True))
    _fitted(features, worths, hidden=[16]).write(networks.line_score.path)
    first = networks.line_score.scores(features)
    asked = is_doubtful(first) | (is_doubtful(first).sum() < LEAST_DOUBTFUL)
    # Only about a thousand lines are doubtful, which is too few for a hidden layer.
    _fitted(opinion_features(first, checks)[asked], worths[asked], hidden=[]).write(
        networks.second_opinion.path
    )


def traced_lines(examples: Iterable[Example], networks: FinderNetworks) -> Iterator[TracedLine]:
    for example in examples:
        found, truth = measure(load_picture(example.pixels), TUNED, networks), labels_of(example)
        groups = link_regions(found.regions, found.scores, found.area, TUNED, found.steps).groups
        traced = found.merger(groups, TUNED.region_score)
        size = found.picture.width, found.picture.height
        rows = line_features(found.regions, found.scores, traced, found.steps)
        for row, trace in zip(rows, traced.traces.values(), strict=True):
            lines = [trace.outline.to_line(TUNED.margin, found.scale, size, 1)]
            (on_text,) = match("cover", truth, lines).outline_credit
            if not np.isnan(on_text):
                matched = match(headline_protocol(example.source), truth, lines).outline_credit
                worth = (on_text + np.nan_to_num(matched, nan=on_text).mean()) / 2
                yield TracedLine(row, found.check(trace), worth)


def _fitted(features: Array, worths: Array, hidden: list[int]) -> FittedDense:
    """Each line comes once as text and once as clutter, weighted by its share of each."""
    is_text, shares = np.repeat([True, False], len(worths)), np.r_[worths, 1 - worths]
    counts = shares > 0  # scikit-learn fails on a batch that weighs nothing
    return FittedDense(
        np.tile(features, (2, 1))[counts], is_text[counts], shares[counts], hidden, epochs=150, decay=0.3
    )
