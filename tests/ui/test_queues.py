import threading
import time
from contextlib import nullcontext

import pytest
from streamlit.testing.v1 import AppTest

from scenetext_core.errors import InputError
from scenetext_core.workspace.workspace import Workspace
from scenetext_ui import jobs, visit
from scenetext_ui.queues import Queue


def test_tickets_are_served_in_order_and_know_their_place():
    queue, tickets = Queue(at_once=2, capacity=4), [object() for _ in range(4)]
    for ticket in tickets:
        queue.join(ticket)
    assert [queue.place(ticket) for ticket in tickets] == [0, 0, 1, 2]
    with pytest.raises(InputError, match="queue is full"):
        queue.join(object())
    queue.leave(tickets[0])
    assert [queue.place(ticket) for ticket in tickets[1:]] == [0, 0, 1]


def test_no_more_than_the_limit_work_at_once_and_a_failure_frees_its_turn():
    queue, working, most = Queue(at_once=2, capacity=20), [], []

    def work():
        with pytest.raises(ZeroDivisionError), queue.turn(lambda place: None):
            working.append(1)
            time.sleep(0.01)
            most.append(len(working))
            working.pop()
            raise ZeroDivisionError

    threads = [threading.Thread(target=work) for _ in range(12)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(10)
    assert len(most) == 12
    assert max(most) == 2


def test_work_that_proves_long_makes_room_up_to_a_limit(monkeypatch):
    queue, tickets, now = Queue(at_once=1, capacity=9, overtime=1), "abc", time.monotonic()
    for ticket in tickets:
        queue.join(ticket)
    for seconds, places in enumerate([[0, 1, 2], [0, 0, 1], [0, 0, 1]]):
        monkeypatch.setattr(time, "monotonic", lambda seconds=seconds: now + seconds)
        assert [queue.place(ticket) for ticket in tickets] == places
        queue.wait(tickets[min(seconds, 1)], pytest.fail)


def test_a_waiting_page_shows_its_place_and_then_what_it_is_doing(monkeypatch):
    def page():
        import streamlit as st

        from scenetext_ui import jobs

        with jobs.turn("Measuring"):
            st.text("measured")

    queue, notices, others = jobs.PAGE_WORK, [], [object() for _ in range(jobs.PAGE_WORK.at_once + 1)]

    def spinner(words):
        notices.append(words)
        if others:
            queue.leave(others.pop())
        return nullcontext()

    for ticket in others:
        queue.join(ticket)
    monkeypatch.setattr(jobs.st, "spinner", spinner)
    assert AppTest.from_function(page).run(timeout=60).text[0].value == "measured"
    assert notices == ["Waiting: number 2 in the queue", "Waiting: number 1 in the queue", "Measuring…"]


@pytest.fixture
def as_visitor(monkeypatch, tmp_path):
    """Switches between visitors' workspaces."""
    workspaces = {}

    def switch(name):
        workspace = workspaces.setdefault(name, Workspace(tmp_path / name))
        monkeypatch.setattr(visit, "workspace", lambda: workspace)
        return workspace

    yield switch
    for workspace in workspaces.values():
        workspace.folder.delete()


def endless(progress):
    while True:
        progress(1, 4)
        time.sleep(0.005)


def started(work):
    jobs.start("run", "Working", work)
    return jobs._job("run")


def test_a_second_visitors_job_waits_visibly_and_starts_when_the_first_is_cancelled(as_visitor):
    as_visitor("first")
    first = started(endless)
    as_visitor("second")
    second = started(lambda progress: progress(4, 4))
    assert second.status() == "Waiting: number 1 in the queue"
    assert jobs.is_running("run")

    as_visitor("first")
    jobs.forget("run")
    assert first.finished.wait(10) and second.finished.wait(10)
    assert second.done == 4


def test_a_job_stops_when_the_work_is_deleted(as_visitor):
    workspace = as_visitor("leaver")
    job = started(endless)
    workspace.folder.delete()
    assert job.finished.wait(10)


def test_only_a_job_that_never_ended_leaves_a_note_for_the_next_server(as_visitor):
    workspace = as_visitor("visitor")
    assert started(lambda progress: None).finished.wait(10)
    workspace.release()
    assert not jobs.cut_short("run")
    started(endless)
    assert not jobs.cut_short("run")
    workspace.release()
    assert jobs.cut_short("run").label == "Working"


def test_a_failed_job_is_logged_and_frees_the_queue(as_visitor, caplog):
    as_visitor("visitor")
    job = started(lambda progress: 1 / 0)
    assert job.finished.wait(10)
    assert isinstance(job.error, ZeroDivisionError) and "ZeroDivisionError" in caplog.text
    assert started(lambda progress: None).finished.wait(10)


def test_time_left_follows_the_pace_so_far():
    job = jobs.Job("Working", Workspace(), done=10, total=40, started=time.monotonic() - 20)
    assert job.status() == "10 of 40, about 60 s left"
