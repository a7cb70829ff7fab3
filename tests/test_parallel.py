import os
import threading

import pytest

from scenetext_core.errors import InputError
from scenetext_core.parallel import local_workers


@pytest.mark.parametrize("jobs", [1, 2])
def test_results_come_in_order_and_few_items_are_taken_ahead(jobs):
    items = iter(range(-1000, 0))
    with local_workers(jobs, 1000) as workers:
        results = workers.map(abs, items)
        assert [next(results) for _ in range(3)] == [1000, 999, 998]
        results.close()
    assert len(list(items)) > 980


def test_a_killed_worker_is_one_sentence():
    with local_workers(2, 10) as workers, pytest.raises(InputError, match="was killed"):
        list(workers.map(os._exit, range(10)))


def test_background_work_from_a_thread_runs_apart_at_low_priority():
    niceness = []

    def work():
        with local_workers(1, 1, in_background=True) as workers:
            niceness.extend(workers.map(os.nice, [0]))

    (thread := threading.Thread(target=work)).start()
    thread.join()
    assert niceness == [min(os.nice(0) + 15, 19)]
