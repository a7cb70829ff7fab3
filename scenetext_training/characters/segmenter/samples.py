"""Endless strips of line for the segmenter: rendered ones, and words from the training photos."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random

import cv2
import numpy as np

from scenetext_core.datasets.photos import LabeledPhoto
from scenetext_core.datasets.rendering.lettering import JOINED_SCRIPTS, letter
from scenetext_core.datasets.rendering.scenes import installed_scripts
from scenetext_core.datasets.rendering.words import random_text, vocabulary
from scenetext_core.geometry import Array, box_around, outline_size, straighten
from scenetext_core.reading.cut_and_match.segmenter import HEIGHT
from scenetext_core.recognition.alphabets import DIGITS, LATIN, PUNCTUATION, SCRIPTS, THAI_DIGITS
from scenetext_core.recognition.crops import dark_on_light, resized, to_gray
from scenetext_training.characters.augmentation import (
    EM,
    LETTER_HEIGHT,
    BoxedLine,
    moved_boxes,
    patch_of,
    photographed,
    thickened,
)
from scenetext_training.characters.sources import PHOTO_SETS, Sources, full_pixels, pick_font

WIDTH = 128
_FINE = 1.5  # strips are drawn this much larger, and then reduced
_SHARES = {
    "latin": 46, "thai": 16, "korean": 4, "chinese": 2, "japanese": 1, "cyrillic": 1,
    "arabic": 1, "devanagari": 1, "bengali": 1, "boxed photo": 12, "photo": 12, "clutter": 3,
}  # fmt: skip


@dataclass(frozen=True, eq=False)
class Strip:
    """Without `has_boxes`, only the script is known."""

    line: BoxedLine
    script: int
    extent: Array  # the box round all of the text
    has_boxes: bool = True


def strips(sources: Sources, random: Random) -> Iterator[Strip]:
    photos = [photo for name in PHOTO_SETS for photo in sources.photos(name)]
    words = [strip for photo in photos for strip in _words(photo)]
    pools = {
        "boxed photo": [strip for strip in words if strip.has_boxes],
        "photo": [strip for strip in words if not strip.has_boxes],
    }
    kinds = [*installed_scripts(), "cyrillic", "clutter", *(kind for kind in pools if pools[kind])]
    while True:
        kind = random.choices(kinds, [_SHARES[kind] for kind in kinds])[0]
        if kind == "clutter":
            gray = resized(patch_of(sources.backgrounds, random, 3), WIDTH, HEIGHT)
            line = BoxedLine(gray, [], np.zeros((0, 4)), np.zeros(0, bool))
            yield Strip(line, SCRIPTS.index("other"), np.array([0, 0, WIDTH, HEIGHT]))
        elif kind in pools:
            yield _framed(random.choice(pools[kind]), None, random)
        elif strip := _rendered(kind, sources, random):
            yield _framed(strip, sources.backgrounds, random)


def _rendered(kind: str, sources: Sources, random: Random) -> Strip | None:
    """None if the font that was drawn has none of the text."""
    script = "latin" if kind == "cyrillic" else kind
    font = pick_font(sources.fonts(script), random)
    if not (text := font.covered(_text(kind, random))).strip():
        return None
    spacing = random.choice([-0.04, -0.02, 0, 0, 0, 0, 0.02, 0.05, 0.12, random.uniform(0.15, 0.7)])
    spacing *= 0.4 if script == "thai" else 1
    text = text if font.has_lower_case else text.upper()
    lettering = letter(text, script, font, EM, spacing, word_gap=random.uniform(0.22, 0.55))
    line = thickened(BoxedLine.of(lettering), random)
    left, top, width, height = cv2.boundingRect(line.pixels)
    extent = np.array([left, top, left + width, top + height])
    return Strip(
        line, SCRIPTS.index(kind if kind in SCRIPTS else "other"), extent, kind not in JOINED_SCRIPTS
    )


def _text(kind: str, random: Random) -> str:
    if kind == "latin":
        text = " ".join(_latin_word(random) for _ in range(random.choice([1, 1, 2, 3, 4])))[:14]
        return random.choice([str.upper, str.upper, str.title, str.title, str.lower])(text)
    if kind == "thai":
        words = random.choices(vocabulary("thai"), k=random.randint(1, 4))
        if random.random() < 0.1:
            words.insert(1, " " + "".join(random.choices(random.choice([DIGITS, THAI_DIGITS]), k=3)) + " ")
        text = "".join(word + random.choice(["", "", "", " "]) for word in words)
        # Sara am is read as its two parts: a ring, which goes under any tone mark, and sara aa.
        return re.sub("([่-๋]?)ำ", r"ํ\1า", text)[:20]
    if kind == "cyrillic":
        text = "".join(random.choices("абвгдежзиийклнопртуфцчшыюяλπσδθξ", k=8))
        return random.choice([str.upper, str.lower])(text)
    text = random_text(np.random.default_rng(random.getrandbits(32)), kind, random.randint(1, 3))
    return text if kind in JOINED_SCRIPTS else text[:7]


def _latin_word(random: Random) -> str:
    chance = random.random()
    if chance < 0.12:
        word = "".join(random.choices(DIGITS, k=random.randint(1, 5)))
    elif chance < 0.2:
        word = "".join(random.choices(LATIN, k=random.randint(1, 6)))
    else:
        word = random.choice(vocabulary("latin"))[: random.choice([2, 3, 4, 6, 10, 10])]
    if random.random() < 0.2:
        at = random.choice([len(word), random.randint(0, len(word))])
        word = word[:at] + random.choice(PUNCTUATION + "....,,--':") + word[at:]
    return word


def _words(photo: LabeledPhoto) -> Iterator[Strip]:
    """Each word with some of its surroundings, 40 pixels tall."""
    pixels = full_pixels(photo)
    for word in photo.labels or ():
        is_latin = word.text.isascii()
        if word.ignored or not word.text or not (is_latin or all("가" <= it <= "힣" for it in word.text)):
            continue
        _, (across, down), degrees = cv2.minAreaRect(word.polygon.astype(np.float32))
        angle = (
            math.radians(degrees + 90 * (down > across)) if len(word.text) > 1 and not photo.characters else 0
        )
        box = box_around(word.polygon, angle)
        length, thickness = outline_size(box)
        if min(length, thickness) < 8:
            continue
        along, downward = (box[1] - box[0]) / length, (box[3] - box[0]) / thickness
        wider = box + np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) @ [along, downward] * 0.3 * thickness
        gray, scale = to_gray(straighten(pixels, wider, 64)), 40 / thickness
        members = [
            it
            for it in photo.characters or ()
            if cv2.pointPolygonTest(box.astype(np.float32), it.polygon.mean(axis=0).tolist(), False) > 0
        ]
        boxes = np.array([(it.polygon[[0, 2]] - wider[0]).ravel() * scale for it in members]).reshape(-1, 4)
        has_boxes = len(members) == len(word.text) and not any(it.ignored for it in members)
        line = BoxedLine(gray, [it.text for it in members], boxes, np.zeros(len(members), bool))
        extent = np.array([12, 12, gray.shape[1] - 12, 52])
        yield Strip(line, SCRIPTS.index("latin" if is_latin else "other"), extent, has_boxes)


def _framed(strip: Strip, backgrounds: list[Array] | None, random: Random) -> Strip:
    """As a detector or a person might crop it. With `backgrounds`, it is bare ink, to be photographed."""
    width, height = round(WIDTH * _FINE), round(HEIGHT * _FINE)
    left, top, right, bottom = strip.extent.tolist()
    tall = max(bottom - top, 16) / height / min(random.uniform(0.5, 1.1), random.uniform(0.8, 1.04))
    scale = np.array([math.exp(random.gauss(0, 0.22)), 1]) / tall
    long = (right - left) * scale[0]
    start = random.uniform(10, 26) - random.uniform(0, max(long - width + 30, 0))
    middle = (max(start, 0) + min(start + long, width)) / 2
    spare = max(height - (bottom - top) * scale[1], 3)
    slope = random.gauss(0, random.choice([0.1, 0.6])) * spare / max(min(long, width), 40)
    slant = random.gauss(0, random.choice([0.03, 0.16]))
    linear = np.array([[1, slant - slope], [slope, 1]]) * scale
    source = np.array([left + (middle - start) / scale[0], (top + bottom) / 2])
    matrix = np.column_stack(
        [linear, (middle, height / 2 + random.uniform(-0.35, 0.35) * spare) - linear @ source]
    )
    border = cv2.BORDER_CONSTANT if backgrounds else cv2.BORDER_REPLICATE
    gray = cv2.warpAffine(strip.line.pixels, matrix, (width, height), borderMode=border)
    if backgrounds:
        if random.random() < 0.3:  # the edges of neighboring lines
            pitch = (bottom - top) * scale[1] * random.uniform(1.05, 1.35) * random.choice([-1, 1])
            beside = matrix + np.array([[0, 0, random.uniform(-40, 40)], [0, 0, pitch]])
            gray = np.maximum(gray, cv2.warpAffine(strip.line.pixels, beside, (width, height)))
        gray = photographed(gray, LETTER_HEIGHT * scale[1], backgrounds, random)
    gray = cv2.resize(gray, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)
    ends = [
        round((start - random.uniform(0, 12)) / _FINE),
        round((start + long + random.uniform(0, 12)) / _FINE),
    ]
    first, last = max(ends[0], 0), min(max(ends[1], ends[0] + 2), WIDTH)
    if random.random() < 0.7:  # the segmenter pads a line with its end columns
        gray = np.pad(dark_on_light(gray[:, first:last]), ((0, 0), (first, WIDTH - last)), mode="edge")
    gray = 255 - gray if random.random() < 0.12 else gray
    line = replace(strip.line, pixels=gray, boxes=moved_boxes(strip.line.boxes, matrix) / _FINE)
    return replace(strip, line=line, extent=np.array([first, 0, last, HEIGHT]))
