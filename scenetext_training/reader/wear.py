"""What makes real lettering hard to read: its making, its surroundings, and the camera."""

import math
from random import Random

import cv2
import numpy as np

from scenetext_core.geometry import Array
from scenetext_training.characters.augmentation import noise, texture


def worn(ink: Array, random: Random, is_print: bool) -> Array:
    """Flat lettering, at times bolder, or made of dots as tills print it and as lamps show it."""
    if (chance := random.random()) < 0.15:
        return cv2.dilate(np.pad(ink, 1), np.ones(random.choice([(2, 2), (2, 2), (1, 3), (3, 2)]), np.uint8))
    if chance > (0.75 if is_print else 0.98):
        pitch = random.choice([2, 3, 3])
        tall, long = (max(side // pitch, 1) for side in ink.shape)
        dots = cv2.resize(ink, (long, tall), interpolation=cv2.INTER_AREA)
        dot = np.ones((pitch, pitch), np.uint8)
        dot[0], dot[:, 0] = 0, random.random() < 0.4
        return np.kron(cv2.convertScaleAbs(dots, alpha=2.5, beta=0) * (dots > 60), dot)
    return ink


def printed(ink: Array, random: Random) -> Array:
    """On paper or a screen: 1 is the ground and 0 is black. Thermal print fades in streaks and patches."""
    height, width = ink.shape
    alpha = ink * np.float32(1 / 255)
    if random.random() < 0.5:
        cells = random.choice([(1, width // 2), (height // 3, width // 3), (3, width // 12)])
        alpha *= cv2.resize(noise(*cells, random) * random.uniform(0.1, 0.4) + 0.8, (width, height)).clip(
            0, 1
        )
    if random.random() < 0.1:  # a ruled line
        row = random.choice([0, 1, 2, height - 3, height - 2])
        alpha[row : row + 2] = np.arange(width) % random.choice([width, 8, 14]) > 2
    return 1 - alpha


def put_on_plate(picture: Array, outline: Array, grounds: list[Array], random: Random) -> None:
    """In place: the ground outside `outline` becomes another, or the outline gets a border, or both."""
    height, width = picture.shape
    if (chance := random.random()) < 0.7:
        beyond = texture(grounds, height, width, random) * random.uniform(0, 1) + random.uniform(-0.5, 1.6)
        np.copyto(picture, beyond, where=cv2.fillPoly(np.ones(picture.shape, np.uint8), [outline], 0) > 0)
    if chance > 0.4:
        cv2.polylines(picture, [outline], True, random.uniform(-0.2, 0.6), random.randint(1, 3))


def shaken(picture: Array, size: float, random: Random) -> Array:
    """At times crossed by a wire, or smeared by a moving camera. Letters are `size` pixels tall."""
    height, width = picture.shape
    if random.random() < 0.06:
        start, stop = [(random.randint(-20, width + 20), random.randint(-10, height + 10)) for _ in range(2)]
        cv2.line(picture, start, stop, random.uniform(0, 1.4), random.randint(1, 2))
    if random.random() < 0.1:
        reach, angle = size * random.uniform(0.06, 0.17), random.gauss(0, 0.8)
        x, y = round(reach * math.cos(angle)), round(reach * math.sin(angle))
        smear = np.zeros((2 * abs(y) + 1, 2 * abs(x) + 1), np.float32)
        cv2.line(smear, (abs(x) - x, abs(y) - y), (abs(x) + x, abs(y) + y), 1)
        return cv2.filter2D(picture, -1, smear / smear.sum())
    return picture


def exposed(gray: Array, size: float, random: Random) -> Array:
    """At times from far away, out of focus, unevenly lit, or so bright that strokes swell or shrink."""
    if (chance := random.random()) < 0.2:
        gray = _coarse(gray, random.uniform(6.5, 12) / size)
    elif chance < 0.28:
        gray = cv2.GaussianBlur(gray, (0, 0), size * random.uniform(0.05, 0.1))
    return _relit(gray, random, 0.25, 0.15)


def varied(strip: Array, tall: int, random: Random) -> Array:
    """A real crop, which was `tall` pixels high, as another camera might have taken it."""
    if (chance := random.random()) < 0.2 and tall > 24:
        strip = _coarse(strip, random.uniform(0.3, 0.7))
    elif chance > 0.85:
        strip = random.choice([cv2.erode, cv2.dilate])(strip, np.ones((2, 2), np.uint8))
    elif tall > 30:
        strip = cv2.convertScaleAbs(shaken(strip * np.float32(1 / 200), 24, random), alpha=200)
    return _relit(strip, random, 0.5, 0.25)


def _relit(gray: Array, random: Random, curved_share: float, shaded_share: float) -> Array:
    height, width = gray.shape
    if random.random() < curved_share:
        gray = cv2.normalize(gray, np.empty(0), 0, 255, cv2.NORM_MINMAX)
        gray = cv2.LUT(
            gray, (255 * (np.arange(256) / 255) ** math.exp(random.gauss(0, 0.5))).astype(np.uint8)
        )
    if random.random() < shaded_share:  # uneven light, or grain
        cells = random.choice([(2, 3), (4, 12), (height // 2, width // 2)])
        shade = np.frombuffer(random.randbytes(math.prod(cells)), np.uint8).reshape(cells)
        share = random.uniform(0.05, 0.2) * (2.5 if cells == (2, 3) else 1)
        gray = cv2.addWeighted(gray, 1 - share, cv2.resize(shade, (width, height)), share, 0)
    return gray


def _coarse(gray: Array, scale: float) -> Array:
    small = cv2.resize(gray, None, fx=min(scale, 1), fy=min(scale, 1), interpolation=cv2.INTER_AREA)
    return cv2.resize(small, gray.shape[::-1])
