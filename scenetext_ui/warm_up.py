"""Loads the numerical code, or compiles it the first time, before a visitor asks for it."""

from scenetext_core.datasets.samples import samples
from scenetext_core.localization.pipeline import localize
from scenetext_core.localization.settings import DEFAULT_PRESET, PRESETS
from scenetext_core.reading.pipeline import read


def warm_up(preset: str = DEFAULT_PRESET) -> None:
    found = localize(samples()[0].path, preset)
    found.to_json()
    read(found.picture, lines=found.lines)


if __name__ == "__main__":
    for name in PRESETS:
        warm_up(name)
