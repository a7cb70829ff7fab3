"""Patches for the weighted matcher: k-means, then nudged until each class beats its rivals."""

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from scenetext_core.geometry import Array
from scenetext_core.recognition.codebook import (
    Patch,
    as_queries,
    as_targets,
    k_means,
    with_points_of_interest,
)
from scenetext_core.recognition.keypoints import GRID_LENGTH, GRID_POSITIONS
from scenetext_core.recognition.weighted import POSITION_WEIGHT, joined, probabilities, stacked, total_costs
from scenetext_core.training.progress import Progress, part_of

TEMPERATURE = 0.8
_BATCH = 64
_RIVALS = 4
_MAX_CLUSTERED = 400  # crops a class
_CLUTTER_SHARE = 0.05  # of the crops that people bring


def fit_patches(
    descriptors: Array, classes: Array, k: int, points: int, progress: Progress
) -> tuple[Patch, ...]:
    """One patch for each value in `classes`, which counts from 0, given each crop's `grid_descriptors`."""
    random = np.random.default_rng(0)
    patches = []
    for index in range(count := classes.max() + 1):
        progress(0.2 * index / count, "Clustering")
        members = random.permutation(np.flatnonzero(classes == index))[:_MAX_CLUSTERED]
        patches.append(_clustered(descriptors[members], k))
    prototypes = stacked(patches)
    _refine(prototypes, descriptors, classes, part_of(progress, 0.2, 1))
    return tuple(
        with_points_of_interest(prototypes[: len(patch), index, :GRID_LENGTH], patch.positions, points)
        for index, patch in enumerate(patches)
    )


def calibrate(costs: Array, classes: Array, count: int) -> tuple[float, float]:
    """The temperature and clutter bias that make held-back crops likeliest. Class `count` is clutter."""
    is_clutter = classes == count
    weights = np.where(is_clutter, _CLUTTER_SHARE * (~is_clutter).sum() / max(is_clutter.sum(), 1), 1)

    def surprise(values: Array) -> float:
        chances = probabilities(costs, count, np.exp(values[0]), values[1])[np.arange(len(costs)), classes]
        # A weak pull toward the values of training, for when no held-back crop is wrong.
        pull = 2 * (values[0] - np.log(TEMPERATURE)) ** 2 + 0.05 * values[1] ** 2
        return float(pull - weights @ np.log(chances + 1e-4))

    best = minimize(surprise, [np.log(TEMPERATURE), 0], method="L-BFGS-B", bounds=[(-3, 2), (-10, 10)]).x
    return round(float(np.exp(best[0])), 4), round(float(best[1]), 4)


def _clustered(descriptors: Array, k: int) -> Patch:
    """Cells are clustered apart where k allows, so that every cell gets its share of the prototypes."""
    cells = len(GRID_POSITIONS)
    vectors = joined(descriptors, GRID_POSITIONS)
    if k < cells:
        centers = k_means(vectors.reshape(-1, vectors.shape[2]), k)[0]
    else:
        centers = np.concatenate([k_means(vectors[:, cell], (k + cell) // cells)[0] for cell in range(cells)])
    return Patch(centers[:, :GRID_LENGTH], centers[:, GRID_LENGTH:] / POSITION_WEIGHT, np.zeros((0, 2)))


def _refine(prototypes: Array, descriptors: Array, classes: Array, progress: Progress) -> None:
    """Adam, in place, on the cross-entropy of the matcher's own scores. Positions stay where they are."""
    random = np.random.default_rng(0)
    steps = int(np.clip(3 * len(classes) // _BATCH, 100, 600))
    mean, square = np.zeros((2, *prototypes.shape[:2], GRID_LENGTH), np.float32)
    for step in range(steps):
        progress(step / steps, "Refining prototypes")
        batch = random.integers(len(classes), size=_BATCH)
        gradient = _gradient(prototypes, descriptors[batch], classes[batch])
        mean += 0.1 * (gradient - mean)
        square += 0.01 * (gradient**2 - square)
        pace = 0.01 * min(step / 20, 1 - step / steps)
        prototypes[..., :GRID_LENGTH] -= pace * mean / (np.sqrt(square) + 0.02)


def _gradient(prototypes: Array, descriptors: Array, classes: Array) -> Array:
    """Only a crop's own class and its closest rivals matter."""
    k, count, _ = prototypes.shape
    costs = total_costs(descriptors, prototypes)
    blame = probabilities(costs, count, TEMPERATURE, 0)[:, :count] - (classes[:, None] == np.arange(count))
    involved = np.argsort(-np.abs(blame), axis=1)[:, : _RIVALS + 1]
    targets = as_targets(prototypes.transpose(1, 0, 2).reshape(count * k, -1)).T.reshape(count, k, -1)
    queries = as_queries(joined(descriptors, GRID_POSITIONS).reshape(-1, prototypes.shape[2]))
    tables = queries.reshape(len(classes), 1, len(GRID_POSITIONS), -1) @ targets[involved].swapaxes(2, 3)
    winners = tables.argmin(axis=3) * count + involved[..., None]
    keypoints = np.arange(len(queries)).reshape(len(classes), 1, -1)
    pulls = np.take_along_axis(blame, involved, axis=1)[..., None].astype(np.float32)
    pulls, winners, keypoints = (array.ravel() for array in np.broadcast_arrays(pulls, winners, keypoints))
    table = csr_array((pulls, (winners, keypoints)), shape=(k * count, len(queries)))
    toward = (table @ descriptors.reshape(-1, GRID_LENGTH)).reshape(k, count, -1)
    return toward - table.sum(axis=1).reshape(k, count, 1) * prototypes[..., :GRID_LENGTH]
