"""A run: one way of working, scored on one labeled set."""

import json
import zlib
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from scenetext_core import __version__
from scenetext_core.datasets.files import Problem
from scenetext_core.errors import InputError
from scenetext_core.evaluation.counts import Counts, as_table, intervals, pooled
from scenetext_core.evaluation.methods import METHODS, check_method
from scenetext_core.evaluation.protocols import PROTOCOLS
from scenetext_core.evaluation.records import Record
from scenetext_core.localization.settings import (
    DEFAULT_PRESET,
    LocalizationSettings,
    preset_named,
    settings_to_json,
)

if TYPE_CHECKING:
    from scenetext_core.recognition.model import Model

TASKS = ("detect", "recognize", "read")
CROP_PROTOCOLS = ("exact", "caseless")


@dataclass(frozen=True)
class Recipe:
    """What is run on each picture. `cropped` says that the pictures are single characters or words.

    `model` is a name or a path, unless `own_model` is that model itself.
    """

    task: str = "detect"
    method: str = "mser"
    settings: LocalizationSettings = field(default_factory=lambda: preset_named(DEFAULT_PRESET))
    model: str = "latin"
    matcher: str = "weighted"
    cropped: bool = False
    own_model: "Model | None" = None

    def __post_init__(self) -> None:
        if self.task not in TASKS:
            raise InputError(f"The task must be one of {', '.join(TASKS)}.")
        check_method(self.method)

    @property
    def uses_settings(self) -> bool:
        return not self.cropped and self.method == "mser"

    @property
    def title(self) -> str:
        """
        >>> Recipe(settings=preset_named("paper").changed({"link_count": 5})).title
        'MSER cascade, paper preset, link_count = 5'
        """
        parts = [] if self.cropped else [METHODS[self.method]]
        if self.uses_settings:
            changes = self.settings.differences(preset_named(self.settings.preset))
            parts += [f"{self.settings.preset} preset", *(f"{name} = {v}" for name, v in changes.items())]
        if self.task != "detect":
            parts.append(f"{self.model} model")
        return ", ".join(parts + [f"{self.matcher} matcher"] * (self.task == "recognize"))

    def to_json(self) -> dict[str, Any]:
        used: dict[str, Any] = {"task": self.task, "cropped": self.cropped}
        if not self.cropped:
            used["method"] = self.method
        if self.uses_settings:
            used["settings"] = json.loads(settings_to_json(self.settings.changed({})))["settings"]
        if self.task != "detect":
            used["model"] = self.model
        if self.task == "recognize":
            used["matcher"] = self.matcher
        return used


@dataclass(frozen=True, eq=False, slots=True)
class Item:
    """One picture's counts by protocol. Its record is kept compressed, at about a kilobyte."""

    name: str
    counts: dict[str, Counts]
    _packed: bytes = field(repr=False)

    @classmethod
    def of(cls, name: str, counts: dict[str, Counts], record: Record) -> "Item":
        return cls(name, counts, zlib.compress(record.model_dump_json(exclude_defaults=True).encode()))

    def record_json(self) -> bytes:
        return zlib.decompress(self._packed)

    def record(self) -> Record:
        return Record.model_validate_json(self.record_json())


@dataclass(frozen=True)
class Score:
    """Pooled counts over `pictures`, and the 95% intervals of precision, recall and F."""

    counts: Counts
    pictures: int
    intervals: list[list[float]]

    def to_json(self) -> dict[str, Any]:
        counts = self.counts
        return {
            "P": round(counts.precision, 1),
            "R": round(counts.recall, 1),
            "F": round(counts.f, 1),
            "interval": dict(zip("PRF", self.intervals, strict=True)),
            "labels": counts.labels,
            "labels_found": round(counts.recalled, 1),
            "detections": counts.detections,
            "detections_right": round(counts.precise, 1),
            "pictures": self.pictures,
        }


@dataclass(frozen=True, eq=False)
class Run:
    """`protocol` is the one that suits the labels. `problems` are the files that were left out."""

    source: str
    recipe: Recipe
    protocol: str
    items: tuple[Item, ...]
    formats: dict[str, int]
    problems: tuple[Problem, ...] = ()
    notes: tuple[str, ...] = ()
    version: str = __version__

    @cached_property
    def scores(self) -> dict[str, Score]:
        """Under every protocol that the labels allow."""
        scores = {}
        for protocol in PROTOCOLS:
            if len(table := as_table([item.counts[protocol] for item in self.scored(protocol)])):
                scores[protocol] = Score(pooled(table), len(table), intervals(table).round(1).tolist())
        return scores

    def scored(self, protocol: str) -> list[Item]:
        return [item for item in self.items if protocol in item.counts]

    def worst_first(self, protocol: str) -> list[Item]:
        """By number of misses and false detections."""
        return sorted(self.scored(protocol), key=lambda item: -item.counts[protocol].errors)

    def causes(self, protocol: str) -> list[dict[str, Any]]:
        """How many missed labels each stage and reason account for, most first."""
        tally = Counter(
            (cause.stage, cause.reason)
            for item in self.scored(protocol)
            for cause in item.record().causes(protocol)
        )
        return [{"stage": stage, "reason": reason, "labels": n} for (stage, reason), n in tally.most_common()]

    def confusions(self, protocol: str) -> list[dict[str, Any]]:
        """How often each label of a crop got each wrong answer, most first."""
        records = (item.record() for item in self.scored(protocol) if item.counts[protocol].errors)
        tally = Counter((record.label, record.text) for record in records)
        return [{"label": label, "answer": answer, "crops": n} for (label, answer), n in tally.most_common()]

    def to_json(self) -> dict[str, Any]:
        """What `scenetext evaluate --json` prints. Scores are in percent."""
        if self.recipe.cropped:
            scores: dict[str, Any] = {name: round(score.counts.f, 1) for name, score in self.scores.items()}
            scores["intervals"] = {name: score.intervals[2] for name, score in self.scores.items()}
            scores["confusions"] = self.confusions(self.protocol)[:20]
        else:
            scores = {name: score.to_json() for name, score in self.scores.items()}
            scores["causes"] = self.causes(self.protocol)
        return {
            "source": self.source,
            "n": len(self.items),
            "protocol": self.protocol,
            **scores,
            "formats": self.formats,
            "left_out": [{"file": p.file, "message": p.message, "line": p.line} for p in self.problems],
            "notes": list(self.notes),
            **self.recipe.to_json(),
            "scenetext_version": self.version,
        }
