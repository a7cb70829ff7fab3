"""Finding text: `localize`, and its slow and fast halves for sliders and sweeps."""

from scenetext_core.images import Picture, PictureSource, load_picture
from scenetext_core.localization import paper, tuned
from scenetext_core.localization.measurement import Measurement
from scenetext_core.localization.result import Localization
from scenetext_core.localization.settings import DEFAULT_PRESET, LocalizationSettings, preset_named

_PRESET_STAGES = {"paper": paper, "tuned": tuned}


def localize(source: PictureSource, settings: LocalizationSettings | str | None = None) -> Localization:
    """Find the text in a path, a file's bytes or an array. `settings` may be a preset's name."""
    if not isinstance(settings, LocalizationSettings):
        settings = preset_named(settings or DEFAULT_PRESET)
    return decide(measure(load_picture(source), settings), settings)


def measure(picture: Picture, settings: LocalizationSettings) -> Measurement:
    """The slow half, which the disk cache remembers. It depends only on `settings.MEASURING`."""
    return _PRESET_STAGES[settings.preset].measure(picture, settings)


def decide(measurement: Measurement, settings: LocalizationSettings) -> Localization:
    """The fast half. It measures again only if `measurement` does not serve these settings."""
    if not measurement.serves(settings):
        measurement = measure(measurement.picture, settings)
    return _PRESET_STAGES[settings.preset].decide(measurement, settings)
