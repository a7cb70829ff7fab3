"""Groups are traced as lines, pieces of one line are merged, and fragments inside a line are taken in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.localization.neural.scores import RegionScores
from scenetext_core.localization.neural.traces import Trace, arc_through
from scenetext_core.localization.neural.tracing import Tracer
from scenetext_core.localization.neural.voting import first_guess, is_light
from scenetext_core.localization.regions.groups import Groups, connected_groups
from scenetext_core.localization.regions.looks import Look
from scenetext_core.localization.regions.regions import Regions
from scenetext_core.networks import Network

LEAST_EVIDENCE = 1.5  # summed region scores that earn a group a trace, in least scores of one region
MAX_TRACED = 4000
HOPELESS = 0.12  # a first trace that scores less gets no second one
COVERED = 0.5
SURER = 0.2  # in mean region score
SAME_HEIGHT = 1.5
MUCH_SMALLER = 2.5  # a convincing line this much smaller than one round it is not a part of it
SAME_PATH = 0.3  # line heights


@dataclass(frozen=True, eq=False)
class TracedLines:
    groups: Groups
    traces: dict[int, Trace]  # by group; a group too unlikely to trace has none


class LineMerger:
    """Remembers each trace, as a slider leaves most groups as they were."""

    def __init__(
        self, looks: Sequence[Look], regions: Regions, scores: RegionScores, network: Network
    ) -> None:
        tracer = Tracer(looks, regions, scores, network)

        def first_trace(packed_members: bytes) -> Trace:
            members = np.frombuffer(packed_members, int)
            return tracer(first_guess(regions, scores, members), is_light(regions, scores, members), reach=2)

        def second_trace(*pieces: Trace) -> Trace:
            reach = 4 if any(piece.is_cut_short for piece in pieces) else 1.5
            return tracer(arc_through(list(pieces)), pieces[0].is_light, reach)

        self._regions, self._scores = regions, scores
        self._first_trace = lru_cache(MAX_TRACED)(first_trace)
        self._second_trace: Callable[..., Trace] = lru_cache(MAX_TRACED)(second_trace)

    def __call__(self, groups: Groups, least_score: float) -> TracedLines:
        sureness = groups.mean(self._scores.region)
        evidence = sureness * groups.sizes
        lines: list[tuple[Trace, list[int]]] = []
        waiting = np.ones(len(groups), bool)
        centers, heights = self._group_places(groups)
        worthy = np.count_nonzero(evidence >= min(LEAST_EVIDENCE * least_score, 0.5))
        for group in np.argsort(-evidence, kind="stable")[: min(MAX_TRACED, worthy)]:
            if waiting[group]:
                trace = self._first_trace(groups.members(group).tobytes())
                waiting[group] = False
                # Dots, marks and strays that lie in a convincing line need no trace of their own.
                fragments = _lying_in(trace, centers, heights, evidence) & waiting & (trace.score > 0.6)
                # The gaps round a letter can outnumber it, and must not take it in.
                fragments &= (sureness < sureness[group] + SURER) | (heights < 0.6 * trace.height)
                lines.append((trace, [group, *np.flatnonzero(fragments)]))
                waiting[fragments] = False
        for _ in range(2):
            lines = [self._settled(pieces, taken) for pieces, taken in _gathered(lines)]
        lines = [(pieces[0], taken) for pieces, taken in _gathered(lines, may_extend=False)]
        return self._regrouped(groups, lines)

    def _settled(self, pieces: list[Trace], taken: list[int]) -> tuple[Trace, list[int]]:
        best = pieces[0]
        if len(pieces) == 1 and (best.is_settled or best.score < HOPELESS):
            return best, taken
        return self._second_trace(*pieces), taken

    def _group_places(self, groups: Groups) -> tuple[Array, Array]:
        """The two ends of each group, and the height of its line."""
        centers = self._scores.line_center[groups.order]
        by_place = np.lexsort([centers.real + centers.imag / 2, groups.label[groups.order]])
        ends = centers[by_place][np.stack([groups.starts, groups.starts + groups.sizes - 1])]
        return ends, groups.mean(self._scores.line_height)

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
        return TracedLines(merged, {int(merged.label[leaders[taken[0]]]): trace for trace, taken in lines})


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
    boxes = np.array([_box(trace) for trace, _ in lines]).reshape(-1, 4)
    touches = np.all(boxes[:, None, :2] < boxes[:, 2:], axis=2).reshape(len(lines), len(lines))
    touches &= touches.T
    gathered: dict[int, tuple[list[Trace], list[int]]] = {}
    home = list(range(len(lines)))
    for place, (trace, taken) in enumerate(lines):
        better = [
            k
            for k in np.flatnonzero(touches[place, :place])
            if lines[k][0] in gathered[home[k]][0] and not _is_small_print(trace, lines[k][0])
        ]
        inside = [_is_inside(lines[k][0], trace.centers, 0.5) for k in better]
        adds_length = may_extend and not np.logical_or.reduce(inside).all()
        continued = [
            k
            for k, part in zip(better, inside, strict=True)
            if adds_length and part.any() and _continues(gathered[home[k]][0], trace)
        ]
        if continued:
            home[place] = home[continued[0]]
            gathered[home[place]][0].append(trace)
        elif better and _covered_share(trace, [lines[k][0] for k in better], inside) > COVERED:
            home[place] = home[better[int(np.argmax([part.sum() for part in inside]))]]
        else:
            gathered[place] = [trace], []
        gathered[home[place]][1].extend(taken)
    return list(gathered.values())


def _is_small_print(trace: Trace, larger: Trace) -> bool:
    return (
        trace.height < larger.height / MUCH_SMALLER
        and trace.score > 0.7
        and trace.length > 1.5 * trace.height
    )


def _continues(pieces: list[Trace], other: Trace) -> bool:
    """Whether a trace is of the same size as a line's pieces, and one arc runs through them all."""
    line, together = pieces[0], [*pieces, other]
    if not 1 / SAME_HEIGHT < other.height / line.height < SAME_HEIGHT or other.score < 0.5 * line.score:
        return False
    arc = arc_through(together)
    return all(arc.misfit(one.centers, one.weights) < SAME_PATH for one in together)


def _covered_share(trace: Trace, better: list[Trace], inside: list[Array]) -> float:
    """The share of a line's middle under better lines; or of its area, if they are small and within it."""
    held = sum(_is_inside(trace, one.centers, 0.5).mean() * one.length * one.height for one in better)
    along = np.any(
        [part & (one.height > 0.5 * trace.height) for one, part in zip(better, inside, strict=True)], axis=0
    )
    return max(along.mean(), 1.2 * held / (trace.length * trace.height))


def _box(trace: Trace) -> tuple[float, ...]:
    x, y, half = trace.centers.real, trace.centers.imag, trace.height / 2
    return x.min() - half, y.min() - half, x.max() + half, y.max() + half
