import subprocess
import sys
from contextlib import ExitStack

import pytest
from distributed import Client, LocalCluster

from scenetext_core import evaluate
from scenetext_core.errors import InputError
from tests.evaluation.signs import sign_files

WORKER = "--nthreads 1 --no-nanny --host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0"


def test_dask_gives_the_same_scores_though_a_worker_is_killed(tmp_path, monkeypatch):
    files = sign_files(16)
    with ExitStack() as stack:
        cluster = stack.enter_context(
            LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0")
        )
        workers = {}
        for name in "ab":
            command = [sys.executable, "-m", "dask", "worker", cluster.scheduler_address, "--name", name]
            workers[name] = stack.enter_context(subprocess.Popen(command + WORKER.split(), cwd=tmp_path))
            stack.callback(workers[name].kill)
        stack.enter_context(Client(cluster, set_as_default=False)).wait_for_workers(2, timeout=120)
        with monkeypatch.context() as patch, pytest.raises(InputError, match="need SceneText Lab 99"):
            patch.setattr("scenetext_core.parallel.__version__", "99")
            evaluate(files, scheduler=cluster.scheduler_address)
        killed = []

        def kill_a_busy_worker(done, total):
            busy = [worker.name for worker in list(cluster.scheduler.workers.values()) if worker.processing]
            if done and busy and not killed:
                workers[busy[0]].kill()
                killed.append(done)

        run = evaluate(files, scheduler=cluster.scheduler_address, progress=kill_a_busy_worker)
        assert killed and killed[0] < 16
        assert len(cluster.scheduler.workers) == 1
    assert run.to_json() == evaluate(files, jobs=1).to_json()
    assert run.scores["cover"].counts.recalled == 16


def test_an_address_that_makes_no_sense():
    with pytest.raises(InputError, match="No Dask scheduler"):
        evaluate(sign_files(1), scheduler="nonsense://")
