"""Small pictures whose right answers can be worked out by hand."""

import cv2
import numpy as np

from scenetext_core.localization.regions.planes import Planes
from scenetext_core.localization.regions.regions import find_regions


def blank(width=200, height=120, color=(230, 230, 230)):
    return np.full((height, width, 3), color, np.uint8)


def with_blocks(blocks, color=(20, 20, 20), **size):
    """Each block is left, top, width, height, and may add its own color."""
    pixels = blank(**size)
    for left, top, width, height, *own in blocks:
        pixels[top : top + height, left : left + width] = own[0] if own else color
    return pixels


def planes_of(pixels):
    pixels = pixels.copy()
    pixels.flags.writeable = False
    return Planes(pixels)


def dark_regions(pixels):
    """From left to right."""
    regions = find_regions(planes_of(pixels), 4, 0.6, 3, colors=())
    regions = regions[~regions.is_light]
    return regions[np.argsort(regions.box[:, 0], kind="stable")]


def cloudy(seed, width=90, height=70):
    noise = np.random.default_rng(seed).random((height, width, 3), np.float32)
    return cv2.normalize(cv2.GaussianBlur(noise, (0, 0), 1 + seed % 3), None, 0, 255, cv2.NORM_MINMAX).astype(
        np.uint8
    )
