"""The visitor's localization settings and result, which every page that finds text shares."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import streamlit as st

from scenetext_core.elements import Line
from scenetext_core.images import Picture
from scenetext_core.localization.method import LocalizationSettings, Measurement
from scenetext_core.localization.pipeline import decide, localize, measure
from scenetext_core.localization.result import Localization
from scenetext_core.localization.settings import DEFAULT_PRESET, PRESETS, preset_of
from scenetext_ui import jobs, link, visit
from scenetext_ui.controls import Controls

UNDO_STEPS = 50
SEEN_FIND_TEXT = "seen-find-text"

_MOST_PATIENCE_SECONDS = 5  # of a reference, with a stream of uploads that never ends
_followers = ThreadPoolExecutor(1, "reference")


def current_controls() -> Controls[LocalizationSettings]:
    return Controls(PRESETS.get(link.get("preset"), PRESETS[DEFAULT_PRESET]))


def current_settings() -> LocalizationSettings:
    controls = current_controls()
    link.put("preset", controls.defaults.preset)
    if link.get("only_for") not in ("", link.get("sample")):  # a lesson's settings suit only its sample
        controls.reset()
        link.put("only_for", None)
    settings = controls.settings
    if _history()[-1:] != [settings]:
        st.session_state["settings.history"] = [*_history(), settings][-UNDO_STEPS:]
    return settings


def finder_choice() -> LocalizationSettings:
    """For a page that only uses the lines: the neural finder, unless the visitor asks for their own settings.

    Find text opens on the paper's method, which finds far less. That is no reason to read less.
    """
    yours, default = current_settings(), PRESETS[DEFAULT_PRESET]
    if yours == default:
        return default
    options = {"neural": "The neural finder", "yours": f"Find text's settings ({preset_of(yours).title})"}
    is_linked = link.began_with("preset") and not st.session_state.get(SEEN_FIND_TEXT)
    is_asked_for = yours.preset == DEFAULT_PRESET or is_linked
    chosen = link.choice(
        "Lines are found by", options, "finder", default="yours" if is_asked_for else "neural"
    )
    link.put("finder", chosen)  # so that the address means the same to someone who has not seen Find text
    return default if chosen == "neural" else yours


def use_settings(settings: LocalizationSettings) -> None:
    current_controls().reset()
    Controls(PRESETS[settings.preset]).change(dict(settings))
    link.put("preset", settings.preset)
    link.put("finder", None)
    link.put("only_for", None)


def can_undo() -> bool:
    return len(_history()) > 1


def undo() -> None:
    if can_undo():
        _history().pop()
        use_settings(_history()[-1])


def localized(picture: Picture, settings: LocalizationSettings | None = None) -> Localization:
    """The result for `settings`, by default the visitor's. Queued, and remembered while it is in use."""
    settings = settings or current_settings()

    def measured() -> Measurement:
        with jobs.turn("Looking for regions", jobs.UPLOAD_WORK):
            found = measure(picture, settings)
            visit.kept("results", settings, lambda: decide(found, settings), size=2)  # the first is slowest
            return found

    def decided() -> Localization:
        with jobs.turn("", jobs.SLIDER_WORK):
            return decide(measurement, settings)

    _forget_other_pictures(picture)
    measurement = visit.kept("measurements", settings.measuring_key(), measured, size=2)
    return visit.kept("results", settings, decided, size=2)


def reference_lines(picture: Picture, may_follow: bool = False) -> Sequence[Line] | None:
    """The default finder's lines, to score against where there are no labels.

    If they `may_follow` and other uploads are waiting, those go first, and this gives `None` until then.
    """
    default, workspace = PRESETS[DEFAULT_PRESET], visit.workspace()

    def found() -> Sequence[Line]:
        jobs.UPLOAD_WORK.wait_until_empty(_MOST_PATIENCE_SECONDS)
        with jobs.UPLOAD_WORK.turn(lambda place: None), workspace.at_work():
            return localize(picture, default).lines

    _forget_other_pictures(picture)
    following = visit.scratch()["following"]
    if not following and may_follow and jobs.UPLOAD_WORK.is_full:
        following = visit.scratch()["following"] = _followers.submit(found)
    if following and following.done() and not following.exception():
        return following.result()
    if following and may_follow and not following.done():
        return None
    return localized(picture, default).lines


@st.fragment(run_every=0.5)
def run_again_with_reference() -> None:
    if not (following := visit.scratch().get("following")) or following.done():
        st.rerun()


def rival(picture: Picture, settings: LocalizationSettings) -> Localization:
    """A result to compare with, which does not push the visitor's own out of memory."""

    def found() -> Localization:
        with jobs.turn("Running another method"):
            return localize(picture, settings)

    _forget_other_pictures(picture)
    return visit.kept("rivals", settings, found, size=3)


def _forget_other_pictures(picture: Picture) -> None:
    key, scratch = (picture.digest, picture.name), visit.scratch()
    if scratch.get("picture") != key:
        if following := scratch.get("following"):
            following.cancel()
        scratch.update(picture=key, measurements={}, results={}, rivals={}, following=None)


def _history() -> list[LocalizationSettings]:
    return st.session_state.get("settings.history", [])
