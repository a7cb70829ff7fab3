"""What became of each label and each detection of one picture."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from scenetext_core.evaluation.mistakes import MISREAD, classify
from scenetext_core.evaluation.overlap import shared_areas, to_shapes
from scenetext_core.evaluation.protocols import CROP_PROTOCOLS, PROTOCOLS
from scenetext_core.evaluation.records import Record
from scenetext_core.evaluation.texts import Reading, folded
from scenetext_core.geometry import Array
from scenetext_core.localization.accounts import Loss

_LOST_IN_READING = Loss("reading", "found, but misread")


@dataclass(frozen=True, eq=False)
class Outcome:
    """A label's `verdict` is found, split, missed or ignored. A detection's is right, false or ignored.

    `mistake` is one of `MISTAKES`, if anything went wrong. `loss` is the method's own account of a miss.
    """

    kind: str
    verdict: str
    mistake: str
    polygon: Array
    text: str = ""
    confidence: float | None = None
    loss: Loss | None = None

    @property
    def cause(self) -> str:
        return cause_of(self.loss) if self.loss else ""


@dataclass(frozen=True, slots=True)
class Tally:
    """What a run's summary needs of one picture: its labels' and detections' mistakes, and what was read."""

    of_labels: tuple[str, ...] = ()
    of_detections: tuple[str, ...] = ()
    losses: tuple[Loss, ...] = ()
    readings: tuple[Reading, ...] = ()

    @classmethod
    def of(cls, record: Record, protocol: str) -> Tally:
        if protocol in CROP_PROTOCOLS:
            tidied = folded if protocol == "caseless" else str
            return cls(readings=(Reading(tidied(record.label), tidied(record.text)),))
        wrong = [outcome for outcome in outcomes_of(record, protocol) if outcome.mistake]
        return cls(
            tuple(outcome.mistake for outcome in wrong if outcome.kind == "label"),
            tuple(outcome.mistake for outcome in wrong if outcome.kind == "detection"),
            tuple(outcome.loss for outcome in wrong if outcome.loss),
            _readings(record, "word_iou" if PROTOCOLS[protocol].scores_words else "iou"),
        )


def cause_of(loss: Loss) -> str:
    return f"{loss.stage}: {loss.reason}"


def outcomes_of(record: Record, protocol: str) -> list[Outcome]:
    """The labels, and then the detections."""
    protocol, matching = PROTOCOLS[protocol].drawn_as or protocol, record.matching
    match, by_place = matching.under(protocol), matching.under(PROTOCOLS[protocol].by_place or protocol)
    are_lines, line_losses = protocol == "paper_line", iter(record.line_losses)
    overlap = matching.overlap(protocol)
    targets = to_shapes(match.targets) if are_lines else record.truth.shapes
    shared = shared_areas(targets, overlap.shapes) if are_lines else overlap.shared
    mistakes = classify(match, by_place, shapely.area(targets), overlap.areas, shared)
    outcomes = []
    for index, credit in enumerate(match.target_credit.tolist()):
        loss, mistake = None, mistakes.of_targets[index]
        if mistake == MISREAD:
            loss = _LOST_IN_READING
        elif credit == 0:
            loss = next(line_losses, None) if are_lines else record.losses.get(index)
        verdict = _verdict(credit, "found" if credit == 1 else "split", "missed")
        text = "" if are_lines else record.truth.labels[index].text
        outcomes.append(Outcome("label", verdict, mistake, match.targets[index], text, loss=loss))
    for index, (found, confidence) in enumerate(
        zip(match.outlines, matching.confidences(protocol), strict=True)
    ):
        verdict, mistake = (
            _verdict(match.outline_credit[index], "right", "false"),
            mistakes.of_outlines[index],
        )
        outcomes.append(Outcome("detection", verdict, mistake, found.polygon, found.text or "", confidence))
    return outcomes


def _readings(record: Record, protocol: str) -> tuple[Reading, ...]:
    """Each label that an outline matches one to one, with what was read there."""
    match, overlap = record.matching.under(protocol), record.matching.overlap(protocol)
    closeness = overlap.shared**2 / overlap.areas.clip(1e-9) * (match.outline_credit == 1)
    return tuple(
        Reading(text, folded(match.outlines[closeness[index].argmax()].text or ""))
        for index in np.flatnonzero(match.target_credit == 1).tolist()
        if (text := folded(record.truth.labels[index].text))
    )


def summary_of(outcomes: Sequence[Outcome]) -> str:
    """Such as "1 of 2 missed, 0 false"."""
    tally = Counter(outcome.verdict for outcome in outcomes)
    labels = tally["found"] + tally["split"] + tally["missed"]
    split = f", {tally['split']:,} split" if tally["split"] else ""
    return f"{tally['missed']:,} of {labels:,} missed, {tally['false']:,} false{split}"


def _verdict(credit: float, right: str, wrong: str) -> str:
    return "ignored" if math.isnan(credit) else right if credit else wrong
