"""From a network's chances for each column of a strip to the characters along it."""

import math
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.recognition.matcher import Account, Figure, Recognition

RIVALS = 6


class Guess(NamedTuple):
    """One character, `place` (0 to 1) of the way along its strip. `labels` are its likeliest, best first.

    Its `confidence` counts either case of a letter as the same answer.
    """

    place: float
    text: str
    confidence: float
    labels: Sequence[str]
    chances: Array


class LineRecognition(Recognition):
    """A character that a network read together with its line."""

    @property
    def verdict(self) -> str:
        return f"{self.confidence:.0%} likely"

    def written(self, score: float) -> str:
        return f"{score:.0%}" if score >= 0.005 else "under 1%"

    def account(self, label: str) -> Account:
        summary = "The network read the whole line at once, so the neighbors had a say too."
        if self.text != self.labels[0]:
            summary += f" It preferred {self.labels[0]}, but {self.text} makes a likelier word."
        figure = Figure("The character", "This is the part of the line around its answer.", ())
        return Account(summary, [figure], np.zeros((0, 2)), ())


def peaks(scores: Array) -> Array:
    """CTC's best path: the strongest column of each run of one answer, unless that is 0, the blank.

    >>> peaks(np.array([[0.4, 0.6], [0.1, 0.9], [0.8, 0.2], [0.3, 0.7]])).tolist()
    [1, 3]
    """
    best = scores.argmax(axis=1)
    columns = zip(best.tolist(), scores[np.arange(len(best)), best].tolist(), range(len(best)), strict=True)
    return np.array([max(run)[2] for answer, run in groupby(columns, itemgetter(0)) if answer], int)


def guesses(places: Array, chances: Array, labels: Array) -> list[Guess]:
    """`chances` has a row for each of `places`, and `labels` names its columns."""
    count, rows = min(RIVALS, chances.shape[1]), np.arange(len(places))[:, None]
    best = np.argpartition(-chances, count - 1)[:, :count]
    best = best[rows, np.argsort(-chances[rows, best])]
    found = []
    for place, rivals, row in zip(places.tolist(), labels[best].tolist(), chances[rows, best], strict=True):
        answer = rivals[0].lower()
        confidence = sum(
            it for label, it in zip(rivals, row.tolist(), strict=True) if label.lower() == answer
        )
        found.append(Guess(place, rivals[0], min(confidence, 1.0), rivals, row))
    return found


def joint_chance(word: Sequence[Guess]) -> float:
    """That every character is right, as the network has it."""
    return math.prod(guess.confidence for guess in word)
