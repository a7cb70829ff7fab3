"""Everyone's workspaces: which key opens which, how large they may grow, and when they go."""

import hashlib
import json
import math
import os
import shutil
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from scenetext_core import cache
from scenetext_core.errors import InputError
from scenetext_core.workspace.folder import HEADING, LEAVING, list_folder, remove_folder
from scenetext_core.workspace.policy import Policy, is_key
from scenetext_core.workspace.workspace import FORMAT_VERSION, Workspace

MAX_BYTES_IN_MEMORY = 300 * 2**20  # for everyone together, while the disk cannot be written

_SPARE_BYTES = 16 * 2**20  # uploads leave this much of the disk to labels and settings
_DRAFT_SECONDS = 60 * 60
_MANY_WORKSPACES, _MEASURE_EVERY_SECONDS = 200, 5  # too many to look at for each photo that is added


class Store:
    """Several servers may share a folder. Each workspace is named by a hash, which gives no key away."""

    def __init__(self, policy: Policy) -> None:
        self.policy, self._lock = policy, threading.RLock()
        self._open: dict[str, Workspace] = {}
        self._seen_at: dict[str, float] = {}
        self._arriving = Counter[str]()
        self._sizes: dict[str, tuple[int, int]] = {}  # a closed folder's last change, and its size then
        self._measured_at = 0.0
        self.check_disk()

    def check_disk(self) -> None:
        self.is_writable = self._can_write()

    def open(self, key: str, is_kept: bool = True) -> Workspace:
        """The key's workspace, which is empty if there is none or it has expired.

        One that is not kept stays in memory, for a visitor who cannot come back with the key.
        """
        name = hashlib.sha256(key.encode()).hexdigest()
        with self._lock:
            if name not in self._open or self._is_expired(name):
                if self._is_expired(name):
                    self._remove(name)
                path = self.policy.folder / name
                is_kept = is_kept and not _is_newer(path)
                self._open[name] = Workspace(path if is_kept else None, name, self._room_for)
            self.note_visit(workspace := self._open[name])
            return workspace

    def note_visit(self, workspace: Workspace) -> None:
        if not workspace.folder.is_deleted:
            self._seen_at[workspace.name] = time.time()
            with suppress(OSError):
                os.utime(self.policy.folder / workspace.name / HEADING)

    def delete(self, workspace: Workspace) -> None:
        """At once, with what the cache holds of it. Raises `InputError` if the disk will not let it go."""
        with self._lock:
            self._remove(workspace.name)
        if os.path.lexists(self.policy.folder / workspace.name):
            raise InputError(
                "The server's disk cannot be changed, so your work is still on it: tell the host."
            )

    def _can_write(self, size: int = 0) -> bool:
        """Whether the disk would take `size` bytes more now."""
        try:
            self.policy.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.TemporaryFile(dir=self.policy.folder, buffering=0) as probe:
                probe.write(b"0")
            return not size or shutil.disk_usage(self.policy.folder).free >= size + _SPARE_BYTES
        except OSError:
            return False

    def open_workspaces(self) -> list[Workspace]:
        return list(self._open.values())

    def close_if_left(self, workspace: Workspace) -> None:
        """Free its memory once its visitor has been away for `visit_seconds`."""
        with self._lock:
            seen_at = self._seen_at.get(workspace.name, math.inf)
            if (
                time.time() - seen_at > self.policy.visit_seconds
                and self._open.get(workspace.name) is workspace
            ):
                del self._seen_at[workspace.name]
                self._open.pop(workspace.name).release()

    def sweep(self) -> None:
        """Remove the workspaces whose time is up, and what a kill left half written or half removed."""
        with suppress(OSError):
            for path in list(self.policy.folder.iterdir()):
                if path.name.startswith(LEAVING):
                    shutil.rmtree(path, ignore_errors=True)
                elif is_key(path.name):
                    with self._lock:
                        if self._is_expired(path.name):
                            self._remove(path.name)
                    _remove_old_drafts(path)

    def _is_expired(self, name: str) -> bool:
        """A folder without a heading is not ours."""
        with suppress(OSError):
            visited_at = max(
                (self.policy.folder / name / HEADING).stat().st_mtime, self._seen_at.get(name, 0)
            )
            return time.time() - visited_at > self.policy.keep_seconds
        return False

    def _remove(self, name: str) -> None:
        self._seen_at.pop(name, None)
        if workspace := self._open.pop(name, None):
            workspace.folder.delete()
            workspace.release()
        remove_folder(self.policy.folder / name)
        cache.forget(name)

    @contextmanager
    def _room_for(self, workspace: Workspace, size: int, name: str) -> Iterator[None]:
        with self._lock:
            self._check_room(workspace, size, name)
            self._arriving[workspace.name] += size
        try:
            yield
        finally:
            with self._lock:
                self._arriving -= Counter({workspace.name: size})

    def _check_room(self, workspace: Workspace, size: int, name: str) -> None:
        if workspace.size + self._arriving[workspace.name] + size > self.policy.visitor_mb * 2**20:
            raise InputError(
                f"There is no room for {name}: your work may take {self.policy.visitor_mb:,g} MB here."
                " Remove something first."
            )
        size += self._arriving.total()
        in_memory = sum(other.folder.unsaved_size for other in self._open.values())
        if self._size() + size > self.policy.server_mb * 2**20 or (
            in_memory + size > MAX_BYTES_IN_MEMORY and not (workspace.folder.path and self._can_write(size))
        ):
            raise InputError(f"The server has no room for {name} now: try a smaller upload, or again later.")

    def _size(self) -> int:
        if (
            len(self._sizes) < _MANY_WORKSPACES
            or time.monotonic() > self._measured_at + _MEASURE_EVERY_SECONDS
        ):
            self._measure_closed()
        closed = sum(size for name, (_, size) in self._sizes.items() if name not in self._open)
        return closed + sum(workspace.size for workspace in self._open.values())

    def _measure_closed(self) -> None:
        sizes = {}
        with suppress(OSError), os.scandir(self.policy.folder) as folders:
            for folder in folders:
                if is_key(folder.name) and folder.name not in self._open:
                    with suppress(OSError):
                        changed_at, size = self._sizes.get(folder.name, (0, 0))
                        if changed_at != (now := folder.stat().st_mtime_ns):
                            size = sum(entry.size for entry in list_folder(Path(folder)).values())
                        sizes[folder.name] = now, size
        self._sizes, self._measured_at = sizes, time.monotonic()


def _is_newer(path: Path) -> bool:
    """A later version's workspace is left as it is, for when that version is back."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        return json.loads((path / HEADING).read_bytes())["version"] > FORMAT_VERSION
    return False


def _remove_old_drafts(path: Path) -> None:
    with suppress(OSError):
        for draft in path.glob(".scenetext-*.part"):
            if time.time() - draft.stat().st_mtime > _DRAFT_SECONDS:
                draft.unlink()
