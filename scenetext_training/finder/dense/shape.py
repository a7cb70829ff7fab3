"""Fits the network that drops regions by their shape, before the region network sees them."""

from collections.abc import Iterable

import numpy as np

from scenetext_core.localization.neural.features import shape_features
from scenetext_training.finder.dense.fit import FittedDense
from scenetext_training.finder.pictures import Example
from scenetext_training.finder.regions.truth import TEXT, UNSURE, region_truth


def fit_shape(examples: Iterable[Example]) -> FittedDense:
    """Every word weighs about the same, so that a lone large character counts as much as small print."""
    features, labels, weights = [], [], []
    for example in examples:
        regions = example.regions
        truth = region_truth(regions, example.truth)
        is_text, is_known = truth.kind == TEXT, truth.kind != UNSURE
        need = truth.share.clip(0, 1) ** 2 * is_text + 1e-6
        of_word = need / np.bincount(truth.word + 1, need)[truth.word + 1]
        features.append(shape_features(regions)[is_known])
        labels.append(is_text[is_known])
        weights.append(np.where(is_text, 0.5 + 8 * of_word, 1)[is_known])
    return FittedDense(
        np.concatenate(features), np.concatenate(labels), np.concatenate(weights), hidden=(64, 32), epochs=8
    )
