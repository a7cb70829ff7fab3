"""What the neural finder's networks learn from: pictures as its first look and its closer looks show them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from scenetext_core.datasets.fonts import Font
from scenetext_core.datasets.rendering.documents import article, receipt, table
from scenetext_core.datasets.rendering.scenes import installed_scripts
from scenetext_core.geometry import outline_size
from scenetext_training.finder.pictures import (
    Example,
    close_ups,
    from_scene,
    lone_characters,
    rendered,
    turned,
    views_of,
)
from scenetext_training.job import Job
from scenetext_training.reader.fonts import google_fonts

PHOTO_SIDE = 1280  # at which the training photos are held
FRAME = (640, 480)
# For every ten photos: turned copies, details, rendered scenes, close-ups, lone characters, documents.
TURNS, DETAILS, SCENES, CLOSE_UPS, LONE, DOCUMENTS = 30, 14, 10, 7, 7, 9


def neural_views(
    photos: Sequence[Example], amount: float, web_fonts: Path, rng: np.random.Generator
) -> Iterator[Example]:
    """About nine views for each of `amount` times as many photos."""
    count = max(round(amount * len(photos)), 1)
    order = rng.permutation(len(photos))

    def drawn(tenths: int) -> Iterator[Example]:
        return (photos[order[place % len(photos)]] for place in range(max(count * tenths // 10, 1)))

    yield from (_from_afar(photo, rng) for photo in drawn(10))
    for photo in drawn(TURNS):
        side = np.exp(rng.uniform(*np.log([380, 1400])))
        yield _degraded(turned(photo, rng, side / max(photo.pixels.shape), FRAME), rng)
    yield from (_degraded(_detail(photo, rng), rng) for photo in drawn(DETAILS))
    sign_fonts = [*google_fonts("plain", web_fonts), *google_fonts("varied", web_fonts)]
    yield from rendered(photos, max(count * SCENES // 10, 2), rng, sign_fonts)
    yield from close_ups(photos, max(count * CLOSE_UPS // 10, 4), rng)
    yield from lone_characters(max(count * LONE // 10, 1), rng)
    yield from documents(max(count * DOCUMENTS // 10, 1), rng, google_fonts("print", web_fonts))


def scoring_views(job: Job, photos: Sequence[Example], rng: np.random.Generator) -> Iterator[Example]:
    """Whole pictures, for the line score. The finder chooses its own looks at these."""
    yield from views_of(job, photos, rng, turns=2, scenes=100)
    yield from close_ups(photos, job.scaled(200, least=4), rng)
    yield from lone_characters(job.scaled(400), rng)
    yield from documents(job.scaled(160), rng)


def documents(count: int, rng: np.random.Generator, till_fonts: Sequence[Font] = ()) -> Iterator[Example]:
    """Receipts, tables and pages, whose capitals are from 4 to 30 pixels high. Some lie on their side."""
    for place in range(count):
        seed, scale = int(rng.integers(10**6, 10**9)), np.exp(rng.uniform(*np.log([0.24, 1.7])))
        rows = int(np.clip(11 / scale, 8, 16))
        if place % 4 < 2:
            scene = receipt(seed, rows=rows, scale=scale, till_fonts=till_fonts if place % 4 else ())
        elif place % 4 == 2:
            scene = table(seed, rows=rows, scale=scale, width=640)
        else:
            script = "latin" if rng.random() < 0.7 else str(rng.choice(installed_scripts()))
            scene = article(
                seed, rows=rows - 2, scale=scale, width=int(rng.integers(440, 800)), script=script
            )
        example = from_scene(scene)
        yield turned(example, rng, 1, FRAME) if rng.random() < 0.15 else example


def _from_afar(photo: Example, rng: np.random.Generator) -> Example:
    size = np.array(photo.pixels.shape[1::-1])
    small = np.maximum(size * round(FRAME[0] * rng.uniform(0.85, 1.15)) // size.max(), 1)
    pixels = cv2.resize(photo.pixels, small.tolist(), interpolation=cv2.INTER_AREA)
    return Example(photo.source, pixels, photo.truth.moved(np.column_stack([np.diag(small / size), [0, 0]])))


def _detail(photo: Example, rng: np.random.Generator) -> Example:
    """A small window, mostly round one of the smaller words, and otherwise anywhere."""
    size, words = np.array(photo.pixels.shape[1::-1]), photo.truth.words
    middle, zoom = rng.random(2) * size, np.exp(rng.uniform(0, 0.7))
    if words and rng.random() < 0.7:
        odds = np.array([outline_size(word)[1] for word in words]) ** -1.5
        middle = words[rng.choice(len(words), p=odds / odds.sum())].mean(axis=0)
    span = np.minimum(rng.uniform((128, 96), (400, 300)) / zoom, size).astype(int)
    left, top = corner = np.clip(middle - rng.uniform(0.25, 0.75, 2) * span, 0, size - span).astype(int)
    shown = (span * zoom).astype(int)
    pixels = photo.pixels[top : top + span[1], left : left + span[0]]
    pixels = cv2.resize(pixels, shown.tolist(), interpolation=cv2.INTER_CUBIC)
    matrix = np.column_stack([np.diag(shown / span), -corner * shown / span])
    return Example(photo.source, pixels, photo.truth.moved(matrix))


def _degraded(view: Example, rng: np.random.Generator) -> Example:
    """At times shaken, and at times compressed hard."""
    pixels = view.pixels
    if rng.random() < 0.08:
        pixels = cv2.blur(pixels, (int(rng.choice([3, 5])), 1))
    if rng.random() < 0.2:
        _, jpeg = cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(30, 80))))
        pixels = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))
    return replace(view, pixels=pixels)
