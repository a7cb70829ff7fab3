"""A bounded first-come, first-served queue, which knows each ticket's place."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from scenetext_core.errors import InputError


class Queue:
    """Lets the first `at_once` tickets work, and holds `capacity` in all."""

    def __init__(self, at_once: int, capacity: int) -> None:
        self.at_once, self.capacity = at_once, capacity
        self._tickets: list[object] = []
        self._moved = threading.Condition()

    def join(self, ticket: object) -> None:
        with self._moved:
            if len(self._tickets) >= self.capacity:
                raise InputError("The server's queue is full; please try again in a minute.")
            self._tickets.append(ticket)

    def leave(self, ticket: object) -> None:
        with self._moved:
            self._tickets = [other for other in self._tickets if other is not ticket]
            self._moved.notify_all()

    def place(self, ticket: object) -> int:
        """1 for the next in line, and 0 for a ticket that is not waiting."""
        places = (index for index, other in enumerate(self._tickets) if other is ticket)
        return max(0, next(places, -1) + 1 - self.at_once)

    def wait(self, ticket: object, meanwhile: Callable[[int], object]) -> None:
        """Return when it is `ticket`'s turn, calling `meanwhile` with its place a few times a second."""
        while True:
            with self._moved:
                if self._moved.wait_for(lambda: not self.place(ticket), timeout=0.25):
                    return
            meanwhile(self.place(ticket))

    @contextmanager
    def turn(self, meanwhile: Callable[[int], object]) -> Iterator[None]:
        self.join(ticket := object())
        try:
            self.wait(ticket, meanwhile)
            yield
        finally:
            self.leave(ticket)
