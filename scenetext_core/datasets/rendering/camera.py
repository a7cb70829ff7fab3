"""What a camera adds: uneven light, blur, sensor noise and compression. None of it moves a label."""

from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

from scenetext_core.datasets.rendering.surfaces import clouds, shaded
from scenetext_core.geometry import Array

_NOISE_TILE = 384


def photograph(
    rng: Generator, pixels: Array, light: float = 0.15, blur: float = 0.8, noise: float = 3, quality: int = 0
) -> Array:
    """`light` is the spread of the gain, `blur` in pixels, `noise` in gray levels; `quality` is JPEG's."""
    height, width = pixels.shape[:2]
    gain = np.exp(light * clouds(rng, 32, 32, 20, 2)) * (1 - light / 2)
    pixels = shaded(pixels, cv2.resize(gain, (width, height)))
    pixels = cv2.GaussianBlur(pixels, (0, 0), blur)
    tile = np.roll(_sensor_noise(), rng.integers(_NOISE_TILE, size=2), axis=(0, 1))
    more = max(height - _NOISE_TILE, 0), max(width - _NOISE_TILE, 0)
    grain = cv2.copyMakeBorder(tile, 0, more[0], 0, more[1], cv2.BORDER_WRAP)[:height, :width]
    pixels = cv2.addWeighted(pixels, 1, grain, noise / 32, -4 * noise)
    if quality:
        _, jpeg = cv2.imencode(".jpg", pixels[..., ::-1], (cv2.IMWRITE_JPEG_QUALITY, quality))
        pixels = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB))
    return pixels


def snapshot(rng: Generator, pixels: Array) -> Array:
    """A photograph by a random camera."""
    light, blur, noise = rng.uniform(0.03, 0.25), rng.uniform(0.4, 1.2), rng.uniform(0.5, 5)
    return photograph(rng, pixels, light, blur, noise, quality=int(rng.integers(55, 95)))


@cache
def _sensor_noise() -> Array:
    """Mean 128 and spread 32, mostly shared by the three channels."""
    planes = np.random.default_rng(0).standard_normal((_NOISE_TILE, _NOISE_TILE, 4))
    return (
        np.clip(128 + 32 * (0.87 * planes[..., :1] + 0.5 * planes[..., 1:]), 0, 255).round().astype(np.uint8)
    )
