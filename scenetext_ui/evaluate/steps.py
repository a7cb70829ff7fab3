"""The page's steps, from the import report to fitted thresholds, and which of them a set allows."""

import streamlit as st

from scenetext_core.datasets.photos import PhotoSet
from scenetext_core.evaluation import pipeline
from scenetext_core.evaluation.protocols import PROTOCOLS
from scenetext_core.evaluation.runs import Recipe
from scenetext_ui import finding, jobs, link, visit
from scenetext_ui.evaluate import compare, labels, scores, studies
from scenetext_ui.evaluate.bench import JOB, Bench, start_button
from scenetext_ui.text import counted

_STUDIES = {
    "attributes": ("Attributes", studies.show_attributes),
    "sweep": ("Sweep", studies.show_sweep),
    "tests": ("Tests off", studies.show_ablation),
    "fit": ("Fit", studies.show_fit),
}


def choose_protocol(bench: Bench, recipe: Recipe) -> str:
    if run := bench.runs.get(recipe):
        allowed, suited = list(run.scores), run.protocol
    else:
        data = bench.data
        assert data
        allowed, suited = visit.kept(
            "protocols",
            (data, recipe),
            lambda: (pipeline.allowed_protocols(data, recipe), pipeline.suited_protocol(data, recipe)),
        )
    titles = {name: PROTOCOLS[name].title for name in allowed}
    about = f"{PROTOCOLS[suited].title} suits these labels. {PROTOCOLS[suited].explanation}"
    return link.choice("Scored by", titles, "protocol", st.selectbox, suited, width=210, help=about)


def score_button(bench: Bench, recipe: Recipe) -> None:
    def start() -> None:
        bench.chosen = recipe
        bench.start_runs(recipe)
        link.put("step", "scores")

    if recipe not in bench.runs:
        start_button(f"Score {counted(bench.size, 'crop' if recipe.cropped else 'photo')}", start, "score")
    elif bench.data and recipe.uses_settings:
        mine = Recipe(
            recipe.task, settings=finding.current_settings(), model=recipe.model, own_model=recipe.own_model
        )
        if mine not in bench.runs:
            st.button("Take my settings from Find text", on_click=setattr, args=(bench, "chosen", mine))


def show_step(bench: Bench, recipe: Recipe, protocol: str) -> None:
    photos = bench.data.photos if isinstance(bench.data, PhotoSet) else ()
    titles = {"labels": "Labels"} if bench.data else {}
    titles |= {"scores": "Scores", "compare": "Compare"}
    if photos and recipe.task == "detect" and recipe.uses_settings:
        titles |= {name: title for name, (title, _) in _STUDIES.items()}
    step = link.choice("Step", titles, "step", label_visibility="collapsed", wrap=True)
    if step == "labels":
        labels.import_report(bench)
    elif step == "compare":
        compare.show_comparison(bench, recipe, protocol)
    elif step in _STUDIES:
        if jobs.is_running(JOB):  # so that it is still on show if the settings move meanwhile
            bench.chosen = recipe
        _STUDIES[step][1](bench, photos, recipe.settings, protocol)
    elif run := bench.runs.get(recipe):
        scores.show_scores(bench, run, protocol)
    elif jobs.is_running(JOB):
        st.caption("The work goes on if you move to another step or page.")
    else:
        st.info("This has not been scored yet: press **Score** above.")
