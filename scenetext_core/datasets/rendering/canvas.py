"""A picture being painted, which keeps the exact label of everything written on it."""

from dataclasses import dataclass

import cv2
import numpy as np

from scenetext_core.datasets.rendering.lettering import Lettering
from scenetext_core.datasets.rendering.placement import Placement
from scenetext_core.geometry import Array

Color = tuple[float, float, float] | Array


@dataclass(frozen=True, eq=False)
class RenderedLine:
    """`polygon`, `words` and `characters` are outlines tight round the ink, as in `elements.py`.

    Outlines run rightwards (downwards in a column), in Arabic too; the tuples are in reading order.
    """

    text: str
    script: str
    polygon: Array
    words: tuple[Array, ...]
    word_texts: tuple[str, ...]
    characters: tuple[Array, ...]
    character_texts: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Scene:
    """RGB `pixels`, their `lines`, and a boolean `mask` of the strokes."""

    pixels: Array
    lines: tuple[RenderedLine, ...]
    mask: Array


class Canvas:
    def __init__(self, background: Array) -> None:
        self.pixels: Array = np.array(background, np.uint8, order="C")
        self.mask = np.zeros(background.shape[:2], bool)
        self.lines: list[RenderedLine] = []

    def paint(self, coverage: Array, place: Placement, paint: Color, opacity: Array | float = 1.0) -> None:
        """Lay a color, or a texture of the same size, through a flat stencil. `opacity` may be a picture."""
        alpha, window = place.warp(coverage, self.pixels.shape)
        under = self.pixels[window]
        if np.ndim(paint) == 3:
            padded = cv2.copyMakeBorder(np.asarray(paint), 4, 4, 4, 4, cv2.BORDER_REPLICATE)
            over = place.warp_into(padded, window)
        else:
            over = cv2.add(np.zeros_like(under), (*map(float, paint), 0.0))
        strength = opacity[window] if isinstance(opacity, np.ndarray) else opacity
        weight = (alpha * np.float32(1 / 255) * strength).astype(np.float32)
        self.pixels[window] = cv2.blendLinear(over, under, weight, 1 - weight)

    def write(
        self, lettering: Lettering, place: Placement, color: Color, opacity: Array | float = 1.0
    ) -> None:
        self.paint(lettering.ink, place, color, opacity)
        self.label(lettering, place)

    def label(self, lettering: Lettering, place: Placement) -> None:
        """Record lettering that has been painted there."""
        alpha, window = place.warp(lettering.ink, self.pixels.shape)
        self.mask[window] |= alpha > 127
        size = lettering.size
        self.lines.append(
            RenderedLine(
                text=lettering.text,
                script=lettering.script,
                polygon=place.outline((0, 0, *size), size),
                words=tuple(place.outline(piece.box, size) for piece in lettering.words),
                word_texts=tuple(piece.text for piece in lettering.words),
                characters=tuple(place.outline(piece.box, size) for piece in lettering.characters),
                character_texts=tuple(piece.text for piece in lettering.characters),
            )
        )

    def scene(self) -> Scene:
        return Scene(self.pixels, tuple(self.lines), self.mask)
