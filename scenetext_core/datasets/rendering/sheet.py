"""A flat sheet that is being printed on: type, and the rules and codes that are not text."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from scenetext_core.datasets.fonts import Font
from scenetext_core.datasets.rendering.lettering import Lettering, letter
from scenetext_core.geometry import Array

EM = 24  # pixels, of ordinary print
APART = 2 * EM  # the least gap between two lines in one row


class Sheet:
    """`ink` is coverage from 0 to 255. `pieces` holds each line of type with its top left corner."""

    def __init__(self, width: int, height: int, script: str = "latin", spacing: float = 1) -> None:
        """`spacing` stretches the font's own space between words."""
        self.width, self.height, self.script, self.spacing = width, height, script, spacing
        self.ink = np.zeros((height, width), np.uint8)
        self.pieces: list[tuple[Lettering, int, int]] = []

    def type(self, text: str, font: Font, left: int, right: int, y: int, align: float, em: int = EM) -> int:
        """Set as many words as fit between `left` and `right`, with their middle at `y`.

        `align` goes from 0, flush left, to 1, flush right. Returns the left edge of what was set.
        """
        words, word_gap = text.split(), self.spacing * font.at(em).getlength(" ") / em
        while words:
            script = "latin" if text.isascii() else self.script
            line = letter(" ".join(words), script, font, em, word_gap=word_gap)
            width, height = line.size
            x, top = left + round(align * (right - left - width)), y - height // 2
            if width <= right - left and 0 <= top <= self.height - height:
                self._stamp(line.ink, x, top)
                self.pieces.append((replace(line, characters=()), x, top))
                return x
            words = words[: min(len(words) - 1, len(words) * max(right - left, 0) // width)]
        return right

    def rule(self, left: int, top: int, right: int, bottom: int, strength: int = 255) -> None:
        """A line, or a shaded band."""
        band = self.ink[max(top, 0) : bottom, left:right]
        np.maximum(band, strength, out=band)

    def repeat(self, mark: str, font: Font, left: int, right: int, y: int) -> None:
        """A rule that is typed, such as a row of dashes."""
        if right - left > APART:
            ink = letter(mark * (4 * (right - left) // EM), "latin", font, EM).ink[:, : right - left]
            self._stamp(ink, left, max(y - len(ink) // 2, 0))

    def barcode(self, rng: Generator, left: int, top: int, right: int, bottom: int) -> None:
        widths = rng.integers(1, 5, right - left) * int(rng.integers(2, 4))
        bars = np.repeat(np.arange(len(widths)) % 2 == 0, widths)[: right - left]
        self._stamp(np.tile(255 * bars.astype(np.uint8), (bottom - top, 1)), left, top)

    def square_code(self, rng: Generator, left: int, top: int, side: int) -> None:
        count = int(rng.choice([21, 25, 29]))
        cells = 255 * rng.integers(2, size=(count, count), dtype=np.uint8)
        ring = np.abs(np.mgrid[-4:4, -4:4] + 1).max(axis=0)
        eye = 255 * np.isin(ring, (0, 1, 3)).astype(np.uint8)
        cells[:8, :8], cells[:8, -8:], cells[-8:, :8] = eye, eye[:, ::-1], eye[::-1]
        self._stamp(cv2.resize(cells, (side, side), interpolation=cv2.INTER_NEAREST), left, top)

    def _stamp(self, ink: Array, x: int, y: int) -> None:
        under = self.ink[y:, x:][: ink.shape[0], : ink.shape[1]]
        np.maximum(under, ink[: under.shape[0], : under.shape[1]], out=under)
