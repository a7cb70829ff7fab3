"""`scenetext read`: the text in each picture."""

from collections.abc import Callable
from functools import lru_cache, partial
from itertools import count
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from scenetext_cli.batch import Jobs, Paths, print_each, print_json, print_text
from scenetext_cli.detect import Preset, SettingsFile, chosen_settings
from scenetext_core.errors import InputError
from scenetext_core.tables import to_csv

if TYPE_CHECKING:
    from scenetext_core.images import Picture
    from scenetext_core.reading.readers import Reader

ReaderName = Annotated[
    str,
    typer.Option(
        metavar="NAME|FILE",
        help="any reads Latin and Thai; latin, latin-upper, latin-lower, digits and thai restrict it. Or a "
        "trained model, or a PaddleOCR model's .onnx file.",
    ),
]
Cropped = Annotated[bool, typer.Option("--cropped", help="Each picture is one word or one line.")]
Format = Annotated[
    Literal["jsonl", "csv", "txt"],
    typer.Option("--format", help="A JSON object for each picture, a row for each word, or the text alone."),
]


def read(
    paths: Paths,
    model: ReaderName = "any",
    cropped: Cropped = False,
    output_format: Format = "jsonl",
    preset: Preset = None,
    settings_file: SettingsFile = None,
    jobs: Jobs = None,
) -> None:
    """Find and read the text in pictures."""
    if cropped and (preset or settings_file):
        raise InputError("--preset and --settings say how to find text, and --cropped finds none.")
    settings = None if cropped else chosen_settings(preset, settings_file)
    _loaded_once.cache_clear()
    _loaded_once(model)
    record = partial(_record, model, cropped, settings, output_format == "csv")
    print_each(paths, record, jobs, _writer(output_format, cropped))


@lru_cache(1)
def _loaded_once(name: str) -> Reader:
    """Workers are sent a model's name with every picture."""
    from scenetext_core.reading.readers import load_reader

    return load_reader(name)


def _record(model: str, cropped: bool, settings: Any, as_rows: bool, picture: Picture) -> dict[str, Any]:
    from scenetext_core.reading import pipeline

    reading = pipeline.read(picture, _loaded_once(model), cropped, settings=settings)
    return (
        {"rows": [picture.identity | row for row in reading.word_table()]} if as_rows else reading.to_json()
    )


def _writer(output_format: str, cropped: bool) -> Callable[[dict[str, Any]], None]:
    """Prints each picture's record as it comes. A table's heading is printed at once."""
    from scenetext_core.reading.results import WORD_COLUMNS

    columns, printed = ("image", "page", *WORD_COLUMNS), count()
    heading = to_csv([], columns)

    def write_rows(record: dict[str, Any]) -> None:
        if rows := to_csv(record["rows"], columns).removeprefix(heading):
            print_text(rows.decode().removesuffix("\n"))

    def write_text(record: dict[str, Any]) -> None:
        print_text("\n" * (next(printed) > 0 and not cropped) + record["text"])

    if output_format == "csv":
        print_text(heading.decode().removesuffix("\n"))
    return {"jsonl": print_json, "csv": write_rows, "txt": write_text}[output_format]
