"""Fits the reader's confidence on words that it never learned from."""

import logging
from collections import Counter
from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from scenetext_core.elements import Line
from scenetext_core.evaluation.texts import folded
from scenetext_core.geometry import box_around
from scenetext_core.networks import Network
from scenetext_core.reading.ctc.confidence import evidence
from scenetext_core.reading.ctc.looks import best_looks
from scenetext_core.reading.ctc.views import Viewer
from scenetext_training.reader.real import RealCrop

log = logging.getLogger(__name__)


def calibration(reader: Network, words: Sequence[RealCrop]) -> list[float]:
    """The weights of a logistic curve from a word's evidence to whether it is right."""
    rows, is_right, weights = [], [], []
    sizes = Counter(word.source for word in words)
    for source, gray, text in words:
        viewer = Viewer(gray, 1, reader, is_cropped=True)
        view = viewer.whole(Line(box_around(np.array([(0, 0), gray.shape[::-1]]))))
        found = [word for look in best_looks(view, viewer) for word in look.words]
        if len(found) == 1:
            rows.append(evidence(found[0]))
            is_right.append(folded("".join(guess.text for guess in found[0].guesses)) == folded(text))
            weights.append(sizes[source] ** -0.5)  # so that the largest set does not decide alone
    log.info("Of %d words that it never learned from, it reads %d", len(words), sum(is_right))
    # Two made-up words keep the fit defined when a short trial gets every real one wrong.
    rows += [[-9, -9, 0, 0, 0, 1], [9, 9, 1, 0, 1, 1]]
    scaled = [*np.array(weights) / np.mean(weights or 1), 1, 1]
    curve = LogisticRegression(alpha=1 / 3, fit_intercept=False).fit(rows, [*is_right, False, True], scaled)
    return curve.coef_[0].tolist()
