"""Where the labeled set comes from: checked photos, the samples, the library, an upload or a saved run."""

import os
from collections import Counter
from dataclasses import replace
from itertools import count
from pathlib import Path

import streamlit as st

from scenetext_core.datasets.files import MAX_ZIP_BYTES, MAX_ZIP_FILES, FileSet, open_files
from scenetext_core.datasets.formats import titles
from scenetext_core.datasets.library import library_sets
from scenetext_core.datasets.photos import ImportOptions
from scenetext_core.datasets.samples import GLYPH_SET, SAMPLE_FOLDER
from scenetext_core.datasets.sets import LabeledSet, import_set
from scenetext_core.errors import InputError
from scenetext_core.evaluation import saved
from scenetext_core.evaluation.runs import Run
from scenetext_core.workspace.labeled import SET_NAME, checked_photos, labeled_set
from scenetext_core.workspace.records import new_id
from scenetext_core.workspace.sets import BroughtSet, Results, brought_sets, digest_of, oldest_first
from scenetext_core.workspace.uploads import Upload
from scenetext_ui import drop, jobs, link, visit
from scenetext_ui.evaluate.choices import choose
from scenetext_ui.evaluate.state import JOB, Evaluation
from scenetext_ui.text import plain, reporting_bad_input

_PHOTOS, _EARLIER = "photos", "earlier/"
_OPEN_AT_ONCE = 4
_BUNDLED = {
    "samples": ("Sample photos (rendered)", SAMPLE_FOLDER),
    "letters": ("Sample letters (rendered)", GLYPH_SET),
}
_FORMATS = f"""
**Photos** need labels, as {titles("labels")}.
Without label files, add them on the Photos page and use the Label page.
**Crops** need a folder for each class, or a `labels.csv`.

A set may have {MAX_ZIP_BYTES >> 30} GB and {MAX_ZIP_FILES:,} files. It is kept with the rest of your work.
"""


def take_files() -> None:
    """Open whatever has just been uploaded. Call it before `choose_set`."""
    drop.take("set", _keep_set)
    drop.take("predictions", _keep_predictions)
    drop.take("run", _keep_run)


def choose_set() -> Evaluation:
    """Draw the choice of set and the ways to bring one, and return the one chosen."""
    captions, key = _captions(), _shown_key()
    choose(st.selectbox, "Labeled set", captions, key, _link_to, width=225)
    with st.popover("Bring your own", icon=":material/upload:", key=f"bring-{drop.arrivals()}"):
        _uploaders(key)
    evaluation = _evaluation(key)
    if evaluation.size:
        _predictions_uploader()
    return evaluation


def read_again(evaluation: Evaluation, options: ImportOptions) -> None:
    """Earlier results were scored against other labels, so they are not shown. Predictions stay."""
    assert evaluation.files
    key = evaluation.results.key
    again = _remember(key, _imported(key, evaluation.files, options))
    changes = {"options": options} | ({"kind": "upload"} if again.size else {})
    brought_sets(visit.workspace()).update(key, lambda record: record and record.model_copy(update=changes))


def _uploaders(key: str) -> None:
    with st.container(width=420):
        words = "A labeled set: a ZIP, a folder or loose files."
        drop.drop_zone("set", words, key="set-files", folder="Choose a folder")
        drop.drop_zone("run", "A saved run.", key="set-run", files="Choose its file")
        st.caption(_FORMATS)
        if record := _brought().get(key):
            label = f"Remove {plain(record.name[-40:])} and its results"
            st.button(label, "remove-set", on_click=_remove, args=(key,), icon=":material/delete:")


def _predictions_uploader() -> None:
    with (
        st.popover("Bring predictions", icon=":material/input:", key=f"bring-predictions-{drop.arrivals()}"),
        st.container(width=420),
    ):
        words = "Another program's results on this set: a file, loose files or a ZIP."
        drop.drop_zone("predictions", words, key="predictions")
        st.caption(f"They may be {plain(titles('predictions'))}.")


def _offered() -> dict[str, tuple[str, Path]]:
    root = os.environ.get("SCENETEXT_LIBRARY")
    library = visit.kept("library", root, lambda: library_sets(Path(root)) if root else {})
    return _BUNDLED | {f"library/{name}": (name, path) for name, path in library.items()}


def _brought() -> dict[str, BroughtSet]:
    return oldest_first(brought_sets(visit.workspace()))


def _captions() -> dict[str, str]:
    own, numbers = {}, Counter[str]()
    for key, record in _brought().items():
        numbers[record.kind] += 1
        own[key] = f"{record.kind.capitalize()} {numbers[record.kind]}: {record.name[-60:]}"
    photos = _evaluation(_PHOTOS)
    captions = {_PHOTOS: SET_NAME} if photos.size else {}
    for age, labels in enumerate(photos.results.earlier_labels(), 1):
        captions[_EARLIER + labels] = f"Runs on earlier labels {age}"
    return captions | dict(reversed(own.items())) | {key: title for key, (title, _) in _offered().items()}


def _shown_key() -> str:
    usual = _PHOTOS if checked_photos(visit.workspace()) else "samples"
    if link.get("set") == _PHOTOS != usual:
        st.toast("None of your photos is checked on the Label page yet, so these are the samples.")
        _link_to(None)
    return key if (key := link.get("set")) in _captions() else usual


def _link_to(key: str | None) -> None:
    link.put("set", key)


def _evaluation(key: str) -> Evaluation:
    """A few stay open. Their files and results are in the workspace, so the others lose nothing."""
    workspace = visit.workspace()
    if key == _PHOTOS:
        version = workspace.labels.version, workspace.photos.records.version
        return visit.kept("own-photos", version, lambda: _of(key, SET_NAME, labeled_set(workspace)))
    if evaluation := _open().get(key):
        return _remember(key, evaluation)
    if key.startswith(_EARLIER):
        results = Results(workspace, _PHOTOS, key.removeprefix(_EARLIER))
        return _remember(key, Evaluation(SET_NAME, None, None, results))
    if not (record := _brought().get(key)):
        title, path = _offered()[key]  # the title stands for the set, so visitors never see a path
        return _remember(key, _imported(key, replace(open_files(path, title), name=title), ImportOptions()))
    if record.kind != "saved":
        with reporting_bad_input():
            return _remember(key, _imported(key, workspace.uploads.files(key), record.options))
        st.stop()
    return _remember(key, _of(key, record.name, None))


def _open() -> dict[str, Evaluation]:
    return visit.workspace().held("evaluations", dict)


def _remember(key: str, evaluation: Evaluation) -> Evaluation:
    with visit.workspace().folder.lock:
        _open().pop(key, None)
        _open()[key] = evaluation
        for stale in list(_open())[:-_OPEN_AT_ONCE]:
            del _open()[stale]
    return evaluation


def _of(key: str, name: str, data: LabeledSet | None, options: ImportOptions | None = None) -> Evaluation:
    options = options or ImportOptions()
    return Evaluation(name, None, data, Results(visit.workspace(), key, digest_of(data, options)), options)


def _imported(key: str, files: FileSet, options: ImportOptions) -> Evaluation:
    """It takes over the saved runs that were waiting for these pictures."""
    with jobs.turn("Pairing pictures with their labels"):
        evaluation = replace(_of(key, files.name, import_set(files, options), options), files=files)
        for other in [other for other, record in _brought().items() if record.kind == "saved"]:
            runs = _evaluation(other).runs.values()
            if all(map(evaluation.is_set_of, runs)):
                for run in runs:
                    evaluation.results.keep_run(run)
                _remove(other)
    return evaluation


def _remove(key: str) -> None:
    Results(visit.workspace(), key, "").remove_all()
    _open().pop(key, None)
    if link.get("set") == key:
        _link_to(None)


def _keep_set(id: str, upload: Upload) -> None:
    """One with nothing to score does not take the place of work in hand."""
    shown = _shown_key()
    evaluation = _remember(id, _imported(id, visit.workspace().uploads.files(id), ImportOptions()))
    for other, record in _brought().items():
        if record.kind == "unusable" and other != id:
            _remove(other)
    record = BroughtSet(name=upload.name, kind="upload" if evaluation.size else "unusable")
    brought_sets(visit.workspace()).put(id, record)
    in_hand = shown in _captions() and (_evaluation(shown).runs or shown in _brought())
    if in_hand and not evaluation.size:
        st.error(
            f"{plain(evaluation.name)} has no labeled picture, so the earlier set stays. Choose it under"
            " Labeled set to see why. Photos without labels go on the Photos page.",
            icon=":material/error:",
        )
    else:
        _link_to(id)
        link.put("step", None)


def _keep_predictions(id: str, upload: Upload) -> None:
    """They are scored at once, unless other work is running."""
    if not (evaluation := _evaluation(_shown_key())).size:
        raise InputError("Choose the labeled set first, and then bring the predictions for it.")
    name, taken = upload.name[-60:], evaluation.results.predictions().values()
    name = next(free for n in count(1) if (free := name if n == 1 else f"{name} ({n})") not in taken)
    evaluation.chosen = predictor = evaluation.predictor_in(id, name)
    evaluation.results.keep_predictions(id, name)
    link.put("step", "scores")
    if not jobs.is_running(JOB):
        evaluation.start_runs(predictor)


def _keep_run(id: str, upload: Upload) -> None:
    """On its own pictures, if they are here; otherwise by itself."""
    uploads = visit.workspace().uploads
    for file in uploads.whole(id):
        with jobs.turn("Opening the run"):
            run = saved.run_from_json(file.read(saved.MAX_FILE_BYTES), file.name)
            run = replace(run, predictor=replace(run.predictor, saved_in=file.name[-60:]))
            evaluation = _home_of(run)
        evaluation.results.keep_run(run)
        evaluation.chosen = run.predictor
        _link_to(evaluation.results.key)
        link.put("step", "scores")
    uploads.remove(id)


def _home_of(run: Run) -> Evaluation:
    names = {key: record.name for key, record in _brought().items()}
    names |= {key: title for key, (title, _) in _offered().items()}
    likely = (
        [key for key in reversed(_open()) if key in names],
        (key for key in names if names[key] == run.source),
    )
    for key in dict.fromkeys([*likely[0], _PHOTOS, *likely[1]]):
        if (evaluation := _evaluation(key)).is_set_of(run):
            return evaluation
    brought_sets(visit.workspace()).put(key := new_id(), BroughtSet(name=run.source, kind="saved"))
    return _evaluation(key)
