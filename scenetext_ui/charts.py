"""Charts in the app's colors, with lines that differ in dash and marker too, and a table behind each."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from scenetext_ui.text import plain_in_chart

_DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")
_MARKERS = ("circle", "square", "diamond", "triangle-up", "x", "star")
_VERDICTS = {"✓": ' class="passed"', "✗": ' class="failed"'}

Rows = Sequence[Mapping[str, Any]]


def lines(series: Mapping[str, tuple[Any, Any]], x_title: str, y_title: str) -> go.Figure:
    """A line for each name's (x, y) values."""
    figure = go.Figure(layout={"xaxis_title": x_title, "yaxis_title": y_title})
    for index, (name, (x, y)) in enumerate(series.items()):
        look = index % len(_DASHES)
        figure.add_scatter(
            x=x, y=y, name=plain_in_chart(name), line_dash=_DASHES[look], marker_symbol=_MARKERS[look]
        )
    return figure


def show(figure: go.Figure, *, key: str, alt: str, rows: Rows = (), height: int = 320) -> None:
    """Draw a Plotly figure, and offer `rows` as its table."""
    figure.update_layout(
        margin={"l": 0, "r": 0, "t": 30, "b": 0},
        legend={"orientation": "h", "yanchor": "bottom", "y": 1.02},
        dragmode=False,  # a finger on the chart still scrolls the page
    )
    st.plotly_chart(figure, key=key, alt=alt, height=height, config={"displayModeBar": False})
    if rows:
        numbers = st.expander("As a table", key=f"{key}-table", on_change="rerun", type="compact")
        if numbers.open:
            numbers.dataframe(list(rows), hide_index=True, alt=alt)


def bars(
    values: Mapping[str, float], caption: str, *, top: float | None = None, written: str = "{:,g}"
) -> None:
    """Labeled bars that are also a table. Far quicker than Plotly, so they suit a page of sliders."""
    top = top or max(values.values(), default=0) or 1
    rows = "".join(
        f'<tr><th scope="row">{escape(name)}</th><td>{written.format(value)}</td>'
        f'<td><div style="width:{100 * min(max(value / top, 0), 1):.1f}%"></div></td></tr>'
        for name, value in values.items()
    )
    st.html(f'<table class="bars"><caption>{escape(caption)}</caption>{rows}</table>')


def table(rows: Rows, caption: str) -> None:
    """A small table of plain text. A cell that ends in ✓ or ✗ is colored to match."""

    def row(tag: str, cells: Any) -> str:
        return (
            "<tr>"
            + "".join(
                f"<{tag}{_VERDICTS.get(cell[-1:], '')}>{escape(cell)}</{tag}>" for cell in map(str, cells)
            )
            + "</tr>"
        )

    body = row("th", rows[0]) + "".join(row("td", cells.values()) for cells in rows) if rows else ""
    st.html(f'<table class="facts"><caption>{escape(caption)}</caption>{body}</table>')
