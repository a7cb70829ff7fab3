"""Which method's output a photo's labels were corrected from. It travels with them, in `began-as.json`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, TypeAdapter

from scenetext_core.datasets.documents import Document
from scenetext_core.datasets.files import DataFile, Problem, tidy_name

FILE_NAME = "began-as.json"

_Name = Annotated[str, Field(max_length=300)]


@dataclass(frozen=True, slots=True)
class Origin:
    """The preset that found the first boxes, and the reader that gave the first texts. Empty for none."""

    finder: _Name = ""
    reader: _Name = ""
    are_lines: bool = False  # as opposed to words


NO_ORIGIN = Origin()


def origins_to_json(origins: Mapping[str, Origin]) -> bytes:
    """`origins` are by the photos' paths from the file's own folder."""
    return TypeAdapter(dict[str, Origin]).dump_json(dict(origins), indent=1)


def read_origins(file: DataFile, problems: list[Problem]) -> dict[str, Origin]:
    """By the photos' names in the file's set."""
    try:
        origins = TypeAdapter(dict[str, Origin]).validate_python(Document(file).json)
    except ValueError:
        problems.append(Problem(file.name, f"{file.name} is damaged, so how the labels began is not known."))
        return {}
    return {tidy_name(f"{file.path.parent}/{name}"): origin for name, origin in origins.items()}
