"""What the region network is shown of a picture, and what it should answer."""

from dataclasses import dataclass

import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.localization.neural.features import (
    NEIGHBORS,
    PAIR_FEATURES,
    neighbor_features,
    shape_features,
)
from scenetext_core.localization.neural.networks import FinderNetworks
from scenetext_core.localization.neural.patches import region_patches
from scenetext_core.localization.neural.scores import LEAST_OWN_SCORE, own_looks, shape_filter
from scenetext_core.localization.regions.planes import Planes
from scenetext_core.odds import expit
from scenetext_training.finder.pictures import Example
from scenetext_training.finder.regions.truth import CLUTTER, TEXT, UNSURE, region_truth

LONE_WEIGHT = 3  # of a picture's only few letters, which would otherwise count for next to nothing
THINNING = 5  # of this many pieces of plain clutter, one stands for all


@dataclass(frozen=True, eq=False)
class RegionSample:
    """One picture's network inputs and right answers, for regions that the shape network passed."""

    source: str
    centers: Array
    rows: dict[str, Array]


def region_sample(example: Example, networks: FinderNetworks, rng: np.random.Generator) -> RegionSample:
    """The present patch network, if there is one, chooses the regions that get neighbors."""
    planes = Planes(example.pixels)
    regions = example.regions
    features, truth = shape_features(regions), region_truth(regions, example.truth)
    passed = shape_filter(networks.shape.scores(features))
    is_likely = np.ones(len(passed), bool)
    if len(passed) and networks.patches.path.exists():
        logits = own_looks(planes, regions[passed], features[passed], networks.patches)[1][:, 0]
        is_likely = expit(logits - rng.normal(0, 0.5)) >= LEAST_OWN_SCORE
    is_text = truth.kind[passed] == TEXT
    is_likely |= is_text & (rng.random(len(passed)) < 0.5)  # what is missed now, and may not be later
    is_kept = is_likely | is_text | (rng.random(len(passed)) < 1 / THINNING)
    passed, is_likely = passed[is_kept], is_likely[is_kept]
    likely = np.flatnonzero(is_likely)
    neighbors = np.arange(len(passed)).repeat(NEIGHBORS).reshape(-1, NEIGHBORS)
    pairs = np.zeros((len(passed), NEIGHBORS, PAIR_FEATURES), np.float16)
    chosen, pairs[likely] = neighbor_features(regions[passed[likely]])
    neighbors[likely] = likely[chosen]

    kind, word = truth.kind[passed], truth.word[passed]
    sure, possible = (np.append(example.truth.line_numbers(surely), -1)[word] for surely in (True, False))
    in_words = (word >= 0)[:, None] & (word >= 0)[neighbors]
    is_clutter = kind == CLUTTER
    link = np.select(
        [
            neighbors == np.arange(len(passed))[:, None],
            in_words & (sure[:, None] == sure[neighbors]),
            in_words & (possible[:, None] != possible[neighbors]),
            is_clutter[:, None] & (word >= 0)[neighbors] | (word >= 0)[:, None] & is_clutter[neighbors],
        ],
        [UNSURE, TEXT, CLUTTER, CLUTTER],
        UNSURE,  # two pieces of clutter are never asked about, so that a doubtful line still holds together
    )
    # Small print has many regions to a picture, and would otherwise drown the signs.
    weight = np.where(kind == TEXT, np.clip(4 / np.sqrt(np.bincount(word + 1)[word + 1]), 0.4, 2), is_clutter)
    weight *= np.where((kind == TEXT) & (np.count_nonzero(kind == TEXT) <= 3), LONE_WEIGHT, 1)
    weight *= np.where(is_clutter & ~is_likely, THINNING, 1)
    answers = {"kind": kind, "pose": truth.pose[passed], "link": link, "weight": weight, "posed": word >= 0}
    rows = {name: values.astype(np.float16) for name, values in answers.items()}
    rows |= {"patches": region_patches(planes, regions[passed]), "shapes": features[passed], "pairs": pairs}
    rows |= {"neighbors": neighbors.astype(np.int16), "is_likely": is_likely}
    return RegionSample(example.source, regions.centroid[passed], rows)
