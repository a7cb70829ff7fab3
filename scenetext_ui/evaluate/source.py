"""Where the labeled set comes from: the samples, the host's library, an upload or a saved run."""

import os
from dataclasses import replace
from pathlib import Path

import streamlit as st

from scenetext_core.datasets.files import MAX_ZIP_BYTES, MAX_ZIP_FILES, FileSource, open_files
from scenetext_core.datasets.library import library_sets
from scenetext_core.datasets.photos import ImportOptions
from scenetext_core.datasets.samples import GLYPH_SET, SAMPLE_FOLDER
from scenetext_core.errors import InputError
from scenetext_core.evaluation import saved
from scenetext_core.evaluation.pipeline import import_set
from scenetext_core.evaluation.report import picture_of
from scenetext_core.evaluation.runs import Run
from scenetext_ui import jobs, link, visit
from scenetext_ui.evaluate.bench import Bench
from scenetext_ui.text import show_error

MAX_UPLOAD_MB = 500
_OWN, _SAVED = "upload", "saved"
_BUNDLED = {
    "samples": ("Sample photos (rendered)", SAMPLE_FOLDER),
    "letters": ("Sample letters (rendered)", GLYPH_SET),
}
_FORMATS = f"""
**Photos** need a label file each, named like the photo: ICDAR boxes or quadrilaterals (`gt_1.txt`),
polygons, MSRA-TD500 (`1.gt`), LabelMe (`1.json`), or a mask (`1_mask.png`); or one COCO file for all.
LabelMe is an easy way to draw them. **Crops** need a folder for each class, or a `labels.csv`.

Up to {MAX_UPLOAD_MB} MB; a ZIP may unpack to {MAX_ZIP_BYTES >> 30} GB and {MAX_ZIP_FILES:,} files.
They stay in the server's memory for your visit only.
"""


def take_files() -> None:
    """Open whatever has just been uploaded. Call it before `choose_set`."""
    # Held in the session until it is open, as touching any control ends this run of the page.
    arrived = st.session_state.setdefault("evaluate.arrived", {})
    for name, open_upload in (("set-zip", _open_set), ("set-folder", _open_set), ("run", _open_run)):
        if files := visit.take_uploads(name) or arrived.get(name):
            arrived[name] = files
            try:
                open_upload(files)
            except InputError as error:
                show_error(error)
            except Exception:
                del arrived[name]  # or every later run would fail on it too
                raise
            del arrived[name]


def choose_set() -> Bench:
    """Draw the choice of set and the ways to bring one, and return the one chosen."""
    offered, benches = _offered(), _benches()
    titles = {key: f"Yours: {benches[key].name[-60:]}" for key in (_OWN, _SAVED) if key in benches}
    titles |= {key: title for key, (title, _) in offered.items()}
    key = link.choice("Labeled set", titles, "set", st.selectbox, "samples", width=280)
    # Closed by a new key once something has arrived.
    arrivals = "".join(map(visit.upload_key, ("set-zip", "set-folder", "run")))
    with st.popover("Bring your own", icon=":material/upload:", key=f"bring-{arrivals}"):
        _uploaders()
    if key not in benches:
        title, path = offered[key]
        _show(key, _opened(path, title))
    return _benches()[key]


def read_again(bench: Bench, options: ImportOptions) -> None:
    """Earlier results were scored against other labels, so they go."""
    assert bench.files
    _show(link.get("set", "samples"), _opened(bench.files, bench.name, options))


def _uploaders() -> None:
    with st.container(width=420):
        with st.container(key="set-zip"):
            key = visit.upload_key("set-zip")
            st.file_uploader("A ZIP, or loose files", None, True, key, max_upload_size=MAX_UPLOAD_MB)
        with st.container(key="set-folder"):
            st.file_uploader(
                "A folder", None, "directory", visit.upload_key("set-folder"), max_upload_size=200
            )
        with st.container(key="set-run"):
            limit = saved.MAX_FILE_BYTES >> 20
            st.file_uploader("A saved run", ["json"], key=visit.upload_key("run"), max_upload_size=limit)
        st.caption(_FORMATS)


def _offered() -> dict[str, tuple[str, Path]]:
    root = os.environ.get("SCENETEXT_LIBRARY")
    library = visit.kept("library", root, lambda: library_sets(Path(root)) if root else {})
    return _BUNDLED | {f"library/{name}": (name, path) for name, path in library.items()}


def _benches() -> dict[str, Bench]:
    return st.session_state.setdefault("evaluate.benches", {})


def _show(key: str, bench: Bench) -> None:
    """A visitor keeps their upload, their saved run and the last three other sets."""
    benches = _benches()
    benches.pop(key, None)
    benches[key] = bench
    for stale in [other for other in benches if other not in (_OWN, _SAVED)][:-3]:
        del benches[stale]
    link.put("set", None if key == "samples" else key)


def _opened(source: FileSource, name: str, options: ImportOptions | None = None) -> Bench:
    """`name` stands for the set everywhere, so visitors never see a path on the server."""
    with jobs.turn("Pairing pictures with their labels"):
        files = replace(open_files(source, name), name=name)
        bench = Bench(name, files, import_set(files, options), options or ImportOptions())
        waiting = _benches().get(_SAVED)
        if waiting and all(_adopts(bench, run) for run in waiting.runs.values()):
            del _benches()[_SAVED]
    return bench


def _open_set(files: dict[str, bytes]) -> None:
    if sum(map(len, files.values())) > MAX_UPLOAD_MB * 2**20:
        raise InputError(f"The upload is larger than the limit of {MAX_UPLOAD_MB} MB.")
    tops = {name.split("/")[0] for name in files}
    _show(_OWN, _opened(files, tops.pop() if len(tops) == 1 else f"{len(files):,} files"))
    link.put("step", None)


def _open_run(files: dict[str, bytes]) -> None:
    """On its own pictures, if they are here; otherwise by itself."""
    ((name, content),) = files.items()
    with jobs.turn("Opening the run"):
        run = saved.run_from_json(content, name)
    link.put("step", "scores")
    for key, (title, path) in _offered().items():
        if title == run.source and key not in _benches():
            _show(key, _opened(path, title))
    for key, bench in reversed(_benches().items()):
        if _adopts(bench, run):
            return _show(key, bench)
    _show(_SAVED, Bench(run.source, None, None, chosen=run.recipe, runs={run.recipe: run}))


def _adopts(bench: Bench, run: Run) -> bool:
    if bench.data is None:
        has_them = bench.name == run.source
    else:
        has_them = all(picture_of(item, bench.data) for item in (run.items[0], run.items[-1]))
    if has_them:
        bench.add_run(run)
        bench.chosen = run.recipe
    return has_them
