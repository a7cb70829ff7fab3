"""The choice of what to run on a set."""

from dataclasses import replace

import streamlit as st

from scenetext_core.datasets.crops import CropSet
from scenetext_core.datasets.photos import PhotoSet
from scenetext_core.evaluation import pipeline
from scenetext_core.evaluation.methods import METHODS
from scenetext_core.evaluation.runs import Recipe
from scenetext_core.localization.settings import PRESETS
from scenetext_core.recognition.model_files import MODEL_ALPHABETS
from scenetext_core.recognition.settings import MATCHERS
from scenetext_ui import finding, link, models, visit
from scenetext_ui.evaluate.bench import Bench


def offered_recipes(bench: Bench) -> list[Recipe]:
    """The likeliest first: for photos, the settings that this visitor has on the Find text page."""
    data, own = bench.data, models.own_model()
    recipes: list[Recipe] = []
    if isinstance(data, PhotoSet):
        mine = Recipe(settings=finding.current_settings())
        recipes = [mine, *(Recipe(settings=preset) for preset in PRESETS.values())]
        recipes += [Recipe(method=method) for method in METHODS if method != "mser"]
        if visit.kept("has-texts", data, lambda: bool(pipeline.label_texts(data))):
            reading = replace(mine, task="read")
            recipes += [reading, replace(reading, model="thai")]
            recipes += [pipeline.with_model(reading, own)] if own and own.grid_patches else []
    elif isinstance(data, CropSet):
        usual = visit.kept("usual-recipe", data, lambda: pipeline.recipe_for(data))
        matchers = MATCHERS[::-1] if usual.task == "recognize" else (usual.matcher,)
        recipes = [pipeline.with_model(usual, own, m) for m in matchers if m in own.matchers] if own else []
        names = dict.fromkeys([usual.model, *MODEL_ALPHABETS])
        recipes = [
            usual,
            *recipes,
            *(replace(usual, model=name, matcher=m) for name in names for m in matchers),
        ]
    return list(dict.fromkeys([*recipes, *bench.runs, *filter(None, [bench.chosen])]))


def choose_recipe(bench: Bench) -> Recipe:
    recipes = offered_recipes(bench)
    chosen = pick("What to run", recipes, bench.chosen or recipes[0], "recipe")
    if chosen != recipes[0] or bench.chosen:
        bench.chosen = chosen
    return chosen


def pick(label: str, recipes: list[Recipe], shown: Recipe, key: str) -> Recipe:
    """A select box that shows `shown`, unless the visitor has just picked another."""
    by_title = {_title(recipe): recipe for recipe in recipes}
    chosen = by_title.get(st.session_state.pop(f"{key}.picked", ""), shown)
    st.selectbox(
        label,
        list(by_title),
        key=link.seeded(key, _title(chosen)),
        on_change=lambda: st.session_state.update({f"{key}.picked": st.session_state[key]}),
        width=380,
    )
    return chosen


def _title(recipe: Recipe) -> str:
    return f"Read: {recipe.title}" if recipe.task == "read" else recipe.title
