"""The weighted matcher: every keypoint pays its squared distance to a class's nearest prototype.

Distance is over descriptor and position together, so nothing is thresholded and no evidence is lost.
"""

from collections.abc import Sequence

import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.recognition.codebook import Patch, as_queries, as_targets, in_blocks
from scenetext_core.recognition.keypoints import GRID_POSITIONS

POSITION_WEIGHT = 4.0


def joined(descriptors: Array, positions: Array) -> Array:
    """Descriptor and weighted position as one vector."""
    weighted = np.broadcast_to(positions * POSITION_WEIGHT, (*descriptors.shape[:-1], 2))
    return np.concatenate([descriptors, weighted], axis=-1, dtype=np.float32)


def stacked(patches: Sequence[Patch]) -> Array:
    """(largest k, patches, vector). A smaller patch repeats its prototypes, which changes no minimum."""
    slots = np.arange(max(map(len, patches)))
    return np.stack([joined(it.descriptors, it.positions)[slots % len(it)] for it in patches], axis=1)


def total_costs(descriptors: Array, prototypes: Array) -> Array:
    """(crops, patches), from `grid_descriptors` and `stacked` prototypes. Lower is a better match."""
    k, patches, length = prototypes.shape
    queries = as_queries(joined(descriptors, GRID_POSITIONS).reshape(-1, length))
    targets = as_targets(prototypes.reshape(-1, length))
    costs = np.empty((len(queries), patches), np.float32)
    for block in in_blocks(len(queries), 4 * k * patches):
        costs[block] = (queries[block] @ targets).reshape(-1, k, patches).min(axis=1)
    return costs.reshape(-1, len(GRID_POSITIONS), patches).sum(axis=1)


def probabilities(costs: Array, classes: int, temperature: float, clutter_bias: float) -> Array:
    """(crops, classes + 1). Patches after the first `classes` model clutter, and share the last column."""
    scores = costs.astype(float) / -temperature
    scores[:, classes:] += clutter_bias
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.column_stack([odds[:, :classes], odds[:, classes:].sum(axis=1)]) / odds.sum(axis=1)[:, None]
