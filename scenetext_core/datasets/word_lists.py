"""Debian's word lists, plain or in Hunspell's format."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from scenetext_core.errors import InputError

_FOLDER = Path("/usr/share")


class WordList(NamedTuple):
    """`entry` is the pattern of the words that we take."""

    file: str
    package: str
    entry: str

    def words(self) -> list[str]:
        if absent_packages([self]):
            raise InputError(f"A word list is not installed: add the Debian package {self.package}.")
        listing = (_FOLDER / self.file).read_text("utf-8", "replace")
        return re.findall(rf"^({self.entry})(?:[/\t]|$)", listing, re.MULTILINE)


def absent_packages(lists: Iterable[WordList]) -> list[str]:
    return [one.package for one in lists if not (_FOLDER / one.file).exists()]
