"""Files that came together, such as a labeled set or a drop of photos.

An upload is its files laid end to end and cut into chunks. So it goes to the disk as it arrives, in little
memory whatever its size, and a broken connection costs one chunk.
"""

import io
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from scenetext_core.datasets.files import MAX_ZIP_BYTES, MAX_ZIP_FILES, DataFile, FileSet, upload_of
from scenetext_core.errors import InputError
from scenetext_core.workspace.folder import Folder, open_source
from scenetext_core.workspace.records import Records, new_id

CHUNK_BYTES = 4 * 2**20
_ABANDONED_SECONDS = 120


class Upload(BaseModel):
    """`sizes` are by path. A page takes the uploads of its `purpose`, and claims those that it keeps.

    One that `is_over` gets no more chunks. `refusal` says why, if the server stopped it.
    """

    model_config = ConfigDict(frozen=True)

    purpose: str = Field(max_length=40)
    sizes: dict[Annotated[str, Field(max_length=4096)], Annotated[int, Field(ge=0)]] = Field(min_length=1)
    began: float = Field(default_factory=time.time)
    is_over: bool = False
    refusal: str = ""
    is_claimed: bool = False
    attempts: int = 0

    @property
    def name(self) -> str:
        tops = {path.split("/")[0] for path in self.sizes}
        return tops.pop() if len(tops) == 1 else f"{len(self.sizes):,} files"

    @property
    def size(self) -> int:
        return sum(self.sizes.values())

    @property
    def chunk_count(self) -> int:
        return -(-self.size // CHUNK_BYTES)


class Uploads:
    def __init__(self, folder: Folder, room_for: Callable[[int, str], AbstractContextManager[None]]) -> None:
        self._folder, self._room_for = folder, room_for
        self.records = Records[Upload](folder, "upload", Upload)
        self._heard_at: dict[str, float] = {}

    def begin(self, purpose: str, sizes: Mapping[str, int]) -> str:
        """The id to send the chunks under. Raises `InputError` if the whole of it would not fit."""
        upload = Upload(purpose=purpose, sizes=dict(sizes))
        if len(sizes) > MAX_ZIP_FILES or upload.size > MAX_ZIP_BYTES:
            raise InputError(
                f"The upload is above the limit of {MAX_ZIP_FILES:,} files and {MAX_ZIP_BYTES >> 30} GB."
            )
        with self._room_for(upload.size + sum(map(len, sizes)), upload.name):
            self.records.put(id := new_id(), upload)
        return id

    def write(self, id: str, number: int, chunk: bytes) -> None:
        """Raises `KeyError` if no such chunk is awaited, and `InputError` if there is no room any more."""
        upload = self.records.get(id)
        if not upload or upload.is_over or not chunk or len(chunk) != _chunk_size(upload, number):
            raise KeyError(id)
        self._heard_at[id] = time.monotonic()
        try:
            with self._room_for(len(chunk), upload.name), self._folder.lock:
                if self.records.get(id):
                    self._folder.write(_chunk(id, number), chunk)
        except InputError as error:
            self.change(id, is_over=True, refusal=str(error))
            raise

    def put(self, purpose: str, files: Mapping[str, bytes]) -> str:
        """Files that are in memory already. They are claimed at once."""
        id, whole = (
            self.begin(purpose, {name: len(it) for name, it in files.items()}),
            b"".join(files.values()),
        )
        for number, start in enumerate(range(0, len(whole), CHUNK_BYTES)):
            self.write(id, number, whole[start : start + CHUNK_BYTES])
        self.change(id, is_over=True, is_claimed=True)
        return id

    def change(self, id: str, **fields: Any) -> None:
        self.records.update(id, lambda upload: upload and upload.model_copy(update=fields))

    def waiting(self, purpose: str) -> dict[str, Upload]:
        """Those that nobody has claimed, and of which no more will come. The earliest is first."""
        now, waiting = time.monotonic(), {}
        for id, upload in self.records.all().items():
            if upload.purpose == purpose and not upload.is_claimed:
                is_abandoned = now - self._heard_at.setdefault(id, now) > _ABANDONED_SECONDS
                if upload.is_over or is_abandoned:
                    waiting[id] = upload
        return dict(sorted(waiting.items(), key=lambda item: item[1].began))

    def latest(self, purpose: str) -> str | None:
        """The id of the newest one that is claimed."""
        uploads = self.records.all()
        ids = (id for id, upload in uploads.items() if upload.purpose == purpose and upload.is_claimed)
        return max(ids, key=lambda id: uploads[id].began, default=None)

    def keep_only(self, id: str, purpose: str) -> None:
        """Claim it in place of the earlier ones."""
        self.change(id, is_claimed=True)
        for other, upload in self.records.all().items():
            if other != id and upload.purpose == purpose and upload.is_claimed:
                self.remove(other)

    def arrived(self, id: str) -> list[DataFile]:
        """Each file of which every byte is here."""
        if not (upload := self.records.get(id)):
            return []
        chunks, entries = [], self._folder.entries
        for number in range(upload.chunk_count):
            if not (entry := entries.get(_chunk(id, number))) or entry.size != _chunk_size(upload, number):
                break
            chunks.append(self._folder.source(_chunk(id, number)))
        return [
            DataFile(path, size, partial(_opened, chunks, end - size, size))
            for (path, size), end in zip(upload.sizes.items(), accumulate(upload.sizes.values()), strict=True)
            if end <= len(chunks) * CHUNK_BYTES
        ]

    def whole(self, id: str) -> list[DataFile]:
        """Raises `InputError` unless all of it is here."""
        upload, files = self.records.get(id), self.arrived(id)
        if not upload or len(files) < len(upload.sizes):
            cut_short = (
                f"The upload of {upload.name if upload else 'these files'} was cut short: send it again."
            )
            raise InputError((upload and upload.refusal) or cut_short)
        return files

    def files(self, id: str) -> FileSet:
        """`whole`, with its ZIPs opened."""
        files, upload = self.whole(id), self.records.get(id)
        return upload_of(files, upload.name if upload else None)

    def remove(self, id: str) -> None:
        with self._folder.lock:
            self.records.remove(id)
            self._folder.remove_about({id})


class _Span(io.RawIOBase):
    """One file among the chunks. It keeps none of them open."""

    def __init__(self, chunks: list[bytes | Path], start: int, size: int) -> None:
        self._chunks, self._start, self._size, self._at = chunks, start, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        if (at := offset + (0, self._at, self._size)[whence]) < 0:
            raise OSError
        self._at = at
        return at

    def readinto(self, buffer: Any) -> int:
        if self._at >= self._size:
            return 0
        number, offset = divmod(self._start + self._at, CHUNK_BYTES)
        with open_source(self._chunks[number]) as stream:
            stream.seek(offset)
            count = stream.readinto(memoryview(buffer)[: self._size - self._at])
        self._at += count
        return count


def _opened(chunks: list[bytes | Path], start: int, size: int) -> io.BufferedReader:
    return io.BufferedReader(_Span(chunks, start, size), 2**16)


def _chunk(id: str, number: int) -> str:
    return f"chunk.{id}.{number}.bin"


def _chunk_size(upload: Upload, number: int) -> int:
    return min(CHUNK_BYTES, upload.size - number * CHUNK_BYTES)
