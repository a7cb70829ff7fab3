"""The one way that files are written: whole or not at all."""

import errno
import io
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from scenetext_core.errors import InputError, naming_file_errors


def write_whole(path: Path, content: bytes) -> None:
    """Replace `path` in one step, so that a full disk or a kill leaves the earlier file as it was.

    A link stays a link, and the file keeps its permissions. A pipe or device is simply written to.
    """
    check_writable(path)
    with naming_file_errors(path, "written"):
        if _is_stream(path):
            with path.open("ab") as stream:
                stream.write(content)
            return
        target = _behind_links(path)
        draft = target.with_name(f".scenetext-{uuid4().hex}.part")
        try:
            with draft.open("xb") as stream:
                if target.exists():
                    shutil.copymode(target, draft)
                stream.write(content)
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def check_writable(path: Path) -> None:
    """Raises `InputError` now if `write_whole` could not write `path` after the long work."""
    with naming_file_errors(path, "written"):
        with suppress(FileNotFoundError):
            path.lstat()  # raises for a name that is too long, of which `exists` says nothing
        if path.is_dir():
            raise InputError(f"{path} cannot be written: it is a folder.")
        if path.exists() and not os.access(path, os.W_OK):  # replacing it would succeed all the same
            raise InputError(f"{path} cannot be written: it is read-only.")
        if not _is_stream(path):
            tempfile.TemporaryFile(dir=_behind_links(path).parent).close()


def _is_stream(path: Path) -> bool:
    """Standard output is one even when the shell has pointed it at a file."""
    return path.exists() and (not path.is_file() or str(path).startswith(("/dev/std", "/dev/fd/")))


def _behind_links(path: Path) -> Path:
    if (target := Path(os.path.realpath(path))).is_symlink():
        raise OSError(errno.ELOOP, os.strerror(errno.ELOOP))
    return target


class Pipe(io.RawIOBase):
    """Holds what is written until it is taken, so that a ZIP can be sent while it is made."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def write(self, piece: bytes) -> int:  # type: ignore[override]
        self._pieces.append(bytes(piece))
        return len(piece)

    def take(self) -> bytes:
        whole, self._pieces = b"".join(self._pieces), []
        return whole
