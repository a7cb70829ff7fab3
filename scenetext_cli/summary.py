"""A run and its studies as plain text for a terminal."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import typer

from scenetext_core.datasets.files import Problem
from scenetext_core.evaluation.protocols import PROTOCOLS
from scenetext_core.evaluation.runs import Run

_ROWS_SHOWN, _PROBLEMS_SHOWN = 10, 100


def summary_of(run: Run, studies: dict[str, Any]) -> str:
    """`studies` are as `--json` prints them."""
    lines = "\n\n".join(filter(None, _paragraphs(run, studies))).split("\n")
    return "\n".join(map(_printable, lines))


def _paragraphs(run: Run, studies: dict[str, Any]) -> Iterable[str]:
    protocol = PROTOCOLS[run.protocol]
    formats = ", ".join(f"{name}: {count:,}" for name, count in run.formats.items())
    counted = (
        f"{run.source}: {len(run.pictures):,} scored, {len(run.problems):,} left out. Labels: {formats}."
    )
    yield "\n".join([counted, *run.notes, f"Run: {run.predictor.description()}.", *run.warnings])
    yield _table(run.table())
    yield f"Going by: {protocol.title}. {protocol.explanation}"
    if protocol.drawn_as:
        yield f"It has no misses of its own, so those below are by: {PROTOCOLS[protocol.drawn_as].title}."
    yield _table(run.mistakes(run.protocol))
    yield _table((run.confusions if run.predictor.cropped else run.causes)(run.protocol)[:_ROWS_SHOWN])
    if errors := run.character_errors(run.protocol):
        yield f"{errors}\n{_table(errors.table(_ROWS_SHOWN))}".strip()
    for study in studies.values():
        for name, part in study.items() if isinstance(study, dict) else [("", study)]:
            yield (
                part if isinstance(part, str) else _table(part[: _ROWS_SHOWN if name == "changed" else None])
            )


def _table(rows: Sequence[Mapping[str, object]]) -> str:
    cells = [[_printable(cell) for cell in row] for row in (*rows[:1], *(row.values() for row in rows))]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in cells)


def _printable(value: object) -> str:
    """A label or file name must not be able to send a terminal commands."""
    return "".join(c if c.isprintable() else "?" for c in ("off" if value is None else str(value)))


def report_problems(problems: Sequence[Problem], lead: str = "") -> None:
    for problem in problems[:_PROBLEMS_SHOWN]:
        typer.echo(lead + _printable(problem.message), err=True)
    if (unlisted := len(problems) - _PROBLEMS_SHOWN) > 0:
        typer.echo(f"{unlisted:,} more were left out: --json lists them all.", err=True)
