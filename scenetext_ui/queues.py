"""A bounded first-come, first-served queue, which knows each ticket's place."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from scenetext_core.errors import InputError

_BRIEF_SECONDS = 0.4


class Queue:
    """Lets the first `at_once` tickets work, and holds `capacity` in all.

    Up to `overtime` tickets whose work has proved long go on beside those, so that they hold up nobody.
    """

    def __init__(self, at_once: int, capacity: int, overtime: int = 0) -> None:
        self.at_once, self.capacity, self.overtime = at_once, capacity, overtime
        self._tickets: list[object] = []
        self._began: dict[object, float] = {}
        self._moved = threading.Condition()

    def join(self, ticket: object) -> None:
        with self._moved:
            if len(self._tickets) >= self.capacity:
                raise InputError("The server's queue is full; please try again in a minute.")
            self._tickets.append(ticket)

    def leave(self, ticket: object) -> None:
        with self._moved:
            self._tickets = [other for other in self._tickets if other is not ticket]
            self._began.pop(ticket, None)
            self._moved.notify_all()

    @property
    def is_full(self) -> bool:
        """Whether one more ticket would have to wait."""
        return len(self._tickets) >= self.at_once

    def place(self, ticket: object) -> int:
        """1 for the next in line, and 0 for a ticket that is not waiting."""
        with self._moved:
            if ticket not in self._tickets:
                return 0
            long = sum(time.monotonic() - began > _BRIEF_SECONDS for began in self._began.values())
            return max(0, self._tickets.index(ticket) + 1 - self.at_once - min(long, self.overtime))

    def wait(self, ticket: object, meanwhile: Callable[[int], object]) -> None:
        """Return when it is `ticket`'s turn, calling `meanwhile` with its place a few times a second."""
        while True:
            with self._moved:
                if self._moved.wait_for(lambda: not self.place(ticket), timeout=0.2):
                    self._began[ticket] = time.monotonic()
                    return
            meanwhile(self.place(ticket))

    def wait_until_empty(self, seconds: float) -> None:
        with self._moved:
            self._moved.wait_for(lambda: not self._tickets, seconds)

    @contextmanager
    def turn(self, meanwhile: Callable[[int], object]) -> Iterator[None]:
        self.join(ticket := object())
        try:
            self.wait(ticket, meanwhile)
            yield
        finally:
            self.leave(ticket)
