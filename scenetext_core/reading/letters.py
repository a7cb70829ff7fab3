"""The characters along one straightened line."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.reading.cutter import propose_cuts
from scenetext_core.reading.search import Weights, best_path
from scenetext_core.reading.spelling import spelling_of
from scenetext_core.recognition.alphabets import SCRIPTS, THAI_MARKS, kind_of
from scenetext_core.recognition.crops import cut_box, dark_on_light
from scenetext_core.recognition.keypoints import grid_descriptors
from scenetext_core.recognition.model import Model
from scenetext_core.recognition.pipeline import Recognition, weighed

WEIGHTS = Weights()


@dataclass(frozen=True, eq=False)
class Letter:
    """A character in the strip's pixels. `confidence` counts every case of its text as the same answer."""

    text: str
    box: Array
    confidence: float
    recognition: Recognition
    starts_word: bool = False
    scripts: Array = field(default_factory=lambda: np.zeros(len(SCRIPTS)))  # log chances


@dataclass(frozen=True, eq=False)
class Candidates:
    """Crops that may be characters, with the recognizer's chance of each label, each extra, and clutter."""

    model: Model
    crops: Sequence[Array]
    descriptors: Array
    chances: Array

    @classmethod
    def of(cls, crops: Sequence[Array], model: Model) -> "Candidates":
        descriptors = grid_descriptors(crops)
        return cls(model, crops, descriptors, model.probabilities(descriptors, with_extras=True))

    def recognition(self, index: int) -> Recognition:
        return weighed("", self.crops[index], self.descriptors[index], self.chances[index, :-1], self.model)


def find_letters(strip: Array, model: Model) -> list[Letter]:
    """Those that stand on the line, from left to right, without any marks above or below."""
    cuts, labels = propose_cuts(strip), model.labels + model.extras
    if not len(cuts.boxes):
        return []
    found = Candidates.of([dark_on_light(cut_box(strip, box)) for box in cuts.boxes], model)
    # The cutter knows the shapes of the shipped alphabets, whatever a user's labels may be called.
    priors = cuts.kinds[:, [kind_of(label) for label in labels]] * bool(model.script)
    priors[:, [label in set(THAI_MARKS) for label in labels]] = -100
    folded = np.array([label.casefold() for label in labels])
    return [
        Letter(
            labels[step.label],
            cuts.boxes[step.cut],
            float(found.chances[step.cut, :-1][folded == folded[step.label]].sum()),
            found.recognition(step.cut),
            step.starts_word,
            cuts.scripts[step.cut],
        )
        for step in best_path(cuts, found.chances, labels, priors, spelling_of(model.script), WEIGHTS)
    ]
