"""The choice of what to run on a set."""

from collections import Counter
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
    data, own = bench.data, models.own_models().values()
    recipes: list[Recipe] = []
    if isinstance(data, PhotoSet):
        mine = Recipe(settings=finding.current_settings())
        recipes = [mine, *(Recipe(settings=preset) for preset in PRESETS.values())]
        recipes += [Recipe(method=method) for method in METHODS if method != "mser"]
        if visit.kept("readable", data, lambda: pipeline.has_text(data)):
            reading = replace(mine, task="read")
            recipes += [reading, replace(reading, model="thai")]
            recipes += [pipeline.with_model(reading, model) for model in own if model.grid_patches]
    elif isinstance(data, CropSet):
        usual = visit.kept("usual-recipe", data, lambda: pipeline.recipe_for(data))
        matchers = MATCHERS[::-1] if usual.task == "recognize" else (usual.matcher,)
        recipes = [usual]
        recipes += [
            pipeline.with_model(usual, model, m) for model in own for m in matchers if m in model.matchers
        ]
        names = dict.fromkeys([usual.model, *MODEL_ALPHABETS])
        recipes += [replace(usual, model=name, matcher=matcher) for name in names for matcher in matchers]
    return list(dict.fromkeys([*recipes, *bench.runs, *filter(None, [bench.chosen])]))


def choose_recipe(bench: Bench) -> Recipe:
    recipes = offered_recipes(bench)
    chosen = pick("What to run", recipes, bench.chosen or recipes[0], "recipe")
    if chosen != recipes[0] or bench.chosen:
        bench.chosen = chosen
    return chosen


def pick(label: str, recipes: list[Recipe], shown: Recipe, key: str) -> Recipe:
    """A select box that shows `shown`, unless the visitor has just picked another."""
    titles = _titles(recipes)
    by_title = {title: recipe for recipe, title in titles.items()}
    chosen = by_title.get(st.session_state.pop(f"{key}.picked", ""), shown)
    st.selectbox(
        label,
        list(by_title),
        key=link.seeded(key, titles[chosen]),
        on_change=lambda: st.session_state.update({f"{key}.picked": st.session_state[key]}),
        width=380,
    )
    return chosen


def _titles(recipes: list[Recipe]) -> dict[Recipe, str]:
    """A model trained again keeps its name, so titles that repeat are numbered."""
    titles, seen = {}, Counter[str]()
    for recipe in recipes:
        seen[title := "Read: " * (recipe.task == "read") + recipe.title] += 1
        titles[recipe] = title if seen[title] == 1 else f"{title} ({seen[title]})"
    return titles
