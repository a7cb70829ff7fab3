"""One pass of the line network along a path."""

from collections.abc import Sequence

import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.localization.neural.scores import RegionScores
from scenetext_core.localization.neural.strips import Window, window_around
from scenetext_core.localization.neural.traces import Trace, floor_of, runs_of
from scenetext_core.localization.regions.arcs import Arc
from scenetext_core.localization.regions.looks import Look
from scenetext_core.localization.regions.regions import Regions
from scenetext_core.networks import Network
from scenetext_core.odds import expit

SURE_LETTER = 0.7
SUPPORT = 2  # logits added to a column that holds a sure letter of this line
SHORTEST_RUN = 3  # columns


class Tracer:
    def __init__(
        self, looks: Sequence[Look], regions: Regions, scores: RegionScores, network: Network
    ) -> None:
        self._looks, self._network = looks, network
        sure = scores.region > SURE_LETTER
        self._centers, self._heights = scores.line_center[sure], scores.line_height[sure]
        self._corners = regions.corners[sure, ::2].copy().view(np.complex64)[..., 0]

    def __call__(self, arc: Arc, is_light: bool, reach: float) -> Trace:
        """Follow the line along `arc`, and up to `reach` line heights past its ends."""
        window = window_around(arc, reach)
        along = window.columns
        (answers,) = self._network(strips=window.strip(self._looks, is_light)[None])[0]
        in_line = expit(answers[:, 0] + SUPPORT * self._holds_letter(window))
        first, last = np.searchsorted(along, [arc.start, arc.end]).clip(0, len(along) - 1)
        runs = runs_of(in_line >= floor_of(in_line[first : last + 1]))
        runs = runs[(runs[:, 0] <= last) & (runs[:, 1] > first)]
        # A short run at either end is a stray region, not a word of this line.
        mass = np.array([in_line[max(a, first) : min(b, last + 1)].sum() for a, b in runs])
        runs = runs[mass >= min(SHORTEST_RUN, mass.max())]
        line = slice(runs[0, 0], runs[-1, 1])
        _, gap, top, bottom = answers[line].T.astype(float)
        is_cut_short = bool(line.start <= 1 or line.stop >= len(along) - 1)
        edges = top * arc.height, bottom * arc.height
        return Trace(window, is_light, along[line], in_line[line], expit(gap), *edges, is_cut_short)

    def _holds_letter(self, window: Window) -> Array:
        arc, along = window.arc, window.columns
        on_path = np.flatnonzero(np.abs(arc.to_local(self._centers).imag) < 0.3 * arc.height)
        is_alike = np.abs(np.log(self._heights[on_path] / arc.height)) < 0.35
        spans = arc.to_local(self._corners[on_path[is_alike]]).real
        starts, ends = spans.min(axis=1, keepdims=True), spans.max(axis=1, keepdims=True)
        is_whole = np.abs(arc.curvature) * (ends - starts) < np.pi  # not across the seam of a circle
        return ((starts < along) & (along < ends) & is_whole).any(axis=0).astype(float)
