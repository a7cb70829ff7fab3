"""Parts the lines that a finder has run across the gutter between two columns."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from scenetext_core.elements import Line
from scenetext_core.geometry import outline_size
from scenetext_core.reading.outlines import ends_of, part_of, spans_of

# In line heights.
_LEAST_WIDTH = 0.7  # of a gutter: more than a space
_REACH = 4  # to the other lines that share it
_LEAST_LINES = 3


def parted_at_gutters(lines: Sequence[Line]) -> list[Line]:
    """A gutter is a wide gap between words that lies in the same place in several neighboring lines."""
    places, starts, stops, heights = [], [], [], []
    for number, line in enumerate(lines):
        if len(line.words) < 2:
            continue
        ends = ends_of(line.words)
        height = outline_size(line.polygon)[1]
        for word, (before, after) in enumerate(pairwise(ends), 1):
            if np.hypot(*(after[0] - before[1])) > _LEAST_WIDTH * height:
                places.append((number, word))
                starts.append(before[1])
                stops.append(after[0])
                heights.append(height)
    if not places:
        return list(lines)
    from scipy.spatial import KDTree  # slow to import, and most pictures do without

    firsts, lasts = np.array(starts), np.array(stops)
    cuts: list[list[int]] = [[] for _ in lines]
    tree = KDTree(middles := (firsts + lasts) / 2)
    for at, near in enumerate(tree.query_ball_point(middles, _REACH * np.array(heights))):
        run = lasts[at] - firsts[at]
        width = np.hypot(*run)
        lefts, rights = (((ends[near] - firsts[at]) @ run / width).clip(0, width) for ends in (firsts, lasts))
        if (rights - lefts > _LEAST_WIDTH / 2 * heights[at]).sum() >= _LEAST_LINES:
            cuts[places[at][0]].append(places[at][1])
    return [part for line, own in zip(lines, cuts, strict=True) for part in _parts(line, own)]


def _parts(line: Line, cuts: list[int]) -> list[Line]:
    if not cuts:
        return [line]
    spans = spans_of(line.words, line.polygon)
    return [
        replace(line, polygon=part_of(line.polygon, spans[a, 0], spans[b - 1, 1]), words=line.words[a:b])
        for a, b in pairwise([0, *cuts, len(spans)])
    ]
