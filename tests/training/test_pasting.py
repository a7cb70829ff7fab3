import cv2
import numpy as np
import pytest
import shapely

pytest.importorskip("torch")

from scenetext_training.finder.pasting import pasted_words
from scenetext_training.finder.pictures import Example
from scenetext_training.finder.truth import truth_from_labels
from scenetext_training.reader.real import RealCrop


@pytest.mark.parametrize("seed", range(3))
def test_each_pasted_word_has_an_outline_round_its_ink_and_no_two_overlap(seed):
    word = np.pad(np.zeros((24, 84), np.uint8), 8, constant_values=200)
    photo = Example("icdar2013", np.full((600, 800, 3), 128, np.uint8), truth_from_labels([], by_word=True))
    [view] = pasted_words([photo], [RealCrop("words-cased", word, "")], 1, np.random.default_rng(seed))
    outlines = [shapely.Polygon(it) for it in view.truth.words]
    assert len(outlines) > 3
    assert shapely.union_all(outlines).area == pytest.approx(sum(it.area for it in outlines))
    for outline in view.truth.words:
        corners = np.float32([(0, 0), (100, 0), (100, 40)]), np.float32(outline[:3])
        matrix = cv2.getAffineTransform(*(it - 0.5 for it in corners[::-1]))
        seen = cv2.warpAffine(view.pixels, matrix, (100, 40)).mean(axis=2)
        assert np.corrcoef(seen.ravel(), word.ravel())[0, 1] > 0.85
