"""One workspace's files, each written whole. What the disk will not take is held in memory until it will."""

import io
import os
import shutil
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from uuid import uuid4

from scenetext_core.datasets.files import DataFile
from scenetext_core.errors import InputError
from scenetext_core.files import write_whole

HEADING = "workspace.json"
LEAVING = ".leaving-"
# A folder's time moves in ticks, so it can hide another server's write that came just after one of ours.
_TRUSTED_SECONDS = 5


class Deleted(InputError):
    """Work that was still under way when its workspace was deleted may not bring any of it back."""

    def __init__(self) -> None:
        super().__init__("This work has just been deleted.")


@dataclass(frozen=True, slots=True)
class Entry:
    """`stamp` changes whenever the file does."""

    size: int
    stamp: tuple[int, ...]


class Folder:
    """A flat folder that only the server's user can enter. It is made, with `heading`, by the first write.

    Without a `path`, everything stays in memory. Hold `lock` from reading a file until writing it back.
    """

    def __init__(self, path: Path | None, heading: bytes) -> None:
        self.path, self.lock, self.is_deleted = path, threading.RLock(), False
        self._heading = heading
        self._unsaved: dict[str, bytes | None] = {}  # None stands for a removal
        self._entries: dict[str, Entry] = {}
        self._list()

    @property
    def entries(self) -> dict[str, Entry]:
        """The files by name. It is a new dictionary after each change, and is never changed itself."""
        if self.lock.acquire(
            blocking=False
        ):  # else a write is under way, and no reader need wait for the disk
            try:
                if self._changed_at != self._last_change() or time.monotonic() > self._trusted_until:
                    self._list()
            finally:
                self.lock.release()
        return self._entries

    @property
    def size(self) -> int:
        return sum(entry.size for entry in self.entries.values())

    @property
    def unsaved_size(self) -> int:
        return sum(len(content or b"") for content in list(self._unsaved.values()))

    @property
    def is_saved(self) -> bool:
        return not self._unsaved

    def source(self, name: str) -> bytes | Path:
        """Where to read the file from."""
        content = self._unsaved.get(name)
        return self.path / name if content is None and self.path else content or b""

    def file(self, name: str, called: str) -> DataFile:
        """The file as one of a set, under the name that its owner knows it by."""
        source, size = self.source(name), entry.size if (entry := self.entries.get(name)) else 0
        return DataFile(called, size, partial(open_source, source))

    def read(self, name: str) -> bytes | None:
        if name in self.entries:
            with suppress(OSError):
                return source if isinstance(source := self.source(name), bytes) else source.read_bytes()
        return None

    def write(self, name: str, content: bytes) -> None:
        with self.lock:
            entries = self.entries
            if self._save(name, content):
                self._unsaved.pop(name, None)
            else:
                self._unsaved[name] = content
            self._note(entries, name)

    def remove(self, *names: str) -> None:
        with self.lock:
            if self.entries.keys().isdisjoint(names):
                return
            entries = dict(self.entries)
            for name in filter(entries.__contains__, names):
                del entries[name]
                if self._save(name, None):
                    self._unsaved.pop(name, None)
                else:
                    self._unsaved[name] = None
            self._entries, self._changed_at = entries, self._last_change()

    def remove_about(self, ids: set[str]) -> None:
        """Remove every file that has one of `ids` in its name."""
        with self.lock:
            self.remove(*(name for name in self.entries if not ids.isdisjoint(name.split("."))))

    def save_unsaved(self) -> None:
        """Try the disk again, in the order of writing, so that no record gets there before its file."""
        with self.lock:
            for name, content in list(self._unsaved.items()):
                if not self._save(name, content):
                    break
                del self._unsaved[name]

    def delete(self) -> None:
        with self.lock:
            self.is_deleted = True
            self._unsaved, self._entries = {}, {}
            if self.path:
                remove_folder(self.path)
            self.path = None

    def _save(self, name: str, content: bytes | None) -> bool:
        if self.is_deleted:
            raise Deleted
        with suppress(OSError, InputError):
            if content is None:
                if self.path and os.path.lexists(self.path / name):
                    (self.path / name).unlink()
                return True
            if self.path and self._make():
                write_whole(self.path / name, content)
                return True
        return False

    def _make(self) -> bool:
        assert self.path
        try:
            if not (self.path / HEADING).exists():
                self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                self.path.mkdir(mode=0o700, exist_ok=True)
                write_whole(self.path / HEADING, self._heading)
        except OSError, InputError:
            return False
        return True

    def _note(self, entries: dict[str, Entry], name: str) -> None:
        source = self.source(name)
        entry = _in_memory(source) if isinstance(source, bytes) else _on_disk(source.stat())
        self._entries, self._changed_at = entries | {name: entry}, self._last_change()

    def _list(self) -> None:
        self._trusted_until, self._changed_at = time.monotonic() + _TRUSTED_SECONDS, self._last_change()
        entries = list_folder(self.path) if self.path else {}
        for name, content in self._unsaved.items():
            entries.pop(name, None)
            if content is not None:
                entries[name] = _in_memory(content)
        if entries != self._entries:
            self._entries = entries

    def _last_change(self) -> int:
        with suppress(OSError):
            return self.path.stat().st_mtime_ns if self.path else 0
        return 0


def open_source(source: bytes | Path) -> io.BytesIO | io.BufferedReader:
    return io.BytesIO(source) if isinstance(source, bytes) else source.open("rb")


def list_folder(path: Path) -> dict[str, Entry]:
    entries = {}
    with suppress(OSError), os.scandir(path) as files:
        for file in files:
            if file.name != HEADING and not file.name.startswith("."):
                with suppress(OSError):
                    entries[file.name] = _on_disk(file.stat())
    return entries


def remove_folder(path: Path) -> None:
    """It first loses its name in one step, so that a kill cannot leave half a workspace."""
    with suppress(OSError):
        path = path.rename(path.with_name(LEAVING + uuid4().hex))
    shutil.rmtree(path, ignore_errors=True)


def _on_disk(stat: os.stat_result) -> Entry:
    return Entry(stat.st_size, (stat.st_ino, stat.st_mtime_ns))


def _in_memory(content: bytes) -> Entry:
    return Entry(len(content), (hash(content),))
