"""A run's scores, what lost its misses, its worst pictures and its exports."""

import streamlit as st

from scenetext_core.evaluation.exports import score_rows, tidy
from scenetext_core.evaluation.protocols import PROTOCOLS
from scenetext_core.evaluation.report import export_files
from scenetext_core.evaluation.runs import Item, Run
from scenetext_ui import charts, jobs, visit
from scenetext_ui.evaluate import gallery, labels
from scenetext_ui.evaluate.bench import Bench

_BARS_SHOWN = 10
_EXPORTS = {
    "report.html": "Report, one HTML page",
    "run.json": "The run, as JSON that opens again",
    "pictures.csv": "CSV, a row for each picture",
    "outlines.csv": "CSV, a row for each label and detection",
    "res.zip": "Robust Reading res\\_\\*.txt files",
}


def show_scores(bench: Bench, run: Run, protocol: str) -> None:
    headline, reasons = st.columns(2, gap="large")
    with headline:
        _headline(run, protocol)
        with st.container(horizontal=True):
            _export_menu(bench, run, protocol)
            with st.popover("Every protocol", icon=":material/table:"):
                charts.table(score_rows(run), "Scores, in percent")
        labels.left_out(run.problems, expanded=False)
    if bench.data is None:
        st.info(
            "A saved run holds no pictures. Bring the same ones, and they will appear under its outlines."
        )
    if run.recipe.cropped:
        with reasons:
            rows = visit.kept("confusions", (run, protocol), lambda: run.confusions(protocol))[:_BARS_SHOWN]
            if rows:
                mistakes = {
                    f"{row['label'][:40]} read as {row['answer'][:40] or 'nothing'}": row["crops"]
                    for row in rows
                }
                charts.bars(mistakes, "Commonest mistakes")
        if wrong := [item for item in run.scored(protocol) if item.counts[protocol].errors]:
            st.subheader("Wrong answers", anchor=False)
            gallery.scored_crops(bench, wrong, "wrong")
    else:
        rows = visit.kept("causes", (run, protocol), lambda: run.causes(protocol))
        causes = {f"{row['stage']}: {row['reason']}": row["labels"] for row in rows}
        if causes:
            with reasons, st.container(height=260 if len(causes) > _BARS_SHOWN else "content", border=False):
                charts.bars(causes, "What lost the missed labels")
        _worst_photos(bench, run, protocol, list(causes))


def _headline(run: Run, protocol: str) -> None:
    score = run.scores[protocol]
    counts, intervals = score.counts, [f"{low:.1f} to {high:.1f}" for low, high in score.intervals]
    unit = "pixels" if protocol == "pixel" else "labels"
    figures = [
        ("Precision", counts.precision, f"{tidy(counts.precise):,} of {counts.detections:,} finds are right"),
        ("Recall", counts.recall, f"{tidy(counts.recalled):,} of {counts.labels:,} {unit} are found"),
        ("F", counts.f, "Precision and recall in one"),
    ]
    if run.recipe.cropped:
        figures = [("Right", counts.f, f"{counts.recalled:,.0f} of {counts.labels:,} crops")]
    with st.container(horizontal=True, key="headline"):
        for (name, share, meaning), interval in zip(figures, intervals, strict=False):
            with st.container(gap=None, width=170):
                st.metric(name, f"{share:.1f}%")
                st.caption(f"95% interval {interval}  \n{meaning}")
    st.caption(f"**{PROTOCOLS[protocol].title}.** {PROTOCOLS[protocol].explanation}")


def _export_menu(bench: Bench, run: Run, protocol: str) -> None:
    with st.popover("Export", icon=":material/download:"):
        for name, make in export_files(run, protocol, bench.data).items():
            st.download_button(_EXPORTS[name], jobs.queued(make), name, on_click="ignore", width="stretch")


def _worst_photos(bench: Bench, run: Run, protocol: str, causes: list[str]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Photos, worst first", anchor=False)
        cause = None
        if causes:
            about = "Only photos with this cause"
            cause = st.selectbox(
                about,
                causes,
                index=None,
                placeholder="With any cause",
                label_visibility="collapsed",
                width=380,
            )
    items = run.worst_first(protocol)
    if cause:
        items = visit.kept(
            "by-cause", (run, protocol, cause), lambda: [i for i in items if _has(i, protocol, cause)]
        )
    for place, (cell, item) in enumerate(gallery.paged(items, "worst", columns=2, rows=2)):
        with cell:
            gallery.scored_photo(bench, run, item, protocol, f"worst-{place}")


def _has(item: Item, protocol: str, cause: str) -> bool:
    return cause in map(str, item.record().causes(protocol))
