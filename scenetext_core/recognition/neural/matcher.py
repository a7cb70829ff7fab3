"""The neural matcher, and its account of an answer: which cells of the crop favor which class."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.recognition.matcher import Account, Figure, Marks, Matcher, Recognition, quoted, rings
from scenetext_core.recognition.neural.descriptor import CELL_POSITIONS, CELLS, describe
from scenetext_core.recognition.neural.prototypes import probabilities

if TYPE_CHECKING:
    from scenetext_core.recognition.model import Model

SURE_ABOVE = 0.4


@dataclass(frozen=True, eq=False, repr=False)
class NeuralRecognition(Recognition):
    cell_costs: Array  # (cells, labels)

    @property
    def verdict(self) -> str:
        if self.is_sure:
            return f"{self.confidence:.0%} likely"
        return "not sure: this is only a best guess, and the crop may be no character of this alphabet"

    def written(self, score: float) -> str:
        return f"{score:.0%}"

    def account(self, label: str) -> Account:
        rival = next((it.label for it in self.candidates if it.label != label), label)
        own, others = (self.cell_costs[:, self.labels.index(it)] for it in (label, rival))
        name, rival_name, saving = quoted(label), quoted(rival), others - own
        circles = rings(CELL_POSITIONS, 0.013 + 0.09 * np.sqrt(abs(saving) / abs(saving).max(initial=1e-6)))
        ours, theirs = (
            {"Cost": own[rows], "Cost as the rival": others[rows]} for rows in (saving >= 0, saving < 0)
        )
        marks = [
            Marks(f"For {name}", "for", circles[saving >= 0], values=ours),
            Marks(f"For {rival_name}", "against", circles[saving < 0], values=theirs),
        ]
        caption = (
            "The network describes the same 4 × 4 cells on every crop, and each description takes in most of "
            "the crop. A ring is larger the more its cell favors one class."
        )
        return Account(
            f"The {CELLS} cells cost {own.sum():.1f} as {name} and {others.sum():.1f} as {rival_name}, and "
            "the class that costs least is the likeliest.",
            [Figure("The network's cells", caption, marks)],
            CELL_POSITIONS,
            [
                f"This cell costs {cost:.2f} as a part of {name} and {other:.2f} as a part of {rival_name}: "
                "its squared distance to the nearest prototype of each."
                for cost, other in zip(own, others, strict=True)
            ],
        )


@dataclass(frozen=True, eq=False)
class ScoredCrops:
    """`chances` has a row for each crop, and a column for each of `labels` and last for no character."""

    crops: Sequence[Array]
    labels: tuple[str, ...]
    cell_costs: Array
    chances: Array

    def recognition(self, index: int) -> NeuralRecognition:
        crop, chances = self.crops[index], self.chances[index, :-1]
        order = np.argsort(-chances, kind="stable")
        if crop.min() == crop.max():  # blank, however much its proportions suggest a bar
            chances = np.zeros_like(chances)
        text, confidence = self.labels[order[0]], float(chances[order[0]])
        answer = crop, text, confidence, confidence >= SURE_ABOVE, self.labels, chances, order
        return NeuralRecognition(*answer, self.cell_costs[index].copy())


def score_crops(crops: Sequence[Array], model: Model, with_extras: bool = True) -> ScoredCrops:
    """The method's stages in order: describe each crop, cost its cells, and turn the sums into chances."""
    labels, prototypes = model.labels, model.prototypes
    assert prototypes
    costs = prototypes.cell_costs(describe(crops))
    if with_extras:
        labels += prototypes.extras
    else:
        costs = np.delete(costs, np.s_[len(labels) : len(labels) + len(prototypes.extras)], axis=2)
    chances = probabilities(costs.sum(axis=1), len(labels), prototypes.temperature, prototypes.clutter_bias)
    return ScoredCrops(crops, labels, costs, chances)


class NeuralMatcher(Matcher):
    name, title, preset = "weighted", "Neural", "tuned"
    summary = (
        "Ours, and not in the paper: a convolutional network describes the crop, and the class with the "
        "nearest prototypes wins. It uses no SIFT keypoints and no attention patch."
    )

    def can_use(self, model: Model) -> bool:
        return model.prototypes is not None

    @staticmethod
    def measure(crops: Sequence[Array], model: Model) -> ScoredCrops:
        return score_crops(crops, model, with_extras=False)

    def decide(self, measured: ScoredCrops, settings: object = None) -> list[NeuralRecognition]:
        return [measured.recognition(index) for index in range(len(measured.crops))]


NEURAL_MATCHER = NeuralMatcher()
