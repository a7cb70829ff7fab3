import numpy as np
import pytest

from scenetext_core.elements import Line
from scenetext_core.geometry import box_around
from scenetext_core.reading.order import reading_order
from scenetext_core.reading.results import Reading


def column(left, top, lengths, is_flush_right=False):
    """Lines 20 pixels tall, as (left, top, length)."""
    return [(left - is_flush_right * it, top + 26 * row, it) for row, it in enumerate(lengths)]


def by_rows(*columns):
    return [line for row in zip(*columns, strict=True) for line in row]


PROSE = [240, 250, 235, 245, 120]
NAMES = [90, 200, 150, 170, 110]
PAGES = {
    "rows found in two pieces": [(0, 2, 100), (130, 0, 100), (0, 24, 100), (130, 23, 100)],
    "price list": by_rows(column(0, 0, NAMES), column(500, 0, [40, 50, 40, 40, 60], True)),
    "long names and prices": by_rows(column(0, 0, PROSE), column(500, 0, [40] * 5)),
    "timetable": by_rows(column(0, 0, [50] * 5), column(100, 0, NAMES), column(400, 0, [70, 90, 70, 70, 80])),
    "two columns": column(0, 0, PROSE) + column(280, 0, PROSE),
    "heading as close as a line": [
        (60, -26, 400),
        *column(0, 0, PROSE),
        *column(280, 0, PROSE),
        (0, 130, 500),
    ],
    "paragraphs that end level": [
        line for left in (0, 265) for top in (0, 200) for line in column(left, top, PROSE)
    ],
    "facing pages": column(0, 0, PROSE * 3) + column(340, 11, PROSE * 2),
    "two signs at different heights": column(0, 0, [90, 60, 80]) + column(300, 13, [70, 90, 50]),
}


@pytest.mark.parametrize("degrees", [0, 17, -17, 90, 180, -85])
@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_read_as_a_person_reads_it_however_it_is_turned(name, degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    boxes = [box_around(np.array([[x, y], [x + length, y + 20]])) for x, y, length in PAGES[name]]
    shuffle = np.random.default_rng(0).permutation(len(boxes))
    order = reading_order([boxes[at] @ [[cos, sin], [-sin, cos]] for at in shuffle])
    assert shuffle[order].tolist() == list(range(len(boxes)))


def test_prices_stay_with_their_items_on_a_receipt_that_curls():
    lines = by_rows(column(0, 0, NAMES * 8), column(500, 0, [50] * 40, True))
    boxes = [box_around(np.array([[x, y], [x + length, y + 20]], float)) for x, y, length in lines]
    for box in boxes:  # rows climb at the top and fall at the bottom, by over a row from end to end
        box[:, 1] += 0.07 * (box[:, 1] / 520 - 1) * box[:, 0]
    assert reading_order(boxes) == list(range(len(boxes)))


def test_a_price_whose_outline_reaches_the_next_rows_stays_with_its_item():
    corners = [(0, 0, 90, 20), (0, 14, 150, 34), (300, 7, 350, 41), (0, 28, 120, 48)]
    assert reading_order([box_around(np.reshape(it, (2, 2))) for it in corners]) == [0, 1, 2, 3]


def test_one_long_upright_sign_does_not_turn_the_page():
    level = [box_around(np.array([[0, y], [100, y + 20]])) for y in (0, 30)]
    assert reading_order([*level, box_around(np.array([[0, 80], [20, 380]]), np.pi / 2)]) == [0, 1, 2]


@pytest.mark.parametrize("angle", [0, 0.3, np.pi / 2, np.pi])
def test_the_text_keeps_a_row_on_one_line(angle):
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    boxes = {"Tea": (0, 0, 60, 20), "2.40": (300, 2, 360, 22), "Cake": (0, 30, 80, 50), "9": (99, 0, 160, 80)}
    lines = [Line(box_around(np.reshape(box, (2, 2))) @ turn, text=text) for text, box in boxes.items()]
    assert Reading(None, None, lines).text == "Tea 2.40\nCake\n9"
