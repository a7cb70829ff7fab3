import csv
import io
import json
import re
import zipfile

import cv2
import numpy as np
import pytest
import shapely
from playwright.sync_api import expect

from scenetext_core import localize
from scenetext_core.datasets.samples import sample_named
from scenetext_core.localization.settings import DEFAULT_PRESET, PRESETS, TABLE, settings_from_json
from scenetext_ui.find.simple import eagerness_positions, size_positions
from tests.ui.wire import WireVisitor

BAKERY = sample_named("bakery").path


def layer_count(visitor, name):
    button = visitor.keyed("photo").get_by_role("button", name=re.compile(f"^{name} · "))
    return int(button.inner_text().split(" · ")[1].replace(",", ""))


def test_from_an_upload_through_table_one_to_a_character_and_the_codebooks(visit):
    visitor = visit()
    assert layer_count(visitor, "Lines") == len(localize(BAKERY).lines) > 0

    photo = sample_named("trail").path.read_bytes()
    visitor.upload(("trail signs.jpg", photo))
    visitor.click("Paper", "radio")
    visitor.click("Table I", "radio")
    visitor.click(re.compile(r"^Graph \d"))
    links = layer_count(visitor, "Links")
    visitor.slide("setting-link_count", 0)
    result = localize(photo, PRESETS["paper"].changed({"link_count": 1}))
    assert layer_count(visitor, "Links") == len(result.graph.links) < links
    assert layer_count(visitor, "Vanished") == links - len(result.graph.links)

    visitor.click(re.compile(r"^Cascade \d"))
    assert [layer_count(visitor, name) for name in ("Rejected", "Strong")] == [
        (result.cascade.verdict == verdict).sum() for verdict in (0, 2)
    ]
    assert f"needed {result.cascade.evaluated.sum():,} of" in visitor.text
    visitor.click("Undo")
    assert "link_count" not in visitor.page.url

    visitor.go_to("Recognize")
    assert "OAP" in visitor.text
    visitor.go_to("Codebooks")
    expect(visitor.page.get_by_test_id("stPlotlyChart").first).to_be_visible()


@pytest.mark.parametrize("preset", PRESETS)
def test_every_setting_in_use_has_a_slider_and_table_one_has_all_its_own(server, preset):
    def shown(panel):
        ids = " ".join(
            getattr(element, "id", "")
            for _, element in visitor.open(f"?preset={preset}&panel={panel}").elements
        )
        lows = set(re.findall(r"setting-(\w+)", ids))
        return lows | {name.replace("_low", "_high") for name in lows}

    in_use = PRESETS[preset].in_use()
    with WireVisitor(server.url) as visitor:
        table = set().union(*(shown(f"table&part={part}") for part in ("graph", "cascade", "rescue")))
        assert table >= {name for name, about in in_use.items() if about.source == TABLE}
        assert table | shown("more") == set(in_use)


@pytest.mark.parametrize("preset", PRESETS)
def test_the_plain_controls_are_valid_distinct_and_start_at_the_preset(preset):
    base = PRESETS[preset]
    for positions, middle in ((eagerness_positions(base), "Balanced"), (size_positions(base), "Usual")):
        assert len({base.changed(changes) for changes in positions.values()}) == len(positions)
        assert base.changed(positions[middle]) == base


def test_zoom_and_layers_survive_a_slider_and_a_change_of_stage(visit):
    visitor = visit()
    viewer = visitor.keyed("photo")
    visitor.page.mouse.move(*visitor.point_at("photo", *localize(BAKERY).lines[-1].polygon.mean(axis=0)))
    expect(viewer.locator(".tip")).to_contain_text("Confidence")
    visitor.page.mouse.wheel(0, -400)
    expect(viewer.locator(".fit")).not_to_have_text("100%")
    viewer.get_by_role("button", name="Words").click()
    place = visitor.point_at("photo", 700, 400)

    visitor.slide("eagerness", 1)
    assert visitor.point_at("photo", 700, 400) == pytest.approx(place, abs=1)
    expect(viewer.get_by_role("button", name="Words")).to_have_attribute("aria-pressed", "true")
    zoom = viewer.locator(".fit").inner_text()
    visitor.click(re.compile(r"^Regions \d"))
    assert viewer.locator(".fit").inner_text() == zoom
    viewer.get_by_role("button", name="Table").click()
    assert viewer.get_by_role("table", name="Dark regions").locator("tr").count() == 1 + layer_count(
        visitor, "Dark regions"
    )


def test_a_missed_line_is_explained_rescued_and_undone(visit):
    visitor = visit("?preset=paper&strong_count=12")
    lines = layer_count(visitor, "Lines")
    visitor.click_picture("photo", 688, 435)
    card = visitor.keyed("story")
    assert "Why this was not found" in card.inner_text()
    assert re.search(r"is \d+ and the \w+ is 12", card.inner_text())
    assert all(figure in visitor.text for figure in ("Fig. 3", "Fig. 4", "Fig. 8"))

    visitor.click("Apply, and keep it")
    assert "Why this was found" in card.inner_text()
    assert layer_count(visitor, "Appeared") > 0
    visitor.click("Undo")
    assert layer_count(visitor, "Lines") == lines and "Why this was not found" in card.inner_text()


def test_a_click_on_a_link_shows_its_four_differences(server):
    result = localize(BAKERY, "paper")
    ends = result.regions.centroid[result.graph.links]
    distances = shapely.distance(shapely.points(ends.mean(axis=1))[:, None], shapely.linestrings(ends))
    link = np.flatnonzero(result.graph.is_linked)[np.sort(distances)[:, 1].argmax()]  # far from any other
    x, y = result.regions.centroid[result.graph.pairs[link]].mean(axis=0)
    with WireVisitor(server.url) as visitor:
        shown = visitor.open(f"?preset=paper&stage=graph&spot={x:.0f}_{y:.0f}").text
    assert "Linked (Fig. 4)" in shown
    assert all(f"<td>{round(value, 3):.3g}</td>" in shown for value in result.graph.differences[link])


def test_a_link_reproduces_the_screen(visit):
    teacher = visit()
    teacher.click("Samples")
    teacher.click(sample_named("coffee").title)
    teacher.click("Light", "radio")
    teacher.click(re.compile(r"^Groups \d"))
    teacher.click_picture("photo", 500, 385)
    student = visit(teacher.page.url.removeprefix(teacher.url + "/"))
    assert "polarity=light" in student.page.url
    for part in ("source", "stages", "story"):
        assert student.keyed(part).inner_text() == teacher.keyed(part).inner_text()
    assert layer_count(student, "Members") == layer_count(teacher, "Members")

    with teacher.rerun():
        teacher.page.go_back()
    assert "spot" not in teacher.page.url and teacher.keyed("story").count() == 0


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

    other = visit()
    other.click("Download or load")
    other.upload(("newer.json", saved.replace(b'"version": 1', b'"version": 2')), "compact-settings")
    assert "newer.json was saved by a newer" in other.text
    other.click("Download or load")
    other.upload(("saved.json", saved), "compact-settings")
    assert other.page.url.endswith("?link_color=66")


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
