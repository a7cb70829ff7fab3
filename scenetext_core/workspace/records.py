"""Small values of one kind, each in a JSON file of its own, so that a change to one never touches another."""

import re
import secrets
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from scenetext_core.workspace.folder import Entry, Folder

WORD = "[a-z0-9_-]{1,80}"


class Records[T]:
    """`shape` is any type that pydantic can check. A record that does not fit it counts as missing.

    The values are shared between threads, so they are never changed in place.
    """

    def __init__(self, folder: Folder, kind: str, shape: Any) -> None:
        self._folder, self._kind, self._adapter = folder, kind, _adapter(shape)
        self._parsed: dict[str, tuple[Entry, T | None]] = {}
        self._listed: tuple[object, dict[str, Entry]] = None, {}

    def get(self, id: str) -> T | None:
        return self._value(id, self._folder.entries.get(f"{self._kind}.{id}.json"))

    def ids(self) -> list[str]:
        return list(self._entries())

    def all(self) -> dict[str, T]:
        """By id, in the order of the ids."""
        values = ((id, self._value(id, entry)) for id, entry in self._entries().items())
        return {id: value for id, value in values if value is not None}

    @property
    def version(self) -> int:
        """Changes whenever a record of this kind does. It reads none of them."""
        return hash(tuple(self._entries().items()))

    def put(self, id: str, value: T) -> None:
        self._folder.write(self._file(id), self._adapter.dump_json(value))

    def update(self, id: str, change: Callable[[T | None], T | None]) -> T | None:
        """Apply `change` to the record as it is now, whatever another tab did to it. `None` removes it."""
        with self._folder.lock:
            before = self.get(id)
            if (after := change(before)) is None:
                self.remove(id)
            elif after is not before:
                self.put(id, after)
            return after

    def remove(self, *ids: str) -> None:
        self._folder.remove(*map(self._file, ids))
        for id in ids:
            self._parsed.pop(id, None)

    def parse(self, content: bytes) -> T:
        """Raises `ValueError` unless it is a record of this kind."""
        return self._adapter.validate_json(content)

    def _entries(self) -> dict[str, Entry]:
        start, entries = f"{self._kind}.", self._folder.entries
        listed_from, own = self._listed
        if listed_from is not entries:
            names = sorted(name for name in entries if name.startswith(start) and name.endswith(".json"))
            own = {name[len(start) : -len(".json")]: entries[name] for name in names}
            self._listed = entries, own
        return own

    def _value(self, id: str, entry: Entry | None) -> T | None:
        if entry is None:
            return None
        parsed_from, value = self._parsed.get(id, (None, None))
        if parsed_from != entry:
            value = None
            with suppress(ValueError):
                value = self.parse(self._folder.read(self._file(id)) or b"")
            self._parsed[id] = entry, value
        return value

    def _file(self, id: str) -> str:
        if not re.fullmatch(WORD, id):
            raise ValueError(f"{id!r} cannot name a record")
        return f"{self._kind}.{id}.json"


def new_id() -> str:
    """One that no other record has, here or in a workspace that is opened into this one."""
    return secrets.token_hex(6)


@cache
def _adapter(shape: Any) -> TypeAdapter:
    return TypeAdapter(shape)
