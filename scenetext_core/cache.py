"""Remembers arrays that are slow to work out. When that fails, the work is simply done again.

They stay in this process's memory, unless `SCENETEXT_CACHE` names a folder to keep them in, or is `off`.
In the folder each entry is one file with a checksum, so processes share it with no index and no lock.
An empty file beside it stands for each owner who has used it.
"""

import hashlib
import io
import os
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache, partial
from pathlib import Path

import numpy as np

from scenetext_core.geometry import Array

MAX_BYTES = 512 * 2**20
MAX_BYTES_IN_MEMORY = 64 * 2**20  # about the photos that a fit of the thresholds goes over many times
# Regions are legible. A server sweeps every five minutes, so nothing stays an hour past its last use.
MAX_IDLE_SECONDS = 50 * 60

Arrays = dict[str, Array]

owner = ContextVar("owner", default="")


def remember(key: tuple[object, ...], compute: Callable[[], Arrays]) -> Arrays:
    """`compute()`, or its stored result. The `repr` of `key` must name everything the result depends on."""
    if (store := _store(os.environ.get("SCENETEXT_CACHE", ""))) is None:
        return compute()
    name = hashlib.sha256(repr((_code_version(), key)).encode()).hexdigest()
    if stored := store.get(name):
        with np.load(io.BytesIO(stored), allow_pickle=False) as archive:
            return dict(archive)
    arrays = compute()
    if sum(np.asarray(array).nbytes for array in arrays.values()) < store.max_bytes / 2:
        np.savez(buffer := io.BytesIO(), allow_pickle=False, **arrays)
        store.put(name, buffer.getvalue())
    return arrays


@contextmanager
def owned_by(name: str) -> Iterator[None]:
    """Let `forget(name)` find what this thread, and the workers that it starts, remember meanwhile."""
    token = owner.set(name)
    try:
        yield
    finally:
        owner.reset(token)


def forget(name: str) -> None:
    """Delete from the folder all that this owner has used."""
    if isinstance(store := _store(os.environ.get("SCENETEXT_CACHE", "")), _Folder):
        store.forget(name)


def sweep() -> None:
    """Delete from the folder what has gone unused for too long, and the oldest of the rest if it is full."""
    if isinstance(store := _store(os.environ.get("SCENETEXT_CACHE", "")), _Folder):
        store.sweep()


class _Memory:
    max_bytes = MAX_BYTES_IN_MEMORY

    def __init__(self) -> None:
        self._entries, self._lock = OrderedDict[str, bytes](), threading.Lock()

    def get(self, name: str) -> bytes | None:
        with self._lock:
            if name in self._entries:
                self._entries.move_to_end(name)
            return self._entries.get(name)

    def put(self, name: str, content: bytes) -> None:
        with self._lock:
            self._entries[name] = content
            excess = sum(map(len, self._entries.values())) - self.max_bytes
            while excess > 0:
                excess -= len(self._entries.popitem(last=False)[1])


class _Folder:
    """A file's modification time is its last use."""

    max_bytes = MAX_BYTES
    _SUFFIX, _OWNED = ".scenetext-arrays", ".scenetext-owner"

    def __init__(self, path: Path) -> None:
        self._path, self._bytes_until_sweep = path, 0

    def get(self, name: str) -> bytes | None:
        file, stored = self._path / (name + self._SUFFIX), b""
        with suppress(OSError):
            stored = file.read_bytes()
            os.utime(file)
            self._mark(name)
        checksum, content = stored[:32], stored[32:]
        return content if hashlib.sha256(content).digest() == checksum else None

    def put(self, name: str, content: bytes) -> None:
        self._bytes_until_sweep -= len(content)
        if self._bytes_until_sweep < 0:
            self.sweep()
        with suppress(OSError):
            self._path.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._mark(name)
            with open(self._path / (name + self._SUFFIX), "wb", opener=partial(os.open, mode=0o600)) as file:
                file.write(hashlib.sha256(content).digest() + content)

    def sweep(self) -> None:
        self._bytes_until_sweep = self.max_bytes // 32
        room, entries = self.max_bytes - self._bytes_until_sweep, {}
        with suppress(OSError):
            for file in self._path.glob("[0-9a-f]" * 64 + self._SUFFIX):
                with suppress(OSError):  # another process may be sweeping too
                    entries[file] = file.stat()
        for file, stat in sorted(entries.items(), key=lambda entry: -entry[1].st_mtime):
            room -= stat.st_size
            if room < 0 or time.time() - stat.st_mtime > MAX_IDLE_SECONDS:
                with suppress(OSError):
                    file.unlink()
        with suppress(OSError):
            for mark in self._path.glob(f"*{self._OWNED}"):
                if not self._entry_of(mark).exists() and time.time() - mark.stat().st_mtime > 60:
                    mark.unlink()

    def forget(self, name: str) -> None:
        with suppress(OSError):
            for mark in self._path.glob(f"*.{name}{self._OWNED}"):
                self._entry_of(mark).unlink(missing_ok=True)
                mark.unlink(missing_ok=True)

    def _mark(self, name: str) -> None:
        if owner.get():
            (self._path / f"{name}.{owner.get()}{self._OWNED}").touch(0o600)

    def _entry_of(self, mark: Path) -> Path:
        return self._path / (mark.name.partition(".")[0] + self._SUFFIX)


@cache
def _store(chosen: str) -> _Memory | _Folder | None:
    return None if chosen == "off" else _Folder(Path(chosen) / "arrays") if chosen else _Memory()


@cache
def _code_version() -> str:
    """Changes whenever any source file or shipped weight does."""
    package = Path(__file__).parent
    files = sorted([*package.rglob("*.py"), *package.glob("models/*.*")])
    stamps = [(file.name, (stat := file.stat()).st_size, stat.st_mtime_ns) for file in files]
    return hashlib.sha256(repr(stamps).encode()).hexdigest()
