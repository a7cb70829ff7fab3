"""The ways of installing and serving the app, each run for real."""

import json
import os
import runpy
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from scenetext_cli.serve import serve
from scenetext_core.datasets.samples import sample_named
from scenetext_ui.keys import COOKIE
from tests.ui.driving import fetch, free_port, running_server
from tests.ui.wire import WireVisitor

ROOT = Path(__file__).parents[2]
NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")


def test_by_default_it_listens_on_loopback_alone_and_calls_nobody(server, visit):
    visit()
    connections = psutil.Process(server.process.pid).net_connections()
    assert {connection.laddr.ip for connection in connections} == {"127.0.0.1"}
    assert {connection.raddr.ip for connection in connections if connection.raddr} == {"127.0.0.1"}


def test_streamlit_run_works_from_any_folder_and_a_deep_link_to_a_fresh_server_is_routed(tmp_path, visit):
    command = (
        sys.executable,
        "-m",
        "streamlit",
        "run",
        ROOT / "app.py",
        "--server.headless=true",
        "--server.port",
    )
    with running_server(tmp_path, command=command) as server:
        visitor = visit("learn", url=server.url)
        assert visitor.page.title() == "Learn · SceneText Lab"
        assert visitor.page.get_by_role("link", name="Find text").is_visible()
        listening = psutil.Process(server.process.pid).net_connections()
        assert {connection.laddr.ip for connection in listening} == {"127.0.0.1"}


def test_opened_to_the_network_it_has_no_need_to_ask_for_its_own_address(monkeypatch):
    monkeypatch.setattr(runpy, "run_module", lambda *_, **__: None)
    monkeypatch.setattr(sys, "argv", [])
    monkeypatch.setattr(os, "environ", {})
    serve(host="0.0.0.0")
    assert f"--browser.serverAddress={socket.gethostname()}" in sys.argv


def test_a_missing_library_is_one_sentence(tmp_path):
    command = [sys.executable, "-m", "scenetext_cli", "serve", "--library", "nowhere"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (1, "The library nowhere is not a folder.\n")


def test_the_wheel_serves_and_detects_away_from_the_checkout(tmp_path):
    site = tmp_path / "site"
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    [wheel] = tmp_path.glob("*.whl")
    shutil.unpack_archive(wheel, site, "zip")
    assert wheel.stat().st_size < 30e6
    installed = {path.name for path in site.iterdir() if path.suffix != ".dist-info"}
    assert installed == {"scenetext_core", "scenetext_training", "scenetext_cli", "scenetext_ui"}

    sample = site / "scenetext_core/datasets/sample_images/bakery.jpg"
    notes = sample.with_suffix(".json")
    notes.write_bytes(notes.read_bytes().replace(b'"Bakery"', b'"From the wheel"'))
    with running_server(tmp_path, PYTHONPATH=site) as server, WireVisitor(server.url) as visitor:
        assert "From the wheel" in visitor.open().text and "Found" in visitor.text

    detect = [sys.executable, "-m", "scenetext_cli", "detect", sample]
    output = subprocess.check_output(detect, cwd=tmp_path, env={**os.environ, "PYTHONPATH": str(site)})
    assert json.loads(output)["lines"]


@contextmanager
def running_nginx(folder, replicas):
    """hosting/nginx.conf as it stands, but for its ports."""
    port, recipe = free_port(), (ROOT / "hosting/nginx.conf").read_text()
    for usual, replica in zip((8501, 8502), replicas, strict=True):
        recipe = recipe.replace(f"127.0.0.1:{usual};", f"{replica.url.removeprefix('http://')};")
    recipe = recipe.replace("listen 80;", f"listen 127.0.0.1:{port};")
    scratch = "".join(
        f"{kind}_temp_path temp;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    logged = "$cookie_scenetext_visitor $upstream_addr $request_method $request_uri"
    log = f"log_format r '{logged}'; access_log routes.log r;"
    (folder / "nginx.conf").write_text(
        f"daemon off; pid pid; events {{}} http {{ {scratch} {log} {recipe} }}"
    )
    process = subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "errors.log"])
    try:
        while not psutil.Process(process.pid).net_connections():
            assert process.poll() is None, (folder / "errors.log").read_text()
            time.sleep(0.05)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.send_signal(signal.SIGTERM)
        process.wait()


@pytest.mark.skipif(not NGINX, reason="nginx is not installed")
def test_the_nginx_recipe_spreads_visitors_and_keeps_each_on_one_replica(tmp_path, server, visit):
    """The two replicas also share one cache and one folder of workspaces."""
    photo = sample_named("thai").path.read_bytes() + bytes(3_000_000)  # over nginx's usual limit of 1 MB
    shared = {"SCENETEXT_WORKSPACES": server.log.parent / "workspaces"}
    with running_server(tmp_path, **shared) as second, running_nginx(tmp_path, (server, second)) as url:
        for _ in range(24):
            fetch(f"{url}/_stcore/health")
        visitor = visit(url=url)
        visitor.upload(("mine.jpg", photo))
        assert "mine.jpg" in visitor.text and "Found" in visitor.text
        visitor.go_to("Photos")
        visitor.upload(("more.jpg", photo + bytes(3_000_000)), "photo-drop")
        visitor.wait_for("2 photos, 0 read")
        visitor.reload()
        assert len(visitor.download("Save my work as a file")) > 9_000_000
        [key] = [it["value"] for it in visitor.context.cookies() if it["name"] == COOKIE]
        visitor.context.close()
        for replica in (server, second):  # a browser that starts again may be sent to either
            with WireVisitor(replica.url, key) as returning:
                assert "2 photos, 0 read" in returning.open("photos").text
    assert key not in (tmp_path / "routes.log").read_text() + (tmp_path / "errors.log").read_text()
    routes = [line.split() for line in (tmp_path / "routes.log").read_text().splitlines()]
    assert len({replica for cookie, replica, *_ in routes if cookie == "-"}) == 2
    assert len({replica for cookie, replica, *_ in routes if cookie != "-"}) == 1
    assert "PUT" in {method for _, _, method, _ in routes}
