"""A visitor's work through a reload, a lost connection, a kill, a full disk and the passing of time."""

import hashlib
import os
import re
import socket
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.error import HTTPError

import psutil
import pytest
import requests
from playwright.sync_api import expect

from scenetext_core.recognition.model_files import load_model
from scenetext_core.workspace.uploads import CHUNK_BYTES
from scenetext_ui.keys import COOKIE
from tests.evaluation.signs import sign_files, zipped
from tests.ui.driving import PATIENCE_SECONDS, fetch, free_port, running_server
from tests.ui.lettered import alphabet, lettered
from tests.ui.wire import WireVisitor

ROOT = Path(__file__).parents[2]
SLIDERS = "?preset=paper&panel=table&stage=graph"
HOLD_EACH_JOB = """
import time
from scenetext_ui import jobs
jobs.BACKGROUND_WORK.at_once, progress = 2, jobs.Job._progress
def held(job, done, total):
    progress(job, done, total)
    if done and job.label != "Adding photos" or done == 4:
        print("holding", job.label, flush=True)
        time.sleep(600)
jobs.Job._progress = held
"""


def until(is_so):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def key_of(visitor):
    [cookie] = [it for it in visitor.context.cookies() if it["name"] == COOKIE]
    return cookie


def stored(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


def test_work_outlasts_a_reload_and_a_closed_tab_and_two_tabs_keep_each_others_changes(visit):
    first = visit(SLIDERS)
    first.upload(("one.png", lettered("ONE")))
    second = first.new_tab(SLIDERS)
    second.upload(("two.png", lettered("TWO")))
    first.slide("setting-link_color", 1)
    second.slide("setting-link_count", 1)
    first.reload()
    assert "one.png" in first.text and "1 of 2" in first.text
    assert "link_color=" in first.page.url and "link_count" not in first.page.url
    for tab in (first, second):
        tab.page.close()

    later = first.new_tab()
    expect(later.page).to_have_url(re.compile("link_color=.*link_count=.*sample=upload"))
    assert "two.png" in later.text
    linked = first.new_tab(f"{SLIDERS}&sample=thai")
    expect(linked.page).to_have_url(f"{linked.url}/?panel=table&preset=paper&sample=thai&stage=graph")


def test_the_key_stays_in_its_cookie_and_deleting_leaves_nothing(visit, server, tmp_path):
    visitor, frames = visit("photos"), []
    visitor.page.on("websocket", lambda it: it.on("framereceived", lambda frame: frames.append(frame)))
    visitor.open(SLIDERS).upload(("private.png", lettered("PRIVATE", (400, 120))))
    visitor.slide("setting-link_color", 1)
    other_tab, address, cookie = visitor.new_tab("read"), visitor.page.url, key_of(visitor)
    visitor.go_to("Photos")
    saved = visitor.download("Save my work as a file")
    seen = [*visitor.requests, address, server.log.read_text(), visitor.page.evaluate("document.cookie")]
    assert cookie["httpOnly"] and cookie["value"].encode() not in b"".join(
        [saved, *frames, *map(str.encode, seen)]
    )

    stranger = visit(address.removeprefix(f"{server.url}/"))
    assert "private" not in stranger.text and "cannot travel" in stranger.text
    stranger.go_to("Photos")
    stranger.upload(("work.zip", saved), "photo-drop")
    stranger.wait_for("The saved workspace is open")
    stranger.go_to("Find text")
    assert "private.png" in stranger.text and stranger.page.url == address

    name = hashlib.sha256(cookie["value"].encode()).hexdigest()
    cache, folder = Path(os.environ["SCENETEXT_CACHE"]), server.log.parent / "workspaces" / name
    cached = [mark.with_suffix("").with_suffix(".scenetext-arrays") for mark in cache.rglob(f"*.{name}.*")]
    assert cached and stored(folder)
    visitor.page.get_by_role("button", name="Delete my work").click()
    visitor.click("Delete it all for good")
    visitor.wait_for("Your work has been deleted")
    other_tab.wait_for("Your work has been deleted")
    assert "private" not in visitor.text + other_tab.text and not folder.exists()
    assert sum(path.exists() for path in cached) <= 2  # the other tab has gone back to a sample
    stranger.reload()
    assert "private.png" in stranger.text


def test_without_the_ticket_nothing_is_sent_or_fetched_and_without_a_cookie_the_page_says_so(server):
    with WireVisitor(server.url, key="none") as visitor, requests.Session() as web:
        web.trust_env = False
        assert "nothing will be kept" in visitor.open().upload("picture", "mine.png", lettered("A")).text
        assert "mine" in visitor.text
        for path in ("uploads", "file"):
            assert web.post(f"{server.url}/workspace/{path}", data={"ticket": "0" * 64}).status_code == 401


def test_a_kill_in_the_middle_of_every_kind_of_work_loses_none_that_was_done(visit, tmp_path):
    (hold := tmp_path / "hold").mkdir()
    (hold / "sitecustomize.py").write_text(HOLD_EACH_JOB)
    port, signs = free_port(), sign_files(3)
    with running_server(tmp_path, port=port, PYTHONPATH=f"{hold}{os.pathsep}{ROOT}") as server:
        photos = visit("photos", url=server.url)
        photos.upload(signs, "photo-drop")
        photos.wait_for("3 photos added")
        photos.click("Read them all")
        until(lambda: "holding Reading" in server.log.read_text())
        photos.upload({f"more-{n}.png": lettered("A", seed=n) for n in range(6)}, "photo-drop")

        scoring = photos.new_tab("evaluate")
        scoring.page.get_by_role("button", name="Bring your own").click()
        scoring.upload(("mine.zip", zipped(signs)), "set-files")
        scoring.click("Score 3 photos")
        training = photos.new_tab("codebooks?codebooks=train&crops=zip&k=16")
        training.upload(("letters.zip", zipped(alphabet({"A": "A", "B": "B"}, 5))), "crop-upload")
        training.click("Train and test")
        until(lambda: server.log.read_text().count("holding") == 4)

        second_chunks = []
        photos.page.route("**/uploads/*/1", lambda route: second_chunks.append(route), times=1)
        photos.start_upload(("large.png", lettered("L") + bytes(CHUNK_BYTES)), "photo-drop")
        until(lambda: photos.page.wait_for_timeout(30) or second_chunks)
        server.process.kill()
        second_chunks[0].abort()

    with running_server(tmp_path, port=port) as server:
        expect(photos.page.locator(".photo-grid button")).to_have_count(10, timeout=PATIENCE_SECONDS * 1000)
        expect(photos.page.locator(".photo-grid button").nth(2)).to_contain_text("1 line · ✓")
        for tab, button, words in (
            (scoring, "Score 3", "3 of 4 labels"),
            (training, "Train and", "Trained on"),
        ):
            tab.wait_for("was cut short when the server stopped")
            tab.click(button)
            tab.wait_for(words)
        model = training.download("Download the model")
        assert "Traceback" not in server.log.read_text()
        server.process.kill()

    with running_server(tmp_path, port=port) as server:
        for tab in (scoring, training):
            tab.reload()
        assert "3 of 4 labels" in scoring.text and "Open in Find text" in scoring.text
        assert load_model(model).labels == ("A", "B") and training.download("Download the model") == model
        photos.context.close()
    assert "Traceback" not in server.log.read_text()


@contextmanager
def relay(port, server):
    """Passes `port` on to the server. Leaving the block is like losing the network."""
    ends, target = [], ("127.0.0.1", int(server.url.rpartition(":")[2]))

    def pump(source, sink):
        with suppress(OSError):
            while data := source.recv(2**16):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    def accept():
        with suppress(OSError):
            while True:
                ends.extend(pair := (listener.accept()[0], socket.create_connection(target)))
                for way in (pair, pair[::-1]):
                    threading.Thread(target=pump, args=way, daemon=True).start()

    ends.append(listener := socket.create_server(("127.0.0.1", port)))
    threading.Thread(target=accept, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{port}"
    finally:
        for end in ends:
            with suppress(OSError), end:
                end.shutdown(socket.SHUT_RDWR)


def is_gone(address):
    with suppress(HTTPError):
        return not fetch(address)
    return True


def test_a_page_comes_back_to_life_after_a_long_time_offline_and_works_on_a_full_disk(visit, tmp_path):
    port, limits = free_port(), {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": 1, "SCENETEXT_VISITOR_MB": 1}
    with running_server(tmp_path, **limits) as server:
        with relay(port, server) as url:
            visitor = visit("read?picture=cropped", url=url)
            visitor.upload(("mine.png", lettered("OFFLINE", (400, 120))))
            pictures = [it for it in visitor.requests if it.startswith(f"{url}/media/")]
            address = pictures[-1].replace(url, server.url)
        until(lambda: is_gone(address))  # the server has let go of the visit
        with relay(port, server):
            with visitor.rerun():
                pass
            assert "mine.png" in visitor.text and visitor.download("Text") == b"OFFLINE\n"

            visitor.go_to("Photos")
            visitor.upload(("large.png", lettered("L") + bytes(2**20)), "photo-drop")
            visitor.wait_for("There is no room for large.png")
            if not hasattr(psutil, "RLIMIT_FSIZE"):
                pytest.skip("This system cannot make another process's writes fail.")
            process, before = psutil.Process(server.process.pid), stored(tmp_path / "workspaces")
            usual = process.rlimit(psutil.RLIMIT_FSIZE)
            process.rlimit(psutil.RLIMIT_FSIZE, (0, usual[1]))
            visitor.upload(("late.png", lettered("LATE")), "photo-drop")
            visitor.wait_for("2 photos, 0 read")
            visitor.wait_for("nothing will be kept")
            assert stored(tmp_path / "workspaces") == before
            process.rlimit(psutil.RLIMIT_FSIZE, usual)
            until(lambda: len(list(tmp_path.glob("workspaces/*/photo.*"))) == 2)
            visitor.context.close()


def test_work_kept_for_the_visit_only_outlasts_a_reload_and_then_goes(visit, tmp_path):
    limits = {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": 8, "SCENETEXT_KEEP_DAYS": 0}
    with running_server(tmp_path, **limits) as server:
        visitor = visit("photos", url=server.url)
        visitor.upload(("mine.png", lettered("A")), "photo-drop")
        visitor.wait_for("1 photo added")
        visitor.reload()
        assert "mine.png" in visitor.text and "for this visit only" in visitor.text
        assert key_of(visitor)["expires"] == -1
        visitor.page.close()
        until(lambda: not stored(tmp_path / "workspaces"))
        assert "mine.png" not in visitor.new_tab("photos").text
        visitor.context.close()
