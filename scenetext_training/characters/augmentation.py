"""Makes flat lettering look like a gray crop of a photo. Built for speed, not for beauty."""

from dataclasses import dataclass, replace
from random import Random
from typing import Self

import cv2
import numpy as np

from scenetext_core.datasets.rendering.lettering import Lettering
from scenetext_core.geometry import Array
from scenetext_core.recognition.crops import resized

EM = 44  # pixels, for all lettering that the character trainers draw
LETTER_HEIGHT = 26  # of a typical letter at that size
_MARGIN = 8
_NOISE = np.random.default_rng(0).standard_normal((512, 2048), np.float32)


@dataclass(frozen=True, eq=False)
class BoxedLine:
    """`boxes` holds (left, top, right, bottom) for each of `characters`, which are without their marks."""

    pixels: Array
    characters: list[str]
    boxes: Array
    starts_word: Array

    @classmethod
    def of(cls, lettering: Lettering) -> Self:
        pieces = [it for it in lettering.characters if it.base_box.right > it.base_box.left]
        return cls(
            np.pad(lettering.ink, _MARGIN),
            [piece.text[0] for piece in pieces],
            np.array([piece.base_box for piece in pieces], float).reshape(-1, 4) + _MARGIN,
            np.diff([piece.word for piece in pieces], prepend=0) > 0,
        )


def thickened(line: BoxedLine, random: Random) -> BoxedLine:
    """At times with thicker strokes, as ink spreads in print and light spreads on a sign."""
    if random.random() > 0.25:
        return line
    down, across = random.choice([(2, 2), (2, 2), (3, 3), (1, 3), (3, 1)])
    ink = cv2.dilate(line.pixels, np.ones((down, across), np.uint8))
    grown = [-((across - 1) // 2), -((down - 1) // 2), across // 2, down // 2]
    return replace(line, pixels=ink, boxes=line.boxes + grown)


def moved_boxes(boxes: Array, matrix: Array) -> Array:
    """Boxes after an affine map. Glyphs seldom fill their corners, so the corners count only in part."""
    middles = (boxes[:, :2] + boxes[:, 2:]) / 2 @ matrix[:, :2].T + matrix[:, 2]
    reach = (boxes[:, 2:] - boxes[:, :2]) / 2 @ (np.abs(matrix[:, :2]) * [[1, 0.6], [0.6, 1]]).T
    return np.hstack([middles - reach, middles + reach])


def photographed(ink: Array, size: float, backgrounds: list[Array], random: Random) -> Array:
    """Dark ink on a background, with effects, blur and noise in proportion to letters `size` pixels tall."""
    if random.random() < 0.12:  # a scan
        grain = noise(len(ink), ink.shape[1], random) * random.uniform(0, 60)
        rough = cv2.GaussianBlur(ink + grain, (0, 0), size / 36)
        return (rough < random.uniform(45, 140)).astype(np.uint8) * 255
    return captured(painted(ink, size, backgrounds, random), size, random)


def painted(ink: Array, size: float, backgrounds: list[Array], random: Random) -> Array:
    """The sign itself. Its ground is about 1, and its ink about 0."""
    height, width = ink.shape
    style = random.random()
    alpha = ink.astype(np.float32) * (1 / 255)
    picture: Array = 1 + texture(backgrounds, height, width, random) * random.choice([0.05, 0.1, 0.3, 0.6])
    if style < 0.23:  # a shadow, a rim, or hollow letters
        reach = max(1, round(size * random.uniform(0.03, 0.08)))
        if style < 0.1:
            rim = np.roll(alpha, (random.randint(-reach, reach), random.randint(-reach, reach)), (0, 1))
        else:
            rim = cv2.dilate(alpha, np.ones((2 * reach + 1,) * 2, np.uint8))
        picture += rim * (random.uniform(-0.6, 1.8) - picture)
    fill: Array | float = random.uniform(0.6, 1.1) if 0.205 < style < 0.23 else 0.0
    if random.random() < 0.25:
        fill = fill + texture(backgrounds, height, width, random) * random.uniform(0.1, 0.7)
    picture += alpha * (fill - picture)
    return picture


def captured(picture: Array, size: float, random: Random) -> Array:
    """A `painted` sign through a camera, as `uint8`."""
    height, width = picture.shape
    if (blur := size * random.choice([0, 0.01, 0.02, 0.03, 0.05]) * random.uniform(0.7, 1.3)) > 0.35:
        picture = cv2.GaussianBlur(picture, (0, 0), blur)
    picture += noise(height, width, random) * random.choice([0.005, 0.02, 0.04, 0.08])
    gray = cv2.convertScaleAbs(picture, alpha=90, beta=70)
    if random.random() < 0.35 and (scale := random.uniform(11, 24) / size) < 1:
        small = cv2.resize(
            gray, (max(2, round(width * scale)), max(2, round(height * scale))), interpolation=cv2.INTER_AREA
        )
        encoded = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, random.randint(55, 95)])[1]
        gray = resized(np.asarray(cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE)), width, height)
    return gray


def patch_of(backgrounds: list[Array], random: Random, aspect: float) -> Array:
    """Some part of a text-free picture, about `aspect` times as wide as it is tall."""
    ground = random.choice(backgrounds)
    height = max(6, round(len(ground) * random.uniform(0.3, 1) ** 2))
    width = min(max(4, round(height * aspect)), ground.shape[1])
    top, left = random.randint(0, len(ground) - height), random.randint(0, ground.shape[1] - width)
    return ground[top : top + height, left : left + width]


def texture(backgrounds: list[Array], height: int, width: int, random: Random) -> Array:
    patch = cv2.resize(patch_of(backgrounds, random, width / height), (width, height))
    mean, deviation = cv2.meanStdDev(patch)
    return (patch.astype(np.float32) - mean.item()) * (0.4 / (deviation.item() + 12))


def noise(height: int, width: int, random: Random) -> Array:
    top, left = random.randint(0, len(_NOISE) - height), random.randint(0, _NOISE.shape[1] - width)
    return _NOISE[top : top + height, left : left + width]
