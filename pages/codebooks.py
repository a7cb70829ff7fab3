import streamlit as st

from scenetext_core.training.experiment import stored_experiments
from scenetext_ui import link, theme
from scenetext_ui.codebooks import report, training

VIEWS = {"public": "On the public sets", "train": "Train your own"}

with st.container(horizontal=True, vertical_alignment="center"):
    theme.heading("Codebooks", "How many prototypes does a character need?")
    view = link.choice("Which results", VIEWS, "codebooks", label_visibility="collapsed")

if view == "train":
    training.show()
else:
    experiments = stored_experiments()
    titles = {name: name.replace("-", " ").capitalize() for name in experiments}
    name = link.choice("Set", titles, "set", st.pills, label_visibility="collapsed")
    report.show(experiments[name], is_public=True)
    st.caption("These are the stored results of `scenetext rebuild`.")
