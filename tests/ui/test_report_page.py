import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from scenetext_core.localization.settings import PRESETS
from scenetext_core.workspace.coursework import Coursework
from scenetext_core.workspace.workspace import Workspace
from scenetext_ui.report.document import departures_of
from tests.ui.wire import WireVisitor

WORKSHEET = (Path(__file__).parents[2] / "docs/worksheet.md").read_text("utf-8")
NOTES = "Two thresholds kept <b>more</b>.\n<script>alert(1)</script> ร้าน"


def test_a_report_holds_the_students_work_and_needs_nothing_else(visit, tmp_path):
    visitor = visit("learn?lesson=thresholds&count=5")
    page = visitor.page
    visitor.open("learn?lesson=bricks")
    expect(page.get_by_role("radio", name="✓")).to_have_text("5. One threshold or two ✓")
    visitor.open("?preset=paper&sample=trail&weak_holes=7")
    visitor.click_picture("photo", 554, 609)
    headline = visitor.keyed("story").locator(".headline").inner_text()
    expect(page.get_by_role("button", name="Apply, and keep it")).to_be_visible()  # as the worksheet says
    visitor.go_to("Report")
    page.get_by_label("Your name").fill("<i>7B</i>")
    page.get_by_label("Your notes").fill(NOTES)
    expect(visitor.keyed("notes").get_by_role("status")).to_have_text("Saved")
    with visitor.rerun():
        page.reload()
    expect(page.get_by_label("Your notes")).to_have_value(NOTES)
    assert not visitor.serious_findings()
    (file := tmp_path / "report.html").write_bytes(visitor.download("Download the report"))
    visitor.click("Remove")
    assert headline not in visitor.text

    report, requests = visitor.context.new_page(), []
    report.on("request", lambda request: requests.append(request.url))
    report.goto(file.as_uri())
    text = report.locator("main").inner_text()
    for words in ("by <i>7B</i>", NOTES, "2 of 3 lines found", "Holes, weak\t3\t7", headline, "done: 1 of 7"):
        assert words in text
    widths = report.locator("img").evaluate_all("(images) => images.map((image) => image.naturalWidth)")
    assert len(widths) == 6 + 1 and all(widths)  # the stages and the story
    assert [url for url in requests if not url.startswith("data:")] == [file.as_uri()]


@pytest.mark.parametrize(
    ("preset", "changes", "lead", "from_table", "from_preset"),
    [
        ("paper", {}, "Every value is as Table I prints it", [], []),
        ("paper", {"link_count": 5, "min_area": 90}, "These differ", [("3", "5")], [("40", "90")]),
        ("tuned", {}, "uses none of Table I's limits", [], []),
        ("tuned", {"link_count": 3, "link_color": 7}, "2 of its limits were switched on", [("40", "7")], []),
        ("swt", {}, "uses none of Table I's limits", [], []),
    ],
)
def test_the_settings_listed_are_those_that_differ(preset, changes, lead, from_table, from_preset):
    departures = departures_of(PRESETS[preset].changed(changes))
    assert lead in departures.lead
    assert [(row["Table I"], row["Here"]) for row in departures.from_table] == from_table
    assert [(row["Usual"], row["Here"]) for row in departures.from_preset] == from_preset


def test_notes_written_in_two_tabs_at_once_are_both_kept():
    work = Coursework(Workspace())
    work.write_notes("First.", [""])
    work.write_notes("First.\nFrom one tab.", ["First."])
    work.write_notes("First.\nFrom another.", ["First."])
    both = work.words.get("notes")
    assert both == "First.\nFrom one tab.\nFrom another."
    work.write_notes("Afresh.", [both])
    assert work.words.get("notes") == "Afresh."


def test_every_link_of_the_worksheet_opens_its_page(server):
    with WireVisitor(server.url) as visitor:
        for address in dict.fromkeys(re.findall(r"\(http://localhost:8501/(.*?)\)", WORKSHEET)):
            assert visitor.open(address).text and not visitor.errors, address
        assert "(./label)" in visitor.open("learn").text and "localhost" not in visitor.text
