"""Any number of runs on the same pictures: how far apart they are, and on which pictures."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from scenetext_core.datasets.files import Problem
from scenetext_core.errors import InputError
from scenetext_core.evaluation.counts import as_table, gain_interval, intervals, pooled
from scenetext_core.evaluation.protocols import PROTOCOLS
from scenetext_core.evaluation.runs import Run, ScoredPicture
from scenetext_core.geometry import Array

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")


def compare(*runs: Run, protocol: str | None = None) -> Comparison:
    """Set runs on one labeled set side by side. Each is measured against the first.

    They are compared under `protocol` if all were scored under it, and otherwise under one that suits them.
    Raises `InputError` if they have no protocol or no picture in common.
    """
    # Only `text` is fair to a run that reads whole lines where the labels are words.
    liked = [protocol, *sorted((run.protocol for run in runs), key=lambda name: name != "text"), *PROTOCOLS]
    if not (shared := [name for name in liked if name and all(name in run.scores for run in runs)]):
        raise InputError("The runs were not scored under any one protocol, so they cannot be compared.")
    return Comparison(runs, shared[0])


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Only pictures that every run scored count."""

    runs: Sequence[Run]
    protocol: str

    def __post_init__(self) -> None:
        if not self.shared:
            title = PROTOCOLS[self.protocol].title
            raise InputError(f"The runs have no picture in common, with the same labels, under “{title}”.")

    @cached_property
    def shared(self) -> list[tuple[ScoredPicture, ...]]:
        """Each picture as each run scored it: the same file with the same name and labels."""
        held = [{picture.identity: picture for picture in run.scored(self.protocol)} for run in self.runs]
        return [
            (picture, *(by_identity[picture.identity] for by_identity in held[1:]))
            for picture in self.runs[0].scored(self.protocol)
            if all(picture.identity in by_identity for by_identity in held)
        ]

    @cached_property
    def problems(self) -> list[Problem]:
        """The pictures that only some of the runs scored."""
        shared = {versions[0].identity for versions in self.shared}
        names = (p.name for run in self.runs for p in run.scored(self.protocol) if p.identity not in shared)
        return [
            Problem(name, f"{name} is left out, as not every run scored it with the same labels.")
            for name in dict.fromkeys(names)
        ]

    @cached_property
    def changed(self) -> list[tuple[ScoredPicture, ...]]:
        """Those of `shared` whose counts differ, the widest spread of errors first."""
        differing = [row for row in self.shared if len({one.counts[self.protocol] for one in row}) > 1]
        return sorted(differing, key=lambda row: -np.ptp(self._errors(row)))

    def table(self) -> list[dict[str, Any]]:
        """A row for each run, in percent. Its gain over the first run has a paired 95% interval."""
        rows = []
        for place, (run, table) in enumerate(zip(self.runs, self._tables, strict=True)):
            shares = pooled(table).rounded()
            row = {
                "run": run.predictor.title,
                **({"right": shares["F"]} if run.predictor.cropped else shares),
            }
            row["95% interval"] = "{:.1f} to {:.1f}".format(*intervals(table)[2])
            gain, low, high = self._gains[place]
            row["gain"] = f"{gain:+.1f}" if place else ""
            row["its 95% interval"] = f"{low:+.1f} to {high:+.1f}" if place else ""
            rows.append(row)
        return rows

    @cached_property
    def verdicts(self) -> list[str]:
        """A sentence or two for each run but the first."""
        errors, verdicts = np.array([self._errors(row) for row in self.shared]), []
        for place, (gain, low, high) in enumerate(self._gains[1:], 1):
            better, worse = (errors[:, place] < errors[:, 0]).sum(), (errors[:, place] > errors[:, 0]).sum()
            verdict = "better" if low > 0 else "worse" if high < 0 else "neither clearly better nor worse"
            verdicts.append(
                f"The {ordinal(place)} is {verdict} than the first: {gain:+.1f} points (95% interval"
                f" {low:+.1f} to {high:+.1f}). Of {len(errors):,} pictures, it makes fewer errors on"
                f" {better:,} and more on {worse:,}."
            )
        return verdicts

    def changed_rows(self) -> list[dict[str, Any]]:
        """Each run's F, and how many more errors than the first has the run that is farthest from it."""
        rows = []
        for row in self.changed:
            errors = self._errors(row)
            scores = {ordinal(place): round(one.counts[self.protocol].f, 1) for place, one in enumerate(row)}
            extra = max((count - errors[0] for count in errors), key=abs)
            rows.append({"picture": row[0].name, **scores, "extra errors": round(extra, 1)})
        return rows

    def __repr__(self) -> str:
        scores = ", ".join(f"{pooled(table).f:.1f}" for table in self._tables)
        return f"<Comparison on {len(self.shared):,} pictures by {self.protocol}: {scores}>"

    def _errors(self, row: tuple[ScoredPicture, ...]) -> list[float]:
        """Misses and false detections. A wrong crop is one error."""
        each = 2 if self.runs[0].predictor.cropped else 1
        return [round(one.counts[self.protocol].errors / each, 1) for one in row]

    @cached_property
    def _tables(self) -> list[Array]:
        return [
            as_table([one.counts[self.protocol] for one in run]) for run in zip(*self.shared, strict=True)
        ]

    @cached_property
    def _gains(self) -> list[tuple[float, float, float]]:
        first = self._tables[0]
        return [(pooled(table).f - pooled(first).f, *gain_interval(first, table)) for table in self._tables]


def ordinal(place: int) -> str:
    """
    >>> ordinal(1), ordinal(6), ordinal(20)
    ('second', '7th', '21st')
    """
    if place < len(_ORDINALS):
        return _ORDINALS[place]
    ending = {1: "st", 2: "nd", 3: "rd"}.get((number := place + 1) % 10, "th")
    return f"{number}{'th' if number % 100 in (11, 12, 13) else ending}"
