"""What holds on every page."""

import re

import pytest
from playwright.sync_api import expect

from app import PAGES
from scenetext_core.datasets.samples import sample_named

OVERFLOWS = """() => [document.documentElement, document.querySelector('[data-testid="stMain"]')]
  .some((element) => element.scrollWidth > element.clientWidth + 1)"""
CLICK_AND_STALL = "(link) => { link.click(); for (const end = Date.now() + 1000; Date.now() < end;); }"


@pytest.mark.parametrize(("name", "title"), [page[:2] for page in PAGES])
def test_a_deep_link_opens_it_accessibly_in_light_on_a_laptop_and_in_dark_on_a_phone(visit, name, title):
    path = name if name != PAGES[0][0] else "?preset=paper&stage=cascade&spot=700_435"
    for looks in ({}, {"width": 390, "height": 844, "color_scheme": "dark"}):
        visitor = visit(path, **looks)
        assert visitor.page.get_by_role("heading", name=title, level=1).is_visible()
        assert "went wrong" not in visitor.text
        assert not visitor.page.evaluate(OVERFLOWS)
        assert visitor.serious_findings() == []
        visitor.context.close()


def test_an_upload_and_the_settings_stay_from_page_to_page(visit):
    visitor = visit("?preset=paper&link_color=77&panel=table&part=graph")
    visitor.upload(("my sign.jpg", sample_named("notice").path.read_bytes()))
    visitor.go_to("Read")
    assert "my sign.jpg" in visitor.text
    with visitor.rerun():
        visitor.page.go_back()
    assert "my sign.jpg" in visitor.text
    visitor.go_to("Learn")
    visitor.go_to("Find text")
    assert "my sign.jpg" in visitor.text
    assert visitor.keyed("setting-link_color").get_by_role("slider").input_value() == "77"
    assert "link_color=77" in visitor.page.url


def test_only_a_change_of_page_adds_history_and_one_step_back_restores_the_screen(visit):
    visitor = visit("learn")
    page = visitor.page
    entries = page.evaluate("history.length")
    visitor.click("One threshold or two", "radio")
    for share in (0.2, 0.4):
        visitor.slide("choice-count", share)
    lesson, words = page.url, visitor.keyed("task").inner_text()
    assert "count=5" in lesson and page.evaluate("history.length") == entries

    visitor.click("Open this on Find text")
    expect(page).to_have_url(re.compile("sample=trail"))
    visitor.click(re.compile(r"^Groups \d"))
    visitor.click_picture("photo", 420, 620)
    expect(page).to_have_url(re.compile("spot=.*stage=groups"))
    found = page.url
    visitor.go_to("Read")
    visitor.click("Samples")
    visitor.click(sample_named("coffee").title)
    assert page.evaluate("history.length") == entries + 2

    with visitor.rerun():
        page.go_back()
    assert page.url == found and sample_named("trail").title in visitor.keyed("source").inner_text()
    for move in (page.go_back, page.reload):
        with visitor.rerun():
            move()
        assert page.url == lesson and visitor.keyed("task").inner_text() == words
    with visitor.rerun():
        page.go_forward()
    assert page.url == found and visitor.keyed("story").count() == 1


def test_a_browser_that_is_busy_as_the_page_changes_keeps_each_page_its_own_address(visit):
    visitor = visit("read?preset=paper")
    visitor.go_to("Find text")
    visitor.click(re.compile(r"^Groups \d"))
    page, found = visitor.page, visitor.page.url
    with visitor.rerun():
        page.get_by_role("link", name="Read").first.evaluate(CLICK_AND_STALL)
    assert page.url == f"{visitor.url}/read?finder=yours&preset=paper"
    with visitor.rerun():
        page.go_back()
    assert page.url == found


def test_the_address_drops_what_is_unknown_or_back_at_its_default_without_adding_history(visit):
    visitor = visit("learn?lesson=bricks&unknown=1")
    expect(visitor.page).to_have_url(f"{visitor.url}/learn?lesson=bricks")
    visitor.click("Stable regions", "radio")
    expect(visitor.page).to_have_url(f"{visitor.url}/learn")
    visitor.page.go_back()
    assert visitor.page.url == "about:blank"


def test_a_file_name_stays_text(visit):
    name = "**b** <i>x ![p](p.png) :red[r] :smile: $a$ `c` www.example.test a@example.test -> [l](l).jpg"
    visitor = visit()
    visitor.upload((name[-80:], b"not a picture"))
    alert = visitor.page.get_by_test_id("stAlertContainer")
    assert alert.inner_text().replace("\u2060", "").count(f"{name[-80:]} is not a picture") == 1
    visitor.upload((name[:76] + ".jpg", sample_named("thai").path.read_bytes()))
    assert name[:76] in visitor.text
    assert visitor.keyed("source").locator("a, i, img, code, .katex").count() == 0
