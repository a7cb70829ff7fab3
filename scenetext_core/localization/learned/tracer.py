"""The second round: groups are traced as lines, pieces of one line are merged, and scraps are taken in."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.localization.groups import Groups, connected_groups
from scenetext_core.localization.learned.assembly import first_guess, is_light
from scenetext_core.localization.learned.clues import Clues
from scenetext_core.localization.learned.looks import Looker
from scenetext_core.localization.learned.models import FinderModels
from scenetext_core.localization.learned.traces import Trace, arc_through
from scenetext_core.localization.regions import Planes, Regions

LEAST_EVIDENCE = 1.5  # summed region scores that earn a group a look, in least scores of one region
MAX_TRACED = 800
HOPELESS = 0.12  # a first look that scores less gets no second one
COVERED = 0.5
SAME_HEIGHT = 1.5
MUCH_SMALLER = 2.5  # a convincing line this much smaller than one round it is not a part of it
SAME_PATH = 0.3  # line heights


@dataclass(frozen=True, eq=False)
class TracedLines:
    groups: Groups
    traces: dict[int, Trace]  # by group; a group too unlikely to look at has none


class Tracer:
    """Remembers each look, as a slider leaves most groups as they were."""

    def __init__(self, planes: Planes, regions: Regions, clues: Clues, models: FinderModels) -> None:
        look = Looker(planes, regions, clues, models)

        def first_look(packed_members: bytes) -> Trace:
            members = np.frombuffer(packed_members, int)
            return look(first_guess(regions, clues, members), is_light(regions, clues, members), reach=2)

        def second_look(*pieces: Trace) -> Trace:
            reach = 4 if any(piece.is_cut_short for piece in pieces) else 1.5
            return look(arc_through(list(pieces)), pieces[0].is_light, reach)

        self._regions, self._clues = regions, clues
        self._first_look = lru_cache(MAX_TRACED)(first_look)
        self._second_look: Callable[..., Trace] = lru_cache(MAX_TRACED)(second_look)

    def __call__(self, groups: Groups, least_score: float) -> TracedLines:
        evidence = groups.mean(self._clues.score) * groups.sizes
        lines: list[tuple[Trace, list[int]]] = []
        waiting = np.ones(len(groups), bool)
        centers, heights = self._group_places(groups)
        worthy = np.count_nonzero(evidence >= min(LEAST_EVIDENCE * least_score, 0.5))
        for group in np.argsort(-evidence, kind="stable")[: min(MAX_TRACED, worthy)]:
            if waiting[group]:
                look = self._first_look(groups.members(group).tobytes())
                waiting[group] = False
                # Dots, marks and strays that lie in a convincing line need no look of their own.
                scraps = _lying_in(look, centers, heights, evidence) & waiting & (look.score > 0.6)
                lines.append((look, [group, *np.flatnonzero(scraps)]))
                waiting[scraps] = False
        for _ in range(2):
            lines = [self._settled(pieces, taken) for pieces, taken in _gathered(lines)]
        lines = [(pieces[0], taken) for pieces, taken in _gathered(lines, may_extend=False)]
        return self._regrouped(groups, lines)

    def _settled(self, pieces: list[Trace], taken: list[int]) -> tuple[Trace, list[int]]:
        best = pieces[0]
        if len(pieces) == 1 and (best.is_settled or best.score < HOPELESS):
            return best, taken
        return self._second_look(*pieces), taken

    def _group_places(self, groups: Groups) -> tuple[Array, Array]:
        """The two ends of each group, and the height of its line."""
        centers = self._clues.line_center[groups.order]
        by_place = np.lexsort([centers.real + centers.imag / 2, groups.label[groups.order]])
        ends = centers[by_place][np.stack([groups.starts, groups.starts + groups.sizes - 1])]
        return ends, groups.mean(self._clues.line_height)

    def _regrouped(self, groups: Groups, lines: list[tuple[Trace, list[int]]]) -> TracedLines:
        """Each line's groups become one, but for those of the other polarity, which are holes and gaps."""
        leaders, lightness = groups.order[groups.starts], groups.mean(self._regions.is_light) > 0.5
        joins = [
            (taken[0], other)
            for _, taken in lines
            for other in taken[1:]
            if lightness[other] == lightness[taken[0]]
        ]
        links = np.concatenate([groups.links, leaders[np.array(joins, int).reshape(-1, 2)]])
        merged = Groups(connected_groups(groups.label >= 0, links).label, groups.links)
        return TracedLines(merged, {int(merged.label[leaders[taken[0]]]): look for look, taken in lines})


def _lying_in(line: Trace, ends: Array, heights: Array, evidence: Array) -> Array:
    is_small_print = (heights < line.height / MUCH_SMALLER) & (evidence > 1.5)
    return _is_inside(line, ends, 0.35).all(axis=0) & (heights < 1.3 * line.height) & ~is_small_print


def _is_inside(line: Trace, points: Array, across: float, beyond: float = 0) -> Array:
    """Whether points are within `across` line heights of a line's middle, and `beyond` of its ends."""
    local = line.window.arc.to_local(points)
    middle = np.interp(local.real, line.along, (line.top + line.bottom) / 2)
    slack = (beyond + 0.1) * line.height
    is_between = (local.real > line.along[0] - slack) & (local.real < line.along[-1] + slack)
    return is_between & (np.abs(local.imag - middle) < across * line.height)


def _gathered(
    lines: list[tuple[Trace, list[int]]], may_extend: bool = True
) -> list[tuple[list[Trace], list[int]]]:
    """Best first, each line joins a better one that it continues, or yields to better ones that cover it."""
    lines = sorted(
        lines, key=lambda line: -(line[0].score ** 2) * min(line[0].length / line[0].height, 8) ** 0.3
    )
    boxes = np.array([_box(look) for look, _ in lines]).reshape(-1, 4)
    touches = np.all(boxes[:, None, :2] < boxes[:, 2:], axis=2).reshape(len(lines), len(lines))
    touches &= touches.T
    gathered: dict[int, tuple[list[Trace], list[int]]] = {}
    home = list(range(len(lines)))
    for place, (look, taken) in enumerate(lines):
        better = [
            k
            for k in np.flatnonzero(touches[place, :place])
            if lines[k][0] in gathered[home[k]][0] and not _is_small_print(look, lines[k][0])
        ]
        inside = [_is_inside(lines[k][0], look.centers, 0.5) for k in better]
        adds_length = may_extend and not np.logical_or.reduce(inside).all()
        continued = [
            k
            for k, part in zip(better, inside, strict=True)
            if adds_length and part.any() and _continues(gathered[home[k]][0], look)
        ]
        if continued:
            home[place] = home[continued[0]]
            gathered[home[place]][0].append(look)
        elif better and _covered_share(look, [lines[k][0] for k in better], inside) > COVERED:
            home[place] = home[better[int(np.argmax([part.sum() for part in inside]))]]
        else:
            gathered[place] = [look], []
        gathered[home[place]][1].extend(taken)
    return list(gathered.values())


def _is_small_print(look: Trace, larger: Trace) -> bool:
    return look.height < larger.height / MUCH_SMALLER and look.score > 0.7 and look.length > 1.5 * look.height


def _continues(pieces: list[Trace], other: Trace) -> bool:
    """Whether a trace is of the same size as a line's pieces, and one arc runs through them all."""
    line, together = pieces[0], [*pieces, other]
    if not 1 / SAME_HEIGHT < other.height / line.height < SAME_HEIGHT or other.score < 0.5 * line.score:
        return False
    arc = arc_through(together)
    return all(arc.misfit(one.centers, one.weights) < SAME_PATH for one in together)


def _covered_share(look: Trace, better: list[Trace], inside: list[Array]) -> float:
    """The share of a line's middle under better lines; or of its area, if they are small and within it."""
    held = sum(_is_inside(look, one.centers, 0.5).mean() * one.length * one.height for one in better)
    along = np.any(
        [part & (one.height > 0.5 * look.height) for one, part in zip(better, inside, strict=True)], axis=0
    )
    return max(along.mean(), 1.2 * held / (look.length * look.height))


def _box(look: Trace) -> tuple[float, ...]:
    x, y, half = look.centers.real, look.centers.imag, look.height / 2
    return x.min() - half, y.min() - half, x.max() + half, y.max() + half
