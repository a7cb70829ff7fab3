"""Prototypes from descriptors: k-means in each cell, then moved until each class beats its rivals."""

from itertools import count as counter
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from scenetext_core.compiled import fast_kernel
from scenetext_core.geometry import Array
from scenetext_core.progress import Progress, part_of, silent
from scenetext_core.recognition.neural.descriptor import CELLS, DESCRIPTOR_LENGTH
from scenetext_core.recognition.neural.prototypes import cells_of, probabilities
from scenetext_core.recognition.vectors import as_queries, as_targets, in_blocks, k_means

TEMPERATURE = 1.6  # softer than calibration finds, so that crops which are barely right still teach
_USUAL_TEMPERATURE = 0.7
_MAX_CLUSTERED = 400  # crops a class
_CLUTTER_SHARE = 0.05  # of the crops that people bring
_RIVALS = 6  # classes that a crop is set against, so that the work grows with the crops alone
_STEPS = 15
_STIFFNESS = 0.02  # how firmly a prototype is held to where it began, for each crop that pulls on it


class Calibration(NamedTuple):
    temperature: float
    clutter_bias: float


def fit_prototypes(descriptors: Array, classes: Array, k: int, progress: Progress = silent) -> Array:
    """(groups, k, 32): a group for each value in `classes`, which counts from 0."""
    random, groups, cells = np.random.default_rng(0), classes.max() + 1, cells_of(k)
    prototypes = np.empty((groups, k, DESCRIPTOR_LENGTH), np.float32)
    for group in range(groups):
        progress(0.3 * group / groups, "Clustering")
        members = descriptors[random.permutation(np.flatnonzero(classes == group))[:_MAX_CLUSTERED]]
        for cell, size in enumerate(np.bincount(cells).tolist()):
            centers, _ = k_means(members[:, cell], size, rounds=3)
            prototypes[group, cells == cell] = np.resize(centers, (size, DESCRIPTOR_LENGTH))
    return refine(prototypes, descriptors, classes, part_of(progress, 0.3, 1))


def refine(
    prototypes: Array,
    descriptors: Array,
    classes: Array,
    progress: Progress = silent,
    temperature: float = TEMPERATURE,
) -> Array:
    """`prototypes` after L-BFGS on the cross-entropy of the matcher's own scores."""
    start, steps = np.ascontiguousarray(prototypes, np.float32), counter()
    cell_starts = np.searchsorted(cells_of(start.shape[1]), np.arange(CELLS + 1))
    contenders = _contenders(start, descriptors, classes)
    stiffness = _STIFFNESS * len(classes) * CELLS / (start.shape[0] * start.shape[1])

    def loss(flat_moves: Array) -> tuple[float, Array]:
        progress(min(next(steps) / _STEPS, 1), "Refining prototypes")
        moves = flat_moves.astype(np.float32).reshape(start.shape)
        gradient = 2 * stiffness * moves
        entropy = cross_entropy(start + moves, cell_starts, descriptors, contenders, temperature, gradient)
        return entropy + stiffness * flat_moves @ flat_moves, gradient.ravel()

    options = {"maxfun": _STEPS, "maxcor": 4}
    moves = minimize(loss, np.zeros(start.size), jac=True, method="L-BFGS-B", options=options).x
    return start + moves.astype(np.float32).reshape(start.shape)


def _contenders(prototypes: Array, descriptors: Array, classes: Array) -> Array:
    """For each crop, its own class and then the others that cost least."""
    groups, k, _ = prototypes.shape
    costs = np.zeros((len(classes), groups), np.float32)
    for cell in range(CELLS):
        targets = as_targets(prototypes[:, cells_of(k) == cell].swapaxes(0, 1).reshape(-1, DESCRIPTOR_LENGTH))
        queries = as_queries(descriptors[:, cell])
        for block in in_blocks(len(queries), 4 * targets.shape[1]):
            table = queries[block] @ targets
            costs[block] += table.reshape(len(table), -1, groups).min(axis=1)
    costs[np.arange(len(classes)), classes] = -np.inf
    return np.ascontiguousarray(np.argsort(costs, axis=1)[:, : 1 + _RIVALS])


@fast_kernel
def cross_entropy(
    prototypes: Array,
    cell_starts: Array,
    descriptors: Array,
    contenders: Array,
    temperature: float,
    gradient: Array,
) -> float:
    """Summed over the crops, each cell kept to its own prototypes. Adds its gradient to `gradient`."""
    total = 0.0
    nearest = np.zeros((contenders.shape[1], CELLS), np.int64)
    for crop in range(len(descriptors)):
        scores = np.zeros(contenders.shape[1])
        for rank, group in enumerate(contenders[crop]):
            for cell in range(CELLS):
                least = np.float32(1e30)
                for index in range(cell_starts[cell], cell_starts[cell + 1]):
                    cost = np.float32(0)
                    for axis in range(descriptors.shape[2]):
                        gap = descriptors[crop, cell, axis] - prototypes[group, index, axis]
                        cost += gap * gap
                    if cost < least:
                        least, nearest[rank, cell] = cost, index
                scores[rank] -= least / temperature
        scores -= scores.max()
        odds = np.exp(scores)
        total += np.log(odds.sum()) - scores[0]
        for rank, group in enumerate(contenders[crop]):
            pull = np.float32((odds[rank] / odds.sum() - (rank == 0)) * 2 / temperature)
            for cell, index in enumerate(nearest[rank]):
                for axis in range(descriptors.shape[2]):
                    gap = descriptors[crop, cell, axis] - prototypes[group, index, axis]
                    gradient[group, index, axis] += pull * gap
    return total


def calibrate(costs: Array, classes: Array, count: int) -> Calibration:
    """The temperature and clutter bias that make held-back crops likeliest. Class `count` is clutter."""
    is_clutter = classes == count
    weights = np.where(is_clutter, _CLUTTER_SHARE * (~is_clutter).sum() / max(is_clutter.sum(), 1), 1)

    def surprise(values: Array) -> float:
        chances = probabilities(costs, count, np.exp(values[0]), values[1])[np.arange(len(costs)), classes]
        # A weak pull toward the usual values, for when no held-back crop is wrong.
        pull = 2 * (values[0] - np.log(_USUAL_TEMPERATURE)) ** 2 + 0.05 * values[1] ** 2
        return float(pull - weights @ np.log(chances + 1e-4))

    best = minimize(
        surprise, [np.log(_USUAL_TEMPERATURE), 0], method="L-BFGS-B", bounds=[(-3, 2), (-10, 10)]
    ).x
    return Calibration(round(float(np.exp(best[0])), 4), round(float(best[1]), 4))
