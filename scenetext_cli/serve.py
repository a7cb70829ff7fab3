"""`scenetext serve`: the app."""

import os
import runpy
import socket
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from scenetext_core.errors import InputError


def serve(
    host: Annotated[
        str, typer.Option(help="The address to listen on; 0.0.0.0 lets other machines in.")
    ] = "127.0.0.1",
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="By default, the first free one from 8501.")
    ] = None,
    library: Annotated[
        Path | None, typer.Option(help="A folder of labeled sets, one a subfolder, to offer on Evaluate.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the app in a browser, where there is a screen.")] = True,
) -> None:
    """Open the app."""
    from scenetext_core.parallel import ONE_THREAD
    from scenetext_core.workspace.policy import Policy

    policy = Policy.from_environment()
    if library:
        if not library.is_dir():
            raise InputError(f"The library {library} is not a folder.")
        os.environ["SCENETEXT_LIBRARY"] = str(library.resolve())
    # Visitors share the cores, so numerical libraries' own threads would only wait on one another.
    os.environ.update(ONE_THREAD | dict(os.environ))

    # The other safe options are in .streamlit/config.toml beside app.py, which Streamlit reads last.
    options = [f"--server.address={host or '127.0.0.1'}", "--browser.gatherUsageStats=false"]
    if host in ("0.0.0.0", "::"):  # without a name to print, Streamlit asks an outside host for its address
        options.append(f"--browser.serverAddress={socket.gethostname()}")
    options += [f"--server.port={port}"] if port else []
    options += [] if browser else ["--server.headless=true"]
    typer.echo(
        f"Visitors' work is kept in {policy.folder}, {policy.how_long.replace('your', 'their')}.", err=True
    )
    sys.argv = ["streamlit", "run", str(_app_script()), *options]
    runpy.run_module("streamlit", run_name="__main__")


def _app_script() -> Path:
    """app.py: inside the installed package, or at the top of a checkout."""
    spec = find_spec("scenetext_ui")
    assert spec and spec.origin
    package = Path(spec.origin).parent
    return next(path for path in (package / "site/app.py", package.parent / "app.py") if path.exists())
