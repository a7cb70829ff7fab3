"""A run's score taken apart: by the size and angle of the text, by confidence, and by character."""

import streamlit as st

from scenetext_core.evaluation.breakdowns import Breakdown, Rows, breakdown
from scenetext_core.evaluation.protocols import PROTOCOLS
from scenetext_core.evaluation.runs import Run
from scenetext_core.evaluation.texts import CharacterErrors
from scenetext_ui import charts, jobs, visit
from scenetext_ui.evaluate import labels
from scenetext_ui.evaluate.state import Evaluation

_CONFUSIONS_SHOWN = 12


def show_breakdown(evaluation: Evaluation, run: Run, protocol: str) -> None:
    def worked_out() -> tuple[Breakdown, CharacterErrors | None]:
        with jobs.turn("Taking the score apart"):
            return breakdown(run, protocol), run.character_errors(protocol)

    parts, errors = visit.kept("breakdown", (run, protocol), worked_out)
    labels.warnings(run)
    if parts.recall:
        st.subheader("Which text is found", anchor=False)
        title = PROTOCOLS[PROTOCOLS[protocol].drawn_as or protocol].title
        st.caption(f"Recall by “{title}”. Each label is measured on the full-size photo.")
        for cell, (name, rows) in zip(st.columns(3, gap="large"), parts.recall.items(), strict=True):
            shares = {f"{row[name]} ({row['found']:,} of {row['labels']:,})": row["R"] for row in rows}
            with cell:
                charts.bars(shares, name.capitalize(), top=100, written="{:.0f}%")
    curve, characters = st.columns(2, gap="large")
    with curve:
        st.subheader("Precision against recall", anchor=False)
        if parts.by_confidence:
            _curve(parts.by_confidence)
        else:
            st.caption("These results have no confidences to set a limit on, under this protocol.")
    if errors:
        with characters:
            _characters(errors, run.predictor.cropped)


def _curve(rows: Rows) -> None:
    best = max(rows, key=lambda row: row["F"])
    st.caption(
        "Each point keeps only the results of some least confidence. F is highest here,"
        f" {best['F']:.1f}%, from a confidence of {best['least confidence']:.4g}."
    )
    points = [row["R"] for row in rows], [row["P"] for row in rows]
    figure = charts.lines({"Results": points}, "Recall, %", "Precision, %")
    figure.update_traces(
        mode="lines+markers",
        customdata=[row["least confidence"] for row in rows],
        hovertemplate="From a confidence of %{customdata}: precision %{y}%, recall %{x}%<extra></extra>",
    )
    figure.update_layout(xaxis_range=[0, 102], yaxis_range=[0, 102])
    charts.show(figure, key="confidence-curve", alt="Precision against recall", rows=rows)


def _characters(errors: CharacterErrors, cropped: bool) -> None:
    st.subheader("Characters", anchor=False)
    scope = " Only labels that one outline fits are counted, without case, spaces or punctuation."
    st.caption(f"{errors}{'' if cropped else scope}")
    if confusions := {row["confusion"]: row["times"] for row in errors.table(_CONFUSIONS_SHOWN)}:
        charts.bars(confusions, "Commonest confusions")
