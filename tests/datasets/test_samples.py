import json
import string

import pytest

from scenetext_core.datasets.crops import read_crop_set
from scenetext_core.datasets.samples import GLYPH_SET, sample_characters, sample_named, samples
from scenetext_core.errors import InputError
from scenetext_core.images import load_picture


def test_every_sample_is_small_labeled_and_says_that_it_is_rendered():
    assert {"latin", "thai", "chinese", "japanese", "korean", "arabic"} <= {s.script for s in samples()}
    for sample in samples():
        picture = load_picture(sample.path)
        labels = json.loads(sample.path.with_suffix(".json").read_text("utf-8"))
        assert (labels["imageWidth"], labels["imageHeight"]) == (picture.width, picture.height)
        assert labels["shapes"] and "rendered" in sample.caption
        assert sample.path.stat().st_size < 250_000


def test_a_sample_is_found_by_name_only():
    assert sample_named("bakery") is samples()[0]
    with pytest.raises(InputError, match="no sample"):
        sample_named("../bakery")


def test_the_bundled_crops_load():
    assert read_crop_set(GLYPH_SET).classes == list(string.ascii_uppercase)
    assert {character.script for character in sample_characters()} == {"latin", "thai"}
