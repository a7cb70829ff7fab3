"""Fitting thresholds to a set: search on half of its photos, and judge on the half that was held back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from scenetext_core.datasets.photos import LabeledPhoto
from scenetext_core.errors import InputError
from scenetext_core.evaluation.counts import gain_interval
from scenetext_core.evaluation.passes import Runner
from scenetext_core.evaluation.sweeps import Trials, photos_for, snapped, try_settings, useful_span
from scenetext_core.localization.settings import MEASURING, LocalizationSettings

FEWEST_PHOTOS = 6
MOST_SEARCH_PHOTOS = 80

# Each round's steps, as shares of a setting's useful span. Later rounds move only the settings that matter.
_ROUNDS = ((-0.15, 0.15), (-0.25, -0.06, 0.06, 0.25), (-0.1, -0.03, 0.03, 0.1))
_SETTINGS_THAT_MATTER = 10
_MOST_CHANGES_A_ROUND = 8
# A change must gain this much F, and gain in most redraws of the photos: else it only fits their noise.
_LEAST_GAIN, _GAIN_LEVEL = 0.3, 70


@dataclass(frozen=True, eq=False)
class Fit:
    """`searched` and `held_back` each score the settings before and after, on their own photos."""

    before: LocalizationSettings
    after: LocalizationSettings
    searched: Trials
    held_back: Trials

    @property
    def gain(self) -> float:
        return float(self.held_back.f[1] - self.held_back.f[0])

    @property
    def gain_interval(self) -> tuple[float, float]:
        return gain_interval(*self.held_back.tables)

    @property
    def verdict(self) -> str:
        if self.after == self.before:
            return "No change did reliably better on the photos searched: keep the settings as they are."
        low, high = self.gain_interval
        change = (
            f"F changed by {self.gain:+.1f} on the photos held back (95% interval {low:+.1f} to {high:+.1f})"
        )
        if low > 0:
            return f"{change}: the fitted settings are better."
        if self.gain > 0:
            return f"{change}: probably better, but more photos would be needed to be sure."
        return f"{change}: the gain did not carry over, so keep the settings as they were."

    def changes(self) -> list[dict[str, Any]]:
        return [
            {"setting": name, "before": getattr(self.before, name), "after": value}
            for name, value in self.after.differences(self.before).items()
        ]

    def rows(self) -> list[dict[str, Any]]:
        parts = {"held back": self.held_back, "searched": self.searched}
        return [
            {"photos": f"{trials.tables.shape[1]} {part}", **row}
            for part, trials in parts.items()
            for row in trials.rows()
        ]


def fit(photos: Sequence[LabeledPhoto], settings: LocalizationSettings, protocol: str, runner: Runner) -> Fit:
    """A pattern search over every number that can change without measuring the photos again."""
    search, held_back = split(photos_for(photos, protocol))
    names = [name for name, about in settings.in_use().items() if name not in MEASURING and not about.choices]
    tried = [len(names), *[_SETTINGS_THAT_MATTER] * (len(_ROUNDS) - 1)]
    costs = [
        c for n, steps in zip(tried, _ROUNDS, strict=True) for c in (n * len(steps), _MOST_CHANGES_A_ROUND)
    ]
    total = (sum(costs) + 2) * len(search) + 2 * len(held_back)
    passes = (runner.part(sum(costs[:i]) * len(search), cost, total) for i, cost in enumerate(costs))

    best = settings
    for steps in _ROUNDS:
        singles = try_settings(search, "change", _single_changes(best, names, steps), protocol, next(passes))
        together = try_settings(search, "changes", _combined(singles), protocol, next(passes))
        # Of combinations that do about equally well, the one with the fewest changes.
        best = together.settings[int(np.argmax(together.f > together.f.max() - _LEAST_GAIN))]
        names = _that_matter(singles)

    both = {"before": settings, "after": best}
    done = sum(costs) * len(search)
    searched = try_settings(search, "settings", both, protocol, runner.part(done, 2, total))
    judged = try_settings(
        held_back, "settings", both, protocol, runner.part(done + 2 * len(search), 2, total)
    )
    return Fit(settings, best, searched, judged)


def split(photos: Sequence[LabeledPhoto]) -> tuple[list[LabeledPhoto], list[LabeledPhoto]]:
    """The photos to search on and those to hold back: at random, but the same every time."""
    if len(photos) < FEWEST_PHOTOS:
        raise InputError(
            f"Fitting needs at least {FEWEST_PHOTOS} labeled photos, so that some can be held back."
        )
    shuffled = [photos[i] for i in np.random.default_rng(0).permutation(len(photos))]
    count = min((len(photos) + 1) // 2, MOST_SEARCH_PHOTOS)
    return shuffled[:count], shuffled[count:]


def _single_changes(
    settings: LocalizationSettings, names: list[str], steps: Sequence[float]
) -> dict[str, LocalizationSettings]:
    """The settings as they are, and then each with one value moved."""
    variants = {"": settings}
    for name in names:
        (low, high), present = useful_span(settings, name), getattr(settings, name)
        for step in steps:
            move = np.sign(step) * max(abs(step) * (high - low), settings.described()[name].step)
            if (value := snapped(settings, name, present + move)) != present:
                variants[f"{name} = {value}"] = settings.changed({name: value})
    return variants


def _combined(singles: Trials) -> dict[int, LocalizationSettings]:
    """No change, then the best single change, then the best two together, and so on."""
    start, gains = singles.settings[0], singles.f - singles.f[0]
    changes: dict[str, Any] = {}
    variants = {0: start}
    for i in np.argsort(-gains, kind="stable"):
        if gains[i] < _LEAST_GAIN or len(changes) == _MOST_CHANGES_A_ROUND:
            break
        if gain_interval(singles.tables[0], singles.tables[i], _GAIN_LEVEL)[0] > 0:
            changes = singles.settings[i].differences(start) | changes
            variants[len(changes)] = start.changed(changes)
    return variants


def _that_matter(singles: Trials) -> list[str]:
    """First the settings whose move gained most, then those whose move lost most, which may have overshot."""
    gains = singles.f - singles.f[0]
    order = np.lexsort((-np.abs(gains), gains < _LEAST_GAIN))
    names = (name for i in order for name in singles.settings[i].differences(singles.settings[0]))
    return list(dict.fromkeys(names))[:_SETTINGS_THAT_MATTER]
