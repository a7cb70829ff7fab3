"""`scenetext detect`: outlines of the text in pictures."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from scenetext_cli.batch import Jobs, Paths, print_each, read_file
from scenetext_core.errors import InputError

if TYPE_CHECKING:
    from scenetext_core.images import Picture
    from scenetext_core.localization.method import LocalizationSettings

Preset = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="tuned, our neural finder (the default); or the MSER paper's cascade, as paper or refitted.",
    ),
]
SettingsFile = Annotated[
    Path | None, typer.Option("--settings", metavar="FILE", help="Settings saved from the app or by --fit.")
]
Method = Annotated[
    str,
    typer.Option(
        metavar="NAME",
        help="mser, for the preset's method; the baselines chen and swt; or oap, for matched keypoints.",
    ),
]


def detect(
    paths: Paths,
    preset: Preset = None,
    settings_file: SettingsFile = None,
    method: Method = "mser",
    jobs: Jobs = None,
) -> None:
    """Find the text in pictures, and print one JSON object for each."""
    print_each(paths, partial(_record, chosen_settings(preset, settings_file, method)), jobs)


def chosen_settings(preset: str | None, file: Path | None, method: str = "mser") -> LocalizationSettings:
    from scenetext_core.localization import settings

    if method != "mser":
        if preset not in (None, method):
            raise InputError(f"--preset {preset} and --method {method} name two different finders.")
        preset = method
    if file is None:
        return settings.preset_named(preset or settings.DEFAULT_PRESET)
    chosen = settings.settings_from_json(read_file(file, settings.MAX_FILE_BYTES + 1), str(file))
    if preset and preset != chosen.preset:
        raise InputError(f"{file} holds settings of the {chosen.preset} preset, not of {preset}.")
    return chosen


def _record(settings: LocalizationSettings, picture: Picture) -> dict[str, Any]:
    from scenetext_core.localization.pipeline import localize

    return localize(picture, settings).to_json()
