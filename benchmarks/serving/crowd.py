"""Many visitors at once, each on a real WebSocket with an uploaded photo of their own."""

import random
import shutil
import time
import timeit
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np

from benchmarks.serving.testbed import Row, Testbed, megabytes, processor_seconds, watching_memory
from scenetext_core.datasets.samples import samples
from scenetext_core.wording import counted
from scenetext_ui.housekeeping import TIDY_EVERY_SECONDS
from tests.ui.wire import WireVisitor

CLASS_SIZE, MOVES, PAUSE_SECONDS = 30, 4, 5
EVALUATED_PHOTOS, READ_PHOTOS, ALBUM_PHOTOS = 200, 200, 500
PHOTOS_A_DROP = 50
PASSERS_BY = 300
READERS = 3


def classroom(testbed: Testbed) -> Iterator[Row]:
    _labeled_set(library := testbed.folder / "library")
    with (
        testbed.server("--library", library) as server,
        watching_memory(server) as memory,
        ThreadPoolExecutor(CLASS_SIZE) as threads,
        ExitStack() as connections,
    ):
        visitors = [connections.enter_context(WireVisitor(server.url)) for _ in range(CLASS_SIZE)]
        photos = [testbed.phone_photo() for _ in visitors]
        screens = [f"?preset=paper&panel=table&stage={stage}" for stage in ("graph", "cascade")]
        list(threads.map(WireVisitor.open, visitors, cycle(screens)))
        began, spent = time.perf_counter(), processor_seconds(server)
        list(threads.map(lambda visitor, photo: visitor.upload("picture", *photo), visitors, photos))
        answered = (
            f"{time.perf_counter() - began:.1f} s ({processor_seconds(server) - spent:.1f} s of processor)"
        )
        list(threads.map(_wait_for_score, visitors))
        assert not any(visitor.errors for visitor in visitors)
        title = f"{CLASS_SIZE} visitors upload 12 MP photos at once"
        yield title, f"all answered in {answered}, and scored in {time.perf_counter() - began:.1f} s", "3 s"

        answers = _summary(list(threads.map(_move_sliders, visitors)))
        title = f"They each move a random slider of Table I to a random place every {PAUSE_SECONDS} s"
        yield title, f"{answers}, {max(memory):.0f} MB", "0.2 s, no errors, 1,200 MB"

        def moves_during_the_job_of(busy: WireVisitor) -> str:
            moves: list[list[float | None]] = []
            while _is_at_work(busy):
                moves += threads.map(lambda visitor: _move_sliders(visitor, 2), visitors)
                busy.again()
            assert not busy.errors
            return f"{_summary(moves)}, {max(memory):.0f} MB"

        reader = _with_photos(visitors.pop(), testbed, READ_PHOTOS).press("read-all")
        title = f"The same while one reads {READ_PHOTOS} photos of 12 MP"
        yield title, moves_during_the_job_of(reader), "0.2 s, no errors, 1,200 MB"
        assert f"{READ_PHOTOS + 1} read" in reader.text

        evaluator = reader.open("evaluate?set=library/many").press("score")
        yield (
            f"The same while one evaluates {EVALUATED_PHOTOS} photos",
            moves_during_the_job_of(evaluator),
            "2 s",
        )


def album(testbed: Testbed) -> Iterator[Row]:
    """One visitor's pages, with one photo and with many."""
    with testbed.server() as server, WireVisitor(server.url) as visitor:
        for count in (1, ALBUM_PHOTOS):
            began = time.perf_counter()
            _with_photos(visitor, testbed, count - (count > 1))
            added = time.perf_counter() - began
            page = _median_seconds(visitor.again)
            visitor.open("?sample=upload&preset=paper&panel=table&stage=graph")
            slider = _median_seconds(lambda: visitor.slide("setting-link_color", random.randrange(20, 90)))
            title = f"With {counted(count, 'photo')} of 12 MP: adding, the Photos page, and a slider"
            yield title, f"{added:.1f} s, {page:.2f} s and {slider:.2f} s", ""


def long_work(testbed: Testbed) -> Iterator[Row]:
    """One visitor's upload and sliders: alone, and while others have a dense page of print read."""
    page = np.full((2000, 1500), 255, np.uint8)
    for y in range(30, 2000, 26):
        cv2.putText(page, "the quick brown fox jumps over a lazy dog " * 4, (20, y), 0, 0.65, (0,))
    dense = cv2.imencode(".png", page)[1].tobytes()
    with testbed.server() as server, ExitStack() as connections:
        *readers, visitor = (connections.enter_context(WireVisitor(server.url)) for _ in range(READERS + 1))
        for reader in readers:
            reader.open("read").open().upload("picture", "page.png", dense)
        visitor.open("?preset=paper&panel=table&stage=graph")
        for title in ("alone", f"while {READERS} others have a dense page read"):
            uploads, moves = [], []
            for limit in (20, 40, 60):
                began = time.perf_counter()
                visitor.upload("picture", *testbed.phone_photo())
                uploads.append((uploaded := time.perf_counter()) - began)
                visitor.slide("setting-link_color", limit)
                moves.append(time.perf_counter() - uploaded)
            taken = f"{np.median(uploads):.2f} s and {np.median(moves):.2f} s"
            yield f"An upload and a slider, {title}", taken, "" if title == "alone" else "1 s more at most"
            for reader in readers:
                reader.start_opening("read")
            time.sleep(1)


def turnover(testbed: Testbed) -> Iterator[Row]:
    """Visits come far faster than in life, so sessions linger 5 s rather than 120, to match."""
    photos = [sample.path.read_bytes() for sample in samples()]
    with (
        testbed.server(STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL=5) as server,
        ThreadPoolExecutor(2) as threads,
    ):

        def drop_in(number: int) -> None:
            with WireVisitor(server.url) as visitor:
                visitor.open().upload("picture", "mine.jpg", photos[number % len(photos)] + b"%d" % number)
                assert not visitor.errors

        peaks, disk = [], []
        for numbers in np.arange(PASSERS_BY).reshape(3, -1):
            with watching_memory(server) as memory:
                list(threads.map(drop_in, numbers))
            peaks.append(f"{max(memory):.0f}")
            disk.append(f"{sum(file.stat().st_size for file in testbed.cache.rglob('*')) / 1e6:.0f}")
        time.sleep(5 + 3 * TIDY_EVERY_SECONDS)
        title = f"{PASSERS_BY} visitors come and go"
        yield (
            f"{title}: peak memory in each third, then at rest",
            f"{', '.join(peaks)}, {megabytes(server):.0f} MB",
            "level",
        )
        yield f"{title}: the cache after each third", f"{', '.join(disk)} MB", "level at its 512 MB limit"


def _with_photos(visitor: WireVisitor, testbed: Testbed, count: int) -> WireVisitor:
    visitor.open("photos")
    for done in range(0, count, PHOTOS_A_DROP):
        photos = dict(testbed.phone_photo() for _ in range(min(PHOTOS_A_DROP, count - done)))
        assert not visitor.drop("photos", photos)
    while _is_at_work(visitor):
        time.sleep(0.5)
        visitor.again()
    return visitor


def _wait_for_score(visitor: WireVisitor) -> None:
    while "score follows" in visitor.text:
        time.sleep(0.5)
        visitor.poll()


def _is_at_work(visitor: WireVisitor) -> bool:
    return any(kind == "progress" for kind, _ in visitor.elements)


def _median_seconds(act: Callable[[], object]) -> float:
    return float(np.median(timeit.repeat(act, number=1, repeat=9)))


def _move_sliders(visitor: WireVisitor, moves: int = MOVES) -> list[float | None]:
    """The seconds that each move took to answer, or `None` for an error."""
    times: list[float | None] = []
    due = time.perf_counter() + random.uniform(0, PAUSE_SECONDS)
    for move in range(moves):
        time.sleep(max(0, due + move * PAUSE_SECONDS - time.perf_counter()))
        sliders = [
            element for kind, element in visitor.elements if kind == "slider" and len(element.default) == 1
        ]
        slider, began = random.choice(sliders), time.perf_counter()
        position = slider.min + slider.step * round(random.uniform(0, slider.max - slider.min) / slider.step)
        visitor.slide(slider.id.split("-", 2)[-1], position)
        times.append(None if visitor.errors else time.perf_counter() - began)
    return times


def _summary(visits: list[list[float | None]]) -> str:
    times = [taken for visit in visits for taken in visit]
    answered = [taken for taken in times if taken is not None]
    return (
        f"95% of {len(times)} within {np.percentile(answered, 95):.2f} s, {len(times) - len(answered)} errors"
    )


def _labeled_set(library: Path) -> None:
    (folder := library / "many").mkdir(parents=True)
    for number in range(EVALUATED_PHOTOS):
        path = samples()[number % len(samples())].path
        (folder / f"{number}.jpg").write_bytes(path.read_bytes() + b"%d" % number)
        shutil.copy(path.with_suffix(".json"), folder / f"{number}.json")
