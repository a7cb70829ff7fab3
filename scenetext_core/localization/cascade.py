"""The strong and weak cascade, and the rescue of weak groups by strong ones (section III-G)."""

import math
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.localization.attributes import GroupAttributes
from scenetext_core.localization.graph import close_pairs, ratio, spatial_distances
from scenetext_core.localization.groups import Groups
from scenetext_core.localization.regions import Regions
from scenetext_core.localization.settings import LocalizationSettings

RESCUE_LIMITS = ("rescue_distance", "rescue_color", "rescue_size", "rescue_stroke")
PASSED = -1
_OPEN_ENDS = {name: about.high for name, about in LocalizationSettings.described().items() if about.high > 1}


class Verdict(IntEnum):
    """The paper's NT, TLC and THC."""

    REJECTED = 0
    WEAK = 1
    STRONG = 2


@dataclass(frozen=True)
class Bounds:
    """The names of the settings that bound an attribute from below and above; empty for no bound."""

    low: str = ""
    high: str = ""

    def values(self, settings: LocalizationSettings) -> tuple[float, float]:
        """The far end of a slider means no limit, so that a ring or a grainy letter can still pass."""
        high = getattr(settings, self.high, math.inf)
        is_open = self.high in _OPEN_ENDS and high == _OPEN_ENDS[self.high]
        return getattr(settings, self.low, -math.inf), math.inf if is_open else high


@dataclass(frozen=True)
class GroupTest:
    symbol: str
    label: str
    strong: Bounds
    weak: Bounds | None = None


def _within(name: str) -> tuple[Bounds, Bounds]:
    return Bounds(f"strong_{name}_low", f"strong_{name}_high"), Bounds(
        f"weak_{name}_low", f"weak_{name}_high"
    )


def _at_most(name: str) -> tuple[Bounds, Bounds]:
    return Bounds(high=f"strong_{name}"), Bounds(high=f"weak_{name}")


_PAPER_TESTS = (
    GroupTest("NC", "number of regions", Bounds(low="strong_count")),
    GroupTest("PRE", "curve error", Bounds(high="strong_residual")),
    GroupTest("SWV", "stroke variation", *_at_most("stroke_variation")),
    GroupTest("EXT", "extent", *_within("extent")),
    GroupTest("SLD", "solidity", *_within("solidity")),
    GroupTest("NH", "number of holes", *_at_most("holes")),
    GroupTest("MPO", "share of links in one direction", Bounds(low="strong_direction")),
    GroupTest("CDS", "roughness", *_within("roughness")),
    GroupTest("HFC", "texture score", Bounds(low="strong_texture"), Bounds(low="weak_texture")),
)
_LINE_TEST = GroupTest("LS", "line score", Bounds(low="strong_line_score"), Bounds(low="weak_line_score"))
# The line score is known already and rejects the most, so it goes first.
TESTS = {"paper": _PAPER_TESTS, "tuned": (_LINE_TEST, *_PAPER_TESTS)}


@dataclass(frozen=True, eq=False)
class Cascade:
    """For each group, the first of `tests` that it failed in each chain, or PASSED."""

    tests: tuple[GroupTest, ...]
    failed_strong: Array
    failed_weak: Array  # a strong group never enters the weak chain
    evaluated: Array  # by group and test: whether the attribute had to be worked out

    @property
    def verdict(self) -> Array:
        chains = [self.failed_strong == PASSED, self.failed_weak == PASSED]
        return np.select(chains, [Verdict.STRONG, Verdict.WEAK], Verdict.REJECTED)


def run_cascade(attributes: GroupAttributes, count: int, settings: LocalizationSettings) -> Cascade:
    """Each chain stops at a group's first failure, and the weak one reuses what the strong one measured."""
    tests = TESTS[settings.preset]
    evaluated = np.zeros((count, len(tests)), bool)

    def chain(alive: Array, bounds: list[Bounds | None]) -> Array:
        failed = np.full(count, PASSED)
        for place, (test, bound) in enumerate(zip(tests, bounds, strict=True)):
            if bound:
                low, high = bound.values(settings)
                values = attributes(test.symbol, alive)
                evaluated[alive, place] = True
                passes = (low <= values) & (values <= high)
                failed[alive[~passes]], alive = place, alive[passes]
        return failed

    failed_strong = chain(np.arange(count), [test.strong for test in tests])
    failed_weak = chain(np.flatnonzero(failed_strong != PASSED), [test.weak for test in tests])
    return Cascade(tests, failed_strong, failed_weak, evaluated)


def rescue(regions: Regions, groups: Groups, verdict: Array, settings: LocalizationSettings) -> Array:
    """For each weak group, the nearest strong one that it is linked to; -1 for all others. One hop only."""
    weak, strong = (groups.order[verdict.repeat(groups.sizes) == v] for v in (Verdict.WEAK, Verdict.STRONG))
    pairs = close_pairs(regions, weak, strong, settings.rescue_distance)
    differences = rescue_differences(regions, groups, pairs)
    is_linked = (differences <= [getattr(settings, name) for name in RESCUE_LIMITS]).all(axis=1)
    nearest_first = groups.label[pairs[is_linked][np.argsort(differences[is_linked, 0], kind="stable")]]
    rescued, first = np.unique(nearest_first[:, 0], return_index=True)
    rescuer = np.full(len(groups), -1)
    rescuer[rescued] = nearest_first[first, 1]
    return rescuer


def rescue_differences(regions: Regions, groups: Groups, pairs: Array) -> Array:
    """A column for each of RESCUE_LIMITS: the two regions' SPD, then how their groups' means differ."""
    first, second = groups.label[pairs].T
    color, major, stroke = (groups.mean(values) for values in (regions.color, regions.major, regions.stroke))
    return np.column_stack(
        [
            spatial_distances(regions, pairs),
            np.linalg.norm(color[first] - color[second], axis=1),
            ratio(major[first], major[second]),
            ratio(stroke[first], stroke[second]),
        ]
    )
