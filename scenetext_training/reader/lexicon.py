"""Counts the reader's lexicon from word frequencies and from the labels of its real training words."""

import io
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from random import Random

import numpy as np

from scenetext_core.files import write_whole
from scenetext_core.geometry import Array
from scenetext_core.reading.ctc.lexicon import CLASS_OF_BASE, CLASSES, STEPS_A_NAT
from scenetext_core.reading.ctc.symbols import BASES, DIGIT_CODES, SIGNS, VARIANTS, spell
from scenetext_training.reader.real import RealCrop, sign_words
from scenetext_training.reader.texts import text_of
from scenetext_training.reader.vocabulary import OTHER_LATIN, frequencies

Spellings = Mapping[tuple[int, ...], float]  # words as their symbols' codes, each with a weight

_SHARES = {"en": 0.4, "th": 0.2, "vi": 0.05} | {
    language: 0.15 * OTHER_LATIN.count(language) / len(OTHER_LATIN) for language in OTHER_LATIN
}
_SIGN_SHARES = {"en": 0.1, "vi": 0.1}
_WORDS_OF_OTHERS = 8000
_FLATTENING = 0.8  # signs use few of the commonest words, unless they have whole phrases, as Thai does
_SIGN_CHANCES = {SIGNS: 0.001, "!\"#$%&'()*+/?@€£฿": 0.01, " .,-:": 0.02}  # the later hold
_NUMBERS_AND_CODES = {"number": 0.35, "code": 0.2}  # beside names, among unlisted words


def write_lexicon(crops: Sequence[RealCrop], path: Path) -> None:
    listed = Counter[str]()
    for language, share in _SHARES.items():
        table = islice(frequencies(language).items(), _WORDS_OF_OTHERS if language in OTHER_LATIN else None)
        power = 1 if language == "th" else _FLATTENING
        listed.update(_scaled({word: often**power for word, often in table}, share))
    vietnamese = [it.text.lower() for it in crops if it.source == "words-vintext" and it.text.isalpha()]
    for language, labels in (("en", sign_words(crops)), ("vi", vietnamese)):
        # A label that was seen once is as often a mistake or a cut-off word.
        counts = {word: count - 0.9 for word, count in Counter(labels).items()}
        listed.update(_scaled(counts, _SIGN_SHARES[language]))

    unlisted, random = Counter(_scaled({word: share**0.3 for word, share in listed.items()}, 1)), Random(0)
    for kind, share in _NUMBERS_AND_CODES.items():
        texts = " ".join(text_of(kind, random, ()) for _ in range(20_000))
        unlisted.update(_scaled(Counter(re.findall(r"[^\W_]+", texts.lower())), share))
    arrays = word_tree(_coded(listed)) | spelling_model(_coded(unlisted))
    np.savez_compressed(buffer := io.BytesIO(), allow_pickle=False, **arrays)
    write_whole(path, buffer.getvalue())


def word_tree(words: Spellings) -> dict[str, Array]:
    through = defaultdict[tuple[int, ...], float](float)
    for word, share in words.items():
        for length in range(len(word) + 1):
            through[word[:length]] += share
    nodes = sorted(through, key=lambda start: (len(start), start))
    children = Counter(start[:-1] for start in nodes[1:])
    return {
        "children": np.array([children[start] for start in nodes], np.uint16),
        "code": np.array([start[-1] if start else 0 for start in nodes], np.uint16),
        "through": _costs(np.array([through[start] for start in nodes])),
        "ending": _costs(np.array([words.get(start, 0) for start in nodes])),
    }


def spelling_model(words: Spellings) -> dict[str, Array]:
    """Each context's counts are blended with the chances after a shorter one, so nothing is impossible."""
    counts, uses = np.zeros((len(CLASSES),) * 3), np.full(len(BASES) * VARIANTS, 1e-5)
    class_of = np.repeat(CLASS_OF_BASE, VARIANTS)
    codes = np.array([code for word in words for code in (0, 0, *word, 0)])
    weights = np.repeat(list(words.values()), [len(word) + 3 for word in words])
    is_letter_or_end = np.convolve(codes > 0, [1, 1])[2:-1] > 0
    classes = class_of[codes]
    np.add.at(counts, (classes[:-2], classes[1:-1], classes[2:]), weights[2:] * is_letter_or_end)
    np.add.at(uses, codes, weights)

    following = np.full(len(CLASSES), 1 / len(CLASSES))
    for table in (counts.sum(axis=(0, 1)), counts.sum(axis=0), counts):
        seen = table.sum(axis=-1, keepdims=True)
        doubt = 0.1 * seen + 1e-4
        following = (table + doubt * following) / (seen + doubt)
    within_class = uses / np.bincount(class_of, uses)[class_of]
    within_class[DIGIT_CODES] = 0.1  # no number is to be likelier than another
    for signs, chance in _SIGN_CHANCES.items():
        within_class[[BASES.index(sign) * VARIANTS for sign in signs]] = chance
    return {"following": _costs(following), "within_class": _costs(within_class)}


def _scaled(weights: Mapping[str, float], total: float) -> dict[str, float]:
    whole = sum(weights.values())
    return {word: total * weight / whole for word, weight in weights.items()}


def _coded(words: Mapping[str, float]) -> Spellings:
    spelled = ((spell(word), weight) for word, weight in words.items())
    return {tuple(it.code for it in symbols): weight for symbols, weight in spelled if symbols}


def _costs(chances: Array) -> Array:
    costs = np.round(-np.log(np.maximum(chances, 1e-30)) * STEPS_A_NAT).clip(0, 254)
    return np.where(chances > 0, costs, 255).astype(np.uint8)
