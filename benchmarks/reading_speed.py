"""Reading's CPU time beside its peers', on a word, a photo and a dense page, with nothing cached.

PYTHONPATH=. python benchmarks/reading_speed.py DATA [--peer RAPIDOCR_PYTHON [--tiny FOLDER]]

Each figure is the median over several pictures of the kind, and includes decoding and finding.
"""

import argparse
import json
import os
import sys
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import median

import cv2
import peer_readers
from reading import timed
from serving.testbed import processor_seconds
from threadpoolctl import threadpool_limits

from scenetext_core.datasets.rendering.documents import article
from scenetext_core.images import find_pictures
from tests.ui.driving import Visitor, running_browser, running_server

SLOW_REPEATS = 3  # whole commands and uploads are timed on this many pictures


def pictures(data, folder):
    pages = [folder / f"page-{seed}.jpg" for seed in range(SLOW_REPEATS)]
    for seed, path in enumerate(pages):
        cv2.imwrite(str(path), article(seed, True, rows=40).pixels[..., ::-1])
    return {
        "A word": find_pictures([data / "crops/words/val"])[::3],
        "A photo": find_pictures([data / "scenes/icdar2013/val"])[::4],
        "A dense page": pages,
    }


def our_command(path, is_cropped):
    return peer_readers.run(
        [sys.executable, "-m", "scenetext_cli", "read", path, *["--cropped"] * is_cropped]
    )


def rapidocr_command(command, path, is_cropped):
    return peer_readers.run(command, json.dumps([str(path), is_cropped]))


def tesseract_command(path, is_cropped):
    return peer_readers.run(["tesseract", path, "-", "--psm", "8" if is_cropped else "3"])


def uploaded(visitors, server, path, is_cropped):
    """The server's time, from the upload until the text is on the screen."""
    before = processor_seconds(server)
    visitors[is_cropped].upload(path)
    return "", processor_seconds(server) - before


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    peer_readers.add_options(parser)
    options = parser.parse_args()
    peers = peer_readers.rapidocr_commands(options)
    calls = {"ours": partial(timed, "any")} | {name: peer_readers.started(it) for name, it in peers.items()}
    commands = {"ours": our_command} | {name: partial(rapidocr_command, it) for name, it in peers.items()}
    commands["Tesseract"] = tesseract_command
    with (
        tempfile.TemporaryDirectory() as folder,
        running_server(folder) as server,
        running_browser() as browser,
    ):
        visitors = [Visitor(browser, server.url).open(it) for it in ("read", "read?picture=cropped")]
        ways = {
            "the API": calls,
            "a command": commands,
            "the page": {"ours": partial(uploaded, visitors, server)},
        }
        for kind, paths in pictures(options.data, Path(folder)).items():
            for way, readers in ways.items():
                seconds = defaultdict(list)
                for path in [paths[0], *paths] if readers is calls else paths[:SLOW_REPEATS]:
                    for name, run in readers.items():
                        seconds[name].append(run(path, kind == "A word")[1])
                medians = {name: median(it[readers is calls :]) for name, it in seconds.items()}
                cells = (
                    f"{name} {1000 * it:.1f} ms ({it / medians['ours']:.2f})" for name, it in medians.items()
                )
                print(f"{kind}, through {way}:", ", ".join(cells), flush=True)


if __name__ == "__main__":
    os.environ["SCENETEXT_CACHE"] = "off"
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode, as the peers do
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        main()
