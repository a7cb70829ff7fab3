"""What is run on each picture of a set: a way of finding text, of recognizing it, or both."""

import os
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scenetext_core.errors import InputError
from scenetext_core.evaluation.search import Value
from scenetext_core.localization.method import LocalizationSettings

if TYPE_CHECKING:
    from scenetext_core.datasets.predictions import Predictions
    from scenetext_core.reading.readers import Reader
    from scenetext_core.recognition.model import Model
    from scenetext_core.recognition.model_files import ModelSource

TASKS = ("detect", "recognize", "read")
READING_MATCHER = "weighted"
READING_MODEL = "any"
_CHANGES_IN_A_TITLE = 3


@dataclass(frozen=True)
class Predictor:
    """`settings` say how text is found. Crops, which are single characters or words, need none.

    `model` is a name or a path, unless `own_model` is that model itself. `saved_in` names the file of a saved
    run that was opened beside others: the same settings may give another result today.

    With a `source`, nothing is run: it names `predictions` made elsewhere, which a saved run no longer has.
    """

    task: str = "detect"
    settings: LocalizationSettings | None = None
    model: str = "latin"
    matcher: str = READING_MATCHER
    cropped: bool = False
    own_model: Model | None = None
    saved_in: str = ""
    source: str = ""
    predictions: Predictions | None = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        if self.task not in TASKS:
            raise InputError(f"The task must be one of {', '.join(TASKS)}.")

    @property
    def finds_strokes(self) -> bool:
        from scenetext_core.localization.settings import method_of

        return bool(self.settings and method_of(self.settings).finds_strokes)

    @property
    def title(self) -> str:
        return self.description(_CHANGES_IN_A_TITLE)

    def description(self, most_changes: int | None = None) -> str:
        """The method and preset, the settings that differ from it, and the model."""
        parts = [self.source[-80:]] if self.source else []
        if settings := self.settings:
            from scenetext_core.localization.settings import method_of, preset_named

            changes = [
                f"{settings.described()[name].label} = {shown(value)}"
                for name, value in settings.differences(preset_named(settings.preset)).items()
            ]
            parts = [f"{method_of(settings).title} ({settings.preset})", *changes[:most_changes]]
            if unlisted := len(changes) - len(changes[:most_changes]):
                parts.append(f"{unlisted} more changed")
        parts += [f"{value} {name}" for name, value in self._reader().items()]
        return "; ".join(parts + [f"saved in {self.saved_in}"] * bool(self.saved_in))

    def with_model(self, model: ModelSource, matcher: str | None = None) -> Predictor:
        """Raises `InputError` if the model cannot be loaded, or cannot serve the matcher."""
        from scenetext_core.recognition.model_files import load_model

        if isinstance(model, str | os.PathLike):
            changed = replace(self, model=os.fspath(model), own_model=None)
        else:
            own = load_model(model)
            changed = replace(self, model=own.name, own_model=own)
        if self.task == "read" and matcher not in (None, READING_MATCHER):
            raise InputError("Reading has no choice of matcher.")
        if self.task == "read":
            changed.loaded_reader()
            return replace(changed, matcher=READING_MATCHER)
        return replace(changed, matcher=changed.loaded_model().checked_matcher(matcher))

    def loaded_model(self) -> Model:
        path = Path(self.model)
        return self.own_model or _loaded(self.model, path.is_file() and path.stat().st_mtime_ns)

    def loaded_reader(self) -> Reader:
        from scenetext_core.reading.readers import is_line_reader, load_reader

        return load_reader(
            self.model if not self.own_model and is_line_reader(self.model) else self.loaded_model()
        )

    def to_json(self) -> dict[str, Any]:
        used: dict[str, Any] = {"task": self.task, "cropped": self.cropped}
        if self.settings:
            from scenetext_core.localization.settings import FORMAT_VERSION

            used |= {"settings": dict(self.settings), "settings_version": FORMAT_VERSION}
        return used | self._reader() | ({"predictions": self.source} if self.source else {})

    def _reader(self) -> dict[str, str]:
        if self.source or self.task == "detect":
            return {}
        return {"model": self.model} | ({"matcher": self.matcher} if self.task == "recognize" else {})


def shown(value: Value) -> str:
    """
    >>> shown(None), shown(40.0), shown("dark")
    ('off', '40', 'dark')
    """
    return "off" if value is None else value if isinstance(value, str) else f"{value:g}"


@lru_cache(1)
def _loaded(name: str, changed_at: int) -> Model:
    """Workers are sent a model's name with every picture."""
    from scenetext_core.recognition.model_files import load_model

    return load_model(name)
