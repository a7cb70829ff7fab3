"""Sets SceneText Lab up in `.venv` beside this file, with nothing but Python.

python run.py [serve's options]          opens the app
python run.py test [pytest's options]    runs the tests, in a browser too
python run.py check                      checks style, types and the direction of imports
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
VERSION = (ROOT / ".python-version").read_text().strip()  # the newest that ONNX Runtime is built for
BROWSERS = ("chromium-headless-shell", "chromium", "google-chrome", "chromium-browser")  # lightest first


def run(program: str, *arguments: str, folder: Path | None = ROOT) -> None:
    if status := subprocess.call([str(PROGRAMS / program), *arguments], cwd=folder):
        sys.exit(status)


def create_environment() -> None:
    """With the project's version of Python, whichever one runs this. One of another version is replaced."""
    about = ENVIRONMENT / "pyvenv.cfg"
    if about.exists() and f"version = {VERSION}." in about.read_text() and shutil.which("pip", path=PROGRAMS):
        return
    python = sys.executable if sys.version.startswith(f"{VERSION}.") else shutil.which(f"python{VERSION}")
    if not python or subprocess.call([python, "-m", "venv", "--clear", ENVIRONMENT]):
        sys.exit(f"SceneText Lab needs Python {VERSION}, with its venv module: install that first.")


def install(extras: str = "") -> None:
    """Install the project, unless that has been done since its lists of dependencies last changed."""
    lists = b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml"))
    stamp = ENVIRONMENT / f"installed-{hashlib.sha256(lists + extras.encode()).hexdigest()[:16]}"
    create_environment()
    if not stamp.exists():
        print(f"Installing into {ENVIRONMENT}. This takes a minute or two, once.", flush=True)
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
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
