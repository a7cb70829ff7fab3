"""A line straightened into a strip, and what the line network reads along it."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.localization.neural.patches import pyramid_level
from scenetext_core.localization.regions.arcs import Arc
from scenetext_core.localization.regions.looks import Look

ROWS = 32
LINE_ROWS = 14  # the line's own height in a strip; the rest shows what lies above and below it
COLUMN = 2  # strip pixels to one of the network's columns
MAX_WIDTH = 4096
_DOWN = np.arange(ROWS, dtype=np.float32)[:, None] + 0.5 - ROWS / 2


@dataclass(frozen=True)
class Window:
    """`width` strip pixels of an arc, from `start` on."""

    arc: Arc
    start: float
    width: int

    @property
    def step(self) -> float:
        """Picture pixels to a strip pixel."""
        return self.arc.height / LINE_ROWS

    @property
    def columns(self) -> Array:
        """How far along the arc each of the network's columns lies."""
        return self.start + (np.arange(self.width // COLUMN) + 0.5) * (COLUMN * self.step)

    def strip(self, looks: Sequence[Look], is_light: bool) -> Array:
        """(32, width, 3) pixels, inverted if need be so that the text is light.

        Each part is from the closest of `looks` that shows it, unless a farther one is fine enough.
        """
        along = self.start + (np.arange(self.width) + 0.5) * self.step
        path = self.arc.to_picture(along + np.array([[0], [1j * self.step]]))[..., None].view(float)
        first, *closer = self._sources(looks, path[0]) if len(looks) > 1 else looks
        strip = self._sampled(first, path)
        for look in closer:
            points = _grid(*path)
            is_shown = ((look.box[:2] <= points) & (points < look.box[2:])).all(axis=2)
            strip[is_shown] = self._sampled(look, path)[is_shown]
        return strip if is_light else cv2.bitwise_not(strip)

    def _sampled(self, look: Look, path: Array) -> Array:
        level = int(pyramid_level(self.step / look.step, look.planes))
        grid = _grid(*(look.to_own(path) / 2**level - 0.5).astype(np.float32))
        pixels = look.planes.pyramid[level]
        return cv2.remap(pixels, grid, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]

    def _sources(self, looks: Sequence[Look], middle: Array) -> list[Look]:
        """From far to near."""
        reach, sources = ROWS / 2 * self.step, [looks[0]]
        (left, top), (right, bottom) = (
            (middle.min(axis=0) - reach).tolist(),
            (middle.max(axis=0) + reach).tolist(),
        )
        for look in looks[1:]:
            if sources[-1].step <= self.step and look.step < sources[-1].step:
                break
            x0, y0, x1, y1 = look.box.tolist()
            if x0 < left and y0 < top and right < x1 and bottom < y1:
                sources = [look]
            elif x0 < right and y0 < bottom and left < x1 and top < y1:
                sources.append(look)
        return sources


def _grid(middle: Array, below: Array) -> Array:
    """Where each pixel of a strip lies, given its middle row and a row one pixel below that."""
    return (middle.ravel() + (below - middle).ravel() * _DOWN).reshape(ROWS, -1, 2)


def window_around(arc: Arc, reach: float) -> Window:
    """The arc's text and `reach` line heights past each end, though never more than once round."""
    step = arc.height / LINE_ROWS
    length = min(arc.end - arc.start + 2 * reach * arc.height, 6.2 / max(abs(arc.curvature), 1e-9))
    width = min(4 * int(length / step / 4 + 1), MAX_WIDTH)
    return Window(arc, (arc.start + arc.end - width * step) / 2, width)
