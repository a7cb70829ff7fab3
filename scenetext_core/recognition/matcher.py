"""What every matcher does and returns. Commands, pages and evaluation need to know nothing more of one."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.recognition.alphabets import printed
from scenetext_core.recognition.crops import as_html

if TYPE_CHECKING:
    from scenetext_core.recognition.model import Model

Role = Literal["for", "against", "unused", "guide", "prototype", "point of interest"]


@dataclass(frozen=True, eq=False)
class Marks:
    """Shapes of one meaning, to draw on a crop. Their (x, y) points run from -0.5 to 0.5 across it.

    `values` are columns with a row for each shape.
    """

    name: str
    role: Role
    shapes: Array
    kind: Literal["outline", "line", "point"] = "outline"
    values: Mapping[str, Array] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Figure:
    """`marks` over the crop. Its `caption` says what they mean."""

    title: str
    caption: str
    marks: Sequence[Marks]


@dataclass(frozen=True, eq=False)
class Account:
    """Why a crop scored as it did for one class, in plain text and figures.

    The first figure shows the crop's parts (keypoints or cells). They lie at `positions`, and `details` has a
    sentence on each. Any other figure shows the class.
    """

    summary: str
    figures: Sequence[Figure]
    positions: Array
    details: Sequence[str]


@dataclass(frozen=True)
class Candidate:
    """`score` is a count of votes for the paper's matchers, and a probability for the neural one."""

    label: str
    score: float


@dataclass(frozen=True, eq=False, repr=False)
class Recognition(ABC):
    """The character in one crop.

    `text` is the best guess even when not `is_sure`, and `confidence` runs from 0 to 1. `crop` is gray and
    dark on light, as it was matched. `scores` follow `labels`, and `order` indexes both, best first.
    """

    crop: Array
    text: str
    confidence: float
    is_sure: bool
    labels: Sequence[str]
    scores: Array
    order: Array
    identity: Mapping[str, Any] = field(default_factory=lambda: {"image": ""}, kw_only=True)  # its picture's

    @cached_property
    def candidates(self) -> tuple[Candidate, ...]:
        """Every class, best first."""
        return tuple(Candidate(self.labels[index], self.scores[index].item()) for index in self.order)

    @property
    def tied(self) -> tuple[str, ...]:
        """The other classes that scored just as well as the answer."""
        best, *others = self.candidates
        return tuple(other.label for other in others if other.score == best.score > 0)

    @property
    @abstractmethod
    def verdict(self) -> str:
        """How strong the answer is, in a few words."""

    @abstractmethod
    def written(self, score: float) -> str:
        """One of `scores`, for a table."""

    @abstractmethod
    def account(self, label: str) -> Account:
        """The evidence for a class, which need not be the answer."""

    def to_json(self) -> dict[str, Any]:
        """The record that `scenetext recognize` prints."""
        return {
            **self.identity,
            "text": self.text,
            "confidence": round(self.confidence, 4),
            "sure": self.is_sure,
            "candidates": [{"text": it.label, "score": round(it.score, 4)} for it in self.candidates[:5]],
        }

    def __repr__(self) -> str:
        return f"<Recognition of {self.identity['image'][-80:]!r}: {self.text!r}, {self.verdict}>"

    def _repr_html_(self) -> str:
        rivals = ", ".join(f"{printed(it.label)} ({self.written(it.score)})" for it in self.candidates[:5])
        return f"{as_html(self.crop)}<p>{escape(repr(self)[1:-1])}</p><p>{escape(rivals)}</p>"


class Matcher(ABC):
    """One way to name a crop. To add one, give it a folder and list it in `matchers.py`."""

    name: str  # on the command line and in links
    title: str
    summary: str  # what it does, in a sentence
    preset: str  # the training preset whose models it can use
    setting_names: tuple[str, ...] = ()  # the settings that act on it

    @abstractmethod
    def can_use(self, model: Model) -> bool: ...

    @staticmethod
    @abstractmethod
    def measure(crops: Sequence[Array], model: Model) -> Any:
        """The slow half, on prepared crops. It depends on no setting, and matchers may share it."""

    @abstractmethod
    def decide(self, measured: Any, settings: Any = None) -> Sequence[Recognition]:
        """The quick half: a result for each crop."""


def rings(centers: Array, radii: Array | float, start: Array | float = 0, corners: int = 16) -> Array:
    """A closed polygon round each center, for `Marks`. Its first corner lies at `start` radians."""
    turns = np.reshape(start, (-1, 1)) + np.linspace(0, 2 * np.pi, corners + 1)
    return centers[:, None] + np.reshape(radii, (-1, 1, 1)) * np.stack([np.cos(turns), np.sin(turns)], axis=2)


def quoted(label: str) -> str:
    return f"“{printed(label)[:20]}”"
