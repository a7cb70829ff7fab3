"""Cutting a block of text into its lines."""

import numpy as np
from streamlit.delta_generator import DeltaGenerator

from scenetext_core.localization.cascade.lines import link_angles
from scenetext_core.localization.cascade.result import CascadeLocalization
from scenetext_core.localization.regions.groups import links_only_in
from scenetext_core.wording import counted
from scenetext_ui import charts, link
from scenetext_ui.lessons.lesson import Check, Lesson
from scenetext_ui.lessons.stills import Still, colored_layer, link_layer
from scenetext_ui.viewer import viewer

STILL = Still("notice", (190, 230, 815, 530))
TOLERANCES = range(0, 100, 10)
# No dots, and links that span the spaces and the shadow, so that only the cutting can break a line.
_LETTERS = {"polarity": "dark", "min_contrast": 22, "min_area": 70}
_LOOSE_LINKS = {"link_distance": 8, "link_size": None, "link_color": None}


def split(tolerance: int) -> CascadeLocalization:
    return STILL.localize(direction_tolerance=tolerance, **_LETTERS, **_LOOSE_LINKS)


def check(tolerance: int) -> Check:
    result = split(tolerance)
    groups, lines = result.groups, len(STILL.lines)
    # A row for each line, and a column for each group.
    meets = np.array([groups.mean(STILL.line_of_region == line) > 0 for line in range(lines)])
    if tied := int(meets[:, meets.sum(axis=0) > 1].any(axis=1).sum()):
        return Check(False, f"Steep links still tie {tied} of the {lines} lines to another.")
    if (broken := meets.sum(axis=1) > 1).any():
        return Check(
            False,
            f"Too strict: letters sit at different heights, so {broken.sum()} of the {lines} lines fell into "
            f"{meets[broken].sum()} pieces.",
        )
    cut = len(result.grouping.graph.links) - len(groups.links)
    return Check(True, f"Cutting {counted(cut, 'link')} left {len(groups)} groups, one for each line.")


def show(control: DeltaGenerator) -> Check:
    with control:
        tolerance = link.step("Direction tolerance τ, in degrees", TOLERANCES, "tolerance", 90)
    result = split(tolerance)
    links, kept = result.grouping.graph.links, result.groups.links
    layers = [
        colored_layer(result, result.groups),
        link_layer("Cut links", result, links_only_in(links, kept), "cut"),
        link_layer("Links", result, kept, "plain"),
    ]
    alt = f"A paragraph's groups with a tolerance of {tolerance}°"
    viewer(STILL.picture, layers, key="lesson", alt=alt, dim=0.7, height=400)

    tilts = np.degrees(np.abs(np.arctan(np.tan(link_angles(result.regions, links)))))
    votes = np.histogram(tilts, 6, (0, 90))[0]
    by_tilt = {f"{15 * i}° to {15 * i + 15}°": n for i, n in enumerate(votes.tolist())}
    charts.bars(by_tilt, "Links before cutting, by their tilt from level")
    return check(tolerance)


LESSON = Lesson(
    "lines",
    "From blocks to lines",
    "In a paragraph, letters also link to those above and below, and the whole block becomes one group. "
    "Most links still run along the text. So the links **vote for a direction**, and those that stray too "
    "far from it are cut.",
    r"\text{cut } e_{ij} \text{ if } |\theta_{ij} - \Phi| > \tau",
    r"$\theta_{ij}$ is a link's direction, and $\Phi$ the one with the most votes in its group. "
    "Links reach farther here than Table I allows, to span the spaces.",
    "Make each of the five lines one group of its own.",
    show,
)
