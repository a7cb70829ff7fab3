"""The one search over settings. It serves `--fit`, the shipped presets and fitting to a single picture."""

import math
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, cycle, islice

import numpy as np

from scenetext_core.settings import Settings

Value = float | str | None

# Each round's steps, as shares of a setting's useful span.
STEPS = ((-0.15, 0.15), (-0.25, -0.06, 0.06, 0.25), (-0.1, -0.03, 0.03, 0.1))
# Several sliders reach far past any useful value, so that their test can be switched off.
USEFUL_MULTIPLE = 4
_MOVES_STACKED_AT_ONCE = 10
_SHARE_OF_TIME_FOR_SINGLE_MOVES = 0.85


@dataclass(frozen=True)
class Change:
    """`gain` is what it added to the changes made before it, so the gains add up to the whole."""

    name: str
    before: Value
    after: Value
    gain: float


@dataclass(frozen=True)
class SearchResult[S: Settings]:
    settings: S
    changes: tuple[Change, ...]

    @property
    def gain(self) -> float:
        return sum(change.gain for change in self.changes)


def search[S: Settings](
    start: S,
    score: Callable[[Sequence[S]], Iterable[float]],
    to_move: Collection[str] | Mapping[str, Sequence[Value]],
    *,
    rounds: int = len(STEPS),
    least_gain: float = 0.1,
    focus: int | None = None,
    is_reliable: Callable[[S, S], bool] = lambda before, after: True,
    seconds: float = math.inf,
) -> SearchResult[S]:
    """A pattern search for the settings that score highest.

    Each round tries every setting alone at a few other values. It then makes the best move of each setting,
    largest gain first, and keeps those that still gain on top of the ones before.

    Args:
        start: The settings to begin from.
        score: Gives a score for each of some variants, in order. The first is the best so far, and the
            others are only compared with it. Scoring them together lets each photo be measured once.
        to_move: The settings' names. A mapping also gives the values to try; where it gives none, they are
            the setting's choices, or slider stops at `STEPS` from its present value.
        rounds: The most rounds.
        least_gain: What a move must gain to be kept.
        focus: After the first round, move only this many settings: those that mattered most.
        is_reliable: May refuse a move between two settings that `score` has just been given.
        seconds: Stop with the best so far after this long. `score` must then be lazy, as `map` is.
    """
    listed = to_move if isinstance(to_move, Mapping) else {}
    state, names = _Search(start, score, least_gain, is_reliable, seconds), list(to_move)
    tried: list[dict[S, str]] = []
    for steps in islice(cycle(STEPS), rounds):
        singles = {
            state.best.changed({name: value}): name
            for name in names
            for value in listed.get(name) or values_near(state.best, name, steps)
            if value != getattr(state.best, name)
        }
        if singles not in tried:
            tried.append(singles)
            names = state.improve(singles)[:focus]
    changes = (Change(n, getattr(start, n), getattr(state.best, n), g) for n, g in state.gained.items())
    return SearchResult(state.best, tuple(changes))


@dataclass
class _Search[S: Settings]:
    best: S
    score: Callable[[Sequence[S]], Iterable[float]]
    least_gain: float
    is_reliable: Callable[[S, S], bool]
    seconds: float
    began: float = field(default_factory=lambda: time.monotonic())
    gained: dict[str, float] = field(default_factory=dict)

    def improve(self, singles: dict[S, str]) -> list[str]:
        """One round, from variants that each move the setting named. Returns those, by how they mattered."""
        gains = dict(self._gains(list(singles), _SHARE_OF_TIME_FOR_SINGLE_MOVES))
        # After the gains come the largest losses, which may only have overshot.
        ranked = sorted(gains, key=lambda one: (gains[one] < self.least_gain, -abs(gains[one])))
        moves: dict[str, Value] = {}
        for single in ranked:
            if (name := singles[single]) not in moves and self._is_better(self.best, single, gains[single]):
                moves[name] = getattr(single, name)
        while moves:
            self._stack(moves)
        return list(dict.fromkeys(singles[single] for single in ranked))

    def _stack(self, moves: dict[str, Value]) -> None:
        """Try the first few of `moves` one on top of another, and remove those that are settled.

        One that gains on top of a refused move stays, to be tried again without it.
        """
        names, below, reached = list(moves)[:_MOVES_STACKED_AT_ONCE], self.best, 0.0
        steps = [{name: moves[name]} for name in names]
        _, *stacked = accumulate(steps, lambda settings, step: settings.changed(step), initial=self.best)
        for name, (variant, gain) in zip(names, self._gains(stacked, 1), strict=False):
            if not self._is_better(below, variant, gain - reached):
                del moves[name]
            elif below is self.best:
                del moves[name]
                self.best, self.gained[name] = variant, self.gained.get(name, 0) + gain - reached
            below, reached = variant, gain
        if not self._has_time(1):
            moves.clear()

    def _is_better(self, before: S, after: S, gain: float) -> bool:
        return gain >= self.least_gain and self.is_reliable(before, after)

    def _gains(self, variants: list[S], share_of_time: float) -> Iterator[tuple[S, float]]:
        """Each variant with its gain over the best so far, while there is time."""
        if variants and self._has_time(share_of_time):
            scores = iter(self.score([self.best, *variants]))
            base = next(scores)
            for variant, value in zip(variants, scores, strict=True):
                yield variant, float(value - base)
                if not self._has_time(share_of_time):
                    return

    def _has_time(self, share: float) -> bool:
        return time.monotonic() - self.began < share * self.seconds


def values_near(settings: Settings, name: str, steps: Sequence[float]) -> Sequence[Value]:
    """A setting's choices, or its stops at `steps` from its value, nearest first.

    A limit that is off has no value to start from, so its stops are spread over its span.
    """
    about, present = settings.described()[name], getattr(settings, name)
    if about.choices:
        return about.choices
    low, high = useful_span(settings, name)
    if present is None:
        return [snapped(settings, name, value) for value in np.linspace(low, high, len(steps) + 2)[1:-1]]
    moves = (np.sign(step) * max(abs(step) * (high - low), about.step) for step in sorted(steps, key=abs))
    return [snapped(settings, name, present + move) for move in moves]


def useful_span(settings: Settings, name: str) -> tuple[float, float]:
    """The part of a setting's range that is worth trying."""
    about = settings.described()[name]
    usual = max(getattr(settings, name) or 0, about.printed or 0)
    return about.low, min(about.high, USEFUL_MULTIPLE * usual) if usual and about.high > 1 else about.high


def snapped(settings: Settings, name: str, value: float) -> float:
    """The nearest stop of the setting's slider."""
    about = settings.described()[name]
    stop = min(max(about.low + round((value - about.low) / about.step) * about.step, about.low), about.high)
    return round(stop, 6)
