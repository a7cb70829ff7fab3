"""Matching by prototypes: each cell of a crop costs its squared distance to a class's nearest prototype.

Distance is over descriptor and position together, so a cell may match a neighbor's prototype, at a price.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.recognition.neural.descriptor import CELL_POSITIONS, CELLS
from scenetext_core.recognition.vectors import as_queries, as_targets, in_blocks

POSITION_WEIGHT = 4.0


@dataclass(frozen=True, eq=False, repr=False)
class Prototypes:
    """`descriptors` are (groups, k, 32), and a group's k lie in the cells that `cells_of(k)` gives.

    The groups are a model's classes, then `extras`, then some that model clutter. `extras` are signs that
    only reading looks for, such as punctuation.
    """

    descriptors: Array
    extras: tuple[str, ...] = ()
    temperature: float = 1.0
    clutter_bias: float = 0.0

    def cell_costs(self, descriptors: Array) -> Array:
        """(crops, cells, groups), from the crops' descriptors. Lower is a better match."""
        groups, k, _ = self.descriptors.shape
        queries = as_queries(_with_positions(descriptors, CELL_POSITIONS))
        costs = np.empty((len(queries), groups), np.float32)
        for block in in_blocks(len(queries), groups * k):
            costs[block] = (queries[block] @ self._targets).reshape(-1, k, groups).min(axis=1)
        return costs.reshape(-1, CELLS, groups)

    def costs(self, descriptors: Array) -> Array:
        """(crops, groups)."""
        return self.cell_costs(descriptors).sum(axis=1)

    def without(self, groups: Sequence[int]) -> Prototypes:
        return replace(self, descriptors=np.delete(self.descriptors, groups, axis=0))

    def without_extras(self, classes: int) -> Prototypes:
        """`classes` is how many groups come before the extras."""
        return replace(self.without(range(classes, classes + len(self.extras))), extras=())

    @cached_property
    def _targets(self) -> Array:
        positions = CELL_POSITIONS[cells_of(self.descriptors.shape[1]), None]
        # Rounded as a file holds them, so that a saved model answers alike.
        return as_targets(_with_positions(self.descriptors.swapaxes(0, 1).astype(np.float16), positions))


def cells_of(k: int) -> Array:
    """The cell of each of a class's k prototypes, which are shared out as evenly as they can be.

    >>> np.bincount(cells_of(20)).tolist()
    [2, 1, 1, 1, 2, 1, 1, 1, 2, 1, 1, 1, 2, 1, 1, 1]
    """
    return np.arange(k) * CELLS // k


def probabilities(costs: Array, classes: int, temperature: float, clutter_bias: float) -> Array:
    """(crops, classes + 1). Groups after the first `classes` model clutter, and share the last column."""
    scores = costs.astype(float) / -temperature
    scores[:, classes:] += clutter_bias
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.column_stack([odds[:, :classes], odds[:, classes:].sum(axis=1)]) / odds.sum(axis=1)[:, None]


def _with_positions(descriptors: Array, positions: Array) -> Array:
    """Rows of descriptor and weighted position."""
    weighted = np.broadcast_to(positions * POSITION_WEIGHT, (*descriptors.shape[:-1], 2))
    joined = np.concatenate([descriptors, weighted], axis=-1, dtype=np.float32)
    return joined.reshape(-1, joined.shape[-1])
