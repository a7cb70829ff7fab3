"""`scenetext rebuild`: trains the shipped weights again."""

import logging
import os
from enum import StrEnum
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from scenetext_core.errors import InputError


class Part(StrEnum):
    FINDER = "finder"
    BASELINES = "baselines"
    CHARACTERS = "characters"
    READER = "reader"


_MODULES = {
    Part.FINDER: "finder.rebuild",
    Part.BASELINES: "baselines",
    Part.CHARACTERS: "characters.rebuild",
    Part.READER: "reader.train",
}


def rebuild(
    data: Annotated[
        Path,
        typer.Argument(
            help="The public sets, laid out as the model card says.", exists=True, file_okay=False
        ),
    ],
    out: Annotated[
        Path,
        typer.Option(
            help="Where to write. Give scenetext_core/models to replace the shipped weights.", file_okay=False
        ),
    ],
    only: Annotated[list[Part] | None, typer.Option(help="Rebuild this part alone.")] = None,
    fraction: Annotated[
        float, typer.Option(help="Do this share of the usual training, as a trial.", min=0.0001, max=1)
    ] = 1.0,
) -> None:
    """Train all shipped weights again from a data folder. Needs the `train` extra.

    The line reader takes about six hours, and goes on from the one in --out if there is one. The rest takes
    two. If it is stopped, the same command resumes each network from its last checkpoint.
    """
    from scenetext_training.job import Job

    parts = only or list(Part)
    if set(parts) != {Part.BASELINES}:
        _check_installed(parts)
    modules = [import_module(f"scenetext_training.{_MODULES[part]}") for part in parts]
    job = Job(data, out, fraction)
    job.prepare([folder for module in modules for folder in module.NEEDED_FOLDERS])
    os.environ["SCENETEXT_CACHE"] = "off"  # training pictures are each seen once
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    for module in modules:
        module.rebuild(job)


def _check_installed(parts: list[Part]) -> None:
    from scenetext_core.datasets.fonts import missing_font_packages
    from scenetext_core.datasets.rendering.words import missing_word_packages
    from scenetext_training.reader import fonts

    if not all(map(find_spec, ["torch", "onnx", "wordfreq", "pythainlp"])):
        raise InputError("Rebuilding needs more libraries: install the project with its `train` extra.")
    missing = missing_font_packages() + missing_word_packages()
    if Part.READER in parts:
        missing += fonts.missing_packages()
    if missing:
        raise InputError(f"Rebuilding needs these Debian packages of fonts and words: {' '.join(missing)}.")
