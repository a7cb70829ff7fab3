from functools import partial

import streamlit as st

from scenetext_core.workspace.coursework import Coursework
from scenetext_ui import charts, finding, jobs, theme, visit
from scenetext_ui.find import switch
from scenetext_ui.find.score import score_of
from scenetext_ui.find.stages import view_of
from scenetext_ui.lessons.course import LESSONS
from scenetext_ui.pictures import picture_source
from scenetext_ui.report import document, notes, stories
from scenetext_ui.text import plain
from scenetext_ui.viewer import viewer

switch.open_on_the_paper()
theme.heading("Report", "One page of your work, to hand in or print.")
work = Coursework(visit.workspace())
yours, contents = st.columns([2, 3], gap="large")

with yours:
    notes.name_and_notes(work)

with contents:
    st.subheader("The picture, at each stage", anchor=False)
    score = score_of(finding.localized(picture_source()))
    last = view_of(score, score.result.stages()[-1])
    viewer(score.result.picture, last.layers, key="result", alt=last.stage.summary, height=220)
    score.show()
    st.caption(f"The scores of your latest runs on Evaluate go in too, up to {document.RUNS_LISTED}.")

    st.subheader("Settings that differ from Table I", anchor=False)
    departures = document.departures_of(score.result.settings)
    st.markdown(plain(departures.lead))
    for rows, caption in (
        (departures.from_table, "In Table I"),
        (departures.from_preset, "Not in Table I, and changed too"),
    ):
        if rows:
            charts.table(rows, caption)

    done = [lesson.title for name, lesson in LESSONS.items() if work.lessons.get(name)]
    st.subheader(f"Lessons done: {len(done)} of {len(LESSONS)}", anchor=False)
    st.markdown(" · ".join(done) or "None yet. A lesson on Learn is done when its task is.")

    st.subheader("Stories asked for", anchor=False)
    stories.story_list(work)

with yours:
    make = jobs.queued(partial(document.report_html, score, visit.workspace()))
    st.download_button(
        "Download the report",
        make,
        "report.html",
        on_click="ignore",
        type="primary",
        icon=":material/download:",
    )
    st.caption("It is one file with its pictures inside, and opens in any browser. Print it from there.")
