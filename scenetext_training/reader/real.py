"""The real words and grounds that the reader learns from. Only `train` splits are opened."""

import io
import math
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from scenetext_core.datasets.crops import read_crop_set
from scenetext_core.files import write_whole
from scenetext_core.geometry import Array, box_around, outline_size, straighten
from scenetext_core.reading.ctc.network import transcribe
from scenetext_core.reading.ctc.symbols import spell
from scenetext_core.recognition.crops import resized, to_gray
from scenetext_core.recognition.line_strips import HEIGHT, strip_width
from scenetext_training.characters.sources import Sources, full_pixels

WORD_SETS = ("words-cased", "words-totaltext", "words-icdar2015", "words-vintext")
PHOTO_SETS = ("icdar2013", "korean", "totaltext")

_CLEAR_GAIN = 0.35  # in the likeness, from 0 to 1, of a reading to its label


class RealCrop(NamedTuple):
    """`source` is one of `WORD_SETS`, or "photos", "characters", "hangul" or "ground"."""

    source: str
    gray: Array
    text: str


class RealCrops(NamedTuple):
    training: list[RealCrop]
    calibration: list[RealCrop]  # words that the network never learns from


def real_crops(data: Path, pool: Path) -> RealCrops:
    """Decoded once, and kept in the file `pool` for a run that resumes."""
    if not pool.exists():
        sources, grays, texts = zip(*_decoded(data), strict=True)
        np.savez(
            buffer := io.BytesIO(),
            sources=sources,
            texts=texts,
            shapes=[gray.shape for gray in grays],
            pixels=np.concatenate([gray.ravel() for gray in grays]),
        )
        write_whole(pool, buffer.getvalue())
    with np.load(pool, allow_pickle=False) as kept:
        pieces = np.split(kept["pixels"], kept["shapes"].prod(axis=1).cumsum()[:-1])
        pictures = map(np.reshape, pieces, kept["shapes"], strict=True)
        columns = kept["sources"].tolist(), pictures, kept["texts"].tolist()
    crops = RealCrops([], [])
    for number, crop in enumerate(map(RealCrop, *columns, strict=True)):
        # One run of twenty in forty, since neighbors come from one photo.
        is_kept_out = crop.source in WORD_SETS and number // 20 % 40 == 0
        (crops.calibration if is_kept_out else crops.training).append(crop)
    return crops


def sign_words(crops: Sequence[RealCrop]) -> list[str]:
    """The English labels, in small letters and with their repeats."""
    texts = (crop.text for crop in crops if crop.source not in ("words-vintext", "characters"))
    return [text.lower() for text in texts if text.isascii() and text.isalpha()]


def word_crops(data: Path, sets: Sequence[str]) -> Iterator[RealCrop]:
    for name in sets:
        folder = data / "crops" / name / "train"
        for crop in read_crop_set(folder if folder.is_dir() else folder.with_suffix(".zip")).crops:
            pixels = cv2.imdecode(np.frombuffer(crop.file.read(), np.uint8), cv2.IMREAD_COLOR_RGB)
            if pixels is not None and _is_level(gray := _upright(to_gray(pixels), crop.label), crop.label):
                yield RealCrop(name, _reduced(gray), crop.label)


def _decoded(data: Path) -> Iterator[RealCrop]:
    yield from word_crops(data, WORD_SETS)
    sources = Sources(data)
    yield from (RealCrop("characters", _reduced(crop), label) for crop, label in sources.latin_crops)
    yield from _photographed_words(sources)
    yield from (RealCrop("ground", gray, "") for gray in sources.backgrounds)


def _photographed_words(sources: Sources) -> Iterator[RealCrop]:
    for photo in (*sources.photos("icdar2013"), *sources.photos("korean")):
        pixels = full_pixels(photo)
        for word in photo.labels or ():
            if word.ignored or not word.text:
                continue
            degrees = cv2.minAreaRect(word.polygon.astype(np.float32))[2]
            box = box_around(word.polygon, math.radians((degrees + 45) % 90 - 45))
            if min(outline_size(box)) < 8:
                continue
            crop = straighten(pixels, box, HEIGHT)
            if all("가" <= letter <= "힣" for letter in word.text):
                yield RealCrop("hangul", to_gray(crop), "")
            elif _is_level(crop, word.text):
                yield RealCrop("photos", to_gray(crop), word.text)


def _upright(gray: Array, text: str) -> Array:
    """Some words lie sideways or upside down. They are turned if the shipped reader then reads far more."""

    def likeness(view: Array) -> float:
        found = transcribe(resized(view, strip_width(view.shape[1] / len(view)), HEIGHT)).guesses
        return SequenceMatcher(None, "".join(it.text for it in found).lower(), text.lower()).ratio()

    if len(text) < 3 or (as_it_lies := likeness(gray)) > 1 - _CLEAR_GAIN:
        return gray
    turned = max((np.rot90(gray, quarters).copy() for quarters in (1, 2, 3)), key=likeness)
    return turned if likeness(turned) > as_it_lies + _CLEAR_GAIN else gray


def _is_level(pixels: Array, text: str) -> bool:
    """Whether the reader can spell it, and the crop is too wide for it to be lying on its side."""
    symbols = spell(text)
    return symbols is not None and pixels.shape[1] / len(pixels) > min(0.17 * len(symbols), 0.9)


def _reduced(gray: Array) -> Array:
    return resized(gray, max(1, gray.shape[1] * HEIGHT // len(gray)), HEIGHT) if len(gray) > HEIGHT else gray
