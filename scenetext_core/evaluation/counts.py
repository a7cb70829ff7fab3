"""Counts that pool over photos, the percentages they give, and how sure those are."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np

from scenetext_core.geometry import Array

_RESAMPLES = 1000
_DRAWS_AT_ONCE = 50_000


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

    def __add__(self, other: "Counts") -> "Counts":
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


def as_table(counts: Sequence[Counts]) -> Array:
    """A row of the four counts for each photo."""
    return np.array([astuple(count) for count in counts], float).reshape(-1, 4)


def pooled(table: Array) -> Counts:
    recalled, labels, precise, detections = table.sum(axis=0).tolist()
    return Counts(recalled, round(labels), precise, round(detections))


def percentages(table: Array) -> Array:
    """Precision, recall and F along the last axis, from the four counts along it."""
    recalled, labels, precise, detections = np.moveaxis(table, -1, 0)
    precision, recall = 100 * precise / np.maximum(detections, 1), 100 * recalled / np.maximum(labels, 1)
    return np.stack([precision, recall, 2 * precision * recall / np.maximum(precision + recall, 1e-9)], -1)


def intervals(table: Array) -> Array:
    """95% bootstrap intervals (low, high) of precision, recall and F, drawing whole photos."""
    return np.percentile(percentages(_resampled_sums(table)), [2.5, 97.5], axis=0).T


def gain_interval(before: Array, after: Array, level: float = 95) -> tuple[float, float]:
    """The interval of the change in F between two tables of the same photos, drawn together."""
    sums = _resampled_sums(np.hstack([before, after]))
    gains = percentages(sums[:, 4:])[:, 2] - percentages(sums[:, :4])[:, 2]
    low, high = np.percentile(gains, [50 - level / 2, 50 + level / 2])
    return float(low), float(high)


def _resampled_sums(table: Array) -> Array:
    random, count = np.random.default_rng(0), len(table)
    batch = int(np.clip(_DRAWS_AT_ONCE // count, 1, _RESAMPLES))
    sums = [
        table[random.integers(count, size=(batch, count))].sum(axis=1) for _ in range(0, _RESAMPLES, batch)
    ]
    return np.concatenate(sums)
