"""The finder's training pictures: labeled photos, turned copies of them, and rendered scenes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import cycle, islice
from pathlib import Path
from typing import cast

import cv2
import numpy as np

from scenetext_core.datasets.fonts import Font
from scenetext_core.datasets.photos import LabeledPhoto
from scenetext_core.datasets.rendering.documents import article
from scenetext_core.datasets.rendering.scenes import (
    SURFACES,
    Scene,
    installed_scripts,
    random_scene,
    text_free,
)
from scenetext_core.geometry import Array, outline_edges, outline_from_edges, outline_size
from scenetext_core.localization.neural.settings import NeuralSettings
from scenetext_core.localization.regions.measurement import regions_in
from scenetext_core.localization.regions.planes import Planes, working_pixels
from scenetext_core.localization.regions.regions import Regions
from scenetext_core.localization.settings import PRESETS
from scenetext_training.finder.sets import LABELED_BY_LINE, SETS, SPLIT_WITHIN_WORDS, photos_of
from scenetext_training.finder.truth import Link, Truth, truth_from_labels
from scenetext_training.job import Job

HELD_BACK = 7  # one training photo in this many is kept from the networks, to fit thresholds and confidence
VIEW_SIZE = (800, 608)
TUNED = cast(NeuralSettings, PRESETS["tuned"])
RENDERED_MARGIN = 0.07  # people draw boxes a little loosely, and the renderer does not


@dataclass(frozen=True, eq=False)
class Example:
    source: str  # the set that its photo is from, or "rendered"
    pixels: Array
    truth: Truth

    def __post_init__(self) -> None:
        self.pixels.flags.writeable = False

    @cached_property
    def regions(self) -> Regions:
        """As the neural finder finds them."""
        return regions_in(Planes(self.pixels), TUNED)


def training_photos(
    data: Path, held_back: bool, sets: Sequence[str] = SETS, side: int = 1024
) -> list[Example]:
    return [
        as_example(name, photo, side)
        for name in sets
        for place, photo in enumerate(photos_of(data, name))
        if (place % HELD_BACK == 3) == held_back
    ]


def views_of(
    job: Job, photos: Sequence[Example], rng: np.random.Generator, turns: int, scenes: int = 0
) -> Iterator[Example]:
    """The photos, then each of them turned so many times, then so many rendered scenes."""
    yield from photos
    yield from (turned(photo, rng) for photo in islice(cycle(photos), job.scaled(turns * len(photos))))
    yield from rendered(photos, job.scaled(scenes), rng)


def as_example(source: str, photo: LabeledPhoto, side: int = 1024) -> Example:
    picture = photo.picture()
    pixels = working_pixels(picture, side)
    scale = np.array([[pixels.shape[1] / picture.width, 0, 0], [0, pixels.shape[0] / picture.height, 0]])
    truth = truth_from_labels(
        photo.labels or (), source not in LABELED_BY_LINE, source not in SPLIT_WITHIN_WORDS
    )
    return Example(source, pixels, truth.moved(scale))


def turned(
    example: Example, rng: np.random.Generator, zoom: float | None = None, frame: Sequence[int] = VIEW_SIZE
) -> Example:
    """A part of the picture, no larger than `frame`, turned, sheared, zoomed and in other light."""
    angle = np.radians(rng.uniform(-1, 1) * rng.choice([4, 15, 45, 90], p=[0.3, 0.3, 0.27, 0.13]))
    zoom = zoom or np.exp(rng.uniform(-0.7, 0.4))
    shear = np.eye(2) + rng.normal(0, [[0.12, 0.1], [0.03, 0.08]]).clip(-0.3, 0.3)
    linear = zoom * np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]) @ shear
    full = np.array(example.pixels.shape[1::-1])
    size = np.minimum(frame, 1.1 * zoom * np.abs([np.cos(angle), np.sin(angle)]) @ [full, full[::-1]]).astype(
        int
    )
    words = example.truth.words
    focus = words[rng.integers(len(words))].mean(axis=0) if words else full / 2
    slack = np.maximum(full - size / zoom, 0) / 2
    center = np.clip(focus + rng.uniform(-0.3, 0.3, 2) * size / zoom, full / 2 - slack, full / 2 + slack)
    matrix = np.column_stack([linear, size / 2 - linear @ center])
    on_centers = np.column_stack([linear, matrix[:, 2] + linear.sum(axis=1) / 2 - 0.5])
    pixels = cv2.GaussianBlur(example.pixels, (0, 0), 0.4 / zoom) if zoom < 0.8 else example.pixels
    pixels = cv2.warpAffine(pixels, on_centers, size.tolist(), borderValue=cv2.mean(pixels)[:3])
    return Example(example.source, _relit(pixels, rng), example.truth.moved(matrix))


def _relit(pixels: Array, rng: np.random.Generator) -> Array:
    levels = np.linspace(0, 1, 256)[:, None] ** np.exp(rng.normal(0, 0.25) + rng.normal(0, 0.08, 3))
    contrast = rng.uniform(0.25, 1) if rng.random() < 0.35 else 1
    levels = levels * contrast + rng.uniform(0, 1 - contrast)
    table = (255 * (1 - levels if rng.random() < 0.2 else levels)).round().astype(np.uint8)
    pixels = cv2.LUT(pixels, table[None])
    if rng.random() < 0.4:
        pixels = np.ascontiguousarray(pixels[..., rng.permutation(3)])
    if rng.random() < 0.15:
        pixels = cv2.GaussianBlur(pixels, (0, 0), rng.uniform(0.6, 1.6))
    return pixels


def rendered(
    photos: Sequence[Example], count: int, rng: np.random.Generator, latin_fonts: Sequence[Font] = ()
) -> Iterator[Example]:
    """Rendered text on rendered walls and on photos, with some pages of print and some bare walls."""
    scripts = installed_scripts() + ("latin",) * (5 if latin_fonts else 0)  # so that those fonts are seen
    scene = partial(random_scene, scripts=scripts, latin_fonts=latin_fonts)
    for place in range(count):
        seed = int(rng.integers(10**6, 10**9))  # apart from the seeds of samples and of held-out scenes
        if place % 12 == 0:
            wall = text_free(seed, list(SURFACES)[place // 12 % len(SURFACES)], (640, 480))
            yield Example("rendered", wall, truth_from_labels([], by_word=True))
        elif place % 60 == 1:
            yield from_scene(
                article(seed, rows=22, scale=0.6, width=800, script=str(rng.choice(installed_scripts())))
            )
        elif place % 2:
            yield from_scene(scene(seed))
        else:
            photo = turned(photos[int(rng.integers(len(photos)))], rng)
            avoid = [*photo.truth.words, *photo.truth.ignored]
            added = from_scene(scene(seed, background=photo.pixels, avoid=avoid))
            yield Example(photo.source, added.pixels, photo.truth + added.truth)


def screenshots(count: int, rng: np.random.Generator) -> Iterator[Example]:
    """Text in flat colors with no noise, as computers draw it. Its texture is like that of no photo."""
    for place in range(count):
        scene = random_scene(int(rng.integers(10**6, 10**9)), ["latin"] if place % 3 else installed_scripts())
        colors = np.array([rng.uniform(0, 70, 3), rng.uniform(170, 280, 3)]).clip(0, 255)
        ink, ground = rng.permutation(colors if place % 2 else colors[:, [0, 0, 0]])
        cover = cv2.GaussianBlur(scene.mask.astype(np.float32), (0, 0), rng.uniform(0.3, 0.9))[..., None]
        yield Example("rendered", (ground + cover * (ink - ground)).astype(np.uint8), from_scene(scene).truth)


def static(count: int, rng: np.random.Generator) -> Iterator[Example]:
    """Noise of coarse and fine grain, whose blobs are as sharp and as evenly sized as letters."""
    for place in range(count):
        grain = rng.normal(128, rng.uniform(30, 120), (64, 64, 3 if place % 2 else 1)).clip(0, 255)
        side = int(64 * rng.uniform(1, 5))
        pixels = cv2.resize(
            grain.astype(np.uint8).repeat(3 // grain.shape[2], 2), (side, side), None, 0, 0, cv2.INTER_CUBIC
        )
        yield Example("rendered", pixels, truth_from_labels([], by_word=True))


def close_ups(photos: Sequence[Example], count: int, rng: np.random.Generator) -> Iterator[Example]:
    """Lone characters, and words that fill or touch the frame, which the photos seldom show."""
    for place in range(count // 4):
        seed, scripts = int(rng.integers(10**6, 10**9)), ["latin"] if place % 3 else installed_scripts()
        lone = from_scene(random_scene(seed, scripts, layouts=["single"]))
        photo = photos[int(rng.integers(len(photos)))]
        yield from (lone if place % 2 else _close_up(lone, rng), _close_up(lone, rng), _close_up(photo, rng))
        yield (
            _close_up(photo, rng, is_anywhere=True)
            if place % 2
            else _close_up(from_scene(random_scene(seed, installed_scripts())), rng)
        )


def lone_characters(count: int, rng: np.random.Generator) -> Iterator[Example]:
    """In the photos, a large shape that stands alone is nearly always clutter."""
    for place in range(count):
        scene = random_scene(int(rng.integers(10**6, 10**9)), ["latin"], layouts=["single"], size=(400, 300))
        yield _close_up(from_scene(scene), rng) if place % 4 else from_scene(scene)


def _close_up(example: Example, rng: np.random.Generator, is_anywhere: bool = False) -> Example:
    """A crop round one of the taller words, or anywhere, so that size alone proves nothing."""
    full, words = np.array(example.pixels.shape[1::-1]), example.truth.words
    if is_anywhere or not words:
        corner = rng.uniform(0, 0.7, 2) * full
        low, high = corner, corner + rng.uniform(0.1, 0.3, 2) * full
    else:
        heights = np.array([outline_size(word)[1] for word in words])
        chosen = rng.choice(len(words), p=heights**2 / (heights**2).sum())
        room = heights[chosen] * (rng.choice([0, 0.15, 0.5, 2]) * rng.uniform(0.3, 1, (2, 2)) - 0.06)
        low, high = words[chosen].min(axis=0) - room[0], words[chosen].max(axis=0) + room[1]
    left, top = low = low.clip(0, full - 8).astype(int)
    right, bottom = high = high.clip(low + 8, full).astype(int)
    size = np.ceil((high - low) * min(rng.uniform(400, 800) / (high - low).max(), 8)).astype(int)
    pixels = cv2.resize(example.pixels[top:bottom, left:right], size.tolist(), interpolation=cv2.INTER_CUBIC)
    zoom = size / (high - low)
    return Example(
        example.source,
        _relit(pixels, rng),
        example.truth.moved(np.column_stack([np.diag(zoom), -low * zoom])),
    )


def from_scene(scene: Scene) -> Example:
    words: list[Array] = []
    follows = []
    for line in scene.lines:
        follows += [Link(len(words) + k, len(words) + k + 1, True) for k in range(len(line.words) - 1)]
        for top, bottom in map(outline_edges, line.words):
            up = RENDERED_MARGIN * (top - bottom)
            words.append(outline_from_edges(top + up, bottom - up))
    return Example(
        "rendered", scene.pixels, Truth(tuple(words), tuple(follows), (), np.ones(len(words), bool))
    )
