import csv
import io
import json
import re
import zipfile

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from scenetext_core import localize
from scenetext_core.datasets.samples import sample_named
from scenetext_core.localization.cascade.graph import differences
from scenetext_core.localization.settings import DEFAULT_PRESET, PRESETS, settings_from_json
from scenetext_core.localization.views import written
from scenetext_ui.find.switch import SWITCH
from tests.ui.wire import WireVisitor

BAKERY = sample_named("bakery").path


def layer_count(visitor, name):
    button = visitor.keyed("photo").get_by_role("button", name=re.compile(f"^{name} · "))
    return int(button.inner_text().split(" · ")[1].replace(",", ""))


def test_from_an_upload_through_table_one_to_a_character_and_the_codebooks(visit):
    visitor = visit("?sample=bakery")
    assert layer_count(visitor, "Lines") == len(localize(BAKERY).lines) > 0

    photo = sample_named("trail").path.read_bytes()
    visitor.upload(("trail signs.jpg", photo))
    with visitor.rerun():
        visitor.page.get_by_text("As printed").click()
    visitor.click(re.compile(r"^Graph \d"))
    links = layer_count(visitor, "Links")
    visitor.slide("setting-link_count", 0)
    result = localize(photo, PRESETS["paper"].changed({"link_count": 1}))
    assert layer_count(visitor, "Links") == len(result.grouping.graph.links) < links
    assert layer_count(visitor, "Vanished") == links - len(result.grouping.graph.links)

    visitor.click(re.compile(r"^Cascade \d"))
    assert layer_count(visitor, "Strong") == (result.cascade.verdict == 2).sum()
    assert f"needed {result.cascade.evaluated.sum():,} of" in visitor.text
    visitor.click("Undo")
    assert "link_count" not in visitor.page.url

    visitor.go_to("Recognize")
    assert "OAP" in visitor.text
    visitor.go_to("Codebooks")
    expect(visitor.page.get_by_test_id("stPlotlyChart").first).to_be_visible()


@pytest.mark.parametrize("preset", PRESETS)
def test_exactly_the_settings_in_use_have_controls(server, preset):
    def shown(panel):
        ids = " ".join(
            getattr(element, "id", "")
            for _, element in visitor.open(f"?preset={preset}&panel={panel}").elements
        )
        lows = set(re.findall(r"setting-(\w+)", ids))
        return lows | {name.replace("_low", "_high") for name in lows}

    settings = PRESETS[preset]
    with WireVisitor(server.url) as visitor:
        table = set().union(*(shown(f"table&part={part}") for part in ("graph", "cascade", "rescue")))
        assert table | shown("more") == {
            name for name in settings.in_use() if getattr(settings, name) is not None
        }


@pytest.mark.parametrize("preset", SWITCH)
def test_the_plain_controls_are_valid_distinct_and_start_at_the_preset(preset):
    base = PRESETS[preset]
    for positions, middle in zip(base.shortcuts().values(), ("Balanced", "Usual"), strict=True):
        assert len({base.changed(changes) for changes in positions.values()}) == len(positions)
        assert base.changed(positions[middle]) == base


def test_zoom_and_layers_survive_a_slider_and_a_change_of_stage(visit):
    visitor = visit("?panel=simple")
    viewer = visitor.keyed("photo")
    visitor.page.mouse.move(*visitor.point_at("photo", *localize(BAKERY).lines[-1].polygon.mean(axis=0)))
    expect(viewer.locator(".tip")).to_contain_text("Confidence")
    visitor.page.mouse.wheel(0, -400)
    expect(viewer.locator(".fit")).not_to_have_text("100%")
    viewer.get_by_role("button", name="Words").click()
    place = visitor.point_at("photo", 700, 400)

    visitor.slide("how-eager", 1)
    assert visitor.point_at("photo", 700, 400) == pytest.approx(place, abs=1)
    expect(viewer.get_by_role("button", name="Words")).to_have_attribute("aria-pressed", "true")
    zoom = viewer.locator(".fit").inner_text()
    visitor.click(re.compile(r"^Region scores \d"))
    assert viewer.locator(".fit").inner_text() == zoom
    viewer.get_by_role("button", name="Table").click()
    assert viewer.get_by_role("table", name="Dark regions").locator("tr").count() == 1 + layer_count(
        visitor, "Dark regions"
    )


def test_the_bare_address_opens_on_the_paper_and_other_links_on_the_neural_finder(visit, server):
    visitor = visit()
    expect(visitor.page).to_have_url(re.compile("preset=paper"))
    assert min(layer_count(visitor, name) for name in ("Links", "Rejected", "Weak, rescued", "Strong")) > 0
    expect(visitor.keyed("setting-strong_count")).to_be_in_viewport()
    visitor.go_to("Read")
    expect(visitor.page.get_by_role("radio", name="The neural finder")).to_be_checked()
    with WireVisitor(server.url) as other:
        assert "Line score" in other.open("?sample=bakery").text


def test_a_marked_miss_is_explained_mended_and_undone(visit):
    visitor = visit("?preset=paper&strong_count=12")
    score, card = visitor.keyed("told").inner_text(), visitor.keyed("story")
    found, labels = map(
        int, re.match(r"(\d+) of (\d+) lines found, \d+ false, against this pic", score).groups()
    )
    assert layer_count(visitor, "Missed") == labels - found > 0
    visitor.click_picture("photo", 760, 435)
    assert "Why this was not found" in card.inner_text()
    assert re.search(r"too few regions: \d+, and the least is 12", card.inner_text())
    assert all(figure in visitor.text for figure in ("The region", "Its neighbor", "Its group"))

    promised = re.search(r"The score becomes (.*false)", card.inner_text())[1]
    visitor.click("Apply, and keep it")
    assert "Why this was found" in card.inner_text()
    assert promised in visitor.keyed("told").inner_text() and layer_count(visitor, "Appeared") > 0
    visitor.click("Undo")
    assert score in visitor.keyed("told").inner_text() and "Why this was not found" in card.inner_text()


def test_a_row_of_the_table_picks_that_very_link(visit):
    result, visitor = localize(BAKERY, "paper"), visit("?preset=paper&stage=graph")
    visitor.keyed("photo").get_by_role("button", name="Table").click()
    with visitor.rerun():
        visitor.keyed("photo").get_by_role("table", name="Links").get_by_role("button").nth(30).click()
    ends = re.search(r"pick=(\d+)-(\d+)", visitor.page.url).groups()
    assert sorted(map(int, ends)) == result.grouping.graph.links[30].tolist()
    shown = visitor.text
    assert all(
        written(value) in shown for value in differences(result.regions, result.grouping.graph.links[[30]])[0]
    )


def test_curves_arrive_under_the_sliders_and_follow_the_settings(visit):
    def curve(name):
        visitor.page.wait_for_selector("body[data-curves=current]", state="attached")
        return visitor.keyed(f"setting-{name}").evaluate(
            "it => getComputedStyle(it).getPropertyValue('--curve')"
        )

    visitor = visit("?preset=paper&part=graph")
    before = curve("link_color")
    heights = {point.split(",")[1] for point in re.search("points='([^']*)'", before)[1].split()}
    assert len(heights) > 1
    visitor.slide("setting-link_distance", 0)
    assert curve("link_color") != before


def test_fitting_lists_its_changes_tries_the_other_samples_and_is_undone(visit):
    visitor = visit("?preset=paper")
    before = visitor.keyed("told").inner_text()
    visitor.click("Fit Table I to this picture")
    expect(visitor.keyed("fitted")).to_contain_text("11 other samples")
    assert re.search(r"F rose by [1-9]", visitor.keyed("fitted").inner_text())
    visitor.click("Undo the fit")
    assert visitor.keyed("told").inner_text() == before


def test_an_upload_is_scored_against_a_reference_and_table_one_can_be_applied_to_the_neural_lines(visit):
    photo = cv2.imencode(".png", cv2.imread(str(sample_named("coffee").path)))[1].tobytes()
    visitor = visit("?panel=table&stage=cascade")
    visitor.upload(("coffee.png", photo))
    assert re.match(
        r"(\d+) of \1 lines found, 0 false, against the neural.*reference", visitor.keyed("told").inner_text()
    )
    assert "is its own reference" in visitor.keyed("told").inner_text()
    assert visitor.page.get_by_role("slider").count() == 0
    with visitor.rerun():
        visitor.page.get_by_text("Apply Table I's tests to these lines").click()
    assert layer_count(visitor, "Missed") > 0 and "strong_count=3" in visitor.page.url


def test_a_link_reproduces_the_screen(visit):
    teacher = visit("?panel=simple")
    teacher.click("Samples")
    teacher.click(sample_named("coffee").title)
    teacher.click("Light", "radio")
    teacher.click(re.compile(r"^Voting \d"))
    teacher.click_picture("photo", 500, 385)
    student = visit(teacher.page.url.removeprefix(teacher.url + "/"))
    assert "polarity=light" in student.page.url
    for part in ("source", "stages", "story"):
        assert student.keyed(part).inner_text() == teacher.keyed(part).inner_text()
    assert layer_count(student, "Regions in groups") == layer_count(teacher, "Regions in groups")


def test_downloads_match_the_library_and_settings_load_again(visit):
    settings = PRESETS[DEFAULT_PRESET].changed({"link_color": 66})
    result, visitor = localize(BAKERY, settings), visit("?link_color=66")
    visitor.click("Download or load")
    assert json.loads(visitor.download("JSON")) == {**result.to_json(), "image": "bakery.jpg"}
    rows = list(csv.DictReader(io.StringIO(visitor.download("CSV").decode("utf-8-sig"))))
    assert [json.loads(row["polygon"]) for row in rows] == [
        line["polygon"] for line in result.to_json()["lines"]
    ]
    assert len(zipfile.ZipFile(io.BytesIO(visitor.download("Crops"))).namelist()) == len(result.lines)
    drawn = cv2.imdecode(np.frombuffer(visitor.download("Drawn picture"), np.uint8), cv2.IMREAD_COLOR_RGB)
    x, y = result.lines[0].polygon[0].round().astype(int)
    assert drawn.shape == (768, 1024, 3) and drawn[y, x, 1] > drawn[y, x, 0] + 50
    saved = visitor.download("Settings")
    assert settings_from_json(saved) == settings

    other = visit("?preset=paper")
    other.click("Download or load")
    other.upload(("newer.json", saved.replace(b'"version": 2', b'"version": 3')), "compact-settings")
    assert "newer.json was saved by a newer" in other.text
    other.click("Download or load")
    other.upload(("saved.json", saved), "compact-settings")
    assert other.page.url.endswith("?link_color=66&preset=tuned")


def test_an_empty_picture_says_what_to_try_on_every_stage(server):
    blank = cv2.imencode(".png", np.full((1, 1), 128, np.uint8))[1].tobytes()
    with WireVisitor(server.url) as visitor:
        assert "Nothing found." in visitor.open().upload("picture", "blank.png", blank).text
        for stage in (
            "regions",
            "graph",
            "groups",
            "lines",
            "cascade",
            "compare",
            "compare&compare=baselines",
        ):
            assert not visitor.open(f"?sample=upload&panel=table&view=groups&spot=0_0&stage={stage}").errors


def test_the_camera_gives_the_picture(visit):
    visitor = visit()
    visitor.click("Camera")
    visitor.page.wait_for_function("document.querySelector('video')?.currentTime > 0.5")
    visitor.click("Take Photo")
    expect(visitor.keyed("source")).to_contain_text("camera-input")


def test_the_baselines_stand_beside_ours_and_zoom_with_it(visit):
    visitor = visit("?stage=compare&compare=baselines")
    assert "Chen et al., dark text" in visitor.text and "Stroke width transform" in visitor.text
    visitor.keyed("compare-0").get_by_role("button", name="Zoom in").click()
    expect(visitor.keyed("compare-3").locator(".fit")).to_have_text("160%")
    visitor.click_picture("compare-2", 500, 420)
    assert len(re.findall(r"(?:Found|Not found)\. ", visitor.keyed("side-by-side").inner_text())) == 4
