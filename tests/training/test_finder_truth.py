import numpy as np
import pytest

from scenetext_core.datasets.labels import Label, upright_box
from scenetext_core.geometry import outline_size
from scenetext_core.localization.neural.strips import Window
from scenetext_core.localization.regions.arcs import Arc
from scenetext_training.finder.lines.truth import line_truth
from scenetext_training.finder.pictures import Example, turned
from scenetext_training.finder.regions.truth import CLUTTER, TEXT, region_truth
from scenetext_training.finder.truth import Link, truth_from_labels
from tests.localization.drawings import dark_regions, with_blocks

WORDS = [
    Label(upright_box(left, top, left + 40, top + 14), "word")
    for left, top in ((20, 40), (68, 40), (136, 40), (20, 60))
]


def test_words_chain_surely_when_near_and_possibly_when_far():
    assert truth_from_labels(WORDS, by_word=True).follows == (Link(0, 1, True), Link(1, 2, False))
    assert truth_from_labels(WORDS, by_word=False).follows == ()


def test_a_labeled_dash_teaches_neither_a_gap_nor_the_end_of_a_line():
    labels = [*WORDS[:2], Label(upright_box(61, 46, 67, 48), "-")]
    truth = truth_from_labels(labels, by_word=True, ends_at_spaces=False)
    in_line, in_gap = line_truth(Window(Arc(47j, 1, 0, 14), 0, 140), truth, (120, 200))[32, :2]
    assert in_line == 1 and np.isnan(in_gap)


def test_a_tall_label_is_a_column_unless_it_is_one_character():
    labels = [Label(upright_box(0, 0, 20, 60), text) for text in ("한국어", "I")]
    assert [outline_size(word) for word in truth_from_labels(labels, True).words] == [(60, 20), (20, 60)]


def test_regions_in_a_word_are_text_and_know_their_line():
    regions = dark_regions(with_blocks([(22, 40, 6, 14), (40, 44, 6, 10), (150, 90, 6, 14)]))
    answers = region_truth(regions, truth_from_labels(WORDS, True))
    assert answers.kind.tolist() == [TEXT, TEXT, CLUTTER]
    assert answers.pose[0, :4] == pytest.approx([1, 0, 0, 0])
    assert answers.pose[1, 3] < 0  # the line's middle lies above the short letter's


def test_columns_of_a_strip_are_told_line_gap_and_edges():
    answers = line_truth(Window(Arc(47j, 1, 0, 14), 0, 140), truth_from_labels(WORDS, True), (120, 200))
    assert answers[4, 0] == 0
    assert answers[20].tolist() == [1, 0, -0.5, 0.5]
    assert answers[32, :2].tolist() == [1, 1]
    assert np.isnan(answers[60, 0])


@pytest.mark.parametrize("seed", range(5))
def test_labels_turn_with_their_photo(seed):
    photo = Example(
        "any", with_blocks([(80, 50, 40, 14)]), truth_from_labels([Label(upright_box(80, 50, 120, 64))], True)
    )
    view = turned(photo, np.random.default_rng(seed))
    difference = np.abs(view.pixels.astype(int) - np.median(view.pixels, axis=(0, 1))).sum(axis=2)
    ink = np.argwhere(difference > difference.max() / 2).mean(axis=0)[::-1] + 0.5
    assert ink == pytest.approx(view.truth.words[0].mean(axis=0), abs=1)
