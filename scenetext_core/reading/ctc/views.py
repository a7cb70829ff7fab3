"""Cuts strips out of a picture, and shows them to the network."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scenetext_core.elements import Line
from scenetext_core.geometry import Array, outline_size, straighten
from scenetext_core.networks import Network
from scenetext_core.reading.ctc.network import Transcript, transcribe
from scenetext_core.reading.ctc.symbols import READABLE
from scenetext_core.reading.outlines import run_of, widened
from scenetext_core.recognition.crops import dark_on_light, to_gray
from scenetext_core.recognition.line_strips import HEIGHT, strip_width

_LEAST_THICKNESS = 4  # pixels
_MOST_WIDTH = 8000  # of a strip, which holds a line 280 times as long as it is tall
_MARGINS = (0.05, 0.02, 0.02)  # at the ends of a found line, above it and below it


@dataclass(frozen=True, eq=False)
class View:
    """A line taken one way up. `gray` is what lies under `outline`: all of the line, or a part of it."""

    line: Line
    outline: Array
    gray: Array
    transcript: Transcript

    @cached_property
    def merit(self) -> float:
        """From 0 to 1: how readable it looks, and how sure its characters are."""
        sureness = [guess.confidence for guess in self.transcript.guesses]
        return self.transcript.whole_look[READABLE] * sum(sureness) / (len(sureness) + 0.1)

    def agreement(self, angle: float) -> float:
        x, y = run_of(self.line.polygon)
        return math.cos(math.atan2(y, x) - angle)


@dataclass(frozen=True, eq=False)
class Viewer:
    """`pixels` show the picture at `scale` times its full size. A cropped line has no margin to be given."""

    pixels: Array
    scale: float
    network: Network
    alphabet: str = ""
    is_cropped: bool = False

    def whole(self, line: Line) -> View:
        return self.under(line.polygon if self.is_cropped else widened(line.polygon, *_MARGINS), line)

    def under(self, outline: Array, line: Line, count: int = 0) -> View:
        """`count` is the number of characters there, if that is known."""
        length, thickness = outline_size(scaled := outline * self.scale)
        width = min(strip_width(length / max(thickness, 1e-6), count), _MOST_WIDTH)
        gray = dark_on_light(to_gray(straighten(self.pixels, scaled, HEIGHT, width)))
        if min(length, thickness) < _LEAST_THICKNESS:
            gray = np.zeros_like(gray)
        return View(line, outline, gray, transcribe(gray, self.alphabet, self.network))
