"""Outlines of what was read. A place is a share, from 0 to 1, of the way along an outline."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely

from scenetext_core.elements import Line, Word
from scenetext_core.geometry import Array, edges_at, outline_edges, outline_from_edges

_SHARED = 0.4  # of the shorter of two words, for them to lie in one place


def run_of(outline: Array) -> Array:
    """The vector from an outline's start to its end."""
    top, bottom = outline_edges(outline)
    return (top[-1] + bottom[-1] - top[0] - bottom[0]) / 2


def widened(outline: Array, ends: float, above: float = 0.0, below: float = 0.0) -> Array:
    """By those shares of its height, since a finder may clip the end letters and leave out marks."""
    top, bottom = outline_edges(outline)
    down = bottom - top
    edges = np.array([top - above * down, bottom + below * down])
    for end, inner in ((0, 1), (-1, -2)):
        outward = (top + bottom)[end] - (top + bottom)[inner]
        edges[:, end] += outward * ends * np.hypot(*down[end]) / max(np.hypot(*outward), 1e-6)
    return outline_from_edges(*edges)


def part_of(outline: Array, start: float, stop: float) -> Array:
    count = 2 + round((len(outline) // 2 - 2) * (stop - start))
    return outline_from_edges(*edges_at(outline, np.linspace(start, stop, count)))


def turned(line: Line, quarters: int) -> Line:
    """The same line, read after that many quarter turns clockwise. Odd turns need a straight line."""
    if quarters % 2:
        return replace(line, polygon=np.roll(line.polygon, -quarters, axis=0), words=())
    if not quarters:
        return line
    polygon, *words = (np.roll(it.polygon, len(it.polygon) // 2, axis=0) for it in (line, *line.words[::-1]))
    return replace(line, polygon=polygon, words=tuple(map(Word, words)))


def unread(polygon: Array) -> Word:
    return Word(polygon, text="", confidence=0.0)


def line_of(found: Line, words: Sequence[Word], script: str) -> Line:
    """A `found` line with the `words` that a reader saw along it.

    A finder knows best where words begin and end, so they take its outlines. Its other words stay, unread.
    """
    if not any(word.is_read for word in words):
        words = [unread(part.polygon) for part in found.words or (found,)]
    elif found.words:
        words = _with_found_outlines(words, found)
    text = " ".join(word.text for word in words if word.text)
    return Line(found.polygon, tuple(words), script, text=text, confidence=found.confidence)


def _with_found_outlines(words: Sequence[Word], found: Line) -> list[Word]:
    read, parts = spans_of(words, found.polygon), spans_of(found.words, found.polygon)
    shared = np.minimum(read[:, None, 1], parts[:, 1]) - np.maximum(read[:, None, 0], parts[:, 0])
    meets = shared > _SHARED * np.minimum(np.diff(read), np.diff(parts).T)
    if len(words) == len(parts) and (meets == np.eye(len(words))).all():
        return [replace(word, polygon=part.polygon) for word, part in zip(words, found.words, strict=True)]
    placed = [(parts[at, 0], unread(found.words[at].polygon)) for at in np.flatnonzero(~meets.any(axis=0))]
    for number, word in enumerate(words):
        if len(own := np.flatnonzero(meets[number])):
            first, last = own[[0, -1]]
            start = read[number, 0] if meets[:number, first].any() else parts[first, 0]
            stop = read[number, 1] if meets[number + 1 :, last].any() else parts[last, 1]
            if first == last:
                places = (np.array([start, stop]) - parts[first, 0]) / np.ptp(parts[first])
                polygon = part_of(found.words[first].polygon, *places.clip(0, 1))
            else:
                polygon = part_of(found.polygon, start, stop)
            word = replace(word, polygon=polygon)
        placed.append((read[number, 0], word))
    return [word for _, word in sorted(placed, key=lambda pair: pair[0])]


def spans_of(words: Sequence[Word], outline: Array) -> Array:
    """The places on `outline` where each word starts and stops."""
    middle = shapely.linestrings(np.add(*outline_edges(outline)) / 2)
    return np.sort(shapely.line_locate_point(middle, shapely.points(ends_of(words)), normalized=True), axis=1)


def ends_of(words: Sequence[Word]) -> Array:
    """The middles of each word's first and last side, in the shape (words, 2, 2)."""
    corners = [it.polygon[[0, -1, len(it.polygon) // 2 - 1, len(it.polygon) // 2]] for it in words]
    return np.reshape(corners, (-1, 2, 2, 2)).sum(axis=2) / 2
