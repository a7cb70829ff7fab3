"""All that a run knows about one picture: what was labeled and what was found, in its full-size pixels."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from scenetext_core.datasets.crops import Crop
from scenetext_core.datasets.files import DataFile
from scenetext_core.datasets.labels import Character, Label
from scenetext_core.datasets.photos import LabeledPhoto
from scenetext_core.elements import Element, Line, Word
from scenetext_core.evaluation.overlap import Truth
from scenetext_core.evaluation.protocols import Matching
from scenetext_core.localization.accounts import Loss


@dataclass(frozen=True, eq=False)
class Record:
    """A photo has `truth` and `lines`. A crop has a `label`, and `text` and `confidence` for its answer.

    `losses` says what lost a label, by its index, where the method can tell. `line_losses` says the same of
    each text line missed under `paper_line`, in order.
    """

    digest: str
    width: int
    height: int
    truth: Truth = field(default_factory=Truth)
    lines: Sequence[Line] = ()
    losses: dict[int, Loss | None] = field(default_factory=dict)
    line_losses: list[Loss | None] = field(default_factory=list)
    label: str = ""
    text: str = ""
    confidence: float | None = None

    @cached_property
    def matching(self) -> Matching:
        return Matching(self.truth, self.lines)

    def to_json(self) -> dict[str, Any]:
        """As a saved run holds it, without what is empty."""
        return _without_empty(
            digest=self.digest,
            width=self.width,
            height=self.height,
            lines=[
                _outline(line, words=[_outline(word) for word in line.words])
                | {"confidence": line.confidence}
                for line in self.lines
            ],
            labels=[
                _mark(label, **_cause(self.losses.get(index)))
                for index, label in enumerate(self.truth.labels)
            ],
            characters=[_mark(character, word=character.word) for character in self.truth.characters],
            missed_lines=[_cause(loss) for loss in self.line_losses],
            label=self.label,
            text=self.text,
            confidence=self.confidence,
        )

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Record:
        """The reverse of `to_json`. What comes from a file is checked first, in `saved.py`."""
        labels, characters = fields.get("labels", ()), fields.get("characters", ())
        truth = Truth(
            tuple(Label(**_read_mark(label)) for label in labels),
            tuple(Character(**_read_mark(one), word=one["word"], color=()) for one in characters),
        )
        lines = [
            Line(**_read_outline(line), words=tuple(Word(**_read_outline(w)) for w in line.get("words", ())))
            for line in fields.get("lines", ())
        ]
        plain = ("width", "height", "label", "text", "confidence")
        return cls(
            truth=truth,
            lines=lines,
            losses=dict(enumerate(map(_read_cause, labels))),
            line_losses=[_read_cause(line) for line in fields.get("missed_lines", ())],
            digest=fields.get("digest", ""),
            **{name: fields[name] for name in plain if name in fields},
        )


def file_digest(file: DataFile) -> str:
    return hashlib.sha256(file.read()).hexdigest()


def labels_digest(labeled: LabeledPhoto | Crop | Record) -> str:
    """Equal for the same labels, in whatever order and from whatever format."""
    if isinstance(labeled, LabeledPhoto):
        labels, text = labeled.labels or (), ""
    else:
        labels, text = labeled.truth.labels if isinstance(labeled, Record) else (), labeled.label
    marks = sorted(
        (sorted(np.rint(label.polygon).astype(int).tolist()), label.text, label.ignored) for label in labels
    )
    return hashlib.blake2b(ascii([marks, text]).encode(), digest_size=8).hexdigest()


def _without_empty(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value or type(value) in (int, float)}


def _outline(element: Element, **more: Any) -> dict[str, Any]:
    polygon = element.polygon.tolist()
    return _without_empty(polygon=polygon, text=element.text, confidence=element.confidence, **more)


def _mark(mark: Label | Character, **more: Any) -> dict[str, Any]:
    return _without_empty(polygon=mark.polygon.tolist(), text=mark.text, ignored=mark.ignored, **more)


def _cause(loss: Loss | None) -> dict[str, Any]:
    return {"cause": asdict(loss)} if loss else {}


def _read_outline(fields: Mapping[str, Any]) -> dict[str, Any]:
    polygon = np.array(fields["polygon"], float).reshape(-1, 2)
    return {"polygon": polygon, "text": fields.get("text"), "confidence": fields.get("confidence")}


def _read_mark(fields: Mapping[str, Any]) -> dict[str, Any]:
    polygon = np.array(fields["polygon"], float)
    return {"polygon": polygon, "text": fields.get("text", ""), "ignored": fields.get("ignored", False)}


def _read_cause(fields: Mapping[str, Any]) -> Loss | None:
    return Loss(**fields["cause"]) if fields.get("cause") else None
