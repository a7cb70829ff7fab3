"""One line as the line network saw it: where it starts and ends, its top and bottom, and its words."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scenetext_core.geometry import Array, outline_from_edges
from scenetext_core.localization.neural.strips import COLUMN, Window
from scenetext_core.localization.regions.arcs import Arc, fit_arc
from scenetext_core.localization.regions.outlines import Outline

IN_LINE = 0.4
IN_GAP = 0.75  # two words in one outline cost less than half a word
SHORTEST_WORD = 2  # columns
BENT = 0.12  # line heights by which a line must stray from its arc for the outline to follow


@dataclass(frozen=True, eq=False)
class Trace:
    """The network's answers for the columns of a window that hold the line. Edges are in pixels."""

    window: Window
    is_light: bool
    along: Array
    in_line: Array
    in_gap: Array
    top: Array
    bottom: Array
    is_cut_short: bool  # the line runs on to an end of the window

    @cached_property
    def score(self) -> float:
        return float(self.in_line.mean())

    @cached_property
    def weights(self) -> Array:
        return self.in_line * (1 - self.in_gap) + 1e-6

    @cached_property
    def height(self) -> float:
        return max(float(self.weights @ (self.bottom - self.top) / self.weights.sum()), 3)

    @property
    def length(self) -> float:
        return len(self.along) * COLUMN * self.window.step

    @cached_property
    def centers(self) -> Array:
        return self.window.arc.to_picture(self.along + 0.5j * (self.top + self.bottom))

    @cached_property
    def is_settled(self) -> bool:
        """Whether the line lay well inside its strip, so that a second trace would say the same."""
        height = self.window.arc.height
        drift = np.abs(self.top + self.bottom) * self.weights / 2
        return not self.is_cut_short and drift.max() < 0.16 * height and 0.82 < self.height / height < 1.22

    @cached_property
    def outline(self) -> Outline:
        arc, pitch = self.window.arc, COLUMN * self.window.step
        start, end = self.along[0] - pitch / 2, self.along[-1] + pitch / 2
        middle, thickness, is_bent = self._profile
        count = int(np.clip(self.length / self.height + 2, 5, 24)) if is_bent or arc.curvature else 2
        stations = np.linspace(start, end, count)

        words = runs_of((self.in_gap < IN_GAP) & (self.in_line > floor_of(self.in_line)))
        words = words[words[:, 1] - words[:, 0] >= SHORTEST_WORD]
        words = words if len(words) else np.array([[0, len(self.along)]])
        # Each word's own top and bottom, in thicknesses from the line's middle.
        places = np.linspace(-1, 1, len(self.along))
        edges = (np.stack([self.top, self.bottom]) - np.polyval(middle, places)) / np.polyval(
            thickness, places
        )
        own = np.array([edges[:, a:b] @ self.weights[a:b] / self.weights[a:b].sum() for a, b in words])
        own[:, 1] = np.maximum(own[:, 1], own[:, 0] + 0.2)
        highest, lowest = own[:, 0].min(), own[:, 1].max()

        places = np.linspace(-1, 1, count)
        down = np.polyval(middle, places) + np.polyval(thickness, places) * np.array([[highest], [lowest]])
        top, bottom = arc.to_picture(stations + 1j * down)[..., None].view(float)
        shares = np.column_stack([words / len(self.along), (own - highest) / (lowest - highest)])
        return Outline(outline_from_edges(top, bottom), shares)

    @property
    def _profile(self) -> tuple[Array, Array, bool]:
        """Polynomials for the line's middle and thickness over -1 to 1, and whether the first is bent."""
        powers = np.vander(np.linspace(-1, 1, len(self.along)), 5)
        weighted = powers.T * (self.weights / self.weights.sum())
        normal = weighted @ powers + np.diag([1e-4, 1e-4, 1e-4, 0.01, 0])
        middle = (self.top + self.bottom) / 2
        straight = np.linalg.solve(
            normal[3:, 3:], weighted[3:] @ np.column_stack([middle, self.bottom - self.top])
        )
        thickness = np.array([np.clip(straight[0, 1], -0.6 * self.height, 0.6 * self.height), self.height])
        bent = np.linalg.solve(normal, weighted @ middle)
        stray = powers @ bent - powers[:, 3:] @ straight[:, 0]
        is_bent = bool(weighted[4] @ stray**2 > (BENT * self.height) ** 2) and self.length > 2 * self.height
        return bent if is_bent else straight[:, 0], thickness, is_bent


def arc_through(traces: list[Trace]) -> Arc:
    """The path of one or several traces of a line, for a second trace."""
    centers = np.concatenate([one.centers for one in traces])
    weights = [one.weights / 4 for one in traces]
    shares = np.array([part.sum() for part in weights]) / sum(part.sum() for part in weights)
    direction = complex(shares @ [one.window.arc.tangent**2 for one in traces])
    height = float(shares @ [one.height for one in traces])
    return fit_arc(centers, np.concatenate(weights), direction, max(height, 4)).spanning(centers)


def floor_of(in_line: Array) -> float:
    """A doubtful line still gets an outline, round its best part."""
    return min(IN_LINE, 0.6 * in_line.max())


def runs_of(is_on: Array) -> Array:
    """Rows of start and stop."""
    padded = np.zeros(len(is_on) + 2, bool)
    padded[1:-1] = is_on
    return np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2)
