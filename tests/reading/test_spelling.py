"""The lexicon and the search, against sums that can be made by hand or by trying every path."""

from collections import Counter
from itertools import groupby, product

import numpy as np
import pytest

from scenetext_core.reading.ctc.lattice import lattice_of
from scenetext_core.reading.ctc.lexicon import CLASSES, START, advance, chance_of_stopping, load_lexicon
from scenetext_core.reading.ctc.search import search
from scenetext_core.reading.ctc.spelling import spaces, spelled
from scenetext_core.reading.ctc.symbols import BASES, MARKS, TONES, spell
from scenetext_training.reader.lexicon import spelling_model, word_tree


def codes(text):
    return tuple(symbol.code for symbol in spell(text))


def chance(text, lexicon):
    state, total = START, 1.0
    for code in codes(text):
        total *= advance(lexicon, state, code, after := np.empty_like(state))
        state = after
    return total * chance_of_stopping(state)


def lattice(*columns):
    """Each column is a sure base, or has the chances of several. An empty one is the blank."""
    bases = np.zeros((len(columns), len(BASES)), np.float32)
    for row, column in zip(bases, columns, strict=True):
        for base, share in (column if isinstance(column, dict) else {column: 1}).items():
            row[BASES.index(base)] = share
    marks, tones = (np.eye(len(it), dtype=np.float32)[[0] * len(columns)] for it in (MARKS, TONES))
    return lattice_of(bases, marks, tones)


def text_of(*columns):
    return "".join(it.text for it in spelled(lattice(*columns), 0, 1, load_lexicon()).guesses)


def test_a_texts_chance_sums_over_the_ways_to_part_it_into_words(tmp_path):
    words = {codes(text): share for text, share in {"to": 0.5, "top": 0.25, "กา": 0.125, "แฟ": 0.125}.items()}
    model = spelling_model({codes("xyz"): 1})
    model["following"] = np.full((len(CLASSES),) * 3, 200, np.uint8)  # so that only listed words count
    np.savez(tmp_path / "words.npz", **word_tree(words), **model)
    lexicon = load_lexicon(tmp_path / "words.npz")
    expected = {
        "to": 0.8 * 0.5,
        "top": 0.8 * 0.25,
        "to top": 0.4 * 0.02 * 0.2,
        "totop": 0.4 * 0.01 * 0.2,
        "กาแฟ": 0.1 * 0.1,
    }
    assert {text: chance(text, lexicon) for text in expected} == pytest.approx(expected, rel=0.13)
    assert 0 < chance("tot", lexicon) < 1e-20


def test_no_number_is_likelier_than_another_of_its_form():
    lexicon = load_lexicon()
    assert len({chance(text, lexicon) for text in ("10.00", "99.99", "38.57")}) == 1


@pytest.mark.parametrize("seed", range(10))
def test_the_search_scores_each_spelling_as_the_sum_over_all_paths_does(seed):
    lexicon, letters = load_lexicon(), np.array([0, *codes("at")])
    columns = np.random.default_rng(seed).dirichlet([3, 3, 3], 4)
    sums = Counter()
    for path in product(range(3), repeat=4):
        sums["".join(" at"[it] for it, _ in groupby(path) if it)] += columns[range(4), path].prod()
    found = search(
        columns[:, 0].copy(), np.tile(letters[1:], (4, 1)), columns[:, 1:].copy(), lexicon, 0.3, 1.0
    )
    texts = ["".join("at"[int(code == letters[2])] for code in row if code) for row in found[0]]
    expected = {it: np.log(total) + 0.3 * np.log(chance(it, lexicon)) + len(it) for it, total in sums.items()}
    assert dict(zip(texts, found[1], strict=True)) == pytest.approx(expected)
    assert texts[0] == max(expected, key=expected.get)


def test_the_lexicon_settles_a_doubt_but_overrules_nothing_that_is_sure():
    assert text_of(*"QUAL", {"l": 0.7, "I": 0.3}, *"TY") == "QUALITY"
    assert text_of(*"QUAL", {"T": 0.9999, "I": 0.0001}, "", *"TY") == "QUALTTY"
    assert text_of("1", {"O": 0.6, "0": 0.4}, *"25") == "1025"


def test_a_character_that_the_lexicon_chose_keeps_the_networks_own_rivals():
    guess = spelled(lattice(*"QUAL", {"l": 0.7, "I": 0.3}, *"TY"), 0, 1, load_lexicon()).guesses[4]
    assert (guess.text, guess.labels[:2], guess.confidence) == ("I", ["l", "I"], pytest.approx(0.3))


def test_case_follows_the_word_unless_it_clearly_does_not():
    assert text_of(*"HOU", {"s": 0.8, "S": 0.2}, "E") == "HOUSE"
    assert text_of(*"iPhone") == "iPhone"


def test_a_finders_gap_parts_two_words_but_not_one():
    lexicon = load_lexicon()
    assert spaces(lattice(*"THE", "", *"SHOP"), [3], lexicon) == [3.5 / 8]
    assert spaces(lattice(*"CLOSE", "", "D"), [5], lexicon) == []
    assert spaces(lattice(*"THE", "", *"SHOP"), [], lexicon) == []
