"""The result of a sweep, a fit or the attribute histograms, as plain data and back."""

from dataclasses import asdict
from typing import Any

import numpy as np

from scenetext_core.datasets.files import Problem
from scenetext_core.evaluation.fitting import Fit
from scenetext_core.evaluation.histograms import Histogram, Histograms
from scenetext_core.evaluation.search import Change
from scenetext_core.evaluation.sweeps import Trials
from scenetext_core.localization.method import LocalizationSettings
from scenetext_core.localization.settings import settings_from_values

Study = Trials | Fit | Histograms

_BINS = ("edges", "text", "other")


def study_to_json(study: Study) -> dict[str, Any]:
    problems = {"problems": [asdict(problem) for problem in study.problems]}
    if isinstance(study, Histograms):
        bins = {
            symbol: [getattr(histogram, part).tolist() for part in _BINS]
            for symbol, histogram in study.by_symbol.items()
        }
        return problems | {"histograms": bins}
    if isinstance(study, Fit):
        return problems | {
            "before": dict(study.before),
            "after": dict(study.after),
            "changes": [asdict(change) for change in study.changes],
            "searched": study_to_json(study.searched),
            "held_back": study_to_json(study.held_back),
        }
    settings = [dict(one) for one in study.settings]
    return problems | {
        "title": study.title,
        "names": study.names,
        "settings": settings,
        "tables": study.tables.tolist(),
    }


def study_from_json(saved: dict[str, Any], settings: LocalizationSettings) -> Study:
    """`settings` are those that it began from. Raises `ValueError`, `LookupError` or `TypeError`."""
    problems = _problems(saved)
    if "histograms" in saved:
        histograms = {
            test.symbol: Histogram(test, *map(np.array, saved["histograms"][test.symbol]))
            for test in settings.tests
        }
        return Histograms(histograms, problems)
    if "changes" in saved:
        before, after = (settings_from_values(saved[when]) for when in ("before", "after"))
        changes = tuple(Change(**change) for change in saved["changes"])
        return Fit(before, after, changes, _trials(saved["searched"]), _trials(saved["held_back"]), problems)
    return _trials(saved)


def _trials(saved: dict[str, Any]) -> Trials:
    settings = tuple(map(settings_from_values, saved["settings"]))
    return Trials(
        saved["title"], tuple(saved["names"]), settings, np.array(saved["tables"]), _problems(saved)
    )


def _problems(saved: dict[str, Any]) -> tuple[Problem, ...]:
    return tuple(Problem(**problem) for problem in saved["problems"])
