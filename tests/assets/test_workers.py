"""Dask's workers when a run is stopped, and when they are lost."""

import logging
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from types import SimpleNamespace

import pytest

from cgtkg.assets.commands.tune import Request, tune
from cgtkg.assets.stages.declared import EVALUATION
from cgtkg.model import devices, training
from cgtkg.model.workers import attempt_on_workers
from cgtkg.schemas.errors import UserError
from support.application import built_splits, make
from support.dask import local_cluster

ENDLESS = """
cohorts: [4]
models: [distmult]
seeds: [0, 1, 2]
threads: 1
training: {distmult: {epochs: 1000000, patience: 1000000}}
"""
WORK = SimpleNamespace(device="auto")


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextmanager
def ctrl_c_when(condition):
    def press(*_):
        if condition():
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise KeyboardInterrupt

    earlier = signal.signal(signal.SIGALRM, press)
    signal.setitimer(signal.ITIMER_REAL, 0.05, 0.05)
    try:
        with pytest.raises(KeyboardInterrupt):
            yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, earlier)


def outcomes(cluster, attempt, count=1):
    work = partial(next, iter([WORK] * count), None)
    return [outcome for _, outcome in attempt_on_workers(attempt, work, cluster.scheduler_address)]


def train_all(workspace):
    make(workspace, EVALUATION)


def search(workspace):
    tune(workspace, Request.of(workspace.study, "distmult", 3, "mrr", None, False))


@pytest.mark.parametrize("command", [train_all, search])
def test_after_ctrl_c_no_worker_trains_or_writes(command, tmp_path, monkeypatch):
    epochs, run_epoch = [], training.run_epoch
    monkeypatch.setattr(training, "run_epoch", lambda *given: epochs.append(1) or run_epoch(*given))

    def state():
        return len(epochs), {path: path.stat().st_mtime_ns for path in workspace.output.rglob("*")}

    with local_cluster(tmp_path) as cluster:
        workspace = built_splits(tmp_path, f"{ENDLESS}scheduler: {cluster.scheduler_address}")
        with ctrl_c_when(lambda: len(epochs) > 2):
            command(workspace)
        stopped = state()
        assert not any(worker.state.executing for worker in cluster.workers.values())
        time.sleep(0.5)
        assert state() == stopped
        assert outcomes(cluster, lambda _: "free", 2) == ["free"] * 2
    left = {path.name.split("-")[0] for path in workspace.output.glob("models/*/*/*/*")}
    assert left == ({"checkpoint"} if command is train_all else set())


def test_with_no_worker_left_a_run_says_so_and_goes_on_when_one_joins(tmp_path, caplog):
    with local_cluster(tmp_path, workers=1) as cluster, ThreadPoolExecutor() as background:
        ended = attempt_on_workers(id, partial(next, iter([WORK] * 2), None), cluster.scheduler_address)
        next(ended)
        cluster.scale(0)
        until(lambda: not cluster.scheduler.workers)
        rest = background.submit(list, ended)
        until(lambda: "No worker is left" in caplog.text)
        cluster.scale(1)
        assert len(rest.result(timeout=120)) == 1
    said = [record.message[:19] for record in caplog.records if record.name == "cgtkg.model.workers"]
    assert said == ["No worker is left a", "A worker has joined"]


def test_a_lost_scheduler_is_a_plain_error(tmp_path, monkeypatch):
    monkeypatch.setattr("cgtkg.model.workers._CONNECT_SECONDS", 5)
    with local_cluster(tmp_path, workers=1) as cluster:
        ended = attempt_on_workers(id, lambda: WORK, cluster.scheduler_address)
        next(ended)
    with pytest.raises(UserError, match=r"scheduler at .* has gone"):
        next(ended)


def test_a_workers_unused_gpu_is_told_once_where_the_run_was_started(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(devices, "why_gpu_is_unused", lambda: "The GPU goes unused.")
    with local_cluster(tmp_path, workers=1) as cluster, caplog.at_level(logging.WARNING):
        outcomes(cluster, id, 3)
    assert caplog.messages.count("On 127.0.0.1: The GPU goes unused.") == 1
