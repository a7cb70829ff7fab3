"""The list of methods, their presets, and settings files."""

import json
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from scenetext_core.errors import InputError
from scenetext_core.localization.baselines import chen, keypoints, swt
from scenetext_core.localization.cascade import method as cascade
from scenetext_core.localization.method import LocalizationSettings, Method, Preset
from scenetext_core.localization.neural import method as neural

METHODS = (cascade.METHOD, neural.METHOD, chen.METHOD, swt.METHOD, keypoints.METHOD)
PRESETS = {name: settings for method in METHODS for name, settings in method.preset_settings.items()}
DEFAULT_PRESET = "tuned"

FORMAT_VERSION = 2
MAX_FILE_BYTES = 100_000
_IGNORED_IN_VERSION_1 = {
    "paper": ("region_score", "link_score", "strong_line_score", "weak_line_score"),
    "tuned": ("min_contrast", "direction_tolerance", "word_gap"),
}


class _SettingsFile(BaseModel):
    format: Literal["scenetext-settings"]
    version: int
    settings: dict[str, Any] = {}


def method_of(settings: LocalizationSettings) -> Method:
    return next(method for method in METHODS if type(settings) is method.settings)


def preset_of(settings: LocalizationSettings) -> Preset:
    return next(preset for preset in method_of(settings).presets if preset.name == settings.preset)


def preset_named(name: object) -> LocalizationSettings:
    if not isinstance(name, str) or name not in PRESETS:
        raise InputError(f"There is no preset called {str(name)[:60]!r}: choose from {', '.join(PRESETS)}.")
    return PRESETS[name]


def settings_to_json(settings: LocalizationSettings) -> bytes:
    """Every value is written, so the file means the same if a preset's values change."""
    file = _SettingsFile(format="scenetext-settings", version=FORMAT_VERSION, settings=dict(settings))
    return file.model_dump_json(indent=2).encode() + b"\n"


def settings_from_json(data: bytes, name: str = "The file") -> LocalizationSettings:
    """A settings file's settings; any that it leaves out come from its preset. Raises `InputError`."""
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{name} is too large to be a settings file.")
    try:
        file = _SettingsFile.model_validate(json.loads(data))
    except json.JSONDecodeError as error:
        raise InputError(f"{name} is not valid JSON: see line {error.lineno}.") from None
    except ValidationError, ValueError, RecursionError:
        raise InputError(f"{name} is not a SceneText Lab settings file.") from None
    if file.version > FORMAT_VERSION:
        raise InputError(f"{name} was saved by a newer SceneText Lab: upgrade to open it.")
    try:
        return settings_from_values(file.settings, file.version)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def settings_from_values(values: dict[str, Any], version: int = FORMAT_VERSION) -> LocalizationSettings:
    """Stored values, as that version of the format meant them. Raises `InputError`."""
    preset = preset_named(values.get("preset", DEFAULT_PRESET))
    if version < 2:
        ignored = _IGNORED_IN_VERSION_1.get(preset.preset, ())
        values = {name: value for name, value in values.items() if name not in ignored}
        if any("_extent_" in name for name in values):  # those limits were set for a padded box
            values["extent_box"] = "padded"
    return preset.changed(values)
