"""Reading order, from the page's own top: tables row by row, and columns of prose one after the other."""

from collections.abc import Sequence

import numpy as np

from scenetext_core.geometry import Array, outline_size
from scenetext_core.reading.outlines import run_of

_COLUMN_LINES = 3  # fewer than these on a side of a gutter are the ends of rows, not a column
_PROSE_LENGTH = 6.5  # line heights: about three words
_PROSE_FILL = 0.75  # of its column's width, for a typical line
_TURNED_SHARE = 0.7  # of all the text must run another way for the page to count as turned
_MOST_CURL, _CURL_REACH = (
    0.15,
    5,
)  # a row's slope against the page's, and the line heights over which it holds
_STATIONS = 100  # down the page, at which that slope is worked out
_LEFT, _TOP, _RIGHT, _BOTTOM = range(4)


def reading_order(polygons: Sequence[Array]) -> list[int]:
    """Indices of `polygons`, by cutting the page at its gaps, after turning it level."""
    if len(polygons) < 2:
        return list(range(len(polygons)))
    boxes = _level_boxes(polygons)
    # Neighboring lines often overlap a little, so only the middle half of each counts.
    boxes[:, 1::2] += np.outer(boxes[:, _BOTTOM] - boxes[:, _TOP], (0.25, -0.25))
    order, pending = [], [np.arange(len(boxes))]
    while pending:
        members = pending.pop()
        if len(parts := _split(boxes, members)) > 1:
            pending += parts[::-1]
        else:
            order += members[np.argsort(boxes[members, _TOP])].tolist()
    return order


def continues_row(before: Array, after: Array) -> bool:
    """Whether a line stands level with the one before it and farther on, as a price does beside its item."""
    (length, height), (_, other_height) = outline_size(before), outline_size(after)
    along = (run := run_of(before) + run_of(after)) / max(np.hypot(*run), 1e-6)
    x, y = after.mean(axis=0) - before.mean(axis=0)
    is_level = abs(y * along[0] - x * along[1]) < 0.5 * min(height, other_height)
    is_alike = max(height, other_height) < 1.6 * min(height, other_height)
    return bool(is_level and is_alike and x * along[0] + y * along[1] > length / 2)


def page_angle(runs: Array) -> float:
    """The direction in radians in which a page reads, given the vector along each of its lines."""
    angles, lengths = np.arctan2(runs[:, 1], runs[:, 0]), np.hypot(*runs.T)
    quarters = np.arange(4) * np.pi / 2
    is_near = np.cos(angles - quarters[:, None]) > 0.5
    totals = (is_near * np.cos(angles - quarters[:, None])) @ lengths
    best = totals.argmax() if is_near[totals.argmax()] @ lengths > _TURNED_SHARE * lengths.sum() else 0
    tilts = np.arcsin(np.sin(angles[is_near[best]] - quarters[best]))
    return float(quarters[best] + (np.median(tilts) if len(tilts) else 0))


def _level_boxes(polygons: Sequence[Array]) -> Array:
    """With the page turned level, and then each row by its own slope, as a curled receipt needs."""
    runs = np.array([run_of(polygon) for polygon in polygons])
    angle = page_angle(runs)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    starts = np.cumsum([0, *map(len, polygons[:-1])])
    x, y = (np.concatenate(polygons) @ turn).T
    along, drop = (runs @ turn).T
    height = max(np.median([outline_size(polygon)[1] for polygon in polygons]), 1)
    stations = np.linspace(y.min(), y.max(), _STATIONS)
    weights = np.exp(-(((stations[:, None] - y[starts]) / (_CURL_REACH * height)) ** 2))
    weights *= np.abs(drop) < _MOST_CURL * along
    # Least squares, so that long lines decide. Where there are none, the slope stays the page's.
    slopes = weights @ (along * drop) / (weights @ along**2 + (4 * height) ** 2)
    points = np.column_stack([x, y - np.interp(y, stations, slopes) * (x - x.mean())])
    return np.hstack([np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)])


def _split(boxes: Array, members: Array) -> list[Array]:
    strips, x_gaps = _between_gaps(boxes, members, _LEFT)
    rows, y_gaps = _between_gaps(boxes, members, _TOP)
    if len(rows) == 1:
        return _tight_rows(boxes, members, strips) or strips
    is_gutter = []
    for at, gap in enumerate(x_gaps, 1):
        left, right = (boxes[np.concatenate(side)] for side in (strips[:at], strips[at:]))
        is_prose = _is_prose(boxes[strips[at - 1]]) and _is_prose(boxes[strips[at]])
        is_apart = min(len(left), len(right)) >= _COLUMN_LINES and 2 * gap > y_gaps.max()
        is_gutter.append(is_prose or (is_apart and not _share_rows(left, right)))
    if any(is_gutter):
        return _joined(strips, np.array(is_gutter))
    is_break = _ends_of_columns(boxes, rows)
    return _joined(rows, is_break if is_break.any() else y_gaps > 0.8 * y_gaps.max())


def _tight_rows(boxes: Array, members: Array, strips: list[Array]) -> list[Array]:
    """Any rows that show only in their lines' middles, as when one outline is too tall."""
    own = boxes[members]
    heights = own[:, _BOTTOM] - own[:, _TOP]
    if len(strips) in (1, len(members)) or heights.max() > 2 * heights.min():
        return []
    middles = own[:, 1::2].mean(axis=1)
    order = np.argsort(middles)
    rows = np.split(members[order], np.flatnonzero(np.diff(middles[order]) > 0.65 * heights.min()) + 1)
    return rows if 1 < len(rows) <= max(map(len, strips)) else []


def _ends_of_columns(boxes: Array, rows: list[Array]) -> Array:
    """For each gap between rows: whether columns of prose start or end there, as under a heading."""
    is_break, start = np.zeros(len(rows) + 1, bool), 0
    while start < len(rows):
        stop, columns = start, []
        while stop < len(rows):
            strips, _ = _between_gaps(boxes, np.concatenate(rows[start : stop + 1]), _LEFT)
            if len(strips) == 1:
                break
            stop, columns = stop + 1, strips
        if sum(_is_prose(boxes[column]) for column in columns) > 1:
            is_break[[start, stop]] = True
        start = max(stop, start + 1)
    return is_break[1:-1]


def _is_prose(boxes: Array) -> bool:
    """Its lines are long, and run to about the same length, as a list's entries do not."""
    if len(boxes) < _COLUMN_LINES:
        return False
    length, half_height = np.median(boxes[:, 2:] - boxes[:, :2], axis=0)
    width = boxes[:, _RIGHT].max() - boxes[:, _LEFT].min()
    return bool(length > max(_PROSE_LENGTH * 2 * half_height, _PROSE_FILL * width))


def _share_rows(left: Array, right: Array) -> bool:
    """Whether nearly every line on the emptier side stands level with one of like height on the other."""
    few, many = sorted((left, right), key=len)
    tops, bottoms = few[:, _TOP, None], few[:, _BOTTOM, None]
    shared = np.minimum(bottoms, many[:, _BOTTOM]) - np.maximum(tops, many[:, _TOP])
    taller = np.maximum(bottoms - tops, many[:, _BOTTOM] - many[:, _TOP])
    return bool((shared > 0.3 * taller).any(axis=1).mean() >= 0.7)


def _between_gaps(boxes: Array, members: Array, edge: int) -> tuple[list[Array], Array]:
    """The members in groups from left to right or from top to bottom, and the clear spaces between them."""
    members = members[np.argsort(boxes[members, edge], kind="stable")]
    gaps = boxes[members[1:], edge] - np.maximum.accumulate(boxes[members[:-1], edge + 2])
    return np.split(members, np.flatnonzero(gaps > 0) + 1), gaps[gaps > 0]


def _joined(groups: list[Array], is_cut: Array) -> list[Array]:
    sizes = np.cumsum([len(group) for group in groups[:-1]])
    return np.split(np.concatenate(groups), sizes[is_cut])
