"""Surfaces without text, most of which fool a detector: each maps (rng, width, height) to RGB pixels."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from scenetext_core.datasets.rendering.canvas import Color
from scenetext_core.geometry import Array


def clouds(rng: Generator, width: int, height: int, grain: float, octaves: int = 4) -> Array:
    """Smooth noise of about unit spread, whose largest features are `grain` pixels wide."""
    field: Array = np.zeros((2, 2), np.float32)
    for octave in range(octaves):
        cell = max(grain / 2**octave, 1)
        shape = int(height / cell) + 2, int(width / cell) + 2
        field = cv2.resize(field, shape[::-1], interpolation=cv2.INTER_CUBIC)
        field += rng.standard_normal(shape, np.float32) * 0.8 * 0.65**octave
    return cv2.resize(field, (width, height), interpolation=cv2.INTER_CUBIC)


def shaded(pixels: Array, gain: Array) -> Array:
    return cv2.multiply(pixels, cv2.merge([gain.astype(np.float32)] * 3), dtype=cv2.CV_8U)


def filled(width: int, height: int, color: Color) -> Array:
    return cv2.add(np.zeros((height, width, 3), np.uint8), (*map(float, color), 0.0))


def plaster(rng: Generator, width: int, height: int, color: Color | None = None, wear: float = 1) -> Array:
    color = rng.uniform(90, 215) + rng.uniform(-25, 25, 3) if color is None else color
    stains = clouds(rng, width, height, 160, 7)
    return shaded(filled(width, height, color), 1 + 0.045 * wear * stains)


def brick(rng: Generator, width: int, height: int, course: float = 0, color: Color | None = None) -> Array:
    """`course` is the height of a row of bricks."""
    course = course or rng.uniform(12, 48)
    palette = np.array([(158, 78, 56), (128, 66, 52), (186, 150, 104), (112, 104, 100)])
    color = palette[rng.integers(len(palette))] if color is None else color
    length, joint = course * rng.uniform(2.6, 3.2), max(1.0, course * rng.uniform(0.06, 0.1))
    mortar = rng.uniform(150, 200) if rng.random() < 0.75 else rng.uniform(35, 60)
    wall = filled(width, height, (mortar, mortar * 0.96, mortar * 0.88))
    for row in range(int(height / course) + 1):
        for column in range(-1, int(width / length) + 1):
            left, top = (column + row % 2 / 2) * length, row * course
            box = np.array([left + joint, top + joint, left + length - joint, top + course - joint])
            x0, y0, x1, y1 = np.round(box + rng.normal(0, 0.012 * course, 4)).astype(int).tolist()
            clay = np.multiply(color, rng.normal(1, 0.13)) + rng.normal(0, 3.5, 3)
            cv2.rectangle(wall, (x0, y0), (x1, y1 + 1), (clay * 0.5).tolist(), -1)
            cv2.rectangle(wall, (x0, y0), (x1, y1 - 1), clay.tolist(), -1)
    rough = clouds(rng, width, height, course / 3, 3)
    x, y = np.meshgrid(np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32))
    chips = rough * np.float32(0.022 * course)
    wall = cv2.remap(wall, x + chips[::-1], y + chips, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    return shaded(wall, 1 + 0.06 * rough[:, ::-1] + 0.07 * clouds(rng, width, height, 200))


def leaves(rng: Generator, pixels: Array, centers: Array, size: float) -> None:
    """Paint a leaf about `size` pixels long at each of `centers`, the later ones in more light."""
    along = np.linspace(-0.5, 0.5, 7)
    half = np.stack([along, 0.27 * np.cos(np.pi * along) * (1 - 0.5 * along)], axis=1)
    count = len(centers)
    turns = rng.normal(1.3, 1.1, count)
    sizes = size * rng.uniform(0.55, 1.25, count)
    forward = np.stack([np.cos(turns), np.sin(turns)], axis=1) * sizes[:, None]
    sideways = forward[:, ::-1] * (-1, 1) * rng.uniform(0.45, 1.1, (count, 1))
    light = np.linspace(0.25, 1.1, count) * rng.lognormal(0, 0.22, count)
    green = np.array([rng.uniform(70, 100), rng.uniform(110, 135), rng.uniform(40, 60)])
    colors = (green + rng.normal(0, 1, (count, 1)) * (13, 6, 0)) * light[:, None]
    colors += (light[:, None] > 1.25) * 35  # glints
    spines = centers[:, None] + half[:, :1] * forward[:, None]
    blades = half[:, 1:] * sideways[:, None]
    sides = [np.round((spines + side * blades) * 8).astype(np.int32) for side in (1, -1)]
    for lit, shadowed, color in zip(*sides, colors, strict=True):
        cv2.fillConvexPoly(pixels, lit, [*color.tolist(), 255], cv2.LINE_AA, 3)
        cv2.fillConvexPoly(pixels, shadowed, [*(color * 0.8).tolist(), 255], cv2.LINE_AA, 3)


def foliage(rng: Generator, width: int, height: int, size: float = 0) -> Array:
    size = size or rng.uniform(24, 60)
    pixels = filled(width, height, (14, 22, 12))
    leaves(rng, pixels, rng.random((int(5 * width * height / size**2), 2)) * (width, height), size)
    return shaded(pixels, np.exp(0.25 * clouds(rng, width, height, 5 * size, 2)))


def planks(rng: Generator, width: int, height: int, board: float = 0, color: Color | None = None) -> Array:
    """Upright boards, each `board` pixels wide."""
    board = board or rng.uniform(25, 90)
    color = np.multiply((150, 110, 72), rng.uniform(0.6, 1.25)) if color is None else color
    grain = cv2.resize(clouds(rng, width, max(height // 24, 2), 7, 3), (width, height))
    number, within = np.divmod(np.arange(width), board)
    tone = rng.normal(1, 0.09, int(number[-1]) + 1)[number.astype(int)] * np.where(within < 2.5, 0.35, 1)
    return shaded(filled(width, height, color), tone * (1 + 0.08 * grain))


def windows(rng: Generator, width: int, height: int) -> Array:
    """A far building's rows of windows, which line up as letters do."""
    pixels = plaster(rng, width, height)
    pitch = rng.uniform(26, 80) * np.array([1, rng.uniform(1.1, 1.7)])
    pane = pitch * rng.uniform(0.45, 0.75, 2)
    for top in np.arange(4, height, pitch[1]):
        for left in np.arange(4, width, pitch[0]):
            x0, y0, x1, y1 = int(left), int(top), int(left + pane[0]), int(top + pane[1])
            glass = np.multiply((52, 64, 78), rng.lognormal(0, 0.3))
            cv2.rectangle(pixels, (x0, y0), (x1, y1), glass.tolist(), -1)
            cv2.line(pixels, ((x0 + x1) // 2, y0), ((x0 + x1) // 2, y1), (190, 190, 185), 1)
            cv2.line(pixels, (x0 - 2, y1 + 1), (x1 + 2, y1 + 1), (215, 212, 205), 2)
    return pixels


def noise(rng: Generator, width: int, height: int) -> Array:
    """Colored or gray noise, from single pixels to blotches."""
    grain = 2 ** rng.uniform(0, 5)
    planes = [clouds(rng, width, height, grain, 2) for _ in range(3 if rng.random() < 0.5 else 1)]
    field = cv2.merge((planes * 3)[:3])
    return np.clip(128 + rng.uniform(20, 70) * field, 0, 255).astype(np.uint8)


SURFACES: dict[str, Callable[[Generator, int, int], Array]] = {
    surface.__name__: surface for surface in (plaster, brick, foliage, planks, windows, noise)
}
