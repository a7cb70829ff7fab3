"""The same experiment, live, on the bundled glyphs or the visitor's own classes."""

from functools import cache

import streamlit as st

from scenetext_core.datasets.crops import CropSet, read_crop_set
from scenetext_core.datasets.samples import GLYPH_SET
from scenetext_core.errors import InputError
from scenetext_core.progress import Counting
from scenetext_core.recognition.experiment import run_experiment
from scenetext_core.recognition.experiment_results import ALL_KS
from scenetext_core.recognition.oap.settings import CodebookSettings
from scenetext_core.wording import counted
from scenetext_core.workspace.labeled import character_set
from scenetext_core.workspace.models import Models, Trained
from scenetext_core.workspace.uploads import Upload
from scenetext_ui import drop, jobs, link, models, visit
from scenetext_ui.codebooks import report
from scenetext_ui.controls import Controls
from scenetext_ui.text import plain, reporting_bad_input

MAX_CROPS = 20_000
DEFAULT_K = 100

_CONTROLS = Controls(CodebookSettings(), "codebook_")
_SOURCES = {"glyphs": "Bundled A to Z", "photos": "Your photos", "zip": "Your ZIP", "folder": "Your folder"}
_UPLOAD = "crops"
_NOTES_SHOWN = 200
_SAMPLE_IN_CAPITALS = "coffee"  # the opening sample is mostly small letters, which the bundled set lacks


def show() -> None:
    side, main = st.columns([1, 2], gap="medium")
    with side:
        crops = _crop_source()
        largest = link.step(
            "Prototypes a class, up to", ALL_KS, "k", DEFAULT_K, help=_CONTROLS.described["k"].help
        )
        _CONTROLS.slider("points_of_interest")
        _CONTROLS.slider("location_clusters")
        is_pressed = st.button(
            "Train and test",
            type="primary",
            icon=":material/play_arrow:",
            disabled=crops is None,
            width="stretch",
        )
        if crops and is_pressed:
            _start(crops, [k for k in ALL_KS if k <= largest], _CONTROLS.settings)
    with main:
        jobs.follow(models.TRAINING_JOB)
        if trained := _last_trained():
            _next_steps(trained)
            report.show(trained.experiment, paper={})
        elif not jobs.is_running(models.TRAINING_JOB):
            st.info(
                "Press **Train and test**. Nine crops in ten of each class build the codebooks, the rest "
                "test them, and the model is then yours to read photos with."
            )


def _crop_source() -> CropSet | None:
    source = link.choice("Learn from", _SOURCES, "crops", wrap=True)
    crops = None
    with st.container(key="crop-problems"), reporting_bad_input():
        drop.take(_UPLOAD, _keep)
        crops = _glyphs() if source == "glyphs" else _from_photos() if source == "photos" else _uploaded()
    if source in ("zip", "folder"):
        words = "One folder a class, named after it, with 15 or more pictures of that character in each."
        files, folder = ("Choose a ZIP", "") if source == "zip" else ("", "Choose a folder")
        with st.container(key="crop-upload"):
            drop.drop_zone(_UPLOAD, words, key=f"drop-{source}", files=files, folder=folder)
    if not crops:
        return None
    classes = crops.classes
    names = ", ".join(name[:20] for name in classes[:30]) + (" …" if len(classes) > 30 else "")
    found = f"{counted(len(crops.crops), 'crop')} in {counted(len(classes), 'class', 'classes')}"
    st.caption(f"**{plain(crops.name[-60:])}**: {found}: {plain(names)}")
    _notes([problem.message for problem in crops.problems], "Left out")
    return crops


def _keep(id: str, upload: Upload) -> None:
    visit.kept("crops", id, lambda: _opened(id))
    visit.workspace().uploads.keep_only(id, _UPLOAD)


def _uploaded() -> CropSet | None:
    id = visit.workspace().uploads.latest(_UPLOAD)
    return visit.kept("crops", id, lambda: _opened(id)) if id else None


def _from_photos() -> CropSet:
    def cut() -> CropSet:
        with jobs.turn("Cutting characters out of your labels"):
            return _within_limit(character_set(workspace))

    workspace = visit.workspace()
    return visit.kept("cut-crops", workspace.labels.version, cut)


def _last_trained() -> Trained | None:
    """One that is running, was cancelled or failed does not replace it."""
    own = Models(visit.workspace())
    return visit.kept("trained", own.records.version, own.last_trained)


def _opened(id: str) -> CropSet:
    with jobs.turn("Listing the crops"):
        return _within_limit(read_crop_set(visit.workspace().uploads.files(id)))


def _within_limit(crops: CropSet) -> CropSet:
    if len(crops.crops) > MAX_CROPS:
        raise InputError(
            f"{crops.name} has {len(crops.crops):,} crops, above this page's limit of {MAX_CROPS:,}: "
            "use the command scenetext train."
        )
    return crops


@cache
def _glyphs() -> CropSet:
    return read_crop_set(GLYPH_SET, "Rendered capitals")


def _start(crops: CropSet, ks: list[int], settings: CodebookSettings) -> None:
    def work(progress: Counting) -> None:
        experiment = run_experiment(crops, ks, settings, lambda done, _: progress(round(100 * done), 100))
        progress(100, 100)
        own.keep_trained(Trained(experiment, settings))

    own = Models(visit.workspace())
    jobs.start(models.TRAINING_JOB, "Training", work)


def _next_steps(trained: Trained) -> None:
    experiment, used = trained.experiment, trained.settings
    assert experiment.model and experiment.model.prototypes
    neural_k = experiment.model.prototypes.descriptors.shape[1]
    st.markdown(
        f"Trained on **{plain(experiment.name[-60:])}**, with k = {experiment.ks[-1]:,}"
        f"{f' ({neural_k} for the neural matcher)' * (neural_k != experiment.ks[-1])}, "
        f"{counted(used.points_of_interest, 'point')} of interest and "
        f"{counted(used.location_clusters, 'location cluster')}."
    )
    with st.container(horizontal=True, key="next-steps"):
        for label, page, icon in (
            ("Read a photo with it", "read", "abc"),
            ("Try it on a character", "recognize", "match_case"),
        ):
            if st.button(label, icon=f":material/{icon}:"):
                link.put("model", models.TRAINED)
                if experiment.name == _glyphs().name and not link.get("sample"):
                    link.put("sample", _SAMPLE_IN_CAPITALS)
                st.switch_page(f"pages/{page}.py")
        models.download_button(experiment.model)
    _notes(experiment.notes, "Notes on this training")


def _notes(notes: list[str], title: str) -> None:
    if notes:
        with st.expander(f"{title}: {len(notes):,}", icon=":material/info:", expanded=len(notes) <= 3):
            st.markdown("\n".join(f"- {plain(note[:300])}" for note in notes[:_NOTES_SHOWN]))
