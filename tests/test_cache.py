import os
import pickle
import sqlite3
import subprocess
import sys
import time

import diskcache
import numpy as np
import pytest

from scenetext_core import cache

ARRAYS = {"values": np.arange(5)}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SCENETEXT_CACHE", str(tmp_path))
    return tmp_path / "arrays"


def is_computed(key="a"):
    calls = []
    found = cache.remember((key,), lambda: calls.append(1) or ARRAYS)
    assert found["values"].tolist() == [0, 1, 2, 3, 4]
    return bool(calls)


def in_another_process(code):
    start = "import numpy as np, os; from scenetext_core.cache import remember\n"
    return subprocess.run([sys.executable, "-c", start + code], check=False).returncode


def test_a_result_is_shared_between_processes_in_a_private_folder(folder):
    assert is_computed("b")
    assert in_another_process("remember(('a',), lambda: {'values': np.arange(5)})") == 0
    assert not is_computed("a")
    assert os.name == "nt" or folder.stat().st_mode & 0o077 == 0


def test_what_goes_unused_leaves_the_disk_but_use_keeps_it(folder, monkeypatch):
    now = time.time()
    assert is_computed("used") and is_computed("idle")
    for minutes in (40, 55):
        monkeypatch.setattr(time, "time", lambda minutes=minutes: now + 60 * minutes)
        assert not is_computed("used")
    cache.sweep()
    assert len(list(folder.rglob("*.val"))) == 1
    assert is_computed("idle")


@pytest.mark.parametrize("pattern", ["*.val", "cache.db*"])
def test_a_corrupt_cache_costs_only_time_and_mends(folder, pattern):
    assert in_another_process("remember(('a',), lambda: {'values': np.arange(5)})") == 0
    for file in folder.rglob(pattern):
        file.write_bytes(b"garbage" * 100)
    assert is_computed()
    assert not is_computed()


def test_a_folder_that_cannot_be_written_costs_only_time(folder):
    folder.write_text("a file is in the way")
    assert is_computed() and is_computed()


def test_a_full_disk_costs_only_time():
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))\n"
    assert (
        in_another_process(
            limit + "assert len(remember(('a',), lambda: {'v': np.arange(10**6)})['v']) == 10**6"
        )
        == 0
    )
    assert is_computed()


def test_a_writer_killed_midway_leaves_nothing_behind(folder):
    dying = "import diskcache; diskcache.Cache._row_insert = lambda *_: os._exit(9)\n"
    assert in_another_process(dying + "remember(('a',), lambda: {'values': np.arange(5)})") == 9
    assert list(folder.rglob("*.val"))
    cache.sweep()
    assert not list(folder.rglob("*.val"))
    assert is_computed() and not is_computed()


def test_an_entry_marked_as_a_pickle_is_never_loaded(folder, monkeypatch):
    assert is_computed()
    with sqlite3.connect(folder / "cache.db") as database:
        database.execute("UPDATE Cache SET mode = ?", (diskcache.core.MODE_PICKLE,))
    monkeypatch.setattr(pickle, "load", lambda *_: pytest.fail("unpickled"))
    assert is_computed()
