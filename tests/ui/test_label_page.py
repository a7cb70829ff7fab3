import io
import zipfile
from urllib.parse import urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect

from scenetext_core.datasets.photos import read_photo_set
from scenetext_core.datasets.samples import sample_named
from tests.ui.driving import Visitor, running_server

PHONE = {"width": 390, "height": 844, "has_touch": True, "is_mobile": True}
WAITING_EDITS = "Object.keys(localStorage).filter((key) => key.startsWith('scenetext-edit'))"
EMPTY_SPOT = (40, 40), (200, 100)  # of the bakery


class Editor:
    """The Label page in one tab. Spots are in the photo's pixels."""

    def __init__(self, page):
        self.page, self.root = page, page.locator(".editor")
        self.texts = self.root.locator(".rows input")
        self.root.locator(".place").wait_for()

    @property
    def boxes(self):
        return self.root.evaluate("({viewer}) => viewer.rows.names.map((name) => viewer.boxes.get(name))")

    def at(self, x, y):
        return self.root.evaluate(
            """({viewer: {view, scale, canvas}}, [x, y]) => {
              const box = canvas.getBoundingClientRect();
              return [box.x + box.width / 2 + (x - view.x) * scale,
                      box.y + box.height / 2 + (y - view.y) * scale];
            }""",
            [float(x), float(y)],
        )

    def drag(self, start, end):
        self.page.mouse.move(*self.at(*start))
        self.page.mouse.down()
        self.page.mouse.move(*self.at(*end), steps=3)
        self.page.mouse.up()

    def press(self, name):
        self.root.get_by_role("button", name=name, exact=True).click()

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def saved(self):
        expect(self.root.locator(".saved")).to_have_text("Saved")
        return self.boxes

    def reloaded(self):
        self.page.reload()
        return Editor(self.page).saved()


def labeling(visitor, *samples):
    for name in reversed(samples):
        visitor.upload((f"my-{name}.jpg", sample_named(name).path.read_bytes()))
    with visitor.rerun():
        visitor.page.goto(visitor.page.url.replace("/?", "/label?"))
    return Editor(visitor.page)


def test_by_mouse_each_correction_is_kept_and_can_be_undone(visit):
    editor = labeling(visit("?preset=tuned"), "bakery")
    first = editor.boxes
    place = [box["text"] for box in first].index("OPEN")
    corners = np.array(first[place]["polygon"])

    editor.press(f"Delete box {place + 1}")
    editor.drag(corners.min(axis=0) - 4, corners.max(axis=0) + 4)
    expect(editor.texts.last).to_have_value("OPEN")  # a new box is read
    editor.page.keyboard.type("Fresh <b> rolls")
    drawn = np.array(editor.boxes[-1]["polygon"])
    editor.drag(drawn[2], drawn[2] + (30, 20))
    editor.drag(drawn[[0, 3]].mean(axis=0), drawn[[0, 3]].mean(axis=0) - (25, 0))
    editor.press("Ignore box 1")
    editor.page.mouse.click(*editor.at(*np.mean(first[1]["polygon"], axis=0)))
    editor.page.keyboard.type("in 0")  # no letter is a shortcut
    edited = editor.saved()
    assert edited[1]["text"] == "in 0"
    assert (len(edited), edited[0]["ignored"], edited[-1]["text"]) == (len(first), True, "Fresh <b> rolls")
    assert edited[-1]["polygon"] - drawn == pytest.approx(
        np.array([[-25, 0], [0, 0], [30, 20], [-25, 0]]), abs=3
    )

    for _ in range(7):
        editor.press("Undo")
    assert editor.saved() == first
    expect(editor.root.get_by_role("button", name="Undo")).to_be_disabled()
    editor.keys(*["Control+y"] * 7)
    assert editor.saved() == edited == editor.reloaded()


def test_by_keyboard_alone_photos_are_corrected_and_checked_and_then_score_and_export(visit):
    visitor = visit("?preset=tuned")
    editor = labeling(visitor, "bakery", "coffee")
    count = len(editor.boxes)
    editor.keys("Enter", "Control+a", *"007", "Enter", "Control+i", "Control+b", "Space", "Shift+ArrowLeft")
    assert editor.boxes[-1]["polygon"][0][0] < editor.boxes[-1]["polygon"][3][0]
    editor.keys("Enter", "Control+a", *"new")
    boxes = editor.saved()
    assert (boxes[0]["text"], boxes[1]["ignored"], boxes[-1]["text"]) == ("007", True, "new")
    editor.keys("Enter", "Enter")
    expect(editor.root.locator(".name")).to_have_text("my-coffee.jpg")
    expect(editor.texts.first).to_be_focused()
    expect(visitor.keyed("label-menus")).to_contain_text("1 of 2 checked")
    assert not visitor.serious_findings()

    visitor.page.get_by_role("button", name="Export").click()
    for format in ("ICDAR", "COCO"):
        (photo,) = read_photo_set(visitor.download(format)).photos
        assert [(it.polygon.tolist(), it.text, it.ignored) for it in photo.labels] == [
            (box["polygon"], box["text"] * (not box["ignored"]), box["ignored"]) for box in boxes
        ]
    editor.keys("Escape")

    visitor.go_to("Find text")
    assert "against the neural finder's lines" in visitor.text  # this one is not checked
    visitor.click("Next photo")
    assert f"of {count} labels found" in visitor.text and "began as this same method's output" in visitor.text
    with visitor.rerun():
        visitor.page.get_by_text("As printed").first.click()
    assert f"of {count} labels found" in visitor.text and "began as" not in visitor.text


def test_a_photo_starts_again_from_words_or_from_nothing(visit):
    visitor = visit("?preset=tuned")
    editor = labeling(visitor, "bakery")
    visitor.click("Start from")
    expect(visitor.page.get_by_role("radio", name="Each line")).to_be_checked()
    visitor.click("Each word", "radio")
    expect(editor.texts.first).to_have_value("CORNER")
    editor.keys("Escape")
    editor.texts.first.fill("mine")
    editor.saved()
    visitor.click("Start from")
    visitor.click("Nothing", "radio")
    expect(editor.texts.first).to_have_value("mine")  # corrections are discarded only on request
    visitor.click("Discard")
    expect(editor.texts).to_have_count(0)


def test_a_text_typed_just_before_leaving_the_page_is_saved(visit):
    visitor = visit("?preset=tuned")
    labeling(visitor, "bakery").texts.first.fill("at the last moment")
    visitor.go_to("Learn")
    visitor.page.wait_for_function(f"!{WAITING_EDITS}.length")
    visitor.open("label")
    assert Editor(visitor.page).saved()[0]["text"] == "at the last moment"


def test_by_touch_a_box_is_drawn_and_its_corner_dragged_and_two_fingers_only_zoom(visit):
    visitor = visit("?preset=tuned", **PHONE)
    editor, touches = labeling(visitor, "bakery"), visitor.context.new_cdp_session(visitor.page)
    count = len(editor.boxes)

    def swipe(*fingers):
        paths = [np.linspace(editor.at(*start), editor.at(*end), 5) for start, end in fingers]
        for step, spots in enumerate(zip(*paths, strict=True)):
            kind, points = "touchMove" if step else "touchStart", [{"x": x, "y": y} for x, y in spots]
            touches.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        visitor.page.wait_for_timeout(150)  # a finger that leaves in motion flings, and that swallows a tap
        touches.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    swipe(EMPTY_SPOT)
    assert len(editor.boxes) == count  # or a scroll would leave boxes behind
    editor.root.get_by_role("button", name="Draw text").tap()
    swipe(((40, 40), (300, 200)))
    swipe(((300, 200), (300, 300)))
    swipe(((500, 500), (400, 500)), ((600, 500), (700, 500)))
    assert len(editor.saved()) == count + 1 and editor.root.locator(".fit").inner_text() != "100%"
    wanted = np.array([[40, 40], [300, 40], [300, 300], [40, 200]])
    assert np.array(editor.boxes[-1]["polygon"]) == pytest.approx(wanted, abs=4)
    editor.root.get_by_role("button", name="Check this photo").tap()
    expect(visitor.page.get_by_text("Every photo is checked")).to_be_visible()
    assert visitor.page.get_by_test_id("stMain").evaluate("(main) => main.scrollWidth <= main.clientWidth")


def test_characters_boxed_by_hand_stay_upright_join_those_cut_out_and_are_not_scored(visit):
    visitor = visit("?preset=tuned")
    editor = labeling(visitor, "bakery")
    count = len(editor.boxes)
    editor.press("Draw characters")
    for left, letter in ((40, "Ж"), (100, "%")):  # the second starts on a corner of the first
        editor.drag((left, 40), (left + 60, 120))
        visitor.page.keyboard.insert_text(letter)
    visitor.page.mouse.click(*editor.at(130, 80))
    editor.drag((160, 120), (190, 150))
    wanted = np.array([[100, 40], [190, 40], [190, 150], [100, 150]])
    assert np.array(editor.boxes[-1]["polygon"]) == pytest.approx(wanted, abs=3)
    editor.press("Check this photo")
    visitor.page.get_by_text("The characters that these labels give").click()
    for tally in ("Ж × 1", "% × 1", "b × "):
        expect(visitor.keyed("characters-open")).to_contain_text(tally)
    visitor.page.get_by_role("button", name="Export").click()
    archive = zipfile.ZipFile(io.BytesIO(visitor.download("ICDAR")))
    assert len(archive.read("gt_my-bakery.txt").splitlines()) == count
    assert '"Ж"' in archive.read("my-bakery_GT.txt").decode()
    editor.keys("Escape")
    visitor.click("Train an alphabet")
    expect(visitor.page.get_by_text("Your photos:")).to_contain_text("classes: %,")


def test_two_tabs_edit_one_photo_and_a_killed_server_loses_nothing(browser, tmp_path):
    with running_server(tmp_path) as server:
        visitor = Visitor(browser, server.url).open("?preset=tuned")
        one, second_tab = labeling(visitor, "bakery"), visitor.context.new_page()
        second_tab.goto(visitor.page.url)
        two = Editor(second_tab)
        one.texts.first.fill("from one")
        one.saved()
        two.drag(corner := np.array(two.boxes[0]["polygon"][0]), corner - 20)
        two.texts.last.fill("from two")
        both = two.saved()
        assert (both[0]["text"], both[-1]["text"]) == ("from one", "from two")
        assert both[0]["polygon"][0] - corner == pytest.approx([-20, -20], abs=3)
        assert one.reloaded() == both

        server.process.kill()
        one.texts.first.fill("while it was away")
        two.texts.last.fill("in a tab that was then closed")
        expect(one.root.locator(".saved")).to_contain_text("Not saved yet")
        address = second_tab.url
        second_tab.close()
    with running_server(tmp_path, port=urlsplit(server.url).port) as again:
        assert one.saved()[0]["text"] == "while it was away"
        (later := visitor.context.new_page()).goto(address)
        texts = [box["text"] for box in Editor(later).saved()]
        assert (texts[0], texts[-1]) == ("while it was away", "in a tab that was then closed")
        assert not later.evaluate(WAITING_EDITS)
        assert "Traceback" not in again.log.read_text() and not visitor.script_errors
        visitor.context.close()
