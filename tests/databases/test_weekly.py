"""The schedule and the sensors, evaluated as Dagster's daemon does it."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from types import SimpleNamespace

import dagster as dg
import pandas as pd
import pytest

import cgtkg
from cgtkg.assets.definitions import defs
from cgtkg.assets.defs import weekly
from cgtkg.assets.defs.history import history_of, write_settings
from cgtkg.assets.defs.source import observe_source_files
from cgtkg.assets.defs.ui import _environment
from cgtkg.assets.workspace import Workspace
from cgtkg.pipelines.read.sql.selection import Selection
from cgtkg.pipelines.records import arrival
from cgtkg.schemas.errors import UserError
from support.application import clinic_rows, contents, make, start, write_records
from support.databases import TELLTALE, clinic_url, files_with_password, sqlite_url, study_file
from support.weeks import EVERYTHING, STUDY

HOLD_THE_LOCK = """
import pathlib, sys
from cgtkg.schemas.store.folder import lock_output
with lock_output(pathlib.Path("out")):
    print(flush=True)
    sys.stdin.read()
"""


class Daemon:
    """Evaluates the sensor every five minutes of a clock of its own."""

    def __init__(self, monkeypatch, output):
        self.monkeypatch, self.now, self.cursor, self.reason = monkeypatch, 1e9, None, None
        monkeypatch.setattr(weekly, "time", SimpleNamespace(time=lambda: self.now))
        monkeypatch.setenv("CGTKG_OUTPUT", str(output))

    def watch(self, records):
        self.monkeypatch.setenv("CGTKG_INPUT", str(records))

    def runs(self, minutes):
        requests = []
        for _ in range(minutes // 5):
            self.now += 300
            with dg.build_sensor_context(cursor=self.cursor, definitions=defs) as context:
                tick = weekly.new_records.evaluate_tick(context)
            self.cursor, self.reason = tick.cursor, tick.skip_message
            requests += tick.run_requests
        return requests


@pytest.fixture
def daemon(tmp_path, monkeypatch):
    return Daemon(monkeypatch, tmp_path / "out")


@pytest.fixture
def tables_read(monkeypatch):
    read, batches = [], Selection.batches
    monkeypatch.setattr(Selection, "batches", lambda one, *rest: read.append(one.name) or batches(one, *rest))
    return read


def test_both_are_off_until_started_and_their_job_trains_nothing():
    schedule, sensor = defs.resolve_schedule_def("weekly"), defs.resolve_sensor_def("new_records")
    assert schedule.default_status == dg.DefaultScheduleStatus.STOPPED
    assert sensor.default_status == dg.DefaultSensorStatus.STOPPED
    monday = datetime(2024, 1, 1, 6, tzinfo=UTC)
    context = dg.build_schedule_context(
        scheduled_execution_time=monday, repository_def=defs.get_repository_def()
    )
    assert len(schedule.evaluate_tick(context).run_requests) == 1
    assert schedule.job_name == sensor.job_name
    assets = {
        key.to_user_string() for key in defs.resolve_job_def(sensor.job_name).asset_layer.selected_asset_keys
    }
    assert assets >= {"visit_records", "quality_report", "forecasts"}
    assert not [name for name in assets if name.endswith("_models")]


def test_the_schedules_time_can_be_set(monkeypatch):
    monkeypatch.setenv("CGTKG_SCHEDULE", "30 2 * * 6")
    monkeypatch.setenv("CGTKG_TIMEZONE", "Asia/Shanghai")
    schedule = weekly.weekly_schedule()
    assert (schedule.cron_schedule, schedule.execution_timezone) == ("30 2 * * 6", "Asia/Shanghai")
    for variable in ("CGTKG_TIMEZONE", "CGTKG_SCHEDULE"):
        with monkeypatch.context() as patch, pytest.raises(UserError, match=variable):
            patch.setenv(variable, "mondays") or weekly.weekly_schedule()


def test_each_input_starts_one_run_once_it_has_come_to_rest(tmp_path, daemon):
    daemon.watch(file := tmp_path / "records.csv")
    assert not daemon.runs(10)
    assert "no file or folder" in daemon.reason
    rows = clinic_rows(patients=8)
    for copied in range(1, 9):
        write_records(file, rows[: 10 * copied])
        assert not daemon.runs(5)
    (first,) = daemon.runs(120)
    write_records(file, rows[:80])
    assert not daemon.runs(20)
    write_records(file, rows)
    (second,) = daemon.runs(20)
    write_records(file, rows[:80])
    (back,) = daemon.runs(20)
    assert len({first.run_key, second.run_key, back.run_key}) == 3


@pytest.mark.parametrize("form", ["csv", "parquet", "xlsx", "csv.filepart"])
def test_a_copy_that_has_stalled_starts_no_run(tmp_path, daemon, form):
    (folder := tmp_path / "export").mkdir()
    daemon.watch(folder)
    table = pd.read_csv(write_records(folder / "week-1.csv", clinic_rows(patients=8)))
    file = folder / f"week-2.{form}"
    {"parquet": table.to_parquet, "xlsx": table.to_excel}.get(form, table.to_csv)(file, index=False)
    whole = file.read_bytes()
    file.write_bytes(whole[:1001])
    assert not daemon.runs(55)
    file.write_bytes(whole)
    file.rename(folder / file.name.removesuffix(".filepart"))
    assert len(daemon.runs(10)) == 1


def test_a_folder_in_use_puts_the_run_off(tmp_path, daemon):
    daemon.watch(write_records(tmp_path / "records.csv", clinic_rows(patients=2)))
    with start("python", "-c", HOLD_THE_LOCK, cwd=tmp_path, stdin=-1) as other:
        other.stdout.readline()
        assert not daemon.runs(20)
        assert "is in use" in daemon.reason
    assert len(daemon.runs(20)) == 1


def test_sqlite_is_read_only_after_a_write(tmp_path, daemon, tables_read):
    daemon.watch(clinic_url(file := tmp_path / "clinic.db"))
    with closing(sqlite3.connect(file, isolation_level=None)) as writer:
        writer.execute("PRAGMA journal_mode = WAL")
        assert (len(daemon.runs(60)), tables_read) == (1, ["facts"])
        sqlite_url(file, "CREATE TABLE payroll (x)")
        assert not daemon.runs(20)
        writer.execute("DELETE FROM facts WHERE rowid = 1")
        assert len(daemon.runs(20)) == 1


def test_postgresql_is_read_only_after_a_write_behind_the_studys_view(postgres, daemon, tables_read):
    def write(statement):
        postgres.run(f"{statement}; SELECT pg_stat_force_next_flush()")
        postgres.run("SELECT 1")

    postgres.load_clinic()
    write("""
        CREATE TABLE stored (LIKE facts) PARTITION BY LIST (relation);
        CREATE TABLE part PARTITION OF stored DEFAULT; INSERT INTO stored SELECT * FROM facts;
        ALTER TABLE facts RENAME TO other; CREATE VIEW facts AS SELECT * FROM stored""")
    daemon.watch(postgres.url)
    (request,) = daemon.runs(20)
    write("DELETE FROM other")
    assert (daemon.runs(20), tables_read) == ([], ["facts"])
    write("UPDATE stored SET entity = 'gout' WHERE patient_id = 'P0001'")
    assert len(daemon.runs(20)) == 1
    assert TELLTALE.decode() not in f"{request} {daemon.cursor}"


def test_a_database_that_does_not_tell_of_writes_is_read_hourly(tmp_path, daemon, tables_read, monkeypatch):
    monkeypatch.setattr(arrival, "database_stamp", lambda url, needs: None)
    daemon.watch(clinic_url(tmp_path / "clinic.db"))
    assert (len(daemon.runs(180)), len(tables_read)) == (1, 3)


def test_a_database_that_is_away_starts_no_run_and_outdates_nothing(tmp_path, daemon, closed_port):
    daemon.watch(f"postgresql://reader:{TELLTALE.decode()}@127.0.0.1:{closed_port}/cdm")
    assert not daemon.runs(10)
    assert daemon.reason.startswith(f"postgresql://reader@127.0.0.1:{closed_port}/cdm cannot be reached.")
    with dg.instance_for_test() as instance:
        tick = observe_source_files.evaluate_tick(dg.build_sensor_context(instance))
    assert not tick.asset_events
    assert "read only by a run" in tick.skip_message


def test_a_password_in_a_runs_configuration_is_refused_before_it_is_stored(closed_port):
    url = f"postgresql://reader:{TELLTALE.decode()}@127.0.0.1:{closed_port}/cdm"
    with dg.instance_for_test() as instance:
        with pytest.raises(dg.DagsterError) as refusal:
            defs.resolve_job_def("build").execute_in_process(
                {"resources": {"study": {"config": {"input": url}}}}, instance
            )
        assert "may not hold a password" in str(refusal.value.__cause__)
        assert not instance.get_runs()


def test_a_week_from_the_database_to_a_forecast_without_training(tmp_path, daemon, tables_read):
    file, output, rows = tmp_path / "clinic.db", tmp_path / "out", clinic_rows(100)
    study = study_file(
        tmp_path, f"extends: facts\ninput: {clinic_url(file, rows)}\n{STUDY}forecasts: {{top: 3}}"
    )
    make(Workspace.open(study, None, output), *EVERYTHING)
    cgtkg.release(output, "first")
    models = contents(output, "models")
    assert len(daemon.runs(10)) == 1

    new_rows = [["P9999", *row[1:]] for row in rows[:16]]
    sqlite_url(file, facts=new_rows)
    (request,) = daemon.runs(10)
    tables_read.clear()
    assert defs.resolve_job_def(weekly.JOB).execute_in_process(request.run_config, tags=request.tags).success
    assert tables_read == ["facts"]
    assert "P9999" in set(pd.read_parquet(output / "forecasts/forecast.parquet")["patient_id"])
    assert contents(output, "models") == models
    assert not daemon.runs(20)

    # Serving needs only the database that it is given, and reads that once.
    file.unlink()
    tables_read.clear()
    other = clinic_url(tmp_path / "other.db", new_rows)
    as_file = cgtkg.predict(output, write_records(tmp_path / "other.csv", new_rows))
    assert cgtkg.predict(output, other).table.equals(as_file.table)
    assert len(cgtkg.evaluate(output, other, to=tmp_path / "scores"))
    assert tables_read == ["facts", "facts"]


def test_the_ui_of_a_folder_that_was_never_built_has_its_history_and_the_password(tmp_path, closed_port):
    url = f"postgresql://reader:{TELLTALE.decode()}@127.0.0.1:{closed_port}/cdm"
    workspace = Workspace.open(None, url, tmp_path / "out")
    home = write_settings(workspace.output)
    assert _environment(workspace)["CGTKG_INPUT"] == url
    assert history_of(workspace.output) == home
    assert not files_with_password(tmp_path)
