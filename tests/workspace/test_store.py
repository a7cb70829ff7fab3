"""Keys, lifetimes, allowances, and disks that fail."""

import errno
import json
import os
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from scenetext_core import cache
from scenetext_core.errors import InputError
from scenetext_core.workspace import store as store_module
from scenetext_core.workspace.policy import Policy, new_key
from scenetext_core.workspace.store import Store
from tests.evaluation.signs import png

KEY, OTHER_KEY, DAY = new_key(), new_key(), 24 * 60 * 60


def photo(seed, side=100):
    """Noise, so that the file has a little over 3 * side * side bytes."""
    return png(np.random.default_rng(seed).integers(0, 256, (side, side, 3), np.uint8))


def names(workspace):
    return [it.name for it in workspace.photos.all()]


@pytest.fixture
def policy(tmp_path):
    return Policy(tmp_path / "workspaces")


@pytest.fixture
def full_disk(monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    return lambda: monkeypatch.setattr(os, "fsync", fail)


def test_only_the_same_key_opens_it_again_and_the_disk_does_not_hold_the_key(policy):
    workspace = Store(policy).open(KEY)
    workspace.photos.add("a.png", photo(0))
    workspace.records("notes", str).put("report", "ไทย")

    again = Store(policy).open(KEY)
    assert names(again) == ["a.png"] and again.records("notes", str).all() == {"report": "ไทย"}
    assert again.photos.source(again.photos.all()[0]).read() == photo(0)
    assert not names(Store(policy).open(OTHER_KEY)) and not names(Store(policy).open(workspace.name))
    [folder] = policy.folder.iterdir()
    assert {stat.S_IMODE(it.stat().st_mode) for it in (policy.folder, folder)} == {0o700}
    assert not [it for it in folder.iterdir() if KEY in str(it) or KEY.encode() in it.read_bytes()]


def test_a_photo_is_known_by_its_content_and_takes_its_records_with_it(policy):
    workspace = Store(policy).open(KEY)
    [first], [again], [other] = (
        workspace.photos.add(*it) for it in [("a.png", photo(0)), ("b.png", photo(0)), ("../A.png", photo(1))]
    )
    assert first == again and names(workspace) == ["a.png", "A (2).png"]
    workspace.photos.thumbnail(other)
    workspace.records("notes", str).put(other.id, "mine")
    workspace.photos.remove(other)
    assert sorted(name.split(".")[0] for name in workspace.folder.entries) == ["original", "photo"]


def test_no_change_is_lost_between_threads_or_hidden_from_another_server(policy):
    here, there = (Store(policy).open(KEY).records("count", int) for _ in range(2))
    assert there.get("n") is None
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda _: here.update("n", lambda n: (n or 0) + 1), range(40)))
    assert there.get("n") == 40


def test_a_damaged_file_costs_only_itself(policy):
    workspace = Store(policy).open(KEY)
    photos = [workspace.photos.add(f"{seed}.png", photo(seed))[0] for seed in range(3)]
    (workspace.folder.path / f"photo.{photos[0].id}.json").write_text("{")
    workspace.photos.place(photos[1]).unlink()
    again = Store(policy).open(KEY)
    assert names(again) == ["2.png"]
    again.photos.add("1.png", photo(1))
    assert names(again) == ["1.png", "2.png"]


@pytest.mark.parametrize("is_swept", [True, False])
def test_work_lasts_for_14_days_after_the_last_visit(policy, monkeypatch, is_swept):
    now, store = time.time(), Store(policy)
    store.open(KEY).photos.add("a.png", photo(0))
    for days, expected in ((13.9, ["a.png"]), (27.8, ["a.png"]), (41.9, [])):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * DAY)
        if is_swept:
            store.sweep()
            assert len(list(policy.folder.iterdir())) == len(expected)
        assert names(store.open(KEY)) == expected


def test_a_sweep_clears_what_a_kill_left_and_nothing_that_is_not_ours(policy):
    workspace = Store(policy).open(KEY)
    workspace.photos.add("a.png", photo(0))
    left = [workspace.folder.path / ".scenetext-1.part", policy.folder / ".leaving-1/photo.json"]
    foreign = [policy.folder / "mine/notes.txt", policy.folder / ("a" * 64) / "notes.txt"]
    for path in left + foreign:
        path.parent.mkdir(exist_ok=True)
        path.touch()
        os.utime(path, (0, 0))
    for path in foreign:
        os.utime(path.parent, (0, 0))
    Store(policy).sweep()
    assert [path.exists() for path in left + foreign] == [False, False, True, True]
    assert names(workspace) == ["a.png"]


def test_deleting_takes_the_cache_too_and_late_work_brings_nothing_back(policy, tmp_path, monkeypatch):
    monkeypatch.setenv("SCENETEXT_CACHE", str(tmp_path / "cache"))
    store = Store(policy)
    mine, theirs = store.open(KEY), store.open(OTHER_KEY)
    for workspace in (mine, theirs):
        workspace.photos.add("a.png", photo(0))
        with workspace.at_work():
            cache.remember((workspace.name,), lambda: {"a": np.zeros(1)})
    with mine.at_work():
        store.delete(mine)
        cache.remember(("late",), lambda: {"a": np.zeros(1)})
    with pytest.raises(InputError, match="deleted"):
        mine.photos.add("late.png", photo(1))
    assert [it.name for it in policy.folder.iterdir()] == [theirs.name] and not names(store.open(KEY))
    assert len(list(tmp_path.glob("cache/*/*.scenetext-arrays"))) == 1
    cache.remember((theirs.name,), pytest.fail)


def test_past_an_allowance_an_upload_is_refused_and_nothing_is_removed(policy):
    policy = replace(policy, visitor_mb=0.07, server_mb=0.1)
    mine = Store(policy).open(KEY)
    for seed in range(2):
        mine.photos.add(f"{seed}.png", photo(seed))
    with pytest.raises(InputError, match=r"no room for 2\.png: your work may take 0\.07 MB"):
        mine.photos.add("2.png", photo(2))
    mine.records("notes", str).put("report", "Edits are never refused.")

    theirs = Store(policy).open(OTHER_KEY)
    theirs.photos.add("3.png", photo(3))
    with pytest.raises(InputError, match=r"The server has no room for 4\.png"):
        theirs.photos.add("4.png", photo(4))
    assert names(mine) == ["0.png", "1.png"]
    mine.photos.remove(mine.photos.all()[0])
    assert theirs.photos.add("4.png", photo(4))


def test_on_a_full_disk_work_goes_on_in_memory_and_is_saved_when_there_is_room(
    policy, full_disk, monkeypatch
):
    workspace = Store(policy).open(KEY)
    workspace.photos.add("before.png", photo(0))
    full_disk()
    [added] = workspace.photos.add("after.png", photo(1))
    assert not workspace.folder.is_saved and workspace.photos.picture(added).width == 100
    assert names(workspace) == ["before.png", "after.png"] and names(Store(policy).open(KEY)) == [
        "before.png"
    ]
    monkeypatch.undo()
    workspace.folder.save_unsaved()
    assert workspace.folder.is_saved and names(Store(policy).open(KEY)) == ["before.png", "after.png"]


def test_with_no_disk_at_all_memory_has_a_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(store_module, "MAX_BYTES_IN_MEMORY", 50_000)
    (tmp_path / "file").touch()
    store = Store(Policy(tmp_path / "file/workspaces"))
    assert not store.is_writable and store.open(KEY).photos.add("a.png", photo(0))
    with pytest.raises(InputError, match="no room"):
        store.open(OTHER_KEY).photos.add("b.png", photo(1))


def test_a_later_versions_workspace_is_left_as_it_is(policy):
    (workspace := Store(policy).open(KEY)).photos.add("a.png", photo(0))
    (workspace.folder.path / "workspace.json").write_text(json.dumps({"version": 2}))
    before = sorted(workspace.folder.path.iterdir())
    (older := Store(policy).open(KEY)).photos.add("b.png", photo(1))
    assert names(older) == ["b.png"] and sorted(workspace.folder.path.iterdir()) == before


@pytest.mark.parametrize("days", ["soon", "-1", "nan"])
def test_a_hosts_mistake_is_named(monkeypatch, days):
    monkeypatch.setenv("SCENETEXT_KEEP_DAYS", days)
    with pytest.raises(InputError, match="SCENETEXT_KEEP_DAYS must be a number"):
        Policy.from_environment()
