"""Truth masks: ICDAR's, with a color for each character, and binary ones of either polarity."""

import cv2
import numpy as np

from scenetext_core.datasets.files import DataFile
from scenetext_core.datasets.labels import exif_moves
from scenetext_core.geometry import Array
from scenetext_core.images import load_picture

_LARGEST_SIDE = 4096
# Letters fill about two thirds of their hulls, and boxes and most polygons all of theirs.
_FILLED_SOLIDITY = 0.88


def read_mask(file: DataFile, orientation: int = 1) -> Array:
    """True where the mask differs from its ground, which is the commonest color of its border.

    `orientation` is the EXIF orientation to turn it by.
    """
    pixels = load_picture(file.read(), file.name).pixels(_LARGEST_SIDE)
    border = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    colors, counts = np.unique(border, axis=0, return_counts=True)
    red, green, blue = cv2.split(cv2.absdiff(pixels, np.append(colors[counts.argmax()], 0.0)))
    difference = np.maximum(np.maximum(red, green), blue)
    # Between black and white, gray is a soft edge or JPEG noise. Elsewhere any other value is a label.
    is_black_and_white = difference.max() > 240 and np.array_equal(red, green) and np.array_equal(red, blue)
    mask = difference > (127 if is_black_and_white else 0)
    mirrors_x, mirrors_y, swaps = exif_moves(orientation)
    mask = mask[:: -1 if mirrors_y else 1, :: -1 if mirrors_x else 1]
    return np.ascontiguousarray(mask.T if swaps else mask)


def looks_filled(masks: list[Array]) -> bool:
    """Whether these masks cover whole words, as opposed to the strokes of letters."""
    solidities = []
    for mask in masks:
        contours, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        for contour in sorted(contours, key=cv2.contourArea)[-50:]:
            left, top, width, height = cv2.boundingRect(contour)
            hull = np.zeros((height, width), np.uint8)
            cv2.fillConvexPoly(hull, cv2.convexHull(contour) - (left, top), 1)
            solidities.append(mask[top : top + height, left : left + width][hull > 0].mean())
    return bool(solidities) and bool(np.median(solidities) > _FILLED_SOLIDITY)
