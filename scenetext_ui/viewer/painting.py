"""Layers painted into a picture, for a download."""

from collections.abc import Sequence

import cv2
import numpy as np

from scenetext_core.images import WORKING_SIDE, Picture
from scenetext_ui.viewer.layers import Layer

_INK = "#10151c"


def painted(
    picture: Picture,
    layers: Sequence[Layer],
    dim: float = 0,
    max_side: int = WORKING_SIDE,
    part: tuple[float, ...] = (),
    quality: int = 95,
) -> bytes:
    """A JPEG with the layers that start visible, in solid lines. `part` is a left, top, right and bottom."""
    pixels = cv2.convertScaleAbs(cv2.cvtColor(picture.pixels(max_side), cv2.COLOR_RGB2BGR), alpha=1 - dim)
    zoom, boldness = max(pixels.shape[:2]) / max(picture.width, picture.height), max(pixels.shape) / 1000
    for layer in (layer for layer in layers if layer.visible):
        width = max(1, round(layer.style.width * boldness * (3 if layer.kind == "point" else 1)))
        for index, shape in enumerate(layer.shapes):
            points = np.reshape(shape, (-1, 2)) * layer.scale * zoom
            rings = np.split(points, np.flatnonzero(np.isnan(points[:, 0])))
            paths = [ring[~np.isnan(ring[:, 0])].round().astype(np.int32).repeat(2, axis=0) for ring in rings]
            color = layer.colors[index] if len(layer.colors) else layer.style.color
            for paint, thickness in [(_INK, width + 2)] * (not dim) + [(color, width)]:
                bgr = tuple(bytes.fromhex(paint[1:]))[::-1]
                cv2.polylines(pixels, paths, layer.kind == "outline", bgr, thickness, cv2.LINE_AA)
    if part:
        left, top, right, bottom = np.ceil(np.clip(part, 0, None) * zoom).astype(int)
        pixels = pixels[top:bottom, left:right]
    return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()
