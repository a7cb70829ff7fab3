"""One crop under every matcher."""

from html import escape

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from scenetext_core.recognition.pipeline import Recognition, compare_matchers
from scenetext_core.recognition.settings import MATCHER_TITLES, MatchSettings
from scenetext_ui import charts, jobs, link
from scenetext_ui.controls import Controls
from scenetext_ui.evidence import Evidence, shown
from scenetext_ui.models import model_choice
from scenetext_ui.recognize import story
from scenetext_ui.recognize.source import crop_source
from scenetext_ui.text import plain

_CONTROLS = Controls(MatchSettings(), "match_")
_PLACES = ("1st", "2nd", "3rd", "4th", "5th")
_IN_A_SENTENCE = {
    "weighted": "Ours: adds up each keypoint's distance from the class. The sliders steer the other four.",
    "oap": "The paper's best: a match votes if it lies near its prototype.",
    "grid": "A match votes if it lies in its prototype's cell of a grid.",
    "roi": "A match votes if it shares its prototype's point of interest.",
    "sift": "Every match on looks votes, wherever it lies.",
}


def show() -> None:
    main, side = st.columns([2, 1], gap="medium")
    with main:
        source = crop_source()
    with side:
        model = model_choice(source.script)
        titles = {name: MATCHER_TITLES[name] for name in model.matchers[::-1]}
        matcher = link.choice("Matcher", titles, "matcher", st.pills, wrap=True)
        if model.sift_patches:
            st.caption(_IN_A_SENTENCE[matcher])
            _CONTROLS.slider("ratio")
            _CONTROLS.slider("cells" if matcher == "grid" else "radius")
    if source.crop is None:
        return
    with main:
        with jobs.turn("Matching", jobs.SLIDER_WORK):
            results = compare_matchers(source.crop, model, _CONTROLS.settings)
        _evidence(results[matcher], source.answer)
    with side, st.container(key="top-five"):
        rows = [{"Matcher": title, **_top_five(results[name])} for name, title in titles.items()]
        charts.table(rows, "The top five, with their chances or votes")
        if _CONTROLS.settings != _CONTROLS.defaults:
            st.button("Reset the sliders", on_click=_CONTROLS.reset, icon=":material/restart_alt:")


def _top_five(result: Recognition) -> dict[str, str]:
    written = "{:.0%}" if result.matcher == "weighted" else "{}"
    cells = (f"{shown(it.label)[:12]}\xa0·\xa0{written.format(it.score)}" for it in result.candidates)
    return dict(zip(_PLACES, cells, strict=False))


def _evidence(result: Recognition, answer: DeltaGenerator) -> None:
    rivals = {str(rank): it.label for rank, it in enumerate(result.candidates[:5], 1)}
    captions = {rank: plain(shown(label)[:20]) for rank, label in rivals.items()}
    with answer.container(horizontal=True, vertical_alignment="center", key="answer"):
        _answer(result)
        evidence = Evidence(result, rivals[link.choice("Show the evidence for", captions, "rival")])
    left, right = st.columns(2)
    with left:
        st.markdown("**The crop's keypoints**")
        clicked = evidence.crop_view(key="crop", height=300)
    with right:
        st.markdown(f"**The attention patch of {plain(shown(evidence.label))}**")
        evidence.patch_view(key="patch", height=300)
    with st.container(key="story"):
        st.markdown(story.of_crop(evidence))
        if clicked is None:
            st.caption("Click a keypoint on the crop to see what became of it.")
        else:
            st.info(story.of_keypoint(evidence, clicked))


def _answer(result: Recognition) -> None:
    if not result.text:
        verdict = "No guess, as there are no keypoints"
    elif not result.is_sure:
        verdict = "Not sure: this is only a best guess, and the crop may be no character of this alphabet"
    elif result.matcher == "weighted":
        verdict = f"{result.confidence:.0%} likely"
    else:
        verdict = f"{result.candidates[0].score} votes from {len(result.keypoints)} keypoints"
    label = shown(result.text) or "?"
    size = "3.4rem" if len(label) < 4 else "1.4rem"
    st.html(
        '<p role="status" style="display:flex;align-items:center;gap:1rem;margin:0">'
        f'<b style="font-size:{size};line-height:1.25">{escape(label[:30])}</b> <span>{verdict}</span></p>'
    )
