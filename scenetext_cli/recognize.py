"""`scenetext recognize`: the character in each crop."""

from functools import lru_cache, partial
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from scenetext_cli.batch import Jobs, Paths, print_each

if TYPE_CHECKING:
    from scenetext_core.images import Picture
    from scenetext_core.recognition.model import Model

ModelName = Annotated[
    str,
    typer.Option(
        metavar="NAME|FILE", help="latin, latin-upper, latin-lower, digits, thai, or a trained model."
    ),
]
Matcher = Annotated[
    Literal["sift", "roi", "grid", "oap", "weighted"] | None,
    typer.Option(
        help="One of the OAP paper's four, or weighted, our neural matcher: the default if the model has it."
    ),
]


def recognize(paths: Paths, model: ModelName = "latin", matcher: Matcher = None, jobs: Jobs = None) -> None:
    """Name the character in each crop, and print one JSON object for each."""
    loaded_once.cache_clear()
    print_each(paths, partial(_record, model, loaded_once(model).checked_matcher(matcher)), jobs)


@lru_cache(1)
def loaded_once(name: str) -> Model:
    """Workers are sent a model's name with every picture."""
    from scenetext_core.recognition.model_files import load_model

    return load_model(name)


def _record(model: str, matcher: str, picture: Picture) -> dict[str, Any]:
    from scenetext_core.recognition import pipeline

    return pipeline.recognize(picture, loaded_once(model), matcher).to_json()
