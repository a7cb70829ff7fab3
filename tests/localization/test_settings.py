import json

import numpy as np
import pytest

from scenetext_core.errors import InputError
from scenetext_core.localization.settings import PRESETS, settings_from_json, settings_to_json

PRINTED = {
    "link_distance": 3, "link_color": 40, "link_size": 5, "link_stroke": 1.8, "link_count": 3,
    "strong_count": 3, "residual_degree": 2, "strong_residual": 0.9,
    "strong_stroke_variation": 0.6, "weak_stroke_variation": 0.65,
    "strong_extent_low": 0.2, "strong_extent_high": 0.6, "weak_extent_low": 0.3, "weak_extent_high": 0.6,
    "strong_solidity_low": 0.35, "strong_solidity_high": 0.85,
    "weak_solidity_low": 0.35, "weak_solidity_high": 0.95,
    "strong_holes": 3, "weak_holes": 3, "strong_direction": 0.75,
    "strong_roughness_low": 0.12, "strong_roughness_high": 0.33,
    "weak_roughness_low": 0.12, "weak_roughness_high": 0.33,
    "strong_texture": 0.06, "weak_texture": 0.05,
    "rescue_distance": 3, "rescue_color": 80, "rescue_size": 3, "rescue_stroke": 1.5,
}  # fmt: skip


def saved(version=1, **settings):
    return json.dumps({"format": "scenetext-settings", "version": version, "settings": settings})


def test_the_paper_preset_is_table_one_as_printed():
    paper = PRESETS["paper"]
    assert {
        name: getattr(paper, name) for name, it in paper.described().items() if it.source == "Table I"
    } == PRINTED


@pytest.mark.parametrize("preset", PRESETS)
def test_a_saved_file_loads_again(preset):
    settings = PRESETS[preset].changed({"link_color": 52, "polarity": "dark"})
    assert settings_from_json(settings_to_json(settings)) == settings


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_of_version_one_opens_as_editors_save_it(encoding):
    data = saved(preset="paper", link_count=5).encode(encoding)
    assert settings_from_json(data) == PRESETS["paper"].changed({"link_count": 5})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (saved(version=2, new_thing=1), "newer"),
        (saved(link_count=99), "link_count"),
        (saved(link_color=float("nan")), "link_color"),
        (saved(link_colour=3), "no setting called 'link_colour'"),
        (saved(preset=["paper"]), "no preset"),
        ('{"format":\n', "line 2"),
        ("[" * 50_000, "not a SceneText Lab settings file"),
        (" " * 200_000, "too large"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_named_with_its_cause(text, cause):
    with pytest.raises(InputError, match=f"mine.json.*{cause}"):
        settings_from_json(text.encode(), "mine.json")


def test_damaged_files_load_or_are_refused_in_a_sentence():
    rng, refused = np.random.default_rng(0), 0
    for _ in range(400):
        data = np.frombuffer(settings_to_json(PRESETS["paper"]), np.uint8).copy()
        data[rng.integers(len(data), size=2)] = rng.choice([*b'019-e.,"{[ \0\xff'], 2)
        try:
            settings_from_json(data.tobytes())
        except InputError as error:
            refused += 1
            assert "\n" not in str(error)
    assert 100 < refused < 400
