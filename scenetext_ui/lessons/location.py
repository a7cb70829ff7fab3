"""Why location rescues SIFT."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from scenetext_core.recognition.matcher import Recognition
from scenetext_core.recognition.model_files import load_model
from scenetext_core.recognition.oap.matchers import OAP
from scenetext_core.recognition.oap.settings import MatchSettings
from scenetext_ui import jobs, link
from scenetext_ui.evidence import show_figure
from scenetext_ui.lessons.lesson import Check, Lesson
from scenetext_ui.lessons.letters import capitals

RADII = (0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.6, 1.0)
_MODEL = "latin-upper"
_SLACK = 3  # points of accuracy below the best radius that still do


@dataclass(frozen=True, eq=False)
class Trial:
    """At each radius, the accuracy on `count` crops, and the result on the one that location helps most."""

    count: int
    accuracy: dict[float, float]
    results: dict[float, Recognition]
    label: str


@cache
def trial() -> Trial:
    test = capitals().where(capitals().one_in(6))
    search, labels = OAP.measure(test.crops, load_model(_MODEL)), [test.labels[at] for at in test.classes]
    results = {radius: OAP.decide(search, MatchSettings(radius=radius)) for radius in RADII}
    leads = {
        radius: np.fromiter(map(_lead, found, labels, strict=True), float)
        for radius, found in results.items()
    }
    accuracy = {
        radius: 100 * float(np.mean([it.text == label for it, label in zip(found, labels, strict=True)]))
        for radius, found in results.items()
    }
    least_lead = np.min([leads[radius] for radius in _good(accuracy)], axis=0)
    shown = int(np.minimum(least_lead, -leads[RADII[-1]]).argmax())
    return Trial(
        len(labels), accuracy, {radius: found[shown] for radius, found in results.items()}, labels[shown]
    )


def check(found: Trial, radius: float) -> Check:
    result, accuracy = found.results[radius], found.accuracy
    lead, rival = _lead(result, found.label), _rival(result, found.label)
    outcome = (
        "wins the vote" if lead > 0 else f"loses the vote to {rival}" if lead < 0 else f"ties with {rival}"
    )
    words = f"This {found.label} {outcome}, and {accuracy[radius]:.0f}% of {found.count} "
    words += "rendered capitals are right."
    if radius in _good(accuracy) and lead > 0:
        return Check(True, f"{words} With the widest radius, {accuracy[RADII[-1]]:.0f}% were.")
    if radius < max(accuracy, key=accuracy.__getitem__):
        return Check(False, f"{words} Too tight: true matches are lost too.")
    return Check(False, f"{words} Parts in the wrong place still vote.")


def _good(accuracy: dict[float, float]) -> list[float]:
    return [radius for radius, value in accuracy.items() if value >= max(accuracy.values()) - _SLACK]


def _rival(result: Recognition, label: str) -> str:
    return next(it.label for it in result.candidates if it.label != label)


def _votes(result: Recognition, label: str) -> int:
    return int(result.scores[result.labels.index(label)])


def _lead(result: Recognition, label: str) -> int:
    return _votes(result, label) - _votes(result, _rival(result, label))


def _show(control: DeltaGenerator) -> Check:
    with control:
        radius = link.step("Radius, as a share of the crop's side", RADII, "radius", RADII[-1])
    with jobs.turn("Matching"):
        found = trial()
    result = found.results[radius]
    labels = found.label, _rival(result, found.label)
    for column, label, key in zip(st.columns(2), labels, ("own", "rival"), strict=True):
        with column:
            title = f"Votes for {label}: {_votes(result, label)}"
            show_figure(result.crop, result.account(label).figures[0], key=f"location-{key}", title=title)
    return check(found, radius)


LESSON = Lesson(
    name="location",
    title="Why location rescues SIFT",
    idea=(
        "Letters are made of the same few corners, ends and curves, and SIFT describes each one alike "
        "however it is turned. On looks alone, one letter's parts vote for another. Sriman and Schomaker's "
        "attention patch also knows **where** each part belongs. Each tail here runs from a keypoint to "
        "its prototype's place."
    ),
    equation=r"\text{votes} = \sum_i\, [d_1 / d_2 < 0.92]\; [\lVert x_i - p_i\rVert \le r]",
    symbols=(
        "$d_1$ and $d_2$ are the distances in looks from keypoint $i$ to a class's two nearest prototypes, "
        "$x_i$ is its position, $p_i$ that of the nearest, and $r$ the radius."
    ),
    task=(
        "Find a radius at which this letter wins the vote, and the accuracy on all the capitals is within "
        f"{_SLACK} points of its best."
    ),
    show=_show,
)
