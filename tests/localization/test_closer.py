"""The picture chooses its own scale."""

from functools import cache

import numpy as np
import pytest
from PIL import Image, ImageDraw

from scenetext_core import PRESETS, explain, localize
from scenetext_core.datasets.fonts import font_named
from scenetext_core.datasets.labels import Label
from scenetext_core.evaluation.overlap import Truth
from scenetext_core.evaluation.protocols import match
from scenetext_core.localization.neural import closer
from scenetext_core.localization.pipeline import decide
from scenetext_core.localization.settings import settings_from_values

PHRASE = "Harbour walk {} opens today"
PICTURES = {  # the size, and each line's corner and em
    "tall screenshot": ((600, 12000), [(40, 60 + 400 * row, 20) for row in range(30)]),
    "panorama": ((9000, 700), [(100 + 1100 * k, 100 + 60 * k, 18) for k in range(8)]),
    "page": ((1700, 2400), [(100 + 800 * (k % 2), 1000 + 24 * (k // 2), 18) for k in range(24)]),
    "footnote": (
        (2000, 2560),
        [(100 + 900 * (k % 2), 90 + 70 * (k // 2), 54) for k in range(50)] + [(100, 2400, 20)],
    ),
    "large and small": ((4000, 3000), [(300, 400, 240), (2900, 2500, 24), (200, 2000, 30)]),
}


@cache
def drawn(name):
    size, places = PICTURES[name]
    image, labels = Image.new("L", size, 235), []
    for number, (x, y, em) in enumerate(places):
        arguments = (x, y), PHRASE.format(number + 10)
        ImageDraw.Draw(image).text(*arguments, 30, font_named("Lato-Regular").at(em))
        left, top, right, bottom = ImageDraw.Draw(image).textbbox(
            *arguments, font_named("Lato-Regular").at(em)
        )
        labels.append(Label(np.array([[left, top], [right, top], [right, bottom], [left, bottom]], float)))
    return np.asarray(image), Truth(tuple(labels))


@cache
def found(name):
    return localize(drawn(name)[0])


@pytest.mark.parametrize("name", [name for name in PICTURES if name != "footnote"])
def test_every_line_is_found_once_and_split_into_its_words(name):
    lines = found(name).lines
    assert match("iou", drawn(name)[1], lines).counts.f == 100
    assert np.mean([len(line.words) == 5 for line in lines]) >= 0.85


def test_only_the_small_text_is_looked_at_closely():
    first, *others = found("large and small").measurement.looks
    assert 0 < sum(look.planes.gray.size for look in others) < first.planes.gray.size / 2
    assert len(localize(np.full((3000, 4000), 200, np.uint8)).measurement.looks) == 1


def test_legible_print_gets_no_closer_look_but_the_small_print_below_it_does():
    result = found("footnote")
    first, *others = result.measurement.looks
    assert others and min(look.box[1] for look in others) > 0.75 * first.box[3]
    assert match("iou", drawn("footnote")[1], result.lines).counts.f == 100


def test_lines_across_the_seams_of_a_large_window_stay_whole(monkeypatch):
    monkeypatch.setattr(closer, "TILE", 120)
    result = localize(drawn("page")[0])
    assert len(result.measurement.looks) > 6
    assert match("iou", drawn("page")[1], result.lines).counts.f == 100


def test_a_region_of_a_closer_look_tells_its_story_and_draws_where_it_is():
    result, pixels = found("large and small"), drawn("large and small")[0]
    story = explain(result, 2905, 2512)
    assert story.is_text and "times as close" in story.steps[0].sentence
    for layer in story.figures()[0].layers:
        assert (
            np.nanmax(np.abs(np.concatenate(layer.shapes).reshape(-1, 2) * layer.scale - (2908, 2514))) < 30
        )
    assert "Closer looks" in [layer.name for layer in result.stages()[0].layers()]
    strokes, ink = result.stroke_mask()[2490:2540, 2890:], pixels[2490:2540, 2890:] < 160
    assert 2 * (strokes & ink).sum() / (strokes.sum() + ink.sum()) > 0.6


def test_sliders_act_on_closer_looks_without_measuring_again():
    result = found("panorama")
    for change in ({"min_area": 1000}, {"strong_texture": 1}):
        moved = decide(result.measurement, PRESETS["tuned"].changed(change))
        assert moved.measurement is result.measurement and moved.lines == []


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_working_size_still_means_one_look_at_that_size(version):
    settings = settings_from_values({"preset": "tuned", "working_side": 1024}, version)
    (look,) = localize(drawn("large and small")[0], settings).measurement.looks
    assert look.planes.gray.shape == (768, 1024)


def test_windows_that_overlap_or_nearly_touch_become_one():
    boxes = np.array([[0, 0, 10, 10], [50, 50, 60, 60], [11, 0, 20, 10], [15, 5, 30, 30.0]])
    assert sorted(closer._united(boxes, 20).tolist()) == [[0, 0, 30, 30], [50, 50, 60, 60]]
