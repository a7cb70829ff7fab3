"""What the rows share: photos, a server with an empty cache, and its memory."""

import io
import itertools
import os
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
import psutil
from PIL import Image

from scenetext_core.datasets.samples import SAMPLE_FOLDER
from scenetext_core.images import find_pictures, load_picture
from tests.ui.driving import Server, running_server

PHONE_SIZE = (4000, 3000)
DIFFERENT_PHOTOS = 6

Row = tuple[str, str, str]  # what, as measured, and the aim


@dataclass
class Testbed:
    folder: Path
    source: Path = SAMPLE_FOLDER

    def __post_init__(self) -> None:
        self._numbers = itertools.count()

    @cached_property
    def _phone_photos(self) -> list[bytes]:
        """Enlarged to 12 MP and given a sensor's noise, so that they decode like a phone's files."""
        noise = np.random.default_rng(0).integers(0, 9, (*PHONE_SIZE[::-1], 1), np.uint8).repeat(3, axis=2)
        photos = []
        for path in find_pictures([self.source])[:DIFFERENT_PHOTOS]:
            pixels = cv2.resize(load_picture(path).pixels(max(PHONE_SIZE)), PHONE_SIZE)
            Image.fromarray(cv2.add(pixels, noise)).save(file := io.BytesIO(), "JPEG", quality=92)
            photos.append(file.getvalue())
        return photos

    def phone_photo(self) -> tuple[str, bytes]:
        """Never the same file twice, so no cache can help."""
        number = next(self._numbers)
        return f"photo-{number}.jpg", self._phone_photos[number % len(self._phone_photos)] + b"%d" % number

    @contextmanager
    def server(self, *options: object, **environment: object) -> Iterator[Server]:
        with running_server(self.folder, *options, SCENETEXT_CACHE=self.new_cache(), **environment) as server:
            try:
                yield server
            finally:
                if "Traceback" in (log := server.log.read_text()):
                    raise RuntimeError(log)

    def new_cache(self) -> Path:
        self.cache = Path(tempfile.mkdtemp(dir=self.folder))
        return self.cache

    def environment(self) -> dict[str, str]:
        return {**os.environ, "SCENETEXT_CACHE": str(self.new_cache())}


def processor_seconds(server: Server) -> float:
    return sum(psutil.Process(server.process.pid).cpu_times()[:2])


def megabytes(server: Server) -> float:
    """Resident memory of the server and its workers."""
    process, total = psutil.Process(server.process.pid), 0
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += each.memory_info().rss
    return total / 1e6


@contextmanager
def watching_memory(server: Server) -> Iterator[list[float]]:
    """Readings in MB, five a second, while the block runs."""
    readings, done = [megabytes(server)], threading.Event()

    def watch() -> None:
        while not done.wait(0.2):
            readings.append(megabytes(server))

    (watcher := threading.Thread(target=watch)).start()
    try:
        yield readings
    finally:
        done.set()
        watcher.join()
