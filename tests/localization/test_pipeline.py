import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw

from scenetext_core import explain, localize
from scenetext_core.datasets.fonts import font_named
from scenetext_core.datasets.labels import Label
from scenetext_core.datasets.photos import read_photo_set
from scenetext_core.datasets.rendering.documents import receipt, table
from scenetext_core.datasets.rendering.scenes import dense_page, random_scene, text_free
from scenetext_core.datasets.samples import SAMPLE_FOLDER, sample_named
from scenetext_core.evaluation.overlap import Truth
from scenetext_core.evaluation.protocols import match
from scenetext_core.geometry import outline_size
from scenetext_core.images import load_picture
from scenetext_core.localization.pipeline import decide
from scenetext_core.localization.settings import PRESETS, method_of
from tests.localization.drawings import blank

TUNED = PRESETS["tuned"]
PHOTOS = {photo.name.removesuffix(".jpg"): photo for photo in read_photo_set(SAMPLE_FOLDER).photos}


def sign(ink=(20, 20, 20), ground=(230, 230, 230)):
    return cv2.putText(
        blank(640, 300, ground), "OPEN DAILY", (60, 170), cv2.FONT_HERSHEY_SIMPLEX, 2.5, ink, 6, cv2.LINE_AA
    )


@pytest.mark.parametrize("name", sorted(set(PHOTOS) - {"ghost"}))
def test_the_default_finds_the_lines_of_each_sample(name):
    counts = match("cover", Truth(PHOTOS[name].labels), localize(PHOTOS[name].picture()).lines).counts
    assert counts.recall >= 75
    assert counts.precision >= 75


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("size", [(1, 1), (2, 900), (900, 3), (64, 64)])
def test_finding_nothing_is_an_ordinary_result(preset, size):
    for pixels in (np.zeros(size, np.uint8), np.random.default_rng(0).integers(0, 256, size, np.uint8)):
        result = localize(pixels, preset)
        assert result.lines == [] or (preset == "chen" and pixels.any())  # it takes noise for letters
        assert all(stage.layers() for stage in result.stages()) and result.funnels()
        assert explain(result, 0, 0).is_text == (result.line_at(0, 0) is not None)
        if method_of(result.settings).finds_strokes:
            assert result.stroke_mask().shape == size


@pytest.mark.parametrize("kind", ["noise", "brick", "foliage"])
def test_walls_and_leaves_hold_no_text(kind):
    assert localize(text_free(0, kind)).lines == []


@pytest.mark.parametrize(
    ("ink", "ground"),
    [
        ((20,) * 3, (230,) * 3),
        ((240,) * 3, (30,) * 3),
        ((200, 30, 30), (0, 138, 0)),
        ((150,) * 3, (172,) * 3),
    ],
)
def test_dark_light_color_only_and_faded_text_is_one_line_of_two_words(ink, ground):
    assert [len(line.words) for line in localize(sign(ink, ground)).lines] == [2]


@pytest.mark.parametrize("degrees", [20, 55, 90, -40])
def test_the_outline_turns_with_the_text(degrees):
    square = cv2.copyMakeBorder(sign(), 170, 170, 0, 0, cv2.BORDER_REPLICATE)
    turn = cv2.getRotationMatrix2D((320, 320), degrees, 1)
    (level,), (turned,) = (
        localize(pixels).lines
        for pixels in (square, cv2.warpAffine(square, turn, (640, 640), borderMode=cv2.BORDER_REPLICATE))
    )
    assert outline_size(turned.polygon) == pytest.approx(outline_size(level.polygon), rel=0.25)


def test_outlines_are_in_pixels_of_the_full_picture():
    (small,), (large,) = (localize(cv2.resize(sign(), None, fx=zoom, fy=zoom)).lines for zoom in (1, 5))
    assert large.polygon / 5 == pytest.approx(small.polygon, abs=8)


def test_a_full_page_loses_no_lines():
    page = dense_page(0, "latin", True)
    truth = Truth(tuple(Label(line.polygon) for line in page.lines))
    assert match("cover", truth, localize(page.pixels).lines).counts.recall >= 97


@pytest.mark.parametrize("printer", ["thermal", "dot matrix", None])
def test_prices_and_cells_are_lines_of_their_own_and_rules_and_codes_are_not_text(printer):
    scene = receipt(2, True, rows=24, printer=printer) if printer else table(2, True, rows=8)
    truth = Truth(tuple(Label(line.polygon) for line in scene.lines))
    lines = localize(scene.pixels, TUNED.changed({"margin": 0})).lines  # as the labels are tight
    assert match("iou", truth, lines).counts.f >= 85


def test_the_stroke_mask_is_the_ink():
    scene = random_scene(3, ["latin"], True, inks=["plain"])
    mask = localize(scene.pixels).stroke_mask()
    assert 2 * (mask & scene.mask).sum() / (mask.sum() + scene.mask.sum()) > 0.7


@pytest.mark.parametrize("preset", ["paper", "tuned"])
def test_a_result_depends_on_neither_the_cache_nor_earlier_moves(preset, monkeypatch):
    picture, settings = load_picture(sample_named("notice").path), PRESETS[preset].changed({"link_color": 30})
    localize(picture, preset)
    cached = localize(picture, preset).measurement
    decide(cached, settings.changed({"link_count": 1}))
    monkeypatch.setenv("SCENETEXT_CACHE", "off")
    assert decide(cached, settings).to_json() == localize(picture, settings).to_json()


@pytest.mark.parametrize("character", ["A", "P", "R"])
@pytest.mark.parametrize("side", [330, 900])
def test_a_lone_large_character_is_found(character, side):
    image = Image.new("RGB", (side, side), (235, 235, 225))
    ImageDraw.Draw(image).text(
        (side / 2, side / 2), character, "black", font_named("Lato-Bold").at(360), "mm"
    )
    assert len(localize(np.asarray(image)).lines) == 1


@pytest.mark.parametrize("settings", [TUNED, PRESETS["paper"].changed({"extent_box": "padded"})])
def test_a_bold_sign_drawn_by_a_computer_is_found(settings):
    image = Image.new("RGB", (640, 200), (240, 240, 235))
    ImageDraw.Draw(image).text((30, 70), "PUBLIC LIBRARY", (20, 30, 60), font_named("Lato-Bold").at(60))
    assert len(localize(np.asarray(image), settings).lines) == 1
