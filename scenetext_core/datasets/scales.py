"""Notices predictions that were made on resized copies of the photos, and do not say so."""

from collections.abc import Sequence

import numpy as np

from scenetext_core.datasets.labels import Label
from scenetext_core.elements import Element, Line
from scenetext_core.geometry import Array

_PHOTOS_TO_JUDGE_BY = 40
_OUTLINES_TO_JUDGE_BY = 60
_ZOOMS_TO_TRY = 12
_CLOSE = 0.5  # intersection over union of upright boxes
# On two public sets, OCR results met at most 0.23 of the wrong photos' labels, and over 0.32 of their own.
_LEAST_SHARE_MET = 0.3


def likely_scale(photos: Sequence[tuple[Sequence[Label], Sequence[Line]]]) -> float | None:
    """The typical zoom at which each photo's predictions meet far more of its labels than they do now."""
    filled = [(labels, lines) for labels, lines in photos if labels and lines]
    met_now, met_at_best, most, zooms = 0, 0, 0, []
    for labels, lines in filled[:: 1 + len(filled) // _PHOTOS_TO_JUDGE_BY]:
        words = [word for line in lines for word in line.words if len(line.words) > 1]
        wanted, found = _boxes(labels)[:, None], _boxes([*lines, *words])
        # Each pair proposes the zoom, across and down, that puts one's center on the other's.
        proposed = np.tile(_centers(wanted) / _centers(found), 2)
        likeliest = np.argsort(-_overlaps(wanted, found * proposed), axis=None)[:_ZOOMS_TO_TRY]
        tried = np.r_[np.ones((1, 4)), proposed.reshape(-1, 4)[likeliest]]
        met = (_overlaps(wanted, found * tried[:, None, None]) > _CLOSE).any(axis=2).sum(axis=1)
        met_now, met_at_best = met_now + int(met[0]), met_at_best + int(met.max())
        most += min(len(wanted), len(found))
        zooms += [tried[met.argmax(), 0]] * met.max()
    return float(np.median(zooms)) if met_at_best >= max(4 * met_now, 2, _LEAST_SHARE_MET * most) else None


def _boxes(marks: Sequence[Label | Element]) -> Array:
    polygons = [mark.polygon for mark in marks[:_OUTLINES_TO_JUDGE_BY]]
    return np.array([[*polygon.min(axis=0), *polygon.max(axis=0)] for polygon in polygons])


def _centers(boxes: Array) -> Array:
    return np.maximum((boxes[..., :2] + boxes[..., 2:]) / 2, 1)


def _overlaps(first: Array, second: Array) -> Array:
    sides = np.minimum(first[..., 2:], second[..., 2:]) - np.maximum(first[..., :2], second[..., :2])
    common = sides.clip(0).prod(axis=-1)
    areas = sum((boxes[..., 2:] - boxes[..., :2]).prod(axis=-1) for boxes in (first, second))
    return common / np.maximum(areas - common, 1)
