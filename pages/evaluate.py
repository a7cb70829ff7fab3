import streamlit as st

from scenetext_ui import jobs, theme
from scenetext_ui.evaluate import labels, recipes, source, steps
from scenetext_ui.evaluate.bench import JOB

theme.heading("Evaluate", "How well does it do on your pictures, and which settings are best?")
choices, notices = st.container(horizontal=True, vertical_alignment="bottom"), st.container(key="notices")
with notices:
    source.take_files()
with choices:
    bench = source.choose_set()

if bench.data and not bench.size:
    labels.import_report(bench)
else:
    with choices:
        recipe = recipes.choose_recipe(bench)
        protocol = steps.choose_protocol(bench, recipe)
        steps.score_button(bench, recipe)
    with notices:
        jobs.follow(JOB)
    steps.show_step(bench, recipe, protocol)
