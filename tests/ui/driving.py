"""Starts a real server and drives it in a real browser. The benchmarks use this too."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from run import BROWSERS

SERVE = (sys.executable, "-m", "scenetext_cli", "serve", "--no-browser", "--port")
PATIENCE_SECONDS = 120  # the first run after installing compiles the numerical code

_IS_DRAWN = """() => document.querySelector('[data-test-script-state="notRunning"]')
  && !document.querySelector('[data-testid="stSkeleton"]')"""


def ends_a_run(message):
    return (
        message.HasField("script_finished") and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN
    )


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@dataclass
class Server:
    url: str
    process: subprocess.Popen
    log: Path


@contextmanager
def running_server(folder, *options, command=SERVE, port=None, **environment):
    """`command PORT options`, started in `folder`, which also gets its log and its workspaces."""
    port = port or free_port()
    environment = {"SCENETEXT_WORKSPACES": Path(folder) / "workspaces"} | environment
    log = Path(folder) / f"server-{port}.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            [*command, str(port), *map(str, options)],
            cwd=folder,
            env={**os.environ, **{name: str(value) for name, value in environment.items()}},
            stdout=output,
            stderr=output,
        )
    server = Server(f"http://127.0.0.1:{port}", process, log)
    try:
        _wait_until_healthy(server)
        yield server
    finally:
        process.terminate()
        try:
            process.wait(5)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def fetch(url):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=10) as answer:
        return answer.read()


def _wait_until_healthy(server):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while server.process.poll() is None and time.monotonic() < deadline:
        try:
            return fetch(f"{server.url}/_stcore/health")
        except OSError:
            time.sleep(0.05)
    raise RuntimeError(f"The server did not start:\n{server.log.read_text()}")


@contextmanager
def running_browser():
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=next(filter(None, map(shutil.which, BROWSERS)), None),
            args=["--disable-gpu", "--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"],
        )
        yield browser
        browser.close()


class Visitor:
    """One person, in a browser window of their own. `page` is Playwright's."""

    def __init__(self, browser, url, width=1366, height=900, context=None, **options):
        self.url, self.requests, self.script_errors, self.runs = url, [], [], 0
        self.context = context or browser.new_context(viewport={"width": width, "height": height}, **options)
        self.context.set_default_timeout(PATIENCE_SECONDS * 1000)
        self.page = self.context.new_page()
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", lambda error: self.script_errors.append(str(error)))
        self.page.on("websocket", lambda connection: connection.on("framereceived", self._count_runs))

    def _count_runs(self, frame):
        self.runs += ends_a_run(ForwardMsg.FromString(frame))

    def open(self, path=""):
        with self.rerun():
            self.page.goto(f"{self.url}/{path}")
        return self

    @contextmanager
    def rerun(self):
        """Wait for the run that the block sets off to be on screen."""
        before, deadline = self.runs, time.monotonic() + PATIENCE_SECONDS
        yield
        while self.runs == before:
            assert time.monotonic() < deadline, "The page did not run again."
            self.page.wait_for_timeout(30)
        self.page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done, 60)))")
        self.page.wait_for_function(_IS_DRAWN)

    def click(self, name, role="button"):
        """Press a button, or a "radio" (one of a segmented control), "tab" or "link", and wait."""
        with self.rerun():
            self.page.get_by_role(role, name=name).first.click()

    def go_to(self, title):
        self.click(title, "link")

    def upload(self, file, within="compact-picture"):
        """`file` is a path or a (name, bytes) pair; `within` is the key of the uploader or its container."""
        with self.rerun():
            self.start_upload(file, within)

    def start_upload(self, file, within):
        """A dictionary stands for several files, by name."""
        is_folder = isinstance(file, Path) and file.is_dir()
        if isinstance(file, tuple | dict):
            named = dict([file]) if isinstance(file, tuple) else file
            file = [{"name": name, "mimeType": "", "buffer": data} for name, data in named.items()]
        chooser = "input[webkitdirectory]" if is_folder else "input[type=file]:not([webkitdirectory])"
        self.keyed(within).locator(chooser).set_input_files(file)

    def wait_for(self, words):
        self.page.get_by_text(words).first.wait_for()

    def reload(self):
        with self.rerun():
            self.page.reload()

    def new_tab(self, path=""):
        """The same person, with a second tab."""
        return Visitor(None, self.url, context=self.context).open(path)

    def slide(self, key, share):
        """Click the slider with this key at `share` (0 to 1) of its length."""
        track = (
            self.keyed(key).get_by_role("slider").first.locator("xpath=ancestor::div[@data-orientation][1]")
        )
        track.scroll_into_view_if_needed()
        box = track.bounding_box()
        with self.rerun():
            self.page.mouse.click(box["x"] + 0.5 + share * (box["width"] - 1), box["y"] + box["height"] / 2)

    def point_at(self, key, x, y):
        """Where the picture's own pixel (x, y) is on screen, in the viewer with this key."""
        canvas = self.keyed(key).locator("canvas")
        canvas.scroll_into_view_if_needed()
        return canvas.evaluate(
            """(canvas, [x, y]) => {
              const {view, scale} = canvas.closest(".viewer").viewer, box = canvas.getBoundingClientRect();
              return [box.x + box.width / 2 + (x - view.x) * scale,
                      box.y + box.height / 2 + (y - view.y) * scale];
            }""",
            [float(x), float(y)],
        )

    def click_picture(self, key, x, y):
        with self.rerun():
            self.page.mouse.click(*self.point_at(key, x, y))

    def download(self, name):
        """The bytes that the button with this name gives."""
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=name).first.click()
        return Path(download.value.path()).read_bytes()

    def keyed(self, key):
        return self.page.locator(f".st-key-{key}")

    @property
    def text(self):
        return self.page.get_by_test_id("stMain").inner_text().replace("\u2060", "")

    def serious_findings(self):
        """axe-core's serious and critical findings on the page."""
        found = Axe().run(self.page, context='[data-testid="stMain"]').response["violations"]
        serious = [finding for finding in found if finding["impact"] in ("serious", "critical")]
        return [(finding["id"], node["html"][:200]) for finding in serious for node in finding["nodes"]]
