import streamlit as st

from scenetext_ui import link, theme
from scenetext_ui.lessons import (
    bricks,
    codebook_size,
    double_threshold,
    location,
    neighbors,
    segmentation,
    stability,
)

MODULES = (stability, neighbors, segmentation, bricks, double_threshold, location, codebook_size)
LESSONS = {module.LESSON.name: module.LESSON for module in MODULES}

theme.heading("Learn", "Short lessons on the real pipeline: five on finding text, two on recognizing it.")
titles = {name: f"{number}\\. {lesson.title}" for number, (name, lesson) in enumerate(LESSONS.items(), 1)}
lesson = LESSONS[link.choice("Lesson", titles, "lesson", st.pills, label_visibility="collapsed", wrap=True)]

words, picture = st.columns([2, 3], gap="large")
with words:
    st.header(lesson.title, anchor=False)
    st.markdown(lesson.idea)
    st.latex(lesson.equation)
    st.caption(lesson.symbols)
    task = st.container(border=True, key="task")
    task.markdown(f"**Your task.** {lesson.task}")
with picture:
    check = lesson.show(task.container())

if check.is_done:
    task.success(f"**Done.** {check.words}", icon=":material/check_circle:")
    if later := list(LESSONS)[list(LESSONS).index(lesson.name) + 1 :]:
        task.button(
            f"Next: {LESSONS[later[0]].title}", type="primary", on_click=link.put, args=("lesson", later[0])
        )
    else:
        task.page_link("pages/find_text.py", label="Now try it on your own photo")
else:
    task.info(check.words)
