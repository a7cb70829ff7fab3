"""A run: one predictor, scored on one labeled set."""

import json
import posixpath
import zlib
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from scenetext_core import __version__
from scenetext_core.datasets.files import Problem
from scenetext_core.evaluation.counts import Counts, as_table, intervals, pooled
from scenetext_core.evaluation.mistakes import MISTAKES
from scenetext_core.evaluation.outcomes import Tally
from scenetext_core.evaluation.predictor import Predictor
from scenetext_core.evaluation.protocols import PROTOCOLS
from scenetext_core.evaluation.records import Record, labels_digest
from scenetext_core.evaluation.texts import CharacterErrors


@dataclass(frozen=True, eq=False, slots=True)
class ScoredPicture:
    """One picture's counts by protocol. Its record is kept compressed, at about a kilobyte."""

    name: str
    counts: dict[str, Counts]
    digest: str = field(repr=False)
    labels_digest: str = field(repr=False)
    _packed: bytes = field(repr=False)
    _tallies: dict[str, Tally] = field(repr=False)

    @classmethod
    def of(cls, name: str, counts: dict[str, Counts], record: Record, suited: str = "") -> ScoredPicture:
        """The tally under the `suited` protocol is made now, while the record's geometry is at hand."""
        tallies = {suited: Tally.of(record, suited)} if suited in counts else {}
        packed = zlib.compress(json.dumps(record.to_json(), separators=(",", ":")).encode(), 3)
        return cls(name, counts, record.digest, labels_digest(record), packed, tallies)

    @property
    def identity(self) -> tuple[str, str, str]:
        """Equal for the same file with the same name and labels, in whatever folder."""
        return posixpath.basename(self.name), self.digest, self.labels_digest

    def tally(self, protocol: str) -> Tally:
        if protocol not in self._tallies:
            self._tallies[protocol] = Tally.of(self.record(), protocol)
        return self._tallies[protocol]

    def record_json(self) -> bytes:
        return zlib.decompress(self._packed)

    def record(self) -> Record:
        return Record.from_json(json.loads(self.record_json()))


@dataclass(frozen=True)
class Score:
    """Pooled counts over `pictures`, and the 95% intervals of precision, recall and F."""

    counts: Counts
    pictures: int
    intervals: list[list[float]]

    def to_json(self) -> dict[str, Any]:
        counts = self.counts
        return {
            **counts.rounded(),
            "interval": dict(zip("PRF", self.intervals, strict=True)),
            "labels": counts.labels,
            "labels_found": round(counts.recalled, 1),
            "detections": counts.detections,
            "detections_right": round(counts.precise, 1),
            "pictures": self.pictures,
        }


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """`scores` has a `Score` for each protocol, and `protocol` is the one that suits the labels.

    `problems` are the files that were left out, and `notes` say what was assumed of the others. `warnings`
    say what may make the scores mislead. `unpredicted` names the pictures that predictions from elsewhere
    left without a result, whose labels all count as missed.
    """

    source: str
    predictor: Predictor
    protocol: str
    pictures: tuple[ScoredPicture, ...]
    formats: dict[str, int]
    problems: tuple[Problem, ...] = ()
    notes: tuple[str, ...] = ()
    version: str = __version__
    warnings: tuple[str, ...] = ()
    unpredicted: tuple[str, ...] = ()

    @cached_property
    def scores(self) -> dict[str, Score]:
        """Under every protocol that the labels allow."""
        scores = {}
        for protocol in PROTOCOLS:
            if len(table := as_table([picture.counts[protocol] for picture in self.scored(protocol)])):
                scores[protocol] = Score(pooled(table), len(table), intervals(table).round(1).tolist())
        return scores

    def table(self) -> list[dict[str, Any]]:
        """A row of scores for each protocol, which `pandas.DataFrame` takes as it is."""
        rows = []
        for name, score in self.scores.items():
            counts, interval = score.counts, "{} to {}".format(*score.intervals[2])
            if self.predictor.cropped:
                figures: dict[str, Any] = {"right, %": round(counts.f, 1), "95% interval": interval}
                figures["crops right"] = f"{counts.recalled:,.0f} of {counts.labels:,}"
            else:
                figures = {**counts.rounded(), "F, 95% interval": interval}
                figures["labels found"] = f"{tidy(counts.recalled):,} of {counts.labels:,}"
                figures["detections right"] = f"{tidy(counts.precise):,} of {counts.detections:,}"
            rows.append({"protocol": PROTOCOLS[name].title, **figures, "pictures": score.pictures})
        return rows

    def scored(self, protocol: str) -> list[ScoredPicture]:
        return [picture for picture in self.pictures if protocol in picture.counts]

    def worst_first(self, protocol: str) -> list[ScoredPicture]:
        """By number of misses and false detections."""
        return sorted(self.scored(protocol), key=lambda picture: -picture.counts[protocol].errors)

    def mistakes(self, protocol: str) -> list[dict[str, Any]]:
        """How many labels and detections of photos each kind of mistake accounts for."""
        tallies = self._tallies(protocol)
        labels = Counter(kind for tally in tallies for kind in tally.of_labels)
        detections = Counter(kind for tally in tallies for kind in tally.of_detections)
        return [
            {"mistake": kind, "labels": labels[kind], "detections": detections[kind]}
            for kind in MISTAKES
            if labels[kind] or detections[kind]
        ]

    def causes(self, protocol: str) -> list[dict[str, Any]]:
        """How many missed labels each stage and reason account for, most first, if the method can tell."""
        losses = Counter(loss for tally in self._tallies(protocol) for loss in tally.losses)
        rows = [{"stage": loss.stage, "reason": loss.reason, "labels": n} for loss, n in losses.most_common()]
        return rows if self.predictor.settings else []

    def character_errors(self, protocol: str) -> CharacterErrors | None:
        """Over every crop, or over the labels of photos that were found. `None` if nothing was read."""
        tallies = [] if self.predictor.task == "detect" else self._tallies(protocol)
        readings = [reading for tally in tallies for reading in tally.readings]
        return CharacterErrors.of(readings) if readings else None

    def _tallies(self, protocol: str) -> list[Tally]:
        return [picture.tally(protocol) for picture in self.scored(protocol)]

    def confusions(self, protocol: str) -> list[dict[str, Any]]:
        """How often each label of a crop got each wrong answer, most first."""
        records = (picture.record() for picture in self.scored(protocol) if picture.counts[protocol].errors)
        tally = Counter((record.label, record.text) for record in records)
        return [{"label": label, "answer": answer, "crops": n} for (label, answer), n in tally.most_common()]

    def to_json(self) -> dict[str, Any]:
        """What `scenetext evaluate --json` prints. Scores are in percent."""
        if self.predictor.cropped:
            scores: dict[str, Any] = {name: round(score.counts.f, 1) for name, score in self.scores.items()}
            scores["intervals"] = {name: score.intervals[2] for name, score in self.scores.items()}
            scores["confusions"] = self.confusions(self.protocol)[:20]
        else:
            scores = {name: score.to_json() for name, score in self.scores.items()}
            scores["mistakes"] = self.mistakes(self.protocol)
            scores["causes"] = self.causes(self.protocol)
        if errors := self.character_errors(self.protocol):
            scores["character_error_rate"] = round(errors.rate, 1)
            scores["character_confusions"] = errors.confusions(20)
        return {
            "source": self.source,
            "n": len(self.pictures),
            "protocol": self.protocol,
            **scores,
            "formats": self.formats,
            "left_out": [problem_to_json(problem) for problem in self.problems],
            "notes": list(self.notes),
            "warnings": list(self.warnings),
            "unpredicted": list(self.unpredicted),
            **self.predictor.to_json(),
            "scenetext_version": self.version,
        }

    def __repr__(self) -> str:
        score = self.scores[self.protocol]
        figure = f"{score.counts.f:.1f}% right" if self.predictor.cropped else f"F {score.counts.f:.1f}"
        counted = f"{score.pictures:,} scored, {len(self.problems):,} left out"
        return f"<Run on {self.source[-80:]!r}, {self.predictor.title}: {self.protocol} {figure}, {counted}>"

    def _repr_html_(self) -> str:
        from scenetext_core.evaluation.report import html_summary

        return html_summary(self)


def problem_to_json(problem: Problem) -> dict[str, Any]:
    return {"file": problem.file, "message": problem.message, "line": problem.line}


def tidy(count: float) -> float:
    """DetEval's credit comes in fifths; whole counts are shown whole."""
    return round(count) if round(count, 1) == round(count) else round(count, 1)
