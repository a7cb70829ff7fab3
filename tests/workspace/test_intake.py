"""From an upload's chunks to photos and labels, and a whole workspace as one file."""

import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from scenetext_core import evaluate
from scenetext_core.datasets import files as files_module
from scenetext_core.datasets.files import open_files
from scenetext_core.datasets.photos import read_photo_set
from scenetext_core.errors import InputError
from scenetext_core.evaluation import fitting, histograms, sweeps
from scenetext_core.evaluation.runner import Runner
from scenetext_core.localization.settings import PRESETS
from scenetext_core.workspace import archive, uploads
from scenetext_core.workspace.intake import Intake
from scenetext_core.workspace.labels import Edit
from scenetext_core.workspace.models import Models
from scenetext_core.workspace.policy import Policy, new_key
from scenetext_core.workspace.sets import Results
from scenetext_core.workspace.store import Store
from scenetext_core.workspace.workspace import Workspace
from tests.evaluation.signs import sign_files, zipped

MODEL = Path(__file__).parents[1] / "recognition/released/tuned.oap"


def dropped(workspace, files):
    intake, id = Intake(workspace), workspace.uploads.put("photos", files)
    intake.add(intake.unpacked(workspace.uploads.whole(id)))
    workspace.uploads.remove(id)
    return intake.receipt


def reopened(content, workspace=None):
    archive.restore(open_files(content), intake := Intake(workspace or Workspace()))
    return intake


def texts(workspace):
    labels = workspace.labels.all()
    return {it.name: it.id in labels and labels[it.id].labels[0].text for it in workspace.photos.all()}


def saved(workspace):
    return b"".join(archive.save(workspace))


def unzipped(content):
    return {name: file.read() for name, file in open_files(content).files.items()}


def test_files_come_back_whole_wherever_the_chunks_end(tmp_path, monkeypatch):
    monkeypatch.setattr(uploads, "CHUNK_BYTES", 7)
    random = np.random.default_rng(0)
    files = {f"{n}.bin": random.bytes(size) for n, size in enumerate([0, 7, 1, 20, 0, 13, 6])}
    store = Workspace(tmp_path / "w").uploads
    id = store.put("set", files | {"more.zip": zipped({"a.txt": b"zipped"})})
    assert {name: it.read() for name, it in store.files(id).files.items()} == files | {
        "more/a.txt": b"zipped"
    }

    id = store.begin("set", {"a": 3, "b": 3, "c": 3})
    for wrong in ((0, b"short"), (2, b"xx")):
        with pytest.raises(KeyError):
            store.write(id, *wrong)
    store.write(id, 0, b"aaabbbc")
    assert [it.read() for it in store.arrived(id)] == [b"aaa", b"bbb"] and not store.waiting("set")
    with pytest.raises(InputError, match="cut short"):
        store.files(id)


def test_every_file_of_a_drop_is_accounted_for():
    files, workspace = sign_files(4), Workspace()
    del files["gt_1.txt"]
    files |= {"gt_2.txt": b"1,2,3", "10": files.pop("3.png"), "copy.png": files["1.png"]}
    files |= {"cut.png": files["0.png"][:999], "movie.mp4": b"moov", "cut.zip": b"PK", ".DS_Store": b"x"}
    receipt = dropped(workspace, files)
    assert texts(workspace) == {"0.png": "HOUSE", "1.png": False, "2.png": False, "10": False}
    assert (receipt.added, receipt.already_here, receipt.labeled) == (4, 1, 1)
    named = sorted(sentence.split()[0].rstrip(",") for sentence in receipt.refused)
    assert named == ["cut.png", "cut.zip", "gt_2.txt", "gt_3.txt", "movie.mp4"]


def test_label_files_may_come_later_but_never_replace_a_visitors_own_labels():
    files, workspace = sign_files(2), Workspace()
    dropped(workspace, {"trip.zip": zipped({name: files[name] for name in ("0.png", "1.png")})})
    dropped(workspace, {"gt_0.txt": files["gt_0.txt"]})
    [(id, labels)] = workspace.labels.all().items()
    workspace.labels.put(id, labels.edited(Edit(boxes={next(iter(labels.boxes)): {"text": "MINE"}})))
    receipt = dropped(workspace, files)
    assert texts(workspace) == {"0.png": "MINE", "1.png": "COURSE"}
    assert receipt.already_here == 2 and "0.png keeps the labels" in receipt.notes[0]


def test_an_upload_does_not_count_twice_against_the_allowance(tmp_path):
    files = sign_files(2)
    size = sum(map(len, files.values()))
    workspace = Store(Policy(tmp_path, visitor_mb=1.3 * size / 2**20)).open(new_key())
    id, intake = workspace.uploads.put("photos", files), Intake(workspace)
    with workspace.unpacking(size):
        intake.add(workspace.uploads.files(id))
    assert intake.receipt.added == 2 and not intake.receipt.refused


def test_a_saved_workspace_opens_whole_elsewhere_and_a_second_time_changes_nothing(tmp_path):
    key, files, scan = new_key(), sign_files(2), io.BytesIO()
    workspace = Store(Policy(tmp_path)).open(key)
    pages = [Image.new("L", (side, 50)) for side in (60, 70, 80)]
    pages[0].save(scan, "TIFF", save_all=True, append_images=pages[1:])
    dropped(workspace, files | {"scan.tif": scan.getvalue()})
    workspace.photos.remove(workspace.photos.all()[2])
    model = Models(workspace).load("mine.oap", MODEL.read_bytes())
    run = evaluate(files, task="read", model=Models(workspace).all()[model], jobs=1)
    Results(workspace, "photos", "1").keep_run(run)
    upload = workspace.uploads.put("set", files)
    workspace.settings.put("link", {"preset": "paper"})
    workspace.records("notes", str).put("report", "ไทย")

    content = saved(workspace)
    assert not [
        it
        for it in (content, *unzipped(content).values())
        if key.encode() in it or workspace.name.encode() in it
    ]
    there = reopened(content).workspace
    assert [(it.title, it.width) for it in there.photos.all()[2:]] == [
        ("scan.tif, page 2", 70),
        ("scan.tif, page 3", 80),
    ]
    assert texts(there) == texts(workspace) and there.labels.all() == workspace.labels.all()
    assert (
        there.settings.get("link") == {"preset": "paper"}
        and there.records("notes", str).get("report") == "ไทย"
    )
    assert there.uploads.files(upload).files["1.png"].read() == files["1.png"]
    [again] = Results(there, "photos", "1").runs().values()
    assert again.to_json() == run.to_json() and again.predictor.own_model is Models(there).all()[model]
    assert not Results(there, "photos", "2").runs() and Results(there, "photos", "2").earlier_labels() == [
        "1"
    ]

    there.records("notes", str).put("report", "newer")
    before = set(there.folder.entries)
    receipt = reopened(
        zipped({f"unpacked/{name}": it for name, it in unzipped(content).items()}), there
    ).receipt
    assert set(there.folder.entries) == before and there.records("notes", str).get("report") == "newer"
    assert (receipt.added, receipt.refused) == (0, []) and "yours were kept" in receipt.notes[-1]


def test_a_saved_workspace_is_checked_like_any_upload(tmp_path, monkeypatch):
    dropped(workspace := Workspace(), sign_files(3))
    members, (first, second, _) = unzipped(saved(workspace)), workspace.photos.all()
    for heading, words in (
        (b"{}", "not a saved workspace"),
        (json.dumps({"format": "scenetext-workspace", "version": 2}), "newer"),
    ):
        with pytest.raises(InputError, match=words):
            reopened(zipped(members | {"workspace.json": heading}))
    with pytest.raises(InputError, match="no room for the saved workspace"):
        reopened(zipped(members), Store(Policy(tmp_path, visitor_mb=0.1)).open(new_key()))

    members |= {
        f"original.{first.original}.bin": b"junk",
        f"labels.{second.id}.json": b'{"boxes": 1}',
        "../../run.py": b"",
    }
    intake = reopened(zipped(members), Workspace(tmp_path / "w"))
    assert texts(intake.workspace) == {"1.png": False, "2.png": "BAKERS"} and len(intake.receipt.refused) == 3
    assert not list(tmp_path.parent.rglob("run.py"))

    with pytest.raises(InputError, match="unusual compression"):
        reopened(zipped(members, zipfile.ZIP_BZIP2))
    monkeypatch.setattr(files_module, "MAX_ZIP_BYTES", 1000)
    with pytest.raises(InputError, match="the limit"):
        reopened(zipped(members))


def test_each_kind_of_study_comes_back_the_same(tmp_path):
    photos, settings, runner = read_photo_set(sign_files(2)).photos, PRESETS["paper"], Runner()
    trials = sweeps.ablate(photos, settings, "iou", runner)
    pair = replace(trials, names=trials.names[:2], settings=trials.settings[:2], tables=trials.tables[:2])
    change = fitting.Change("link_count", None, 3, 1.5)
    studies = {
        "tests": trials,
        "fit": fitting.Fit(settings, trials.settings[1], (change,), pair, pair, ()),
        "bins": histograms.attribute_histograms(photos, settings, runner),
    }
    for name, study in studies.items():
        Results(Workspace(tmp_path / "w"), "samples", "1").keep_study((name, settings), study)
    results = Results(Workspace(tmp_path / "w"), "samples", "1")
    tests, fit, bins = (results.study((name, settings), settings) for name in studies)
    assert tests.rows() == trials.rows() and tests.settings == trials.settings
    assert (fit.verdict, fit.changes, fit.after) == (studies["fit"].verdict, (change,), trials.settings[1])
    for symbol, histogram in studies["bins"].by_symbol.items():
        assert bins.by_symbol[symbol].rows() == histogram.rows()
    assert results.study(("fit", PRESETS["tuned"]), settings) is None
