"""Sets SceneText Lab up in `.venv` beside this file, with nothing but Python 3.11 or later.

python run.py [serve's options]          opens the app
python run.py test [pytest's options]    runs the tests, in a browser too
python run.py check                      checks style, types and the direction of imports
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
BROWSERS = ("chromium-headless-shell", "chromium", "google-chrome", "chromium-browser")  # lightest first


def run(program: str, *arguments: str, folder: Path | None = ROOT) -> None:
    if status := subprocess.call([str(PROGRAMS / program), *arguments], cwd=folder):
        sys.exit(status)


def install(extras: str = "") -> None:
    """Install the project, unless that has been done since its lists of dependencies last changed."""
    lists = b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml"))
    stamp = ENVIRONMENT / f"installed-{hashlib.sha256(lists + extras.encode()).hexdigest()[:16]}"
    if not stamp.exists():
        print(f"Installing into {ENVIRONMENT}. This takes a minute or two, once.", flush=True)
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
        run("pip", "install", "--quiet", "--disable-pip-version-check", "--editable", f".{extras}")
        stamp.touch()


def main(arguments: list[str]) -> None:
    if arguments[:1] == ["test"]:
        install("[test]")
        if not any(map(shutil.which, BROWSERS)):
            run("playwright", "install", "chromium")
        run("pytest", "--numprocesses=2", "--dist=loadfile", "--no-loadscope-reorder", *arguments[1:])
    elif arguments[:1] == ["check"]:
        install("[test]")
        run("ruff", "check", ".")
        run("ruff", "format", "--check", ".")
        run("mypy")
        run("lint-imports", "--no-cache")
    else:
        install()
        run("scenetext", "serve", *arguments, folder=None)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("SceneText Lab needs Python 3.11 or later.")
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
