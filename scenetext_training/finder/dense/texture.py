"""Fits the MSER paper's network on Haralick features, once for each preset of the cascade."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.localization.cascade.settings import CascadeSettings
from scenetext_core.localization.cascade.texture import JUDGES, to_ycbcr
from scenetext_core.localization.regions.measurement import regions_in
from scenetext_core.localization.regions.planes import Planes
from scenetext_training.finder.dense.fit import FittedDense
from scenetext_training.finder.pictures import Example
from scenetext_training.finder.presets import PAPER, REFITTED
from scenetext_training.finder.regions.truth import CLUTTER, TEXT, region_truth


@dataclass(frozen=True)
class TextureRecipe:
    """Regions are found, and their windows cut, as `settings` say."""

    settings: CascadeSettings
    text_per_picture: int
    clutter_per_picture: int
    least_share: float  # of its line's height, for a region to be an example of text
    least_area: int


PLAIN = TextureRecipe(PAPER, 60, 140, least_share=0.4, least_area=0)
SCALED = TextureRecipe(REFITTED, 100, 200, least_share=0, least_area=20)


@dataclass(frozen=True, eq=False)
class TextureSamples:
    features: Array
    is_text: Array


def texture_samples(example: Example, recipe: TextureRecipe, rng: np.random.Generator) -> TextureSamples:
    settings = recipe.settings
    regions = regions_in(Planes(example.pixels), settings)
    regions = regions[(regions.contrast >= settings.min_contrast / 2) & (regions.area >= recipe.least_area)]
    truth = region_truth(regions, example.truth)
    is_letter = (truth.kind == TEXT) & (truth.share > recipe.least_share)
    text = rng.permutation(np.flatnonzero(is_letter))[: recipe.text_per_picture]
    clutter = rng.permutation(np.flatnonzero(truth.kind == CLUTTER))[: recipe.clutter_per_picture]
    rows, judge = np.r_[text, clutter], JUDGES[settings.texture_window]
    return TextureSamples(judge.inputs(to_ycbcr(example.pixels), regions.box[rows]), is_letter[rows])


def fit_texture(examples: Iterable[Example], recipe: TextureRecipe) -> FittedDense:
    rng = np.random.default_rng(0)
    samples = [texture_samples(example, recipe, rng) for example in examples]
    features = np.concatenate([it.features for it in samples])
    is_text = np.concatenate([it.is_text for it in samples])
    return FittedDense(features, is_text, np.ones(len(is_text)), hidden=[96], epochs=14, decay=0.1)
