"""Counts that pool over photos, the percentages they give, and how sure those are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scenetext_core.geometry import Array

_DRAWS, _DRAWS_AT_ONCE = 4000, 200


@dataclass(frozen=True, slots=True)
class Counts:
    """`recalled` of `labels` were found, and `precise` of `detections` were right. Pool them with `+`.

    >>> round((Counts(1, 2, 1, 1) + Counts(2, 2, 2, 5)).f)
    60
    """

    recalled: float = 0
    labels: int = 0
    precise: float = 0
    detections: int = 0

    def __add__(self, other: Counts) -> Counts:
        return Counts(
            self.recalled + other.recalled,
            self.labels + other.labels,
            self.precise + other.precise,
            self.detections + other.detections,
        )

    @property
    def precision(self) -> float:
        return 100 * self.precise / max(self.detections, 1)

    @property
    def recall(self) -> float:
        return 100 * self.recalled / max(self.labels, 1)

    @property
    def f(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall or 1)

    @property
    def errors(self) -> float:
        """Misses and false detections together."""
        return self.labels - self.recalled + self.detections - self.precise

    def rounded(self) -> dict[str, float]:
        return {"P": round(self.precision, 1), "R": round(self.recall, 1), "F": round(self.f, 1)}


def as_table(counts: Sequence[Counts]) -> Array:
    """A row of the four counts for each photo."""
    return np.array([(c.recalled, c.labels, c.precise, c.detections) for c in counts], float).reshape(-1, 4)


def pooled(table: Array) -> Counts:
    recalled, labels, precise, detections = table.sum(axis=0).tolist()
    return Counts(recalled, round(labels), precise, round(detections))


def percentages(table: Array) -> Array:
    """Precision, recall and F along the last axis, from the four counts along it."""
    recalled, labels, precise, detections = np.moveaxis(table, -1, 0)
    precision, recall = 100 * precise / detections.clip(1e-9), 100 * recalled / labels.clip(1e-9)
    return np.stack([precision, recall, 2 * precision * recall / (precision + recall).clip(1e-9)], -1)


def intervals(table: Array) -> Array:
    """95% intervals (low, high) of precision, recall and F, from a Bayesian bootstrap over whole photos.

    A bootstrap knows only the photos that it is given, so a few perfect ones would give 100 to 100. The low
    end therefore allows for one more photo that is all wrong, and the high end for one that is all right.
    For crops, which are each right or wrong, that is Clopper and Pearson's interval.
    """
    (sums, unseen), (wrong, right) = _drawn_sums(table), _extremes(table)
    low, high = percentages(sums + unseen * wrong), percentages(sums + unseen * right)
    return np.column_stack([np.percentile(low, 2.5, axis=0), np.percentile(high, 97.5, axis=0)])


def gain_interval(before: Array, after: Array) -> tuple[float, float]:
    """The 95% interval of the change in F between two tables of the same photos, drawn together.

    Each end allows for one more photo, which one side gets all right and the other all wrong.
    """
    sums, unseen = _drawn_sums(np.hstack([before, after]))
    (wrong_before, right_before), (wrong_after, right_after) = _extremes(before), _extremes(after)
    low = _gains(sums + unseen * np.r_[right_before, wrong_after])
    high = _gains(sums + unseen * np.r_[wrong_before, right_after])
    return float(np.percentile(low, 2.5)), float(np.percentile(high, 97.5))


def share_of_draws_gaining(before: Array, after: Array) -> float:
    """How often F rises when these same photos are weighted afresh."""
    return float(np.mean(_gains(_drawn_sums(np.hstack([before, after]))[0]) > 0))


def _gains(sums: Array) -> Array:
    return percentages(sums[:, 4:])[:, 2] - percentages(sums[:, :4])[:, 2]


def _extremes(table: Array) -> tuple[Array, Array]:
    """The counts of a photo of the usual size that is all wrong, and of one that is all right."""
    labels, detections = table[:, [1, 3]].mean(axis=0).clip(1)
    return np.array([0, labels, 0, detections]), np.array([labels, labels, detections, detections])


def _drawn_sums(table: Array) -> tuple[Array, Array]:
    """For each draw, the sum of the rows under random weights, and the weight of one more row."""
    random = np.random.default_rng(0)
    rows, repeats = np.unique(table, axis=0, return_counts=True)
    shape = _DRAWS_AT_ONCE, len(rows)
    sums = [random.gamma(repeats, size=shape) @ rows for _ in range(_DRAWS // _DRAWS_AT_ONCE)]
    return np.concatenate(sums), random.exponential(size=(_DRAWS, 1))
