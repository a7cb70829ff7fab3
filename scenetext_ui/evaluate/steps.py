"""The page's steps, from the import report to fitted thresholds, and which of them a set allows."""

from dataclasses import replace
from functools import partial

import streamlit as st

from scenetext_core.datasets.photos import PhotoSet
from scenetext_core.evaluation import pipeline
from scenetext_core.evaluation.bias import own_output_warning
from scenetext_core.evaluation.predictor import Predictor
from scenetext_core.evaluation.protocols import PROTOCOLS
from scenetext_core.localization.settings import PRESETS
from scenetext_core.wording import counted
from scenetext_ui import finding, jobs, link, visit
from scenetext_ui.evaluate import breakdown, compare, labels, scores, studies
from scenetext_ui.evaluate.choices import choose
from scenetext_ui.evaluate.state import JOB, Evaluation, start_button

_STUDIES = {
    "attributes": ("Attributes", studies.show_attributes),
    "sweep": ("Sweep", studies.show_sweep),
    "tests": ("Tests off", studies.show_ablation),
    "fit": ("Fit", studies.show_fit),
}


def choose_protocol(evaluation: Evaluation, predictor: Predictor) -> str:
    if run := evaluation.runs.get(predictor):
        allowed, suited = list(run.scores), run.protocol
    else:
        data = evaluation.data
        assert data
        allowed, suited = visit.kept(
            "protocols",
            (data, predictor),
            lambda: (pipeline.allowed_protocols(data, predictor), pipeline.suited_protocol(data, predictor)),
        )
    titles = {name: PROTOCOLS[name].title for name in allowed}
    about = f"{PROTOCOLS[suited].title} suits these labels. {PROTOCOLS[suited].explanation}"
    return link.choice("Scored by", titles, "protocol", st.selectbox, suited, width=200, help=about)


def score_button(evaluation: Evaluation, predictor: Predictor) -> None:
    def start() -> None:
        evaluation.chosen = predictor
        evaluation.start_runs(predictor)
        link.put("step", "scores")

    if predictor not in evaluation.runs:
        start_button(
            f"Score {counted(evaluation.size, 'crop' if predictor.cropped else 'photo')}", start, "score"
        )
    elif evaluation.data and predictor.settings:
        mine = replace(predictor, settings=finding.current_settings(), saved_in="")
        if mine not in evaluation.runs and mine.settings not in PRESETS.values():
            st.button("Take my settings from Find text", on_click=setattr, args=(evaluation, "chosen", mine))


def show_step(evaluation: Evaluation, predictor: Predictor, protocol: str) -> None:
    photos = evaluation.data.photos if isinstance(evaluation.data, PhotoSet) else ()
    titles = {"labels": "Labels"} if evaluation.data else {}
    titles |= {"scores": "Scores", "breakdown": "Breakdown", "compare": "Compare"}
    if photos and predictor.task == "detect" and predictor.settings:
        applies = {"attributes": predictor.settings.tests, "tests": len(predictor.settings.ablations()) > 1}
        titles |= {name: title for name, (title, _) in _STUDIES.items() if applies.get(name, True)}
    step = step if (step := link.get("step")) in titles else next(iter(titles))
    looks = {"label_visibility": "collapsed", "wrap": True, "required": True}
    choose(st.segmented_control, "Step", titles, step, partial(link.put, "step"), **looks)
    if step == "labels":
        labels.import_report(evaluation)
    elif step == "compare":
        compare.show_comparison(evaluation, predictor, protocol)
    elif step in _STUDIES and predictor.settings:
        if jobs.is_running(JOB):  # so that it is still on show if the settings move meanwhile
            evaluation.chosen = predictor
        if warning := own_output_warning([photo.began_as for photo in photos], predictor):
            st.warning(f"{warning} They also favor the settings that made them.", icon=":material/warning:")
        _STUDIES[step][1](evaluation, photos, predictor.settings, protocol)
    elif run := evaluation.runs.get(predictor):
        (breakdown.show_breakdown if step == "breakdown" else scores.show_scores)(evaluation, run, protocol)
    elif jobs.is_running(JOB):
        st.caption("The work goes on if you move to another step or page.")
    else:
        st.info("This has not been scored yet: press **Score** above.")
