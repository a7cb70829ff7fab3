"""Fitting Table I to the picture on show, and what the fitted values do on the other samples."""

from dataclasses import dataclass
from functools import lru_cache

import streamlit as st

from scenetext_core.datasets.samples import Sample, samples
from scenetext_core.evaluation.counts import Counts
from scenetext_core.evaluation.one_picture import PictureScorer
from scenetext_core.evaluation.protocols import match
from scenetext_core.evaluation.search import SearchResult
from scenetext_core.localization.cascade.settings import GRAPH, TABLE
from scenetext_core.localization.method import LocalizationSettings
from scenetext_core.localization.pipeline import localize
from scenetext_core.localization.settings import PRESETS
from scenetext_ui import charts, finding, jobs
from scenetext_ui.find.score import PROTOCOL, Score, sample_reference, told
from scenetext_ui.find.story import written
from scenetext_ui.pictures import sample_picture

SEARCH_SECONDS = 1.3


@dataclass(frozen=True)
class _Fit:
    digest: str
    start: LocalizationSettings
    found: SearchResult
    here: tuple[Counts, Counts]  # before and after


def table_names(preset: LocalizationSettings) -> list[str]:
    """Those of Table I's settings that the preset uses."""
    described = preset.described().items()
    used = [name for name, about in described if about.source == TABLE and getattr(preset, name) is not None]
    return sorted(
        used, key=lambda name: preset.described()[name].group == GRAPH
    )  # the slowest to try go last


def fit_button(score: Score) -> None:
    result = score.result
    if not (names := table_names(preset := PRESETS[result.settings.preset])):
        return
    if st.button(
        f"Fit {TABLE} to this picture",
        key="fit",
        icon=":material/auto_fix_high:",
        disabled=not score.is_ready,
    ):
        start = result.settings.changed({name: getattr(preset, name) for name in names})
        scorer = PictureScorer(result.measurement, score.reference.truth, score.reference.protocol)
        with jobs.turn(f"Fitting {TABLE}"):
            found = scorer.fit(start, names, SEARCH_SECONDS)
        here = scorer.counts(start), scorer.counts(found.settings)
        st.session_state["fit.latest"] = _Fit(result.picture.digest, start, found, here)
        finding.use_settings(found.settings)
        st.rerun()


def fit_card(score: Score) -> None:
    """Shown for as long as the fitted values are in use on their picture."""
    fit, settings = st.session_state.get("fit.latest"), score.result.settings
    if fit is None or (fit.digest, fit.found.settings) != (score.result.picture.digest, settings):
        return
    described, before = settings.described(), "Printed" if _is_printed(fit.start) else "Preset"
    with st.container(border=True, key="fitted", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.subheader(f"{TABLE}, fitted to this picture", anchor=False)
            st.button(
                "Close", key="close-fit", type="tertiary", on_click=st.session_state.pop, args=("fit.latest",)
            )
        if not fit.found.changes:
            st.markdown(
                f"No change was found that beats the {before.lower()} values here: {told(fit.here[0])}."
            )
            return
        rows = [
            {"Setting": described[it.name].label, before: written(it.before), "Fitted": written(it.after)}
            | {"Gain in F": f"{it.gain:+.0f}"}
            for it in fit.found.changes
        ]
        charts.table(rows, "Each change, and what it added to those above it")
        others = [sample for sample in samples() if sample_picture(sample).digest != fit.digest]
        with jobs.turn("Trying them on the samples"):
            was, now = (sum((_counts(it, one) for it in others), Counts()) for one in (fit.start, settings))
        pictures = {"This picture": fit.here, f"{len(others)} other samples": (was, now)}
        rows = [
            {"": title, before: _cell(counts[0], noun), "Fitted": _cell(counts[1], noun)}
            for (title, counts), noun in zip(pictures.items(), (score.reference.noun, "lines"), strict=True)
        ]
        charts.table(rows, "Do the fitted values carry over?")
        st.markdown(_lesson(fit.found.gain, now.f - was.f))
        st.button(
            "Undo the fit", icon=":material/undo:", on_click=finding.undo, disabled=not finding.can_undo()
        )


def _lesson(gain: float, elsewhere: float) -> str:
    change = f"F rose by {gain:.0f} here, and changed by {elsewhere:+.0f} on the other samples."
    if elsewhere < gain / 2:
        return f"{change} Values fitted to one picture suit that picture far more than the next."
    return (
        f"{change} This time the gain carries over, but one picture is thin evidence: Evaluate fits to many."
    )


def _is_printed(settings: LocalizationSettings) -> bool:
    return all(
        getattr(settings, name) == settings.described()[name].printed for name in table_names(settings)
    )


def _cell(counts: Counts, noun: str) -> str:
    return f"F {counts.f if counts.errors else 100:.0f}: {told(counts, noun)}"


@lru_cache(256)
def _counts(sample: Sample, settings: LocalizationSettings) -> Counts:
    lines = localize(sample_picture(sample), settings).lines
    return match(PROTOCOL, sample_reference(sample).truth, lines).counts
