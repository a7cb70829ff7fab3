"""A disk cache of arrays that outlives the process. When it fails, the work is simply done again.

`SCENETEXT_CACHE` names its folder, or is `off`.
"""

import hashlib
import io
import logging
import os
import shutil
import sqlite3
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import diskcache
import numpy as np
import platformdirs
from diskcache.core import MODE_BINARY, MODE_RAW

from scenetext_core.geometry import Array

MAX_BYTES = 512 * 2**20
# Regions are legible. A server sweeps every five minutes, so nothing stays an hour past its last use.
MAX_IDLE_SECONDS = 50 * 60

Arrays = dict[str, Array]
log = logging.getLogger(__name__)


class _BytesOnlyDisk(diskcache.Disk):
    """diskcache's own disk unpickles whatever its database tells it to."""

    def get(self, key: Any, raw: bool) -> Any:
        return key

    def fetch(self, mode: int, filename: str, value: Any, read: bool) -> Any:
        if mode not in (MODE_RAW, MODE_BINARY):
            raise ValueError("the entry is not plain bytes")
        return super().fetch(mode, filename, value, read)


def cache_folder() -> Path | None:
    chosen = os.environ.get("SCENETEXT_CACHE") or platformdirs.user_cache_dir("scenetext", appauthor=False)
    return None if chosen == "off" else Path(chosen) / "arrays"


def remember(key: tuple[object, ...], compute: Callable[[], Arrays]) -> Arrays:
    """`compute()`, or its stored result. The `repr` of `key` must name everything the result depends on."""
    if (folder := cache_folder()) is None:
        return compute()
    name = hashlib.sha256(repr((_code_version(), key)).encode()).hexdigest()
    with _forgiving(folder):
        if (stored := _open(folder).get(name)) is not None:
            with np.load(io.BytesIO(stored), allow_pickle=False) as archive:
                found = dict(archive)
            _open(folder).touch(name, MAX_IDLE_SECONDS)
            return found
    arrays = compute()
    with _forgiving(folder):
        buffer = io.BytesIO()
        np.savez(buffer, allow_pickle=False, **arrays)
        _open(folder).set(name, buffer.getvalue(), MAX_IDLE_SECONDS)
    return arrays


def sweep() -> None:
    """Delete what has gone unused for too long, and what a killed writer left behind."""
    if (folder := cache_folder()) is not None:
        with _forgiving(folder):
            _open(folder).expire()
            _open(folder).check(fix=True)


@cache
def _open(folder: Path) -> diskcache.Cache:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Every value goes in a file of its own, as SQLite would keep deleted bytes in its free pages.
    store = diskcache.Cache(
        folder, timeout=1, disk=_BytesOnlyDisk, size_limit=MAX_BYTES, disk_min_file_size=0
    )
    store.expire()
    return store


@contextmanager
def _forgiving(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, TypeError, EOFError, zipfile.BadZipFile, diskcache.Timeout) as error:
        log.info("The cache was skipped: %r", error)
    except sqlite3.Error as error:
        log.info("The cache's index was skipped: %r", error)
        if type(error) is sqlite3.DatabaseError:  # corrupt, as opposed to busy, full or read-only
            _open.cache_clear()
            shutil.rmtree(folder, ignore_errors=True)


@cache
def _code_version() -> str:
    """Changes whenever any source file or shipped weight does."""
    package = Path(__file__).parent
    files = sorted([*package.rglob("*.py"), *package.glob("models/*.*")])
    stamps = [(file.name, (stat := file.stat()).st_size, stat.st_mtime_ns) for file in files]
    return hashlib.sha256(repr(stamps).encode()).hexdigest()
