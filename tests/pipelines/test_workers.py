import os
import signal
import subprocess
import sys
from concurrent.futures import wait

import loky
import psutil
import pytest
from loky.backend import fork_exec, resource_tracker

from cgtkg.pipelines import workers
from cgtkg.pipelines.demo import write_export
from cgtkg.pipelines.records import write_records
from cgtkg.pipelines.workers import WORTH_WORKERS, Workers, read_the_rest
from cgtkg.schemas.study.loading import load_study

TEXTS = [f"text {number}" for number in range(40)]
UNGUARDED_SCRIPT = """
import os, signal, time, loky
from cgtkg.pipelines.workers import WORTH_WORKERS, Workers

signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background jobs ignore it.
print("started")
loky.cpu_count = lambda: 2
try:
    with Workers(None, None) as workers:
        (share,) = workers.share_out(lambda *_: os.getpid(), ["text"], WORTH_WORKERS)
        workers.share_out(lambda *_: time.sleep(60), ["text" * 100_000] * 9, WORTH_WORKERS)
        print(share.in_worker.result(), flush=True)
        time.sleep(60)
except KeyboardInterrupt:
    print("stopped")
"""


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(loky, "cpu_count", lambda: 2)


def test_the_shares_come_back_in_order_from_a_worker_and_from_this_process():
    with Workers("> ", None) as pool:
        shares = pool.share_out(
            lambda mark, texts: [(mark + text, os.getpid()) for text in texts], TEXTS, WORTH_WORKERS
        )
        read_the_rest(shares[5:])
        wait([share.in_worker for share in shares[:5]])
        texts, readers = zip(*(pair for share in shares for pair in share.result()), strict=True)
    assert list(texts) == [f"> {text}" for text in TEXTS]
    assert readers[0] != readers[-1] == os.getpid()
    assert not psutil.pid_exists(readers[0])


@pytest.mark.parametrize(("threads", "characters"), [(None, WORTH_WORKERS - 1), (1, WORTH_WORKERS)])
def test_no_worker_starts_for_little_text_or_one_thread(threads, characters):
    with Workers(None, threads) as pool:
        (share,) = pool.share_out(lambda _, texts: len(texts), TEXTS, characters)
        assert not pool.are_started
        assert share.result() == len(TEXTS)


def test_an_error_is_raised_here_and_a_worker_that_dies_loses_nothing(capfd):
    here = os.getpid()
    with Workers(None, None) as pool:
        (failing,) = pool.share_out(lambda _, texts: int(texts[0]), ["胃痛"], WORTH_WORKERS)
        assert failing.in_worker.exception()
        with pytest.raises(ValueError, match="胃痛") as raised:
            failing.result()
        assert raised.value.__cause__ is None

        shares = pool.share_out(
            lambda _, texts: texts if os.getpid() == here else os._exit(1), TEXTS, WORTH_WORKERS
        )
        assert all(share.in_worker.exception() for share in shares)
        assert [text for share in shares for text in share.result()] == TEXTS
    assert capfd.readouterr() == ("", "")


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C is sent as a signal to a process group")
@pytest.mark.parametrize("ending", ["Ctrl-C", "kill"])
def test_a_script_without_a_guard_runs_once_and_leaves_no_process_behind(tmp_path, ending):
    (script := tmp_path / "script.py").write_text(UNGUARDED_SCRIPT)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, script], text=True, start_new_session=True, **pipes) as process:
        assert process.stdout.readline() == "started\n"
        assert int(process.stdout.readline()) != process.pid
        if ending == "kill":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGINT)
        printed = process.communicate(timeout=20)  # The pipes stay open while any of its children lives.
    assert printed == ("stopped\n", "") or ending == "kill"


@pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")
@pytest.mark.parametrize(("sent", "survives"), [("SIGINT", True), ("SIGKILL", False)])
def test_a_signal_to_a_starting_worker_stops_nothing(monkeypatch, capfd, sent, survives):
    def start_and_signal(*command, **options):
        os.kill(pid := start(*command, **options), signal.Signals[sent])
        return pid

    resource_tracker.ensure_running()  # Or it would get the signal.
    start = fork_exec.fork_exec
    monkeypatch.setattr(fork_exec, "fork_exec", start_and_signal)
    with Workers("a reader that fills a pipe " * 100_000, None) as pool:
        (share,) = pool.share_out(lambda *_: os.getpid(), ["text"], WORTH_WORKERS)
        share.in_worker.exception(timeout=60)
        assert (share.result() != os.getpid()) == survives
    assert capfd.readouterr() == ("", "")


def test_workers_give_the_same_records(tmp_path, monkeypatch):
    def written(folder):
        folder.mkdir()
        write_records(load_study("demo", export), folder, folder)
        return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*.parquet")}

    def all_in_workers(self, *texts):
        shares = share_out(self, *texts)
        errors.extend(share.in_worker.exception() for share in shares)
        return shares

    (export := tmp_path / "export").mkdir()
    write_export(export, 0.01)
    alone, share_out, errors = written(tmp_path / "alone"), Workers.share_out, []
    monkeypatch.setattr(workers, "WORTH_WORKERS", 1)
    monkeypatch.setattr(workers, "CHARACTERS_A_SHARE", 2_000)
    monkeypatch.setattr(Workers, "share_out", all_in_workers)
    assert written(tmp_path / "shared") == alone
    assert set(errors) == {None}
