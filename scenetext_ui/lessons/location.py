"""Why location rescues SIFT."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from scenetext_core.geometry import Array
from scenetext_core.recognition.keypoints import sift_keypoints
from scenetext_core.recognition.matching import count_votes, find_neighbors
from scenetext_core.recognition.model_files import load_model
from scenetext_core.recognition.pipeline import recognize
from scenetext_core.recognition.settings import MatchSettings
from scenetext_ui import jobs, link
from scenetext_ui.evidence import Evidence
from scenetext_ui.lessons.lesson import Check, Lesson
from scenetext_ui.lessons.letters import capitals

RADII = (0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.6, 1.0)
_MODEL = "latin-upper"
_SLACK = 3  # points of accuracy below the best radius that still do


@dataclass(frozen=True, eq=False)
class _Trial:
    """Accuracy at each radius, and the crop on which location changes the most minds."""

    count: int
    accuracy: dict[float, float]
    crop: Array
    label: str


@cache
def _trial() -> _Trial:
    model, test = load_model(_MODEL), capitals().where(capitals().one_in(6))
    neighbors = find_neighbors([sift_keypoints(crop) for crop in test.crops], model.sift_patches)
    truth, rows = (
        np.array([model.labels.index(test.labels[c]) for c in test.classes]),
        np.arange(len(test.crops)),
    )
    accuracy, leads = {}, {}
    for radius in RADII:
        votes, order = count_votes(neighbors, "oap", MatchSettings(radius=radius))
        accuracy[radius] = 100 * float(np.mean(order[:, 0] == truth))
        own, votes[rows, truth] = votes[rows, truth], 0
        leads[radius] = own - votes.max(axis=1)
    least_lead = np.min([leads[radius] for radius in _good(accuracy)], axis=0)
    shown = int(np.minimum(least_lead, -leads[RADII[-1]]).argmax())
    return _Trial(len(rows), accuracy, test.crops[shown], test.labels[test.classes[shown]])


def _good(accuracy: dict[float, float]) -> list[float]:
    return [radius for radius, value in accuracy.items() if value >= max(accuracy.values()) - _SLACK]


def _show(control: DeltaGenerator) -> Check:
    with control:
        radius = link.step("Radius, as a share of the crop's side", RADII, "radius", RADII[-1])
    with jobs.turn("Matching"):
        trial = _trial()
        result = recognize(trial.crop, _MODEL, "oap", MatchSettings(radius=radius))
        impostor = recognize(trial.crop, _MODEL, "oap", MatchSettings(radius=RADII[-1])).text
    for column, label, key in zip(st.columns(2), (trial.label, impostor), ("own", "impostor"), strict=True):
        with column:
            evidence = Evidence(result, label)
            st.markdown(f"Votes for **{label}**: {evidence.matches.passes_location.sum()}")
            evidence.crop_view(key=f"location-{key}")
    words = (
        f"This {trial.label} is read as {result.text}, and {trial.accuracy[radius]:.0f}% of {trial.count} "
        "rendered capitals are right."
    )
    good = _good(trial.accuracy)
    if radius in good and result.text == trial.label:
        return Check(True, f"{words} With the widest radius, {trial.accuracy[RADII[-1]]:.0f}% were.")
    advice = (
        "Too tight: true matches are lost too."
        if radius < max(good)
        else "Parts in the wrong place still vote."
    )
    return Check(False, f"{words} {advice}")


LESSON = Lesson(
    name="location",
    title="Why location rescues SIFT",
    idea=(
        "Letters are made of the same few corners, ends and curves, and SIFT describes each one alike "
        "however it is turned. On looks alone, one letter's parts vote for another. An attention patch also "
        "knows **where** each part belongs. Each tail here runs from a keypoint to its prototype's place."
    ),
    equation=r"\text{votes} = \sum_i\, [d_1 / d_2 < 0.92]\; [\lVert x_i - p_i\rVert \le r]",
    symbols=(
        "$d_1$ and $d_2$ are the distances in looks from keypoint $i$ to a class's two nearest prototypes, "
        "$x_i$ is its position, $p_i$ that of the nearest, and $r$ the radius."
    ),
    task="Find a radius that gets this letter right, and about as many of the others as any radius can.",
    show=_show,
)
