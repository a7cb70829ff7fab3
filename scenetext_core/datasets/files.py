"""The files of a folder, a ZIP or an upload, all looking alike.

A ZIP is read where it lies and never unpacked, so no name in it can reach the disk.
"""

import io
import json
import os
import re
import struct
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from scenetext_core.errors import InputError, naming_file_errors
from scenetext_core.images import MAX_FILE_BYTES, files_under

MAX_ZIP_FILES = 100_000
MAX_ZIP_BYTES = 4 * 2**30
MAX_ZIP_MEMBER_BYTES = 200 * 2**20
SPLITS = frozenset({"train", "training", "val", "valid", "validation", "dev", "test", "testing"})

_SYSTEM_FILES = {"__MACOSX", "Thumbs.db", "desktop.ini"}
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError)
_ENCRYPTED, _UTF8_NAME, _UNICODE_PATH = 0x1, 0x800, 0x7075
_NOT_UNICODE = re.compile(r"[\udc80-\udcff]")


@dataclass(frozen=True)
class Problem:
    """Something that could not be used. `message` is one sentence that names the file."""

    file: str
    message: str
    line: int | None = None
    is_refused_picture: bool = False


@dataclass(frozen=True, eq=False, slots=True)
class DataFile:
    """One file. `name` is its path within its set, as `tidy_name` spells it."""

    name: str
    size: int
    _open: Callable[[], IO[bytes]] = field(repr=False)
    is_zipped: bool = False

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.name)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with self._open() as stream:
                yield stream
        except InputError:
            raise
        except (OSError, *_ZIP_FAULTS) as error:
            cause = getattr(error, "strerror", None) or "it is damaged"
            raise InputError(f"{self.name} cannot be opened: {cause.lower()}.") from None

    def read(self, limit: int = MAX_FILE_BYTES) -> bytes:
        if self.size > limit:
            raise InputError(f"{self.name} is larger than the limit of {limit >> 20} MB.")
        with self.open() as stream:
            return stream.read(self.size)

    def in_memory(self) -> DataFile:
        """A copy that can be sent to another process."""
        return DataFile(self.name, self.size, partial(io.BytesIO, self.read()))

    def text(self, limit: int) -> str:
        """The file as Unicode text. Bytes that are not Unicode become U+FFFD."""
        return _decoded(self.read(limit))

    def head(self, size: int) -> str:
        """The start of `text`, whatever the file's size."""
        with self.open() as stream:
            return _decoded(stream.read(size))


@dataclass(frozen=True, eq=False)
class FileSet:
    """Files by name, in order, without hidden and system files. `folders` includes the empty ones.

    `path` is the folder on disk, if that is where they are.
    """

    name: str
    files: dict[str, DataFile]
    folders: frozenset[str] = frozenset()
    path: Path | None = None


FileSource = FileSet | Mapping[str, bytes] | bytes | str | os.PathLike[str]


def open_files(source: FileSource, name: str | None = None) -> FileSet:
    """The files of a folder, of a ZIP (its path or its bytes), or of an upload (bytes by name)."""
    if isinstance(source, FileSet):
        return source
    if isinstance(source, bytes):
        return _collect(name or "The ZIP", *_zip_members(io.BytesIO(source), name or "The ZIP"))
    if isinstance(source, Mapping):
        return upload_of(
            [DataFile(path, len(it), partial(io.BytesIO, it)) for path, it in source.items()], name
        )
    path, name = Path(source), name or os.fspath(source)
    if path.is_dir():
        return replace(_collect(name, *_folder_members(path)), path=path)
    with naming_file_errors(name, "opened"):
        try:
            path.stat()  # `exists` would call a file in a locked folder missing
        except FileNotFoundError:
            raise InputError(f"{name} does not exist.") from None
    return _collect(name, *_zip_members(path, name))


def open_file_or_files(source: FileSource, name: str | None = None) -> FileSet:
    """As `open_files`, but a path may also be that of one file that is no ZIP."""
    if (
        isinstance(source, str | os.PathLike)
        and (path := Path(source)).is_file()
        and path.suffix.lower() != ".zip"
    ):
        file = _on_disk(path, path.parent)
        return FileSet(name or os.fspath(source), {file.name: file})
    return open_files(source, name)


def upload_of(upload: Sequence[DataFile], name: str | None = None) -> FileSet:
    """Files under the names that a browser gave them, with their ZIPs opened.

    Several ZIPs, as when photos and labels are published apart, each become a folder.
    """
    files, folders = [], []
    for file in upload:
        if (path := file.name).lower().endswith(".zip") and _is_shown(tidy_name(path)):
            members = _zip_members(file._open(), path, f"{path[:-4]}/" if len(upload) > 1 else "")
            files += members[0]
            folders += members[1]
        else:
            files.append(replace(file, name=tidy_name(path)))
    name = name or (upload[0].name if len(upload) == 1 else "The upload")
    _check_totals([file.size for file in files], name)
    return _collect(name, files, folders)


def tidy_name(name: str) -> str:
    r"""A path as every system would spell it, with forward slashes and composed accents.

    A byte that is not Unicode becomes U+FFFD and its number, so that such names still differ and still pair.

    >>> tidy_name("./a\\b/\udca1.png") == "a/b/\ufffdA1.png"
    True
    """
    name = _NOT_UNICODE.sub(lambda byte: f"\ufffd{ord(byte[0]) & 255:X}", name)
    parts = name.encode(errors="replace").decode().replace("\\", "/").split("/")
    return unicodedata.normalize("NFC", "/".join(part for part in parts if part not in ("", ".", "..")))


def unstated_encoding(name: str) -> str:
    """The sentence for a set whose file names are needed as text, and are not Unicode."""
    return (
        f"The file names in {name} are in a code page that is not stated, and is not UTF-8: unpack it on the"
        " computer that made it, and zip it again with 7-Zip (parameter cu=on) or upload the folder itself."
    )


def _decoded(data: bytes) -> str:
    return data.decode(json.detect_encoding(data), errors="replace").replace("\0", "")


def _collect(name: str, files: list[DataFile], folders: list[str]) -> FileSet:
    shown = sorted((file for file in files if _is_shown(file.name)), key=lambda file: file.name)
    return FileSet(name, {file.name: file for file in shown}, frozenset(filter(_is_shown, folders)))


def _is_shown(name: str) -> bool:
    return bool(name) and not any(part.startswith(".") or part in _SYSTEM_FILES for part in name.split("/"))


def _folder_members(root: Path) -> tuple[list[DataFile], list[str]]:
    paths = files_under(root)
    # Class folders that hold nothing are beside those that hold something.
    homes = {parent.parent for parent in {path.parent for path in paths} if parent != root}
    folders = [path.relative_to(root) for home in homes for path in home.glob("*") if path.is_dir()]
    return [_on_disk(path, root) for path in paths], [tidy_name(folder.as_posix()) for folder in folders]


def _on_disk(path: Path, root: Path) -> DataFile:
    name = tidy_name(path.relative_to(root).as_posix())
    if not (exists := path.exists()) and not path.suffix:
        raise InputError(f"{name} is a link to a folder that does not exist.")
    return DataFile(name, path.stat().st_size if exists else 0, partial(_open_path, str(path)))


def _open_path(path: str) -> IO[bytes]:
    return Path(path).open("rb")


def _zip_members(source: Path | IO[bytes], name: str, prefix: str = "") -> tuple[list[DataFile], list[str]]:
    try:
        archive = zipfile.ZipFile(source)
    except (OSError, *_ZIP_FAULTS):
        raise InputError(f"{name} is neither a folder nor a whole ZIP file.") from None
    _check_totals([member.file_size for member in archive.infolist()], name)
    files, folders = [], []
    for member, spelled in zip(archive.infolist(), _member_names(archive.infolist()), strict=True):
        path = tidy_name(prefix + spelled)
        if spelled.endswith(("/", "\\")):
            folders.append(path)
            continue
        if member.flag_bits & _ENCRYPTED:
            raise InputError(f"{name} is locked with a password: save it again without one.")
        # The other methods cannot be made to stop at the size that the ZIP declares.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(f"{name} uses an unusual compression: save it again as an ordinary ZIP.")
        if member.file_size > MAX_ZIP_MEMBER_BYTES:
            raise InputError(f"{path} in {name} unpacks to over {MAX_ZIP_MEMBER_BYTES >> 20} MB, the limit.")
        files.append(DataFile(path, member.file_size, partial(archive.open, member), is_zipped=True))
    return files, folders


def _check_totals(sizes: list[int], name: str) -> None:
    if len(sizes) > MAX_ZIP_FILES:
        raise InputError(f"{name} holds {len(sizes):,} files, above the limit of {MAX_ZIP_FILES:,}.")
    if sum(sizes) > MAX_ZIP_BYTES:
        raise InputError(f"{name} unpacks to over {MAX_ZIP_BYTES >> 30} GB, the limit.")


def _member_names(members: list[zipfile.ZipInfo]) -> list[str]:
    """macOS writes UTF-8 without saying so, and Windows writes its own code page, which is not guessed."""
    stated = [_stated_name(member) for member in members]
    raw = [
        b"" if name else m.filename.encode("cp437", "replace")
        for m, name in zip(members, stated, strict=True)
    ]
    # One name in a code page can be valid UTF-8 by chance, so all are judged together.
    encoding = "ascii" if "\ufffd" in b"/".join(raw).decode(errors="replace") else "utf-8"
    # In Chinese and Japanese code pages, the second byte of a character can be that of a backslash.
    raw = [re.sub(rb"(?<=[\x80-\xff])\\", b"5C", name) for name in raw] if encoding == "ascii" else raw
    return [name or data.decode(encoding, "surrogateescape") for name, data in zip(stated, raw, strict=True)]


def _stated_name(member: zipfile.ZipInfo) -> str | None:
    """Flagged as UTF-8, or given again in UTF-8 in an extra field, as WinRAR does."""
    extra = member.extra
    while len(extra) >= 4:
        kind, length = struct.unpack("<HH", extra[:4])
        if kind == _UNICODE_PATH and length > 5:
            return extra[9 : 4 + length].decode(errors="replace")
        extra = extra[4 + length :]
    return member.filename if member.flag_bits & _UTF8_NAME else None
