"""The choice of what to run on a set."""

from collections import Counter
from dataclasses import replace
from functools import partial
from hashlib import sha256

import streamlit as st

from scenetext_core.datasets.crops import CropSet
from scenetext_core.datasets.photos import PhotoSet
from scenetext_core.evaluation import pipeline
from scenetext_core.evaluation.predictor import READING_MODEL, Predictor
from scenetext_core.localization.method import LocalizationSettings
from scenetext_core.localization.settings import DEFAULT_PRESET, PRESETS
from scenetext_core.recognition.matchers import MATCHERS
from scenetext_core.recognition.model_files import MODEL_ALPHABETS
from scenetext_ui import finding, link, models, visit
from scenetext_ui.evaluate.choices import choose
from scenetext_ui.evaluate.state import Evaluation


def offered_predictors(evaluation: Evaluation) -> list[Predictor]:
    """The likeliest first."""
    data, own = evaluation.data, models.own_models().values()
    predictors: list[Predictor] = []
    if isinstance(data, PhotoSet):
        mine = Predictor(settings=_first_settings())
        predictors = [mine, *(Predictor(settings=preset) for preset in PRESETS.values())]
        if visit.kept("readable", data, lambda: data.has_text):
            reading = replace(mine, task="read", model=READING_MODEL)
            predictors += [reading, *(replace(reading, model=name) for name in ("latin", "thai"))]
            predictors += [reading.with_model(model) for model in own if reading.matcher in model.matchers]
    elif isinstance(data, CropSet):
        usual = visit.kept("usual-predictor", data, lambda: pipeline.predictor_for(data))
        matchers = tuple(reversed(MATCHERS)) if usual.task == "recognize" else (usual.matcher,)
        predictors = [usual]
        predictors += [usual.with_model(model, m) for model in own for m in matchers if m in model.matchers]
        names = dict.fromkeys([usual.model, *MODEL_ALPHABETS])
        predictors += [replace(usual, model=name, matcher=matcher) for name in names for matcher in matchers]
    return list(
        dict.fromkeys(
            [*predictors, *evaluation.brought, *evaluation.runs, *filter(None, [evaluation.chosen])]
        )
    )


def _first_settings() -> LocalizationSettings:
    """The visitor's, if they have moved any or came by a link that names their preset."""
    linked = st.session_state.setdefault("evaluate.linked-preset", st.query_params.get("preset"))
    mine = finding.current_settings()
    return mine if mine != PRESETS[mine.preset] or mine.preset == linked else PRESETS[DEFAULT_PRESET]


def choose_predictor(evaluation: Evaluation) -> Predictor:
    """The address names the choice, so that a reload shows the same run."""
    titles, linked = titles_of(offered_predictors(evaluation)), link.get("run")
    names = {one: sha256(ascii(title).encode()).hexdigest()[:8] for one, title in titles.items()}
    evaluation.chosen = evaluation.chosen or next((one for one in names if names[one] == linked), None)
    link.put("run", names[evaluation.chosen] if evaluation.chosen else None)
    shown, on_pick = evaluation.chosen or next(iter(titles)), partial(setattr, evaluation, "chosen")
    choose(st.selectbox, "What to run", titles, shown, on_pick, width=290)
    return shown


def titles_of(predictors: list[Predictor]) -> dict[Predictor, str]:
    """A model trained again keeps its name, so titles that repeat are numbered."""
    titles, seen = {}, Counter[str]()
    for predictor in predictors:
        seen[title := "Read: " * (predictor.task == "read" and not predictor.source) + predictor.title] += 1
        titles[predictor] = title if seen[title] == 1 else f"{title} ({seen[title]})"
    return titles
