import numpy as np
import pytest
from PIL import Image

from scenetext_core.datasets.fonts import font_named
from scenetext_core.datasets.rendering.lettering import letter
from scenetext_core.elements import Line
from scenetext_core.geometry import box_around
from scenetext_core.reading.ctc.band import refitted
from scenetext_core.reading.ctc.decoding import guesses, peaks
from scenetext_core.reading.ctc.symbols import SYMBOLS, spell
from scenetext_core.reading.pipeline import read
from tests.reading.test_read import THAI_LINES, crop


def test_repeats_merge_unless_a_blank_parts_them():
    labels = np.array(["", "a", "A", " "])
    chances = np.array(
        [[0, 0.6, 0.3, 0.1], [0, 0.7, 0.2, 0.1], [1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 1], [0, 0.1, 0.9, 0]]
    )
    columns = peaks(chances)
    assert columns.tolist() == [1, 3, 4, 5]
    found = guesses(columns / 6, chances[columns, 1:], labels[1:])
    assert [it.text for it in found] == ["a", "a", " ", "A"]
    assert found[0].labels == ["a", "A", " "] and found[0].confidence == pytest.approx(0.9)


@pytest.mark.parametrize("text", ["Crème brûlée", "Phở Hà Nội", "Łódź Şişli Győr", "€4.90", "น้ำดื่ม ผู้ใหญ่"])
def test_what_is_spelled_can_be_answered_and_comes_back_the_same(text):
    assert set(symbols := spell(text)) <= set(SYMBOLS)
    assert "".join(symbol.text for symbol in symbols) == text


@pytest.mark.parametrize("text", ["Москва", "\u0e48ก", "ก\u0e48\u0e49"])
def test_other_text_cannot_be_spelled(text):
    assert spell(text) is None


@pytest.mark.parametrize("text", ["Harbor Market", "Room $100.00", "Château fermé", "7"])
def test_a_line_keeps_its_case_accents_and_signs(text):
    assert read(crop(text), cropped=True).text == text


@pytest.mark.parametrize("text", ["Restaurent", "COFFE SHOPP", "KX7-94QZ", "recieve", "McDonald"])
def test_clear_text_is_given_as_it_stands_even_where_the_lexicon_has_a_near_word(text):
    assert read(crop(text), cropped=True).text == text


def test_a_band_gives_the_outline_that_it_describes():
    """A strip of 40 columns over 320 × 80 pixels. Lettering half as tall sinks through its middle half."""
    band = np.tile([-9, 0, -0.5, 0.0], (40, 1))
    band[10:30, 0], band[:, 1] = 9, (np.arange(40) - 19.5) / 100
    outline = refitted(box_around(np.array([[100, 50], [420, 130]])), band)
    # The margins are 0.15 of the lettering's height at the ends, and 0.1 above and below.
    expected = [[174, 57.4], [346, 74.6], [346, 122.6], [174, 105.4]]
    np.testing.assert_allclose(outline[[0, 6, 7, 13]], expected, atol=1e-6)
    assert refitted(outline, band, 0, 0.3) is None


def test_a_word_that_is_tilted_in_a_loose_crop_is_read():
    word = Image.fromarray(np.pad(crop("Harbor"), ((80, 80), (80, 80), (0, 0)), "edge"))
    for degrees in (-22, 22):
        tilted = np.array(word.rotate(degrees, Image.Resampling.BILINEAR))[55:-55, 75:-75]
        assert read(tilted, cropped=True).text == "Harbor"


@pytest.mark.parametrize("text", ["Выход в город", "АПТЕКА", "Έξοδος κινδύνου", "ΦΑΡΜΑΚΕΙΟ"])
def test_cyrillic_and_greek_are_left_unread(text):
    ink = letter(text, "latin", font_named("Lato-Regular"), 40).ink
    [line] = read(255 - np.pad(ink, 6), cropped=True).lines
    assert (line.text, line.script) == ("", "other")


def test_thai_needs_no_option_and_a_restriction_holds():
    path = THAI_LINES["กรุงเทพ"]
    [line] = read(path, cropped=True).lines
    assert (line.text, line.script) == ("กรุงเทพ", "thai")
    assert [it.text for it in line.words[0].characters] == ["ก", "รุ", "ง", "เ", "ท", "พ"]
    assert read(path, "latin", cropped=True).text == ""
    assert read(crop("Platform 25"), "digits", cropped=True).text == "25"


@pytest.mark.parametrize("turns", range(4))
def test_a_page_is_read_from_its_own_top(turns):
    rows = [crop(text) for text in ("Reference Desk", "Second floor")]
    width = max(row.shape[1] for row in rows)
    rows = [np.pad(row, ((0, 0), (0, width - row.shape[1]), (0, 0)), "edge") for row in rows]
    pixels = np.rot90(np.vstack(rows), turns)
    numbers = np.rot90(np.vstack([np.full(row.shape[:2], at) for at, row in enumerate(rows)]), turns)
    lines = [Line(box_around(np.argwhere(numbers == at)[:, ::-1], turns % 2 * np.pi / 2)) for at in (1, 0)]
    assert read(pixels, lines=lines).text == "Reference Desk\nSecond floor"
    assert read(np.rot90(rows[0], turns), cropped=True).text == "Reference Desk"


def test_a_long_line_is_read_whole_with_its_characters_in_their_places():
    word = crop("Market")
    reading = read(np.tile(np.pad(word, ((0, 0), (6, 6), (0, 0)), "edge"), (1, 20, 1)), cropped=True)
    assert reading.text.split() == ["Market"] * 20
    places = [it.polygon[:, 0].mean() // (word.shape[1] + 12) for it in reading.characters]
    assert places == np.arange(20).repeat(6).tolist()
    assert all(it.recognition.crop.size and len(it.recognition.candidates) > 1 for it in reading.characters)


def test_a_found_line_that_holds_no_text_is_dropped():
    shade = np.tile(np.linspace(60, 200, 200).astype(np.uint8), (50, 1))
    assert not read(shade, lines=[Line(box_around(np.array([[10, 10], [190, 40]])))]).lines
