"""One function over many items, on other processes or a Dask cluster, in order and in flat memory."""

import logging
import os
import pkgutil
import signal
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, cast

from threadpoolctl import threadpool_limits

from scenetext_core import __version__, cache
from scenetext_core.errors import InputError

_MOST_DEFAULT_JOBS = 8
_ITEMS_WORTH_A_PROCESS = 6
# Enough waiting items that one slow photo does not leave the other workers idle.
_ITEMS_IN_FLIGHT_PER_WORKER = 4
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1"
)


@dataclass
class Workers:
    """Where work is done. Without an executor, that is the calling thread."""

    executor: Executor | None = None
    count: int = 1
    restart: Callable[[], Executor] | None = None

    def map[Item, Result](
        self,
        function: Callable[[Item], Result],
        items: Iterable[Item],
        if_killed: Callable[[Item], Result] | None = None,
    ) -> Generator[Result]:
        """Like `map`. Only a few items are taken ahead, and closing the iterator abandons the rest.

        An item that kills its process even when it runs alone gives `if_killed(item)`, or an `InputError`.
        """
        if self.executor is None:
            yield from map(function, items)
            return
        items, waiting = iter(items), deque[tuple[Item, Future[Result]]]()
        while True:
            room = self.count * _ITEMS_IN_FLIGHT_PER_WORKER - len(waiting)
            waiting.extend((item, self._submit(function, item)) for item in islice(items, room))
            if not waiting:
                return
            if not _is_broken(waiting[0][1]):
                yield waiting.popleft()[1].result()
                continue
            # One death fails every unfinished item. Running each alone shows which was the cause.
            self._start_again()
            while waiting:
                item, future = waiting.popleft()
                if not (_is_broken(future) and _is_broken(future := self._submit(function, item))):
                    yield future.result()
                elif if_killed:
                    self._start_again()
                    yield if_killed(item)
                else:
                    raise InputError("A worker process was killed, most likely for want of memory.")

    def _submit[Item, Result](self, function: Callable[[Item], Result], item: Item) -> Future[Result]:
        assert self.executor
        try:
            return self.executor.submit(function, item)
        except BrokenExecutor as error:
            (failed := Future[Result]()).set_exception(error)
            return failed

    def _start_again(self) -> None:
        assert self.executor and self.restart
        self.executor.shutdown()
        self.executor = self.restart()


def _is_broken(future: Future) -> bool:
    return isinstance(future.exception(), BrokenExecutor)


@contextmanager
def local_workers(jobs: int | None, item_count: int, in_background: bool = False) -> Iterator[Workers]:
    """`jobs` processes; for `None`, as many as the cores and the amount of work justify.

    Work `in_background` never runs in this process, and gives way to everything else on the machine.
    """
    if jobs is None:
        jobs = min(core_count(), _MOST_DEFAULT_JOBS, item_count // _ITEMS_WORTH_A_PROCESS)
    jobs = max(1, min(jobs, item_count))
    if jobs == 1 and not in_background:
        with threadpool_limits(1):  # the products are small, so more threads would only spin
            yield Workers()
        return
    # Forking deadlocks once a library has started threads, and the standard library's other ways run the
    # caller's main script again. loky starts a fresh Python and does neither.
    from loky import ProcessPoolExecutor

    about = os.getpid(), in_background, cache.owner.get()
    start = partial(ProcessPoolExecutor, jobs, initializer=_prepare_worker, initargs=about, env=ONE_THREAD)
    workers = Workers(start(), jobs, start)
    try:
        yield workers
    finally:
        cast(ProcessPoolExecutor, workers.executor).shutdown(kill_workers=True)


@contextmanager
def cluster_workers(address: str) -> Iterator[Workers]:
    """The workers of the Dask scheduler at `address`, which hands a lost worker's items to the others."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("--scheduler needs Dask: install this package with its `dask` extra.") from None
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # its faults become sentences below
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except OSError, ValueError:
        raise InputError(f"No Dask scheduler answers at {address}.") from None
    with client:
        _check_cluster(client, address)
        try:
            yield Workers(client.get_executor(pure=False), sum(client.nthreads().values()))
        except KilledWorker:
            raise InputError(
                "One picture killed several Dask workers in turn, most likely for want of memory."
            ) from None
        except Exception:
            if client.status == "running":
                raise
            raise InputError(f"The Dask scheduler at {address} went away.") from None


def _check_cluster(client: Any, address: str) -> None:
    version = "scenetext_core:__version__"
    try:
        client.wait_for_workers(1, timeout=60)
        client.run_on_scheduler(pkgutil.resolve_name, version)
        versions = set(client.run(pkgutil.resolve_name, version).values())
    except TimeoutError:
        raise InputError(f"The Dask scheduler at {address} has had no workers for a minute.") from None
    except ImportError:
        versions = set()
    if versions != {__version__}:
        raise InputError(f"The Dask scheduler and every worker need SceneText Lab {__version__} installed.")


def _prepare_worker(parent: int, in_background: bool, cache_owner: str) -> None:
    """Ctrl-C is the parent's to handle, and a worker does not outlive its parent."""
    if in_background and hasattr(os, "nice"):
        os.nice(15)
    cache.owner.set(cache_owner)
    warnings.filterwarnings("ignore", module=r"PIL\.")  # about a file's metadata, which does not matter here
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()


def _exit_with(parent: int) -> None:
    while os.getppid() == parent or os.name == "nt":
        time.sleep(1)
    os._exit(1)


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
