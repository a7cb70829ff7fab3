"""The MSER paper's pixel measure (section IV): found pixels against a truth mask."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from scenetext_core.datasets.masks import read_mask
from scenetext_core.datasets.photos import LabeledPhoto
from scenetext_core.elements import Line
from scenetext_core.errors import InputError
from scenetext_core.evaluation.counts import Counts
from scenetext_core.geometry import Array

_SHAPE_TOLERANCE = 0.02
_SUBPIXEL_BITS = 4


@dataclass(frozen=True, eq=False)
class PixelTruth:
    """Pixels are counted at the mask's size. `scale` takes a point of the photo there."""

    text: Array
    counted: Array
    scale: Array

    @classmethod
    def of(cls, photo: LabeledPhoto, width: int, height: int) -> PixelTruth:
        assert photo.mask
        text = read_mask(photo.mask, photo.mask_turn)
        scale = np.divide(text.shape[::-1], (width, height))
        if abs(scale[0] / scale[1] - 1) > _SHAPE_TOLERANCE:
            raise InputError(f"{photo.mask.name} has another shape than {photo.name}, which is left out.")
        marks = (photo.labels or ()) + (photo.characters or ())
        return cls(
            text, ~_filled([mark.polygon * scale for mark in marks if mark.ignored], text.shape), scale
        )

    def against_strokes(self, strokes: Array) -> Counts:
        found = cv2.resize(
            strokes.astype(np.uint8) * 255, self.text.shape[::-1], interpolation=cv2.INTER_AREA
        )
        return self._count(found > 127)

    def against_outlines(self, lines: Sequence[Line]) -> Counts:
        return self._count(_filled([line.polygon * self.scale for line in lines], self.text.shape))

    def _count(self, found: Array) -> Counts:
        text, found = self.text & self.counted, found & self.counted
        shared, labeled, marked = (int(np.count_nonzero(mask)) for mask in (text & found, text, found))
        return Counts(shared, labeled, shared, marked)


def _filled(polygons: list[Array], shape: tuple[int, ...]) -> Array:
    mask = np.zeros(shape, np.uint8)
    for polygon in polygons:  # one at a time, or their overlaps would come out empty
        corners = np.round((polygon - 0.5) * 2**_SUBPIXEL_BITS).astype(np.int32)
        cv2.fillPoly(mask, [corners], 1, shift=_SUBPIXEL_BITS)
    return mask.astype(bool)
