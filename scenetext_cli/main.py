"""The entry point: lists the commands, and turns bad input into one sentence."""

import atexit
import gc
import sys
import warnings
from typing import Annotated

import typer

from scenetext_cli.detect import detect
from scenetext_cli.evaluate import evaluate
from scenetext_cli.read import read
from scenetext_cli.rebuild import rebuild
from scenetext_cli.recognize import recognize
from scenetext_cli.serve import serve
from scenetext_cli.train import train
from scenetext_core import __version__
from scenetext_core.errors import InputError, naming_out_of_memory

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (serve, detect, recognize, read, train, evaluate, rebuild):
    app.command()(command)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        typer.echo(f"scenetext {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Find and read text in photos."""


def main() -> None:
    atexit.register(gc.freeze)  # collecting Numba's objects at exit would take a quarter of a second
    if sys.argv[1:2] != ["serve"]:
        gc.set_threshold(30_000)  # or collecting would take a tenth of the start, and find nothing
    warnings.filterwarnings("ignore", module=r"PIL\.")  # about a file's metadata, which does not matter here
    try:
        with naming_out_of_memory("This work"):
            app(prog_name="scenetext")
    except InputError as error:
        sys.exit(str(error))
