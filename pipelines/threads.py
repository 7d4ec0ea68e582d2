"""Work on further cores. DuckDB, Arrow and hashing let go of Python's lock, so threads are enough."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from contextvars import copy_context
from threading import Thread
from typing import TypeVar

from ..schemas.study.study import Study
from .database import Database

Item = TypeVar("Item")

MOST_AT_ONCE = 4
BYTES_EACH = 500_000_000
"""Jobs run side by side only as far as `memory_limit` has so much for each."""
_TURN_SECONDS = 0.0002


def side_by_side(study: Study, jobs: Iterable[Callable[[], object]]) -> None:
    """Run jobs that share nothing. After a failure or Ctrl-C, those at work finish and no other starts."""
    workers = ThreadPoolExecutor(_at_once(study))
    try:
        for job in [workers.submit(copy_context().run, job) for job in jobs]:
            job.result()
    finally:
        workers.shutdown(cancel_futures=True)


@contextmanager
def alongside(study: Study, db: Database, work: Callable[[Database], Item]) -> Iterator[Future[Item]]:
    """Do `work` beside the block, on the tables as they are now, and without the connection's variables.

    Its result, and whatever it changes, is there once the block has ended.
    """
    with db.branch() as branch, ThreadPoolExecutor(1) as worker:
        job = worker.submit(copy_context().run, work, branch)
        try:
            if _at_once(study) == 1:
                job.result()
            yield job
            job.result()
        finally:
            while not job.done():  # The block has failed, or was stopped.
                branch.connection.interrupt()
                wait([job], timeout=0.01)


@contextmanager
def meanwhile(prepare: Callable[[], object]) -> Iterator[None]:
    """Do early, beside the block, what is due later anyway. If that fails, it fails again in its turn."""

    def quietly() -> None:
        with suppress(Exception):
            prepare()

    worker = Thread(target=quietly, daemon=True)
    with short_turns():
        worker.start()
        try:
            yield
            worker.join()
        finally:
            # Ctrl-C waits for an import, which is unsafe to leave, but not for a long job.
            worker.join(timeout=1)


@contextmanager
def short_turns() -> Iterator[None]:
    """Threads hand on Python's lock sooner. The usual 5 ms is more than most statements take."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(_TURN_SECONDS)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)


def one_ahead(items: Iterator[Item]) -> Iterator[Item]:
    """The same items, each made while the one before is in use. None of them may be None."""
    with ThreadPoolExecutor(1) as worker:
        coming = worker.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = worker.submit(next, items, None)
            yield item


def _at_once(study: Study) -> int:
    return max(1, min(study.threads or os.cpu_count() or 1, study.memory_limit // BYTES_EACH, MOST_AT_ONCE))
