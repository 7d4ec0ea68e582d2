"""Ctrl-C, at the moments at which it could be lost."""

import signal
import time
from contextlib import nullcontext

import dagster as dg
import pytest

from cgtkg.assets.console import interrupts_kept
from cgtkg.pipelines.database import connect, sharing_one_engine
from cgtkg.schemas.errors import UserError, guarded
from cgtkg.schemas.study.study import Study


@pytest.fixture(autouse=True)
def interruptible():
    stops = (signal.SIGINT, signal.SIGALRM)
    earlier = {stop: signal.signal(stop, signal.default_int_handler) for stop in stops}
    yield
    for stop, handler in earlier.items():
        signal.signal(stop, handler)


@pytest.mark.parametrize("engine", [sharing_one_engine, lambda *_: nullcontext()])
def test_within_a_query_it_is_not_taken_for_a_fault(tmp_path, engine):
    def query():
        with engine(study := Study(name="long"), tmp_path), connect(study, tmp_path) as db:
            signal.setitimer(signal.ITIMER_REAL, 0.05)
            db.run("SELECT sum(hash(range)) FROM range(500000000)")

    with pytest.raises(KeyboardInterrupt):
        guarded(query)


@pytest.mark.parametrize(
    ("raised", "told"),
    [
        (KeyboardInterrupt, KeyboardInterrupt),
        (dg.DagsterExecutionInterruptedError, KeyboardInterrupt),
        (ValueError, UserError),
    ],
)
def test_while_duckdb_reads_arrow_data_it_is_told_from_a_fault(tmp_path, raised, told):
    class Source:
        def __arrow_c_stream__(self, requested_schema=None):
            raise raised

    with connect(Study(name="arrow"), tmp_path) as db, pytest.raises(told):
        guarded(lambda: db.connection.from_arrow(Source()).fetchall())


def test_within_the_garbage_collector_it_still_stops():
    class Collected:
        def __del__(self):
            raise KeyboardInterrupt

    def work():
        Collected()
        for _ in range(1000):
            time.sleep(0.01)

    with interrupts_kept(), pytest.raises(KeyboardInterrupt):
        work()
