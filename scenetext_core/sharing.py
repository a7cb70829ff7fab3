"""Something that threads share: it is set up for the first to need it, and ended after the last."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager


class Shared[T]:
    def __init__(self, set_up: Callable[[], AbstractContextManager[T]]) -> None:
        self._set_up, self._lock, self._users, self._ending = set_up, threading.Lock(), 0, ExitStack()

    @contextmanager
    def in_use(self) -> Iterator[T]:
        with self._lock:
            if not self._users:
                self._value = self._ending.enter_context(self._set_up())
            self._users += 1
        try:
            yield self._value
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._ending.close()
