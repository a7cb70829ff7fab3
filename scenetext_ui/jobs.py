"""Heavy work, queued: seconds while the page waits (`turn`), or minutes in the background (`start`)."""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING

import streamlit as st
from pydantic import BaseModel

from scenetext_core.errors import InputError, naming_out_of_memory
from scenetext_core.progress import Counting
from scenetext_ui import link, visit
from scenetext_ui.queues import Queue
from scenetext_ui.text import plain, show_error

if TYPE_CHECKING:
    from scenetext_core.workspace.records import Records
    from scenetext_core.workspace.workspace import Workspace

# Apart, so that a slider never waits behind an upload, nor an upload behind reading or an evaluation.
SLIDER_WORK = Queue(at_once=2, capacity=128, overtime=6)
UPLOAD_WORK = Queue(at_once=2, capacity=64, overtime=10)
PAGE_WORK = Queue(at_once=1, capacity=64, overtime=2)
BACKGROUND_WORK = Queue(at_once=1, capacity=12)
PHOTO_BY_PHOTO = Queue(at_once=64, capacity=64)  # for jobs that wait for a turn at each photo

_REDRAW_SECONDS = 5

is_stopping = threading.Event()

log = logging.getLogger(__name__)
_this_thread = threading.local()


class Cancelled(BaseException):
    """Raised in a job by its `progress`. Not an `Exception`, so that it is not taken for one bad photo."""


@contextmanager
def turn(doing: str, queue: Queue = PAGE_WORK) -> Iterator[None]:
    """Wait for a turn at the processor, showing the place in the queue and then `doing`.

    Brief work gives no words, as even a spinner that never shows costs a slider several milliseconds.
    """
    if getattr(_this_thread, "has_turn", False):
        yield
        return
    # A spinner takes no place among the elements, so those after it are not rebuilt on the next run.
    with ExitStack() as notice:

        @lru_cache(1)
        def announce(words: str) -> None:
            notice.close()
            notice.enter_context(st.spinner(words))

        def wait(place: int) -> None:
            st.session_state.get("any")  # using the session lets Streamlit end a run that is out of date
            announce(_waiting(place))

        if doing:
            link.keep_changes()  # now, as the page may take long
        with queue.turn(wait), naming_out_of_memory("This work"), visit.workspace().at_work():
            if doing:
                announce(f"{plain(doing)}…")
            _this_thread.has_turn = True
            try:
                yield
            finally:
                _this_thread.has_turn = False


def queued(make: Callable[[], bytes]) -> Callable[[], bytes]:
    """For a download button, which calls it outside the page's run: `make`, after waiting for a turn."""

    workspace = visit.workspace()

    def made() -> bytes:
        with PAGE_WORK.turn(lambda place: None), workspace.at_work():
            return make()

    return made


class Note(BaseModel):
    """On disk while a job runs, so that the next server knows of one that a kill cut short."""

    label: str
    request: str = ""


@dataclass(eq=False)
class Job:
    label: str
    workspace: Workspace
    queue: Queue = BACKGROUND_WORK
    done: int = 0
    total: int = 0
    error: Exception | None = None
    started: float = 0
    done_at_start: int = 0
    cancelled: bool = False
    finished: threading.Event = field(default_factory=threading.Event)

    def run(self, name: str, work: Callable[[Counting], object]) -> None:
        try:
            self.queue.wait(self, lambda _: self._progress(0, 0))
            self._progress(0, 0)
            with naming_out_of_memory("This work"), self.workspace.at_work():
                work(self._progress)
        except Cancelled:
            pass
        except Exception as error:
            if not isinstance(error, InputError) and not is_stopping.is_set():
                log.exception("A background job failed")
            self.error = error.with_traceback(None)
        finally:
            with self.workspace.folder.lock:
                if not (self.cancelled or is_stopping.is_set()):
                    _notes(self.workspace).remove(name)
            self.queue.leave(self)
            self.finished.set()

    def status(self) -> str:
        if place := self.queue.place(self):
            return _waiting(place)
        if not self.done:
            return "Starting…"
        if self.done <= self.done_at_start:
            return f"{self.done:,} of {self.total:,}"
        left = (time.monotonic() - self.started) * (self.total - self.done) / (self.done - self.done_at_start)
        about = f"{left / 60:.0f} min" if left > 90 else f"{max(left, 1):.0f} s"
        return f"{self.done:,} of {self.total:,}, about {about} left"

    def _progress(self, done: int, total: int) -> None:
        if self.cancelled or self.workspace.folder.is_deleted:
            raise Cancelled
        if not self.done:  # the first step includes starting up, so the pace is judged from its end
            self.started, self.done_at_start = time.monotonic(), done
        self.done, self.total = done, total


def start(
    name: str,
    label: str,
    work: Callable[[Counting], object],
    queue: Queue = BACKGROUND_WORK,
    request: str = "",
) -> None:
    """Queue `work(progress)` as this visitor's job `name`. All their tabs see it, and it outlasts them.

    It must not call Streamlit, and keeps its result in the workspace. `progress(done, total)` moves the bar,
    and is where a cancelled job stops. `request` is what `cut_short` gives back after a kill.
    """
    job = Job(label, workspace := visit.workspace(), queue)
    with workspace.folder.lock:
        forget(name)
        queue.join(job)
        _jobs(workspace)[name] = job
        threading.Thread(target=job.run, args=(name, work), name=f"job-{name}", daemon=True).start()
        _notes(workspace).put(name, Note(label=label, request=request))


def forget(name: str) -> None:
    """Cancel the job, and drop its error."""
    workspace = visit.workspace()
    with workspace.folder.lock:
        if job := _jobs(workspace).pop(name, None):
            job.cancelled = True
        _notes(workspace).remove(name)


def is_running(name: str) -> bool:
    return (job := _job(name)) is not None and not job.finished.is_set()


def any_running(workspace: Workspace) -> bool:
    return not all(job.finished.is_set() for job in list(_jobs(workspace).values()))


def cut_short(name: str) -> Note | None:
    """The note of a job that was at work when an earlier server stopped."""
    return None if _job(name) else _notes(visit.workspace()).get(name)


def follow(name: str, redraws_page: bool = False) -> None:
    """Draw the job's progress and Cancel button, or its error.

    One that `redraws_page` does so every few seconds, to show what it has done so far.
    """
    if is_running(name):
        _progress_bar(name, time.monotonic() + _REDRAW_SECONDS if redraws_page else math.inf)
    elif (job := _job(name)) and job.error:
        show_error(job.error)
    elif note := cut_short(name):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(
                f"**{plain(note.label)}** was cut short when the server stopped. Please start it again."
            )
            st.button("Close", key=f"close-{name}", type="tertiary", on_click=forget, args=(name,))


@st.fragment(run_every=0.7)
def _progress_bar(name: str, redraw_at: float) -> None:
    if (job := _job(name)) is None or job.finished.is_set() or time.monotonic() > redraw_at:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(min(job.done / (job.total or 1), 1.0), f"**{plain(job.label)}** · {job.status()}")
        st.button("Cancel", key=f"cancel-{name}", icon=":material/close:", on_click=forget, args=(name,))


def _job(name: str) -> Job | None:
    return _jobs(visit.workspace()).get(name)


def _jobs(workspace: Workspace) -> dict[str, Job]:
    return workspace.held("jobs", dict)


def _notes(workspace: Workspace) -> Records[Note]:
    return workspace.records("job", Note)


def _waiting(place: int) -> str:
    return f"Waiting: number {place} in the queue"
