"""Reads found lines with the line reader or a plug-in, and decides which words to trust."""

import math
import statistics
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scenetext_core.elements import Line, Word
from scenetext_core.geometry import Array, outline_size, straighten
from scenetext_core.networks import Network
from scenetext_core.reading.ctc import paddle
from scenetext_core.reading.ctc.confidence import word_confidence
from scenetext_core.reading.ctc.decoding import joint_chance
from scenetext_core.reading.ctc.looks import best_looks
from scenetext_core.reading.ctc.network import READER
from scenetext_core.reading.ctc.symbols import NO_TEXT, OTHER_SCRIPT, READABLE
from scenetext_core.reading.ctc.turning import upright_views
from scenetext_core.reading.ctc.views import View, Viewer
from scenetext_core.reading.ctc.words import split_into_words, word_of
from scenetext_core.reading.outlines import line_of, unread
from scenetext_core.recognition.alphabets import SCRIPTS

_LEAST_CONFIDENCE = 0.5  # of a word in a photo
_LEAST_IN_A_CROP = 0.02  # which is known to hold text
_LEAST_FOR_MOST = 0.25  # the confidence of half of a word's characters, for it to be in a restricted alphabet
_USUAL_LENGTH = 6  # characters in a word of a script that has no spaces
_SURE = 0.9
_SURE_PLUGIN = 0.85  # the mean over its characters


@dataclass(frozen=True, eq=False)
class LineReader:
    """Our network, restricted to an `alphabet` if that is given. A `plugin` reads what its dictionary has."""

    name: str
    alphabet: str = ""
    plugin: paddle.PaddleModel | None = None
    network: Network = READER


def read_lines(
    pixels: Array, scale: float, lines: Sequence[Line], reader: LineReader, is_cropped: bool = False
) -> list[Line]:
    """`pixels` show the picture at `scale` times its full size. Lines that hold no text are left out."""
    viewer = Viewer(pixels, scale, reader.network, reader.alphabet, is_cropped)
    least = _LEAST_IN_A_CROP if is_cropped else _LEAST_CONFIDENCE
    kept = []
    for view in upright_views(lines, viewer.whole):
        if reader.plugin and not _is_beyond(reader.plugin, view):
            words = _plugin_words(reader.plugin, _under(pixels, view.outline * scale), view)
        else:
            words = _own_words(view, viewer)
        words = [
            word if _is_trusted(word, least, bool(reader.alphabet)) else unread(word.polygon)
            for word in words
        ]
        line = line_of(view.line, words, _script(view, words))
        if line.is_read or is_cropped or view.transcript.whole_look[NO_TEXT] < 0.5:
            kept.append(line)
    return kept


def _is_trusted(word: Word, least: float, is_restricted: bool) -> bool:
    """A phrase of Thai or Chinese is worth giving even if a character or two may be wrong."""
    if is_restricted and statistics.median(it.confidence or 0 for it in word.characters) < _LEAST_FOR_MOST:
        return False
    unspaced = sum(unicodedata.category(it) == "Lo" for it in word.text or "")
    return (word.confidence or 0) >= least ** max(unspaced / _USUAL_LENGTH, 1)


def _own_words(view: View, viewer: Viewer) -> list[Word]:
    looks = best_looks(view, viewer)
    # A word is judged with its line: Cyrillic and Greek have words that look Latin.
    foreign = view.transcript.whole_look[OTHER_SCRIPT] if len(looks) > 1 else looks[0].foreign
    # If all of its letters are surely Latin, as in TOMATO, only a surer look makes it another script.
    sureness = joint_chance([guess for look in looks for word in look.words for guess in word.guesses])
    return [
        word_of(spelling.guesses, look.view, word_confidence(spelling, viewer.network))
        for look in looks
        if (look.foreign + foreign) / 2 < 0.5 + 0.4 * sureness
        for spelling in look.words
    ]


def _plugin_words(plugin: paddle.PaddleModel, pixels: Array, view: View) -> list[Word]:
    """A plug-in fills a script that it lacks with look-alikes, so where we see another it must be sure, and
    where we are sure of that, it must answer in another too."""
    found = plugin.transcribe(pixels)
    if found and (foreign := view.transcript.whole_look[OTHER_SCRIPT]) > 0.5:
        is_sure = np.mean([guess.confidence for guess in found]) >= _SURE_PLUGIN
        if not is_sure or (foreign > 0.8 and _script_of("".join(it.text for it in found)) == "latin"):
            return []
    return [word_of(word, view, joint_chance(word)) for word in split_into_words(found, view)]


def _is_beyond(plugin: paddle.PaddleModel, view: View) -> bool:
    """Whether our network clearly sees letters that the plug-in could not answer."""
    found = [guess for guess in view.transcript.guesses if guess.text != " "]
    lacking = sum(it.confidence for it in found if it.text[0].isalpha() and set(it.text) - plugin.characters)
    least = 0.7 if joint_chance(found) >= _SURE else 2.0  # one letter will do only if the whole line is sure
    return view.transcript.whole_look[READABLE] >= 0.5 and lacking > max(least, 0.05 * len(found))


def _under(pixels: Array, outline: Array) -> Array:
    length, thickness = outline_size(outline)
    width = math.ceil(paddle.HEIGHT * length / max(thickness, 1e-6))
    return straighten(pixels, outline, paddle.HEIGHT, min(max(width, 1), paddle.MOST_WIDTH))


def _script(view: View, words: Sequence[Word]) -> str:
    text = "".join(word.text or "" for word in words)
    if not text and view.transcript.whole_look[READABLE] < 0.5:
        return "other"
    commonest = _script_of(text or view.transcript.free_text) or "latin"
    return commonest if commonest in SCRIPTS else "other"


def _script_of(text: str) -> str:
    """That of most of its letters, as their names in Unicode have it. Empty if it has none."""
    names = [unicodedata.name(letter, "?").split()[0].lower() for letter in text if letter.isalpha()]
    return statistics.mode(names or [""])
