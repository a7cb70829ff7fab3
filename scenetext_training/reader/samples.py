"""Endless batches of strips, real and rendered, each batch of one width."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from scenetext_core.datasets.rendering.lettering import JOINED_SCRIPTS, letter
from scenetext_core.geometry import Array
from scenetext_core.reading.ctc.symbols import NO_TEXT, OTHER_SCRIPT, READABLE, UPSIDE_DOWN, Symbol, spell
from scenetext_core.recognition.line_strips import network_input
from scenetext_training.characters.augmentation import patch_of
from scenetext_training.reader.fonts import pick_font, shows_small_letters
from scenetext_training.reader.framing import EM, framed_crop, framed_lettering
from scenetext_training.reader.patterns import pattern
from scenetext_training.reader.real import RealCrop, sign_words
from scenetext_training.reader.texts import NEAR_LATIN, in_latin_letters, text_of

# Each kind's share of the strips, in percent.
REAL = {
    "words-totaltext": 10, "words-vintext": 14, "words-icdar2015": 4.5, "words-cased": 2, "photos": 1.5,
    "characters": 2, "hangul": 0.7, "ground": 1.5,
}  # fmt: skip
RENDERED = {
    "english": 16, "thai": 24, "european": 6.5, "vietnamese": 3.5, "prose": 1.3, "receipt": 3.5, "number": 3,
    "code": 2, "display": 0.4,
}  # fmt: skip
UNREADABLE = {
    "cyrillic": 2, "greek": 1.5, "korean": 0.5, "chinese": 0.8, "japanese": 0.3, "hebrew": 0.3, "arabic": 0.3,
    "devanagari": 0.35, "bengali": 0.35,
}  # fmt: skip
BATCH_PIXELS = 5120  # the widths of a batch's strips, together
_PATTERN_SHARE = 0.8
_UPSIDE_DOWN_SHARE = 0.035
_ALIKE_UPSIDE_DOWN = set("0689HINOSXZMWlnuodpbqsxz1-.,:/ ")
_USES = 3  # of each lettering, on average: framing one again costs less than drawing another
_KEPT = 3000  # letterings of each kind
_MOST_CHARACTERS = 30


class Sample(NamedTuple):
    """`symbols` is None if it is not to be spelled. A label that `lacks_signs` may omit them, and spaces."""

    pixels: Array
    symbols: Sequence[Symbol] | None
    look: int
    band: Array | None = None
    lacks_signs: bool = False


def batches(crops: Sequence[RealCrop], web_fonts: Path, random: Random) -> Iterator[list[Sample]]:
    return by_width((_at_times_turned(it, random) for it in _strips(crops, web_fonts, random)), random)


def by_width(samples: Iterator[Sample], random: Random) -> Iterator[list[Sample]]:
    """In batches, and as a network takes them."""
    waiting = defaultdict[int, list[Sample]](list)
    for sample in samples:
        # Reading takes a strip's border for its ground, which is at times wrong.
        pixels = network_input(sample.pixels) * (-1 if random.random() < 0.05 else 1)
        width = pixels.shape[1]
        waiting[width].append(sample._replace(pixels=pixels))
        if len(waiting[width]) * width >= BATCH_PIXELS:
            yield waiting.pop(width)


def _strips(crops: Sequence[RealCrop], web_fonts: Path, random: Random) -> Iterator[Sample]:
    real = {source: [crop for crop in crops if crop.source == source] for source in REAL}
    grounds, words = [crop.gray for crop in real["ground"]], sign_words(crops)
    shares = {source: share for source, share in REAL.items() if real[source]} | RENDERED | UNREADABLE
    shares["pattern"] = _PATTERN_SHARE
    kinds, totals = list(shares), list(accumulate(shares.values()))
    drawn = defaultdict[str, list[Sample]](list)
    while True:
        [kind] = random.choices(kinds, cum_weights=totals)
        if kind == "ground":
            patch = patch_of(grounds, random, random.uniform(0.5, 5))
            yield Sample(framed_crop(patch, 0, random).gray, (), NO_TEXT)
        elif kind == "pattern":
            is_print = random.random() < 0.5
            framed = framed_lettering(ink := pattern(random), 0, [ink], grounds, random, is_print)
            yield Sample(framed.gray, (), NO_TEXT)
        elif kind in real:
            yield _framed_real(random.choice(real[kind]), random)
        elif len(kept := drawn[kind]) < 100 or random.random() < 1 / _USES:
            if fresh := _lettering(kind, words, web_fonts, random):
                kept.append(fresh)
                del kept[:-_KEPT]
                yield _framed(fresh, kept, kind, grounds, random)
        else:
            yield _framed(random.choice(kept), kept, kind, grounds, random)


def _framed_real(crop: RealCrop, random: Random) -> Sample:
    gray = framed_crop(crop.gray, len(crop.text), random).gray
    if crop.source == "hangul":
        return Sample(gray, None, OTHER_SCRIPT)
    lacks_signs = crop.source in ("words-totaltext", "words-icdar2015") and crop.text.isalnum()
    return Sample(gray, spell(crop.text), READABLE, lacks_signs=lacks_signs)


def _framed(flat: Sample, kept: Sequence[Sample], kind: str, grounds: list[Array], random: Random) -> Sample:
    others = [it.pixels for it in random.choices(kept, k=3)]
    is_print = random.random() < (0.85 if kind in ("receipt", "prose") else 0.08)
    gray, band = framed_lettering(flat.pixels, len(flat.symbols or ()), others, grounds, random, is_print)
    return Sample(gray, flat.symbols, flat.look, band)


def _at_times_turned(sample: Sample, random: Random) -> Sample:
    if random.random() < _UPSIDE_DOWN_SHARE and _has_a_top(sample):
        return Sample(np.ascontiguousarray(sample.pixels[::-1, ::-1]), None, UPSIDE_DOWN)
    return sample


def _has_a_top(sample: Sample) -> bool:
    if sample.look != READABLE or len(symbols := sample.symbols or ()) < 2:
        return False
    return not {it.text for it in symbols} <= _ALIKE_UPSIDE_DOWN


def _lettering(kind: str, words: Sequence[str], web_fonts: Path, random: Random) -> Sample | None:
    """None if the text that came up is too long, or cannot be drawn or spelled."""
    text = " ".join(text_of(kind, random, words).split())
    if not 0 < len(text) <= _MOST_CHARACTERS or not (font := pick_font(kind, web_fonts, text, random)):
        return None
    script = kind if kind in (*JOINED_SCRIPTS, "thai", "chinese", "japanese", "korean") else "latin"
    said = text if script != "latin" or shows_small_letters(font) else text.upper()
    symbols = spell(in_latin_letters(said) if kind in NEAR_LATIN else said)
    if symbols is None and kind not in UNREADABLE:
        return None
    spacing = random.choice([-0.04, -0.02, 0, 0, 0, 0, 0, 0, 0.02, 0.05, 0.1, random.uniform(0.1, 0.6)])
    spacing *= {"thai": 0.3, "display": 0, "prose": 0.1, "receipt": 0.3}.get(kind, 1)
    # A font's own space is kept for print, where that of a typewriter face is as wide as a letter.
    gap = random.uniform(0.2, random.choice([0.35, 0.35, 0.6, 1.2]))
    has_own_gap = kind in ("receipt", "prose") and random.random() < 0.8
    ink = letter(text, script, font, EM, spacing, word_gap=None if has_own_gap else gap).ink
    if len(ink) < EM / 3 or ink.shape[1] < 2:
        return None
    return Sample(ink, symbols, OTHER_SCRIPT if kind in UNREADABLE else READABLE)
