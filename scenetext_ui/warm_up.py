"""Loads the numerical code, or compiles it the first time, before a visitor asks for it."""

from scenetext_core.datasets.samples import samples
from scenetext_core.localization.pipeline import localize
from scenetext_core.localization.settings import DEFAULT_PRESET, PRESETS


def warm_up(preset: str = DEFAULT_PRESET) -> None:
    localize(samples()[0].path, preset).to_json()


if __name__ == "__main__":
    for name in PRESETS:
        warm_up(name)
