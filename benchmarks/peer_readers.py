"""Tesseract and rapidocr as readers of crops, each on one thread. Both return texts and CPU seconds."""

import json
import os
import resource
import subprocess
import tempfile
from pathlib import Path

import cv2
import numpy as np

from scenetext_core.recognition.crops import dark_on_light, resized, to_gray

# rapidocr brings its own OpenCV, so it runs in an environment of its own.
_RAPIDOCR = """
import json, sys, time
from rapidocr import RapidOCR
threads = {f"EngineConfig.onnxruntime.{kind}_op_num_threads": 1 for kind in ("intra", "inter")}
engine = RapidOCR(params={"Global.log_level": "error", **threads})
read = lambda path: "".join(engine(path, use_det=False, use_cls=False).txts or "")
paths = json.load(sys.stdin)
read(paths[0])
start = time.process_time()
print(json.dumps([list(map(read, paths)), time.process_time() - start]))
"""


def rapidocr(crops, python):
    with tempfile.TemporaryDirectory() as folder:
        paths = _saved([crop[..., ::-1] for crop in crops], folder)
        done = subprocess.run(
            [python, "-c", _RAPIDOCR], input=json.dumps(paths), capture_output=True, text=True, check=True
        )
    return json.loads(done.stdout.splitlines()[-1])


def tesseract(crops, language, mode, alphabet=""):
    """It is given what it likes: dark on light, 40 pixels tall, with a margin. `mode` is its --psm."""
    pages = []
    for crop in crops:
        gray = dark_on_light(to_gray(crop))
        gray = resized(gray, max(1, round(40 * gray.shape[1] / len(gray))), 40)
        pages.append(np.pad(gray, 8, constant_values=int(np.percentile(gray, 75))))
    with tempfile.TemporaryDirectory() as folder:
        listing = Path(folder, "pages.txt")
        listing.write_text("\n".join(_saved(pages, folder)))
        command = [
            "tesseract",
            listing,
            "-",
            "-l",
            language,
            "--psm",
            str(mode),
            "-c",
            "tessedit_do_invert=0",
        ]
        command += ["-c", f"tessedit_char_whitelist={alphabet}"] * bool(alphabet)
        start = _children_seconds()
        done = subprocess.run(
            command, capture_output=True, text=True, check=True, env=os.environ | {"OMP_THREAD_LIMIT": "1"}
        )
    return [page.strip() for page in done.stdout.split("\f")[: len(crops)]], _children_seconds() - start


def _saved(pictures, folder):
    paths = [str(Path(folder, f"{index}.png")) for index in range(len(pictures))]
    for path, picture in zip(paths, pictures, strict=True):
        cv2.imwrite(path, picture)
    return paths


def _children_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
