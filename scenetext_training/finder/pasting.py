"""Real words on painted panels in the training photos, which alone show few kinds of lettering."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from scenetext_core.geometry import Array
from scenetext_training.finder.pictures import Example, turned
from scenetext_training.finder.truth import Truth
from scenetext_training.finder.views import FRAME
from scenetext_training.reader.real import RealCrop

PASTED_SETS = ("words-cased", "words-vintext")  # the others' words curve, or may be from `val` photos
TRIES = 24  # words for each picture; one that would cover another is left out


def pasted_words(
    photos: Sequence[Example], crops: Sequence[RealCrop], count: int, rng: np.random.Generator
) -> Iterator[Example]:
    words = [it.gray for it in crops if it.source in PASTED_SETS and 16 <= len(it.gray) <= it.gray.shape[1]]
    for _ in range(count if words else 0):
        photo = photos[int(rng.integers(len(photos)))]
        view = turned(photo, rng, rng.uniform(500, 1000) / max(photo.pixels.shape), FRAME)
        pixels, boxes = view.pixels.copy(), []
        is_taken = np.zeros(pixels.shape[:2], np.uint8)
        for outline in (*view.truth.words, *view.truth.ignored):
            cv2.fillPoly(is_taken, [outline.round().astype(np.int32)], (1,))
        for word in rng.integers(len(words), size=TRIES):
            if (box := _paste(words[word], pixels, is_taken, rng)) is not None:
                boxes.append(box)
        yield Example(
            view.source, pixels, view.truth + Truth(tuple(boxes), (), (), np.ones(len(boxes), bool))
        )


def _paste(word: Array, pixels: Array, is_taken: Array, rng: np.random.Generator) -> Array | None:
    """Returns the word's outline, or None if there is no room where it fell."""
    zoom = min(np.exp(rng.uniform(*np.log([11, 64]))) / len(word), 1.6)
    method = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
    word = cv2.resize(word, None, fx=zoom, fy=zoom, interpolation=method)
    height, width = word.shape
    panel = _panel(word, margin := int(rng.uniform(0.3, 0.9) * height), rng)
    angle = rng.uniform(-1, 1) * rng.choice([4, 15, 45], p=[0.5, 0.3, 0.2])
    size = np.array(panel.shape[1::-1])
    matrix = cv2.getRotationMatrix2D((size / 2).tolist(), angle, 1)
    span = np.ceil(np.abs(matrix[:, :2]) @ size).astype(int)
    if (room := is_taken.shape[::-1] - span).min() <= 0:
        return None
    matrix[:, 2] += (span - size) / 2
    left, top = corner = rng.integers(room)
    window = np.s_[top : top + span[1], left : left + span[0]]
    cover = cv2.warpAffine(np.ones(panel.shape[:2], np.float32), matrix, span.tolist())
    if is_taken[window][cover > 0].any():
        return None
    is_taken[window] |= cover > 0
    if rng.random() < 0.6:  # or else it has an edge, as a sign does
        cover = (2 * cv2.blur(cover, (margin, margin), borderType=cv2.BORDER_CONSTANT) - 1).clip(0, 1)
    panel = cv2.warpAffine(panel, matrix, span.tolist(), borderMode=cv2.BORDER_REPLICATE)
    pixels[window] = (pixels[window] + cover[..., None] * (panel - pixels[window])).clip(0, 255)
    box = np.array([(0, 0), (width, 0), (width, height), (0, height)]) + margin - 0.5
    return box @ matrix[:, :2].T + matrix[:, 2] + 0.5 + corner


def _panel(word: Array, margin: int, rng: np.random.Generator) -> Array:
    """In color, with a margin that fades from the word's border into its ground."""
    ground = np.median(np.concatenate([word[0], word[-1], word[:, 0], word[:, -1]]))
    outside = np.pad(np.zeros_like(word), margin, constant_values=1)
    nearness = np.exp(-cv2.distanceTransform(outside, cv2.DIST_L2, 3) / (0.05 * len(word)))
    gray = (
        ground + nearness * (np.pad(word, margin, mode="edge") - ground) + rng.normal(0, 1.5, outside.shape)
    )
    ink = np.abs(gray - ground) / (np.abs(word - ground).max() + 1)
    ground_tint, ink_tint = rng.normal(0, rng.uniform(0, 45), (2, 3))
    return (gray[..., None] + ground_tint + ink[..., None] * (ink_tint - ground_tint)).astype(np.float32)
