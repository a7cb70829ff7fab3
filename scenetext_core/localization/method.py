"""What a way of finding text provides. Each has a folder, and a place in the list in `settings.py`."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from scenetext_core.errors import InputError
from scenetext_core.images import Picture
from scenetext_core.networks import MODELS
from scenetext_core.settings import Setting, Settings

if TYPE_CHECKING:
    from scenetext_core.localization.cascade.settings import GroupTest
    from scenetext_core.localization.result import Localization

Changes = dict[str, Any]


class LocalizationSettings(Settings):
    """The settings of one method. Their values start from a preset's: `PRESETS["tuned"].changed({...})`."""

    preset: str

    def model_post_init(self, context: object) -> None:
        if type(self) is LocalizationSettings:
            raise TypeError(f"Each method has its own settings: use PRESETS[{self.preset!r}].")

    def changed(self, changes: Mapping[str, object]) -> Self:
        if changes.get("preset", self.preset) != self.preset:
            raise InputError("A preset is not a setting: start from the other one in PRESETS.")
        if unknown := [name for name in changes if name not in type(self).model_fields]:
            raise InputError(f"The {self.preset} preset has no setting called {str(unknown[0])[:60]!r}.")
        return super().changed(changes)

    @property
    def tests(self) -> tuple[GroupTest, ...]:
        """The tests that groups of regions take, if the method has any."""
        return ()

    def in_use(self) -> dict[str, Setting]:
        """The settings that act on the result, given the values of the others."""
        return self.described()

    def measuring_key(self) -> tuple[object, ...]:
        """Settings with the same key can share a `Measurement`."""
        values = (getattr(self, name) for name, about in self.described().items() if about.remeasures)
        return type(self).__name__, *values

    def ablations(self) -> dict[str, Self]:
        """These settings, and then with each part of the method taken away, by a caption for each."""
        return {}

    def shortcuts(self) -> dict[str, dict[str, Changes]]:
        """Plain controls by their labels. Each has a few named positions of the real settings."""
        return {}

    def __repr__(self) -> str:
        return f"<{type(self).__name__} from the {self.preset} preset; dict() lists the values>"


@dataclass(frozen=True, eq=False)
class Measurement:
    """The slow half of finding text: what is measured once for a picture, whatever the thresholds."""

    picture: Picture
    key: tuple[object, ...]

    def serves(self, settings: LocalizationSettings) -> bool:
        """Whether these settings can be decided without measuring again."""
        return self.key == settings.measuring_key()


@dataclass(frozen=True)
class Preset:
    """A method with values, which are in the settings file `models/NAME.json`."""

    name: str
    title: str
    about: str


@dataclass(frozen=True, eq=False)
class Method:
    """`decide(measure(picture, settings), settings)` finds the text. Its result explains itself."""

    title: str
    settings: type[LocalizationSettings]
    presets: tuple[Preset, ...]
    measure: Callable[[Picture, Any], Measurement] = field(repr=False)
    decide: Callable[[Any, Any], Localization] = field(repr=False)
    finds_strokes: bool = False  # whether its results have a `stroke_mask`

    @cached_property
    def preset_settings(self) -> dict[str, LocalizationSettings]:
        files = {preset.name: MODELS / f"{preset.name}.json" for preset in self.presets}
        return {
            name: self.settings(**json.loads(file.read_bytes())["settings"]) for name, file in files.items()
        }
