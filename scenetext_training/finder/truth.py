"""Labels as the finder learns from them: words as outlines, chained into lines."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from scenetext_core.datasets.labels import Label
from scenetext_core.geometry import Array, edges_at, outline_from_edges, outline_size

SURE_GAP, UNSURE_GAP = 0.9, 2.5  # line heights; between the two, labels by word do not say where a line ends
LONGEST_WORD = 6  # line heights; a longer label with no text to say otherwise may be a phrase


class Link(NamedTuple):
    word: int
    next_word: int
    is_sure: bool  # that they are of one line
    is_spaced: bool = True  # false if the labels do not say whether a space parts them


@dataclass(frozen=True, eq=False)
class Truth:
    words: tuple[Array, ...]
    follows: tuple[Link, ...]
    ignored: tuple[Array, ...]
    marks_words: Array  # for each outline: false if it is a whole line, whose gaps are not labeled

    def moved(self, matrix: Array) -> Self:
        """After a 2 x 3 affine map."""
        words, ignored = (
            tuple(p @ matrix[:, :2].T + matrix[:, 2] for p in ps) for ps in (self.words, self.ignored)
        )
        return replace(self, words=words, ignored=ignored)

    def __add__(self, other: Truth) -> Truth:
        shift = len(self.words)
        follows = self.follows + tuple(Link(a + shift, b + shift, *rest) for a, b, *rest in other.follows)
        marks_words = np.concatenate([self.marks_words, other.marks_words])
        return Truth(self.words + other.words, follows, self.ignored + other.ignored, marks_words)

    def line_numbers(self, surely: bool) -> Array:
        line = np.arange(len(self.words))
        for first, second, sure, _ in self.follows:
            if sure or not surely:
                line[line == line[second]] = line[first]
        return line

    def words_near(self, point: complex, reach: float) -> list[int]:
        centers, radii = self._circles
        return np.flatnonzero(np.abs(centers - point) < radii + reach).tolist()

    @cached_property
    def _circles(self) -> tuple[Array, Array]:
        centers = np.array([as_complex(word).mean() for word in self.words], complex)
        return centers, np.array([np.ptp(word, axis=0).max() for word in self.words])

    @cached_property
    def edges(self) -> list[Array]:
        """Each word's top and bottom as two rows of complex points, about four to a line height."""
        counts = [int(np.clip(4 * np.divide(*outline_size(word)), 4, 200)) for word in self.words]
        sides = [edges_at(word, np.linspace(0, 1, n)) for word, n in zip(self.words, counts, strict=True)]
        return [as_complex(np.array(pair)) for pair in sides]


def as_complex(points: Array) -> Array:
    return points[..., 0] + 1j * points[..., 1]


def truth_from_labels(labels: Sequence[Label], by_word: bool, ends_at_spaces: bool = True) -> Truth:
    """A label of punctuation alone is ignored, as it is far lower than its line."""
    outlines = [(label, None if label.ignored or _is_mark(label) else _as_outline(label)) for label in labels]
    words = tuple(outline for _, outline in outlines if outline is not None)
    ignored = tuple(label.polygon for label, outline in outlines if outline is None)
    marks_words = [by_word and _is_word(label, outline) for label, outline in outlines if outline is not None]
    follows = tuple(link._replace(is_spaced=ends_at_spaces) for link in _chained(words)) if by_word else ()
    return Truth(words, follows, ignored, np.array(marks_words, bool))


def _is_mark(label: Label) -> bool:
    return bool(label.text) and set(label.text or "") <= set("-~.,:;·'\"()")


def _is_word(label: Label, outline: Array) -> bool:
    length, height = outline_size(outline)
    return len(label.text.split()) == 1 if label.text else length < LONGEST_WORD * height


def _as_outline(label: Label) -> Array | None:
    polygon = np.asarray(label.polygon, float)
    polygon = polygon[np.abs(as_complex(polygon - np.roll(polygon, 1, axis=0))) > 0]
    if len(polygon) < 4:
        return None
    points = as_complex(polygon)
    if (points.conj() * np.roll(points, -1)).imag.sum() < 0:
        polygon, points = polygon[::-1], points[::-1]
    sides = np.roll(points, -1) - points
    if len(polygon) == 4:
        lengths = np.abs(sides[:2]) + np.abs(sides[2:])
        level = int(np.abs(sides.real[:2] / np.abs(sides[:2])).argmax())
        letters = len(label.text or "??")
        is_column = letters > 1 and lengths[1 - level] > (1.7 if letters == 2 else 1.2) * lengths[level]
        first = 1 - level if is_column else level
        outline = np.roll(polygon, -first - 2 * ((sides[first] * (1 - 1j)).real < 0), axis=0)
    else:
        # The two ends are the short sides at which the outline turns right round, half its length apart.
        turns = np.angle(sides / np.roll(sides, 1))
        reached = (np.abs(sides).cumsum() - np.abs(sides) / 2) / np.abs(sides).sum()
        endness = (
            np.minimum(turns, 1.6)
            + np.minimum(np.roll(turns, -1), 1.6)
            - 3 * np.abs(sides) / np.abs(sides).sum()
        )
        fit = endness[:, None] + endness - 4 * np.abs(np.abs(reached[:, None] - reached) - 0.5)
        apart = np.arange(len(sides)) - np.arange(len(sides))[:, None]
        head, tail = np.unravel_index(
            np.where((apart > 1) & (apart < len(sides) - 1), fit, -99).argmax(), fit.shape
        )
        halves = polygon[head + 1 : tail + 1], np.roll(polygon, -tail - 1, axis=0)[: len(sides) - tail + head]
        top, bottom = sorted(halves, key=lambda half: -(half[-1] - half[0]).sum())
        shares = np.linspace(0, 1, 9)
        outline = outline_from_edges(
            *(edges_at(outline_from_edges(e, e), shares)[0] for e in (top, bottom[::-1]))
        )
    return outline if min(outline_size(outline)) > 1 else None


def _chained(words: Sequence[Array]) -> tuple[Link, ...]:
    """Each word with the nearest one that starts where it ends, at about its height and in its direction."""
    if not words:
        return ()
    middles = np.array(
        [as_complex(np.mean(edges_at(word, np.array([0, 0.2, 0.8, 1])), axis=0)) for word in words]
    )
    heights = np.array([outline_size(word)[1] for word in words])
    entry, leaving = np.sign(middles[:, 1] - middles[:, 0]), np.sign(middles[:, 3] - middles[:, 2])
    taller = np.maximum(heights[:, None], heights)
    step = (middles[:, 0] - middles[:, 3, None]) / np.sign(leaving[:, None] + entry + 1e-9) / taller
    growth = taller / np.minimum(heights[:, None], heights)
    fits = (np.abs(step.imag) < 0.4) & (step.real > -0.5) & (np.abs(np.angle(entry / leaving[:, None])) < 0.8)
    gaps = np.where(fits & (growth < 2.5) & ~np.eye(len(words), dtype=bool), step.real, np.inf)
    return tuple(
        Link(a, b, bool(gaps[a, b] < SURE_GAP and growth[a, b] < 1.7))
        for a, b in enumerate(gaps.argmin(axis=1).tolist())
        if gaps[a, b] < UNSURE_GAP and gaps[:, b].argmin() == a
    )
