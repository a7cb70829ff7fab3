"""One visitor's photos, files and records."""

import json
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from scenetext_core import cache
from scenetext_core.workspace.folder import Folder
from scenetext_core.workspace.labels import PhotoLabels
from scenetext_core.workspace.photos import Photos
from scenetext_core.workspace.records import Records
from scenetext_core.workspace.uploads import Uploads

FORMAT, FORMAT_VERSION = "scenetext-workspace", 1
HEADING_CONTENT = json.dumps({"format": FORMAT, "version": FORMAT_VERSION}).encode()

Allowance = Callable[["Workspace", int, str], AbstractContextManager[None]]


class Workspace:
    """All of a visitor's tabs and jobs share one of these. It knows its `name`, but never their key.

    Without a `path` it lives in memory, and without an `allowance` it has no limit.
    """

    def __init__(self, path: Path | None = None, name: str = "", allowance: Allowance | None = None) -> None:
        self.name, self._allowance = name, allowance
        self.folder = Folder(path, HEADING_CONTENT)
        self.photos = Photos(self.folder, self.room_for)
        self.uploads = Uploads(self.folder, self.room_for)
        self._passing_bytes = 0
        self._records: dict[str, Records] = {}
        self._held: dict[str, Any] = {}
        self.labels = self.records("labels", PhotoLabels)
        self.settings = self.records("settings", dict[str, str])

    @property
    def size(self) -> int:
        """The bytes that count against an allowance."""
        return max(0, self.folder.size - self._passing_bytes)

    @contextmanager
    def unpacking(self, size: int) -> Iterator[None]:
        """An upload of `size` bytes is about to go, so it does not count beside what is taken out of it."""
        self._passing_bytes += size
        try:
            yield
        finally:
            self._passing_bytes -= size

    def records[T](self, kind: str, shape: type[T]) -> Records[T]:
        """The records of one kind. Those filed under a photo's id are removed with the photo."""
        if kind not in self._records:
            self._records.setdefault(kind, Records(self.folder, kind, shape))
        return self._records[kind]

    def held[T](self, name: str, make: Callable[[], T]) -> T:
        """Something in memory that the visitor's tabs share. It is made again after they have been away."""
        if name not in self._held:
            self._held.setdefault(name, make())
        return self._held[name]

    def release(self) -> None:
        """Let go of all that is `held`."""
        self._held = {}

    @contextmanager
    def at_work(self) -> Iterator[None]:
        """What the cache is given meanwhile goes when the workspace does."""
        try:
            with cache.owned_by(self.name):
                yield
        finally:
            if self.folder.is_deleted:
                cache.forget(self.name)

    @contextmanager
    def room_for(self, size: int, name: str) -> Iterator[None]:
        """Set `size` bytes aside while an upload is written, or raise `InputError` about its `name`."""
        with self._allowance(self, size, name) if self._allowance and size else nullcontext():
            yield
