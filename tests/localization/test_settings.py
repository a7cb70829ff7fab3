import json
from pathlib import Path

import numpy as np
import pytest

from scenetext_core import localize
from scenetext_core.datasets.samples import sample_named
from scenetext_core.errors import InputError
from scenetext_core.localization.settings import (
    PRESETS,
    LocalizationSettings,
    settings_from_json,
    settings_to_json,
)

RELEASED = Path(__file__).with_name("released")  # saved by release 0.1.0, with the boxes that it found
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
    assert {name: it.printed for name, it in paper.described().items() if it.printed} == PRINTED
    assert paper.extent_box == "tight"


@pytest.mark.parametrize("preset", PRESETS)
def test_a_saved_file_loads_again(preset):
    name, about = list(PRESETS[preset].described().items())[-1]
    settings = PRESETS[preset].changed({name: about.high})
    assert settings_from_json(settings_to_json(settings)) == settings != PRESETS[preset]


@pytest.mark.parametrize(("preset", "pixels"), [("paper", 3), ("tuned", 12)])  # retrained since
def test_a_released_file_finds_what_it_found_then(preset, pixels):
    settings = settings_from_json((RELEASED / f"{preset}.json").read_bytes())
    for name, boxes in json.loads((RELEASED / "boxes.json").read_bytes())[preset].items():
        found = [line.box for line in localize(sample_named(name).path, settings).lines]
        assert np.ravel(found) == pytest.approx(np.ravel(boxes), abs=pixels)


def test_version_one_may_name_settings_that_its_preset_ignored():
    assert settings_from_json(saved(preset="tuned", word_gap=2).encode()) == PRESETS["tuned"]
    with pytest.raises(InputError, match="tuned preset has no setting called 'word_gap'"):
        settings_from_json(saved(2, preset="tuned", word_gap=2).encode())


def test_settings_cannot_pass_for_a_preset_that_they_are_not():
    with pytest.raises(TypeError, match=r"PRESETS\['tuned'\]"):
        LocalizationSettings(preset="tuned")
    with pytest.raises(ValueError, match="required"):
        type(PRESETS["tuned"])(preset="tuned")
    with pytest.raises(InputError, match="not a setting"):
        PRESETS["paper"].changed({"preset": "tuned"})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_of_version_one_opens_as_editors_save_it(encoding):
    data = saved(preset="paper", link_count=5).encode(encoding)
    assert settings_from_json(data) == PRESETS["paper"].changed({"link_count": 5})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (saved(version=3, new_thing=1), "newer"),
        (saved(link_count=99), "link_count"),
        (saved(link_color=float("nan")), "link_color"),
        (saved(link_colour=3), "no setting called 'link_colour'"),
        (saved(preset=["paper"]), "no preset"),
        ('{"format":\n', "line 2"),
        ("[" * 25_000 + "]" * 25_000, "not a SceneText Lab settings file"),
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
        data[rng.integers(len(data))] = rng.choice([*b'019-e.,"{[ \0\xff'])
        try:
            settings_from_json(data.tobytes())
        except InputError as error:
            refused += 1
            assert "\n" not in str(error)
    assert 100 < refused < 400


def test_a_value_on_the_limit_passes_though_it_was_measured_in_32_bits():
    paper, three_fifths = PRESETS["paper"], float(np.float32(3 / 5))
    assert three_fifths > paper.strong_extent_high == 0.6
    assert paper.passes("strong_extent_high", three_fifths)
    assert not paper.passes("strong_extent_high", 0.60001)


def test_a_wrong_word_is_answered_with_the_right_ones():
    with pytest.raises(InputError, match="'texture_window' is not valid: choose from plain, scaled"):
        PRESETS["refitted"].changed({"texture_window": "large"})
