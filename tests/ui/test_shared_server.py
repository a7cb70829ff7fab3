"""Strangers on one server: apart from one another, and unable to break it."""

import io
import os
import re
import time
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlencode

import cv2
import numpy as np
import psutil
import pytest
from PIL import Image

from scenetext_core.datasets.samples import sample_named
from scenetext_core.localization.settings import PRESETS
from scenetext_ui.jobs import PAGE_WORK
from tests.ui.driving import PATIENCE_SECONDS, running_server
from tests.ui.wire import WireVisitor

ROOT = Path(__file__).parents[2]
GRAPH_SLIDERS = "?panel=table&preset=paper&stage=graph"


def own_photo(mark):
    return cv2.imencode(".jpg", cv2.imread(str(sample_named("thai").path))[mark:])[1].tobytes()


def photo_address(visitor):
    return re.search(r'"photo": "([^"]+)"', visitor.widget("photo").json)[1]


def test_a_visitor_sees_nothing_of_anothers_even_with_their_link(server):
    with WireVisitor(server.url) as first, WireVisitor(server.url) as second:
        before = photo_address(second.open(GRAPH_SLIDERS))
        first.open(GRAPH_SLIDERS).upload("picture", "private.jpg", own_photo(1)).slide(
            "setting-link_color", 99
        )
        assert "private" in first.text and photo_address(first) != before

        second.slide("setting-link_count", 4)
        assert (
            second.query == "link_count=4&panel=table&preset=paper&stage=graph"
            and photo_address(second) == before
        )
        for page in ("", "read", "recognize", "evaluate"):
            second.open(f"{page}?{first.query}")
            assert "private" not in second.text and not second.errors
        assert "cannot travel" in second.open(f"?{first.query}").text and photo_address(second) == before


def test_long_reading_holds_up_no_upload_and_no_slider(tmp_path):
    """Here reading never ends, so whatever waited behind it would never be answered."""
    (tmp_path / "sitecustomize.py").write_text(
        "import time, scenetext_core.reading.pipeline as pipeline\n"
        "pipeline.read = lambda *_, **__: print('reading', flush=True) or time.sleep(600)\n"
    )
    with (
        running_server(tmp_path, PYTHONPATH=f"{tmp_path}{os.pathsep}{ROOT}") as server,
        ExitStack() as visits,
    ):
        *readers, other = (visits.enter_context(WireVisitor(server.url)) for _ in range(6))
        for reader in readers:
            reader.start_opening("read")
        deadline = time.monotonic() + PATIENCE_SECONDS
        while server.log.read_text().count("reading") < PAGE_WORK.at_once + PAGE_WORK.overtime:
            assert time.monotonic() < deadline
            time.sleep(0.1)
        assert "mine" in other.open(GRAPH_SLIDERS).upload("picture", "mine.jpg", own_photo(5)).text
        assert other.slide("setting-link_color", 99).widget("photo") and not other.errors


def test_on_a_crowded_server_the_result_comes_first_and_the_same_score_follows(server, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import os, time, scenetext_ui.finding as finding\n"
        "type(finding.jobs.UPLOAD_WORK).is_full = True\n"
        "def hold():\n    while not os.path.exists('go'): time.sleep(0.05)\n"
        "finding._followers.submit(hold)\n"
    )
    with (
        running_server(tmp_path, PYTHONPATH=f"{tmp_path}{os.pathsep}{ROOT}") as crowded,
        WireVisitor(crowded.url) as visitor,
        WireVisitor(server.url) as alone,
    ):
        for each in (visitor, alone):
            each.open("?preset=paper&stage=cascade").upload("picture", "mine.jpg", own_photo(7))
        assert "score follows" in visitor.poll().text and "False" not in visitor.widget("photo").json
        (tmp_path / "go").touch()
        deadline = time.monotonic() + PATIENCE_SECONDS
        while "score follows" in visitor.poll().text:
            assert time.monotonic() < deadline
            time.sleep(0.1)
        assert visitor.text == alone.text and "lines found" in visitor.text
        assert visitor.widget("photo").json == alone.widget("photo").json


def test_any_page_of_a_tiff_can_be_chosen_and_stays_chosen(visit):
    pages, scan = [Image.new("L", size, 200) for size in ((300, 200), (111, 222))], io.BytesIO()
    pages[0].save(scan, "TIFF", save_all=True, append_images=pages[1:])
    visitor = visit()
    visitor.upload(("scan.tif", scan.getvalue()))
    assert "300 × 200 px" in visitor.text
    visitor.click("Next photo")
    assert "111 × 222 px" in visitor.text
    visitor.go_to("Read")
    assert "111 × 222 px" in visitor.text


def test_a_server_killed_at_work_starts_again_even_on_a_ruined_cache(tmp_path):
    cache, photo = tmp_path / "cache", own_photo(3)
    with running_server(tmp_path, SCENETEXT_CACHE=cache) as server, WireVisitor(server.url) as visitor:
        expected = visitor.open().upload("picture", "mine.jpg", photo).widget("photo").json
        server.process.kill()
    files = [path for path in cache.rglob("*") if path.is_file()]
    assert files
    for path in files:
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 3])
    with running_server(tmp_path, SCENETEXT_CACHE=cache) as server, WireVisitor(server.url) as visitor:
        assert visitor.open().upload("picture", "mine.jpg", photo).widget("photo").json == expected
    assert "Traceback" not in server.log.read_text()


@pytest.mark.parametrize(
    "query",
    [
        "link_count=1e9&link_color=nan",
        "preset=%3Cb%3E&stage=x&panel=%00&view=1&sample=../../app.py",
        "spot=999999_999999",
        "spot=-1_nan&strong_extent_low=0.9&strong_extent_high=0.1&panel=table",
        "polarity=" + "x" * 5000,
    ],
)
def test_a_mangled_link_still_gives_a_result(server, query):
    with WireVisitor(server.url) as visitor:
        assert visitor.open(f"?{query}").widget("photo") and not visitor.errors


def hostile_picture():
    """Noise, a checkerboard and a page of tiny print, side by side."""
    noise = np.random.default_rng(0).integers(0, 256, (80, 100, 3), np.uint8).repeat(3, 0).repeat(3, 1)
    board = (np.indices((240, 300, 3))[:2] // 6).sum(axis=0) % 2 * 255
    page = np.full((240, 300, 3), 255, np.uint8)
    for y in range(10, 240, 11):
        cv2.putText(page, "the quick brown fox jumps over a lazy dog " * 2, (2, y), 0, 0.35, (0, 0, 0))
    return cv2.imencode(".png", np.hstack([noise, board.astype(np.uint8), page]))[1].tobytes()


@pytest.mark.parametrize("preset", PRESETS)
def test_every_setting_at_both_ends_is_answered_in_bounded_memory(server, preset):
    ends = [
        {name: value}
        for name, about in PRESETS[preset].in_use().items()
        for value in about.choices or (about.low, about.high)
    ]
    deciding = {name: about for name, about in PRESETS[preset].in_use().items() if not about.remeasures}
    loosest = {
        name: about.high if re.match("link_(?!score)|rescue|max_|region_cap", name) else about.low
        for name, about in deciding.items()
        if about.group in ("Regions", "Graph", "Rescue") and not about.choices
    }
    process = psutil.Process(server.process.pid)
    with WireVisitor(server.url) as visitor:
        visitor.open().upload("picture", "hostile.png", hostile_picture())
        visitor.open(f"?sample=upload&preset={preset}")
        keys = (re.search("-stage-(.+)", button.id) for kind, button in visitor.elements if kind == "button")
        memory_before, stages = process.memory_info().rss, [key[1] for key in keys if key]
        for number, changes in enumerate([*ends, *[loosest] * len(stages)]):
            stage = stages[number % len(stages)]
            visitor.open("?" + urlencode({"sample": "upload", "preset": preset, "stage": stage, **changes}))
            assert not visitor.errors and "left out" not in visitor.text, changes
            assert process.memory_info().rss - memory_before < 500e6, changes


def test_a_fault_of_ours_is_one_sentence_for_the_visitor_and_a_traceback_for_the_host(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import scenetext_core.localization.result as result\n"
        "result.Localization.result_stage = lambda self: {}['secret detail']\n"
    )
    with (
        running_server(tmp_path, PYTHONPATH=f"{tmp_path}{os.pathsep}{ROOT}") as server,
        WireVisitor(server.url) as visitor,
    ):
        assert visitor.open().errors == [
            "Something went wrong on our side. The details are in the server's log."
        ]
        assert "secret" not in str(visitor.elements)
    assert re.search("Traceback.*secret detail", server.log.read_text(), re.DOTALL)
