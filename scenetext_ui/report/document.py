"""The report itself: one HTML page that needs no other file, and runs nothing."""

import base64
from dataclasses import dataclass
from datetime import date

import jinja2

from scenetext_core import __version__
from scenetext_core.evaluation.predictor import shown
from scenetext_core.evaluation.protocols import PROTOCOLS
from scenetext_core.evaluation.runs import Run
from scenetext_core.evaluation.search import Value
from scenetext_core.localization.method import LocalizationSettings
from scenetext_core.localization.settings import PRESETS, preset_of
from scenetext_core.localization.views import Stage
from scenetext_core.workspace.coursework import Coursework
from scenetext_core.workspace.sets import latest_runs
from scenetext_core.workspace.workspace import Workspace
from scenetext_ui.find.score import Score
from scenetext_ui.find.stages import view_of
from scenetext_ui.lessons.course import LESSONS
from scenetext_ui.viewer.painting import painted

RUNS_LISTED = 8

_SIDE = 900
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, ""), autoescape=True, trim_blocks=True
)


@dataclass(frozen=True)
class Departures:
    """How settings differ from Table I and, for those that it lacks, from the preset. A row each."""

    lead: str
    from_table: list[dict[str, str]]
    from_preset: list[dict[str, str]]


def departures_of(settings: LocalizationSettings) -> Departures:
    preset, described, title = PRESETS[settings.preset], settings.described(), preset_of(settings).title
    printed = {name: about.printed for name, about in described.items() if about.printed is not None}
    uses_table = any(getattr(preset, name) is not None for name in printed)
    # Our values for what the paper leaves open are part of "the paper as printed".
    base = PRESETS["paper"] if uses_table else preset

    def row(name: str, column: str, value: Value) -> dict[str, str]:
        return {
            "Setting": described[name].label,
            column: shown(value),
            "Here": shown(getattr(settings, name)),
        }

    from_table = [
        row(name, "Table I", value)
        for name, value in printed.items()
        if getattr(settings, name) not in ((value,) if uses_table else (value, None))
    ]
    others = [name for name in settings.differences(base) if name in described.keys() - printed]
    if uses_table:
        lead = "These differ from Table I." if from_table else "Every value is as Table I prints it."
    elif applied := sum(getattr(settings, name) is not None for name in printed):
        differing = "These differ from the printed values." if from_table else "They are as printed."
        lead = f"This method does without Table I, but {applied} of its limits were switched on. {differing}"
    else:
        lead = "This method uses none of Table I's limits."
    return Departures(f"{title}. {lead}", from_table, [row(it, "Usual", getattr(base, it)) for it in others])


def report_html(score: Score, workspace: Workspace) -> bytes:
    work = Coursework(workspace)
    result, done, runs = score.result, work.lessons.all(), latest_runs(workspace, RUNS_LISTED)
    stages = [_figure(score, stage) for stage in result.stages()]
    page = _TEMPLATES.get_template("report.html").render(
        version=__version__,
        today=date.today().isoformat(),
        picture=result.picture,
        score=score,
        protocol=PROTOCOLS[score.reference.protocol],
        runs=[_run_row(run) for run in runs],
        warnings=[(place, warning) for place, run in enumerate(runs, 1) for warning in run.warnings],
        departures=departures_of(result.settings),
        stages=stages,
        stories=work.stories(),
        lessons=[(lesson.title, done.get(name)) for name, lesson in LESSONS.items()],
        # Last, as the words that were typed just before the click may still have been on their way.
        name=work.words.get("name"),
        notes=work.words.get("notes"),
    )
    return page.encode(errors="replace")


def _run_row(run: Run) -> dict[str, object]:
    score = run.scores[run.protocol]
    figures = {"Precision": score.counts.precision, "Recall": score.counts.recall, "F": score.counts.f}
    return {
        "Set": f"{run.source[-60:]} ({score.pictures:,})",
        "Method": run.predictor.title,
        "Scored by": PROTOCOLS[run.protocol].title,
        **{name: f"{figure:.1f}%" for name, figure in figures.items()},
    }


def _figure(score: Score, stage: Stage) -> dict[str, object]:
    view = view_of(score, stage)
    layers = [layer for layer in view.layers if layer.visible and len(layer.shapes)]
    jpeg = painted(score.result.picture, layers, view.dim, _SIDE, quality=80)
    return {"stage": stage, "jpeg": base64.b64encode(jpeg).decode(), "layers": layers}
