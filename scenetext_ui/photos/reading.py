"""Reads all of a visitor's photos in the background, and takes it up again after a restart."""

import os
from contextlib import suppress
from pathlib import Path

import streamlit as st

from scenetext_core.errors import InputError, out_of_memory
from scenetext_core.parallel import local_workers
from scenetext_core.progress import Counting
from scenetext_core.reading.readers import LINE_READERS
from scenetext_core.recognition.model import Model
from scenetext_core.sharing import Shared
from scenetext_core.workspace.models import Models
from scenetext_core.workspace.readings import Method, PhotoReading, Task, readings, spreadsheet, unread
from scenetext_core.workspace.workspace import Workspace
from scenetext_ui import finding, jobs, link, models, visit
from scenetext_ui.queues import Queue
from scenetext_ui.read import choice
from scenetext_ui.text import reporting_bad_input

JOB = "read-all"

# One process reads for everyone, a photo each in turn, and runs only while someone needs it.
_worker = Shared(lambda: local_workers(1, 1, in_background=True))
_turns = Queue(at_once=1, capacity=jobs.PHOTO_BY_PHOTO.capacity)


def buttons() -> None:
    """Read them all, the choice of how, and the spreadsheet."""
    workspace, place = visit.workspace(), st.container(width="content")
    menu = st.popover("How to read", icon=":material/tune:", key="how", on_change=link.show_choices_again)
    with menu, st.container(width=420), reporting_bad_input():
        reader, settings = choice.reader_choice(), finding.finder_choice()
        name = models.id_of(reader) if isinstance(reader, Model) else choice.key_of(reader)
        method = Method(reader=name, settings=dict(settings))
        left, total = len(unread(workspace, method)), len(workspace.photos.all())
        place.button(
            "Read them all" if left == total else f"Read the other {left:,}" if left else "All are read",
            "read-all",
            on_click=_start,
            args=(method,),
            type="primary",
            icon=":material/play_arrow:",
            disabled=not left or jobs.is_running(JOB),
        )
    st.download_button(
        "Download the spreadsheet",
        jobs.queued(lambda: spreadsheet(workspace.photos.all(), readings(workspace).all())),
        "scenetext-lines.xlsx",
        "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        on_click="ignore",
        icon=":material/download:",
        disabled=not readings(workspace).ids(),
    )


def resume() -> None:
    if note := jobs.cut_short(JOB):
        jobs.forget(JOB)
        with suppress(ValueError):
            _start(Method.model_validate_json(note.request))


def _start(method: Method) -> None:
    workspace = visit.workspace()

    def read_all(progress: Counting) -> None:
        reader, done = _reader_of(workspace, method), 0
        with _worker.in_use() as workers:
            while photos := unread(workspace, method):  # photos may come and go meanwhile
                progress(done, total := done + len(photos))
                task = Task(photos[0], workspace.photos.place(photos[0]), method, reader, workspace.name)
                with _turns.turn(lambda place, done=done, total=total: progress(done, total)):  # type: ignore[misc]
                    [reading] = workers.map(Task.run, [task], if_killed=_killed)
                with workspace.folder.lock:
                    if workspace.photos.get(task.photo.id) and not jobs.is_stopping.is_set():
                        readings(workspace).put(task.photo.id, reading)
                done += 1

    jobs.start(JOB, "Reading", read_all, jobs.PHOTO_BY_PHOTO, method.model_dump_json())


def _killed(task: Task) -> PhotoReading:
    return task.failed(str(out_of_memory(task.photo.name)))


def _reader_of(workspace: Workspace, method: Method) -> str | bytes | Path:
    """Only names and ids are ever stored, so no record can choose what the server opens."""
    if method.reader in LINE_READERS:
        return method.reader
    if method.reader == choice.PLUGIN and (path := os.environ.get("SCENETEXT_READER")):
        return path
    if method.reader in (own := Models(workspace)).all():
        return own.source(method.reader)
    raise InputError("The model to read with is no longer here: choose another under How to read.")
