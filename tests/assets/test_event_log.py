"""The history that a run writes over open connections is the one that Dagster's own storage reads."""

import shutil

import dagster as dg

from cgtkg.assets.defs.history import SETTINGS, open_history


def test_each_event_is_in_the_runs_own_file_at_once_where_the_ui_watches_for_it(tmp_path):
    with open_history(tmp_path / "output") as instance:
        run = instance.add_run(dg.DagsterRun("build"))
        for step in ("first", "second"):
            instance.report_engine_event(step, run)
            # Without SQLite's write-ahead logs, which the UI does not watch.
            copy = str(tmp_path / step)
            shutil.copytree(instance.root_directory, copy, ignore=shutil.ignore_patterns("*-wal", "*-shm"))
            with dg.DagsterInstance.local_temp(
                copy, SETTINGS | {"storage": {"sqlite": {"base_dir": copy}}}
            ) as ui:
                assert ui.all_logs(run.run_id)[-1].message == step
    assert not list(tmp_path.glob("output/**/*-wal")), "a connection was left open"
