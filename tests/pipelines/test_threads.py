"""Work in threads, and the one engine that a run's databases share."""

import sys
import threading
import time

import duckdb
import pytest

from cgtkg.pipelines.database import connect, sharing_one_engine
from cgtkg.pipelines.threads import alongside, meanwhile, one_ahead, side_by_side
from cgtkg.schemas.errors import UserError
from cgtkg.schemas.study.loading import load_study
from cgtkg.schemas.tables.graph import QUADRUPLES


def study_with(**keys):
    return load_study("facts").model_copy(update=keys)


@pytest.mark.parametrize(
    ("keys", "at_once"),
    [({"threads": 2}, 2), ({"threads": 1}, 1), ({"threads": 2, "memory_limit": 10**8}, 1)],
)
def test_jobs_run_side_by_side_as_far_as_the_study_allows(keys, at_once):
    together, workers = threading.Barrier(at_once, timeout=20), set()

    def job():
        workers.add(threading.get_ident())
        together.wait()

    side_by_side(study_with(**keys), [job] * 6)
    assert len(workers) == at_once


def test_a_failure_is_raised_and_drops_the_jobs_that_wait():
    done = []

    def fail():
        raise UserError("No.")

    with pytest.raises(UserError, match="No"):
        side_by_side(study_with(threads=1), [fail, *[lambda: done.append(time.sleep(0.2))] * 50])
    assert len(done) < 50


def test_items_made_ahead_come_in_order_and_a_failure_in_its_turn():
    def items():
        yield from range(5)
        raise UserError("No.")

    seen = []
    with pytest.raises(UserError):
        seen.extend(one_ahead(items()))
    assert seen == [0, 1, 2, 3, 4]


def test_a_failed_preparation_says_nothing(monkeypatch):
    told, usual = [], sys.getswitchinterval()
    monkeypatch.setattr(threading, "excepthook", told.append)
    with meanwhile(lambda: int("a patient's value")):
        pass
    assert (told, sys.getswitchinterval()) == ([], usual)


def test_databases_on_one_engine_share_its_limits_and_nothing_else(tmp_path):
    study = study_with(memory_limit=64 << 20)
    with sharing_one_engine(study, tmp_path), connect(study, tmp_path) as first:
        with connect(study, tmp_path) as second:
            second.run("SET VARIABLE own = 1; CREATE TABLE long AS SELECT hash(range) FROM range(12_000_000)")
            assert first.count("SELECT count(*) FROM duckdb_temporary_files()")
            assert any(tmp_path.glob(".staging-*/spill/*"))
            assert not first.count("SELECT getvariable('own')")
            with pytest.raises(duckdb.CatalogException):
                first.run("FROM long")
        assert first.count("SELECT sum(memory_usage_bytes) FROM duckdb_memory()") < 1 << 20
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["it's [2024]", "a\\'); --", '"数据" $1 ?'])
def test_a_table_opens_in_a_folder_of_any_name(tmp_path, name):
    with connect(study_with(), tmp_path) as database:
        row = "SELECT 1 AS subject_id, 2 AS relation_id, 3 AS object_id, 4 AS visit_index"
        database.save(QUADRUPLES, tmp_path / name, row)
        database.open(tmp_path / name, QUADRUPLES)
        assert database.run("FROM quadruples").fetchall() == [(1, 2, 3, 4)]


@pytest.mark.parametrize("threads", [1, 2])
def test_work_alongside_sees_the_tables_as_they_were_and_leaves_its_own(tmp_path, threads):
    study, has_changed = study_with(threads=threads), threading.Event()

    def copy(other):
        has_changed.wait(20 * (threads - 1))
        return other.count("CREATE TABLE copied AS FROM shrinking, dropped")

    with sharing_one_engine(study, tmp_path), connect(study, tmp_path) as database:
        database.run("CREATE TABLE shrinking AS FROM range(10); CREATE TABLE dropped AS SELECT 1")
        with alongside(study, database, copy) as copying:
            database.run("DELETE FROM shrinking WHERE range > 2; DROP TABLE dropped")
            has_changed.set()
        assert copying.result() == database.count("SELECT count(*) FROM copied") == 10


def test_ctrl_c_stops_the_work_alongside(tmp_path):
    study, endless = study_with(threads=2), "SELECT sum(hash(range)) FROM range(50_000_000_000)"
    with (
        connect(study, tmp_path) as database,
        pytest.raises(KeyboardInterrupt),
        alongside(study, database, lambda other: other.run(endless)) as job,
    ):
        raise KeyboardInterrupt
    assert isinstance(job.exception(), duckdb.InterruptException)
