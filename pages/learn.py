from pathlib import Path

import streamlit as st

from scenetext_core.workspace.coursework import Coursework
from scenetext_ui import browser, lessons, link, theme, visit
from scenetext_ui.lessons.course import LESSONS, PAPERS


def go_on_to(name: str) -> None:
    link.put("lesson", name)
    st.session_state["learn.steps"] = st.session_state.get("learn.steps", 0) + 1


def lesson_menu(shown: str, done: set[str]) -> None:
    # A new key with each new mark, as a widget's captions must not change under it.
    key, places = link.seeded(f"lesson-{len(done)}", shown), list(LESSONS)
    st.pills(
        "Lesson",
        places,
        format_func=lambda name: f"{places.index(name) + 1}\\. {LESSONS[name].title}" + " ✓" * (name in done),
        key=key,
        on_change=lambda: link.put(
            "lesson", None if st.session_state[key] == places[0] else st.session_state[key]
        ),
        required=True,
        label_visibility="collapsed",
        wrap=True,
    )
    st.caption(f"{len(done)} of {len(LESSONS)} finished. Those marked ✓ go into your report.")


def worksheet() -> str:
    """The manual's, without its title and its note to the teacher, and with links to this server."""
    text = (Path(__file__).parents[1] / "docs/worksheet.md").read_text(encoding="utf-8")
    return (
        text.partition("\n")[2].partition("**For the teacher.**")[0].replace("http://localhost:8501/", "./")
    )


st.html(Path(lessons.__file__).with_name("lessons.css"))
theme.heading("Learn", "Short live lessons on two papers: five on finding text, two on recognizing it.")
lesson = LESSONS.get(link.get("lesson")) or next(iter(LESSONS.values()))
menu, finished = st.container(key="lessons", gap="xxsmall"), Coursework(visit.workspace()).lessons

words, picture = st.columns([2, 3], gap="large")
with words:
    with st.container(key="lesson-title", gap=None):
        st.header(lesson.title, anchor=False)
        st.caption(f"From {PAPERS[lesson.name]} (2015).")
    st.markdown(lesson.idea)
    st.latex(lesson.equation)
    st.caption(lesson.symbols)
    task = st.container(border=True, key="task")
    task.markdown(f"**Your task.** {lesson.task}")
    if steps := st.session_state.get("learn.steps"):  # the button that had the focus is gone
        browser.bring_into_view("lesson-title", steps, with_focus=True)
with picture:
    check = lesson.show(task.container())

if check.is_done and not finished.get(lesson.name):
    finished.put(lesson.name, check.words)
with menu:
    lesson_menu(lesson.name, LESSONS.keys() & finished.all())

if check.is_done:
    task.success(f"**Done.** {check.words}", icon=":material/check_circle:")
    if later := list(LESSONS)[list(LESSONS).index(lesson.name) + 1 :]:
        task.button(f"Next: {LESSONS[later[0]].title}", type="primary", on_click=go_on_to, args=(later[0],))
    else:
        task.page_link("pages/find_text.py", label="Now try it on your own photo")
else:
    task.info(check.words)

with st.expander("A worksheet for a class of 45 minutes", icon=":material/assignment:"):
    st.markdown(worksheet())
