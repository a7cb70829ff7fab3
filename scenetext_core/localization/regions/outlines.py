"""Outlines of groups, and of the words in them."""

from dataclasses import dataclass

import numpy as np

from scenetext_core.elements import Line, Word
from scenetext_core.geometry import (
    Array,
    edges_at,
    outline_edges,
    outline_from_edges,
    outline_size,
)
from scenetext_core.localization.regions.groups import Groups, principal_angles
from scenetext_core.localization.regions.regions import Regions


@dataclass(frozen=True, eq=False)
class Outline:
    """Tight, in working pixels. A row of `words` is a start, end, top and bottom, as shares of it."""

    polygon: Array
    words: Array

    def to_line(self, margin: float, scale: Array, size: tuple[int, int], confidence: float) -> Line:
        """With a margin, in pixels of the full picture, which is `size` and `scale` times the working one."""
        length, height = outline_size(self.polygon)
        # Neighboring words share the gap between them rather than overlap.
        gaps = np.maximum(self.words[1:, 0] - self.words[:-1, 1], 0) * length / 2
        room = np.minimum([np.inf, *gaps, np.inf], margin * height)
        words = [
            _padded(_part(self.polygon, *word), margin, before, after)
            for word, before, after in zip(self.words, room[:-1], room[1:], strict=True)
        ]
        polygon, *words = (_inside(polygon * scale, size) for polygon in (self.padded(margin), *words))
        return Line(polygon, tuple(map(Word, words)), confidence=confidence)

    def padded(self, margin: float) -> Array:
        """The whole line, with `margin` heights all round."""
        room = margin * outline_size(self.polygon)[1]
        return _padded(self.polygon, margin, room, room)


def group_boxes(regions: Regions, groups: Groups) -> Array:
    """A rectangle round every group, along its direction, all at once: (groups, 4, 2)."""
    turn = np.exp(1j * principal_angles(regions, groups))
    local = (regions.corners[groups.order] @ np.array([1, 1j])) / turn.repeat(groups.sizes)[:, None]
    left, top = (np.minimum.reduceat(part.min(axis=1), groups.starts) for part in (local.real, local.imag))
    right, bottom = (
        np.maximum.reduceat(part.max(axis=1), groups.starts) for part in (local.real, local.imag)
    )
    corners = np.column_stack([left + 1j * top, right + 1j * top, right + 1j * bottom, left + 1j * bottom])
    corners *= turn[:, None]
    return np.stack([corners.real, corners.imag], axis=2)


def _part(polygon: Array, start: float, end: float, high: float, low: float) -> Array:
    count = 2 + round((len(polygon) // 2 - 2) * (end - start))
    top, bottom = edges_at(polygon, np.linspace(start, end, count))
    return outline_from_edges(top + high * (bottom - top), top + low * (bottom - top))


def _padded(polygon: Array, margin: float, before: float, after: float) -> Array:
    """Wider by `margin` heights above and below, and longer by `before` and `after` pixels."""
    top, bottom = outline_edges(polygon)
    middle, shift = (top + bottom) / 2, np.zeros(top.shape)
    for end, inner, room in ((0, 1, before), (-1, -2, after)):
        outward = middle[end] - middle[inner]
        shift[end] = room * outward / max(np.hypot(*outward), 1e-6)
    up = margin * (top - bottom)
    return outline_from_edges(top + up + shift, bottom - up + shift)


def _inside(polygon: Array, size: tuple[int, int]) -> Array:
    return np.minimum(np.maximum(polygon, 0), size)
