"""The live score: the lines found, against the picture's labels or else against the neural finder's."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import streamlit as st

from scenetext_core.datasets.labels import Label
from scenetext_core.datasets.origins import NO_ORIGIN, Origin
from scenetext_core.datasets.photos import read_photo_set
from scenetext_core.datasets.samples import SAMPLE_FOLDER, Sample
from scenetext_core.evaluation.bias import own_output_warning
from scenetext_core.evaluation.counts import Counts
from scenetext_core.evaluation.overlap import Truth
from scenetext_core.evaluation.predictor import Predictor
from scenetext_core.evaluation.protocols import PROTOCOLS, Match, match
from scenetext_core.geometry import Array
from scenetext_core.images import Picture
from scenetext_core.localization.result import Localization, holds
from scenetext_core.localization.settings import DEFAULT_PRESET
from scenetext_core.localization.views import Pick, Shapes
from scenetext_core.localization.why.remedy import Target
from scenetext_core.workspace.labels import PhotoLabels
from scenetext_ui import finding, link, pictures, visit
from scenetext_ui.find import picks

PROTOCOL = "cover"  # it does not mind how a line is split, so it suits labels of words and of lines alike


@dataclass(frozen=True, eq=False)
class Reference:
    """What a picture's lines are scored against."""

    truth: Truth
    is_labeled: bool
    protocol: str = PROTOCOL
    noun: str = "lines"
    began_as: Origin = NO_ORIGIN

    @property
    def about(self) -> str:
        if self.is_labeled:
            return "this picture's labels"
        return "the neural finder's lines, a reference that can itself be wrong"


_TO_FOLLOW = Reference(Truth(()), False)


@dataclass(frozen=True, eq=False)
class Score:
    result: Localization
    reference: Reference

    @property
    def is_ready(self) -> bool:
        return self.reference is not _TO_FOLLOW

    @cached_property
    def match(self) -> Match:
        return match(self.reference.protocol, self.reference.truth, self.result.lines)

    def marks(self) -> list[Shapes]:
        """The misses and the false boxes."""
        if not self.is_ready:
            return []
        missed = [
            self.match.targets[index] for index in np.flatnonzero(self.match.target_credit == 0).tolist()
        ]
        false = [
            self.match.outlines[index] for index in np.flatnonzero(self.match.outline_credit == 0).tolist()
        ]
        lines = [
            next(place for place, line in enumerate(self.result.lines) if part is line or part in line.words)
            for part in false
        ]
        return [
            Shapes(
                "Missed", "missed", missed, pick=lambda index, x, y: self.result.pick_within(missed[index])
            ),
            Shapes(
                "False",
                "false",
                [part.polygon for part in false],
                pick=lambda index, x, y: self.result.pick_in_line(lines[index], x, y),
            ),
        ]

    def target_at(self, pick: Pick) -> Target | None:
        """The reference's text at the spot: a missed one, if there is any."""
        reference, credit = self.reference, self.match.target_credit
        holding = [k for k, polygon in enumerate(self.match.targets) if holds(polygon, pick.x, pick.y)]
        if (
            index := min((k for k in holding if credit[k] >= 0), key=lambda k: credit[k], default=None)
        ) is None:
            return None
        return Target(
            self.match.targets[index],
            lambda result: match(reference.protocol, reference.truth, result.lines).target_credit[index] > 0,
        )

    @property
    def told(self) -> str:
        return told(self.match.counts, self.reference.noun)

    @property
    def is_against_itself(self) -> bool:
        return not self.reference.is_labeled and self.result.settings.preset == DEFAULT_PRESET

    @property
    def warning(self) -> str:
        if self.is_against_itself:
            return "The neural finder is its own reference, so this shows only what your settings changed."
        return own_output_warning([self.reference.began_as], Predictor(settings=self.result.settings))

    def show(self) -> None:
        if not self.is_ready:
            st.markdown("The server is busy, so the score follows in a moment.")
            finding.run_again_with_reference()
            return
        st.markdown(
            f"**{self.told}**, against {self.reference.about}.",
            help=PROTOCOLS[self.reference.protocol].explanation,
        )
        if self.warning:
            st.caption(f":orange[:material/warning:] {self.warning}")
        if not self.reference.is_labeled and pictures.current_photo():
            st.page_link(
                "pages/label.py", label="Label this photo, for a true score", icon=":material/edit_square:"
            )


def told(counts: Counts, noun: str = "lines") -> str:
    """
    >>> told(Counts(7, 9, 6, 8))
    '7 of 9 lines found, 2 false'
    """
    false = counts.detections - counts.precise
    return f"{counts.recalled:,.4g} of {counts.labels:,} {noun} found, {false:,.4g} false"


def score_of(result: Localization, may_follow: bool = False) -> Score:
    """Worked out once for each result. A miss that Evaluate sent here becomes the pick.

    On a crowded server, a score that `may_follow` is not `is_ready` at first, so the result need not wait.
    """
    if (missed := st.session_state.pop("reference.missed", None)) is not None:
        picks.choose(result, result.pick_within(missed))
    reference = _reference(result.picture, may_follow and result.settings.preset != DEFAULT_PRESET)
    return visit.kept("score", (id(result), reference), lambda: Score(result, reference))


def open_on(
    picture: Picture,
    labels: Sequence[Label],
    missed: Array | None,
    protocol: str = PROTOCOL,
    began_as: Origin = NO_ORIGIN,
) -> None:
    """Have Find text show `picture`, score it against `labels`, and explain the label `missed`."""
    pictures.use_picture(picture)
    chosen = PROTOCOLS[protocol]
    protocol = (chosen.by_place or protocol) if chosen.rule else PROTOCOL
    st.session_state["reference.labels"] = (
        (picture.digest, _own_labels()),
        Reference(Truth(tuple(labels)), True, protocol, "labels", began_as),
    )
    st.session_state["reference.missed"] = missed
    link.put("stage", None)


@cache
def sample_reference(sample: Sample) -> Reference:
    return Reference(Truth(_sample_labels()[sample.path.name]), True)


@cache
def _sample_labels() -> dict[str, tuple[Label, ...]]:
    return {photo.name: photo.labels or () for photo in read_photo_set(SAMPLE_FOLDER).photos}


def _own_labels() -> PhotoLabels | None:
    return visit.workspace().labels.get(photo.id) if (photo := pictures.current_photo()) else None


def _reference(picture: Picture, may_follow: bool) -> Reference:
    """Labels that Evaluate sent here serve until the photo's own are changed."""
    sent_for, brought = st.session_state.get("reference.labels", (None, None))
    if sent_for == (picture.digest, own := _own_labels()):
        return brought
    if own and own.is_checked:
        return visit.kept(
            "own-reference",
            own.model_dump_json(),
            lambda: Reference(Truth(own.labels), True, noun="labels", began_as=own.began_as),
        )
    if sample := pictures.current_sample():
        return sample_reference(sample)

    found = visit.kept("references", picture.digest, list[Reference])
    if not found and (lines := finding.reference_lines(picture, may_follow)) is not None:
        found.append(Reference(Truth(tuple(Label(line.polygon) for line in lines)), False))
    return found[0] if found else _TO_FOLLOW
