"""The story of a spot, stage by stage, in plain sentences with the real numbers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.localization.cascade import Verdict
from scenetext_core.localization.learned.clues import SIEVE
from scenetext_core.localization.learned.confidence import LINE_NAMES
from scenetext_core.localization.learned.features import SHAPE_NAMES, shape_features
from scenetext_core.localization.perceptron import Perceptron
from scenetext_core.localization.regions import PLANE_NAMES
from scenetext_core.localization.result import Localization
from scenetext_core.localization.tuned import TunedLocalization, clues_of
from scenetext_core.localization.why import obstacles
from scenetext_core.localization.why.obstacles import Obstacle
from scenetext_core.localization.why.spots import line_at, region_at


@dataclass(frozen=True)
class Step:
    stage: str  # Region, Links, Group, Cascade, Rescue or Outline
    went_well: bool
    sentence: str


@dataclass(frozen=True)
class Story:
    """`neighbor` is the other end of the link, made or missed, that the story speaks of."""

    is_text: bool
    steps: tuple[Step, ...]
    region: int | None = None
    group: int | None = None
    neighbor: int | None = None

    @property
    def sentences(self) -> list[str]:
        return [step.sentence for step in self.steps]


def explain(result: Localization, x: float, y: float) -> Story:
    """Why the spot (x, y) of the full picture is, or is not, inside a found line."""
    is_text, region = line_at(result, x, y) is not None, region_at(result, x, y)
    if region is None:
        sentence = (
            "No region formed here: nothing that is darker or lighter than all around it keeps its size over "
            f"{result.settings.mser_delta} gray levels."
        )
        return Story(False, (Step("Region", False, sentence),))
    steps = list(_region_steps(result, region))
    if (group := int(result.groups.label[region])) < 0:
        return Story(False, tuple(steps), region)
    neighbor, link_step = _link_step(result, region, is_text)
    steps += [link_step, *_group_steps(result, group), *_verdict_steps(result, group)]
    if result.is_text[group] and not is_text:
        steps.append(Step("Outline", False, "The group is text, but its outline ends short of this spot."))
    return Story(is_text, tuple(steps), region, group, neighbor)


def _region_steps(result: Localization, region: int) -> Iterator[Step]:
    regions = result.regions
    tone = "light" if regions.is_light[region] else "dark"
    kind = (
        f"region of the {PLANE_NAMES[regions.plane[region]]} plane"
        if regions.plane[region]
        else f"{tone} region"
    )
    size = f"{regions.area[region]:,.0f} pixels and strokes {regions.stroke[region]:.1f} wide"
    yield Step("Region", True, f"A {kind} formed here, with {size}.")
    failed = obstacles.region_obstacles(result, region)
    if isinstance(result, TunedLocalization):
        clues = result.measurement.clues
        own, score = clues.own_score[region], clues.score[region]
        if not score:
            features = shape_features(regions)[region]
            worst = _weightiest(result.measurement.models.shape, features, SHAPE_NAMES, against=True)
            sentence = (
                f"Its shape scores {clues.shape_score[region]:.3f}, mostly because of its {worst}, and it "
                f"takes {SIEVE} to be looked at more closely. It was dropped."
            )
            yield Step("Region", False, sentence)
            return
        sway = "raised that to" if score > own else "lowered that to"
        sway = "left that at" if abs(score - own) < 0.05 else sway
        sentence = f"By its own look it scores {own:.2f}; its neighbors {sway} {score:.2f}."
        yield Step("Region", score >= result.settings.region_score, sentence)
    if failed:
        yield Step("Region", False, f"It was dropped, as {failed[0].phrase}.")


def _link_step(result: Localization, region: int, is_text: bool) -> tuple[int | None, Step]:
    links = result.groups.links
    linked = links[(links == region).any(axis=1)].sum(axis=1) - region
    told = f"It links to {_counted(len(linked), 'neighbor')}." if len(linked) else "It links to nothing."
    missed = None if len(linked) > 1 - is_text else obstacles.missed_link(result, region)
    if missed is None:
        return int(linked[0]) if len(linked) else None, Step("Links", bool(len(linked)), told)
    neighbor, failed = missed
    if failed:
        told += f" It did not link to the {'next ' if len(linked) else ''}likeliest, as {_listed(failed)}."
    elif clues_of(result):
        told += " Line segmentation cut one link, as the other pairs across it voted against."
    else:
        limit = result.settings.direction_tolerance
        told += f" Line segmentation cut one link, which ran over {limit:g}° off its group's main direction."
    return neighbor, Step("Links", False, told)


def _group_steps(result: Localization, group: int) -> Iterator[Step]:
    told = f"Its group has {_counted(result.groups.sizes[group], 'region')}."
    if isinstance(result, TunedLocalization):
        score = result.attributes("LS")[group]
        if group in result.line_features:
            is_low = score < result.settings.strong_line_score
            network = result.measurement.models.confidence
            most = _weightiest(network, result.line_features[group], LINE_NAMES, against=is_low)
            side = "against" if is_low else "for"
            told += f" As a line it scores {score:.2f}; what weighs most {side} it is {most}."
        else:
            told += " It was not traced as a line, being too unlikely or lying under a better one."
    yield Step("Group", True, told)


def _verdict_steps(result: Localization, group: int) -> Iterator[Step]:
    verdict = result.cascade.verdict[group]
    if verdict == Verdict.STRONG:
        yield Step("Cascade", True, "The group passed every strong test, so it is text.")
        return
    strong = obstacles.group_obstacles(result, group, "strong")
    if verdict == Verdict.REJECTED:
        weak = obstacles.group_obstacles(result, group, "weak")[0]
        first = (
            "" if weak.subject == strong[0].subject else f"The group is not strong, as {strong[0].phrase}. "
        )
        yield Step(
            "Cascade",
            False,
            f"{first}{'It' if first else 'The group'} fails even the weak tests, as {weak.phrase}.",
        )
        return
    yield Step("Cascade", False, f"The group is only weak, as {_listed(strong[:2])}.")
    nearest = obstacles.nearest_rescue(result, group)
    if (rescuer := result.rescuer[group]) >= 0:
        company = _counted(result.groups.sizes[rescuer], "region")
        yield Step(
            "Rescue",
            True,
            f"It was rescued by a strong group of {company} nearby, alike in color, size and stroke.",
        )
    elif nearest:
        yield Step(
            "Rescue", False, f"The likeliest strong group did not rescue it, as {_listed(nearest[1])}."
        )
    else:
        yield Step("Rescue", False, "There is no strong group to rescue it.")


def _weightiest(network: Perceptron, features: Array, names: Sequence[str], against: bool) -> str:
    """The feature that would move the score most if it were typical instead."""
    distinct = list(dict.fromkeys(names))
    swapped = np.where(np.array(distinct)[:, None] == np.array(names), network.typical, features)
    logits = network.logits(swapped)
    return distinct[int(logits.argmax() if against else logits.argmin())]


def _listed(failed: Sequence[Obstacle]) -> str:
    return "; also, ".join(obstacle.phrase for obstacle in failed)


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (int(count) != 1)}"
