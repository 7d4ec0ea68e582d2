"""The main job, typed as the README gives it."""

import json
import shutil

import dagster as dg
import pandas as pd
import pytest

from cgtkg.assets.defs.history import open_history
from cgtkg.assets.stages.declared import STAGES
from support.application import (
    REPOSITORY,
    clinic_rows,
    command,
    contents,
    metrics,
    write_records,
    write_study,
)

QUICK = (
    "cohorts: [4, 8]\nmodels: [rl4tkgr, recurrence]\ntraining: {rl4tkgr: {epochs: 1, beam: 5}}\nthreads: 1\n"
)


def materialize(folder, *arguments, **options):
    env = {"DAGSTER_MODULE_NAME": "cgtkg.assets.definitions", "CGTKG_STUDY": "clinic.yaml"}
    return command(
        "dagster",
        "asset",
        "materialize",
        "--select",
        "cgtkg_splits+",
        *arguments,
        cwd=folder,
        env=env,
        **options,
    )


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    shutil.copy(REPOSITORY / "dagster.yaml", folder)
    write_study(folder, QUICK)
    return folder, materialize(folder)


def test_it_goes_from_nothing_to_the_report(first_run):
    folder, printed = first_run
    output = folder / "output" / "clinic"
    scores = metrics(output).query("relation == 'all'")
    assert set(scores["model"]) == {"rl4tkgr", "recurrence"}
    assert set(scores["cohort"]) == {"4"}
    assert "CG-TKG-8: patients 0; not trained: too few patients" in printed
    assert "recurrence" in (output / "reports" / "evaluation.html").read_text(encoding="utf-8")
    lineage = json.loads((output / "lineage.json").read_text(encoding="utf-8"))["outputs"]
    assert set(lineage["models/4/rl4tkgr/seed-0/ranks.parquet"]["inputs"]) == {"splits/CG-TKG-4"}


def test_every_asset_is_in_the_studys_history_with_counts_and_a_data_version(first_run):
    with open_history(first_run[0] / "output" / "clinic") as instance:
        assert {run.tags["study"] for run in instance.get_runs()} == {"clinic"}
        for stage in STAGES:
            materialization = instance.get_latest_materialization_event(
                dg.AssetKey(stage.name)
            ).asset_materialization
            assert materialization.tags["dagster/data_version_is_user_provided"] == "true"
            assert any(isinstance(value, dg.IntMetadataValue) for value in materialization.metadata.values())


def test_a_run_is_kept_out_of_another_studys_history(first_run):
    folder, _ = first_run
    other = {"resources": {"study": {"config": {"study": "demo"}}}}
    printed = materialize(folder, "--config-json", json.dumps(other), succeeds=False)
    assert "This history is that of study 'clinic'" in printed
    assert not (folder / "output" / "demo").exists()


def test_a_new_seed_trains_only_that_seed_and_an_edit_is_picked_up(first_run):
    folder, _ = first_run
    output = folder / "output" / "clinic"
    trained = contents(output, "models")

    write_study(folder, QUICK + "seeds: [0, 1]")
    printed = materialize(folder)
    assert "visit_records: up to date" in printed
    assert "rl4tkgr_models: runs to train 1, up to date 1" in printed
    assert trained.items() < contents(output, "models").items()

    write_records(folder / "records.csv", [*clinic_rows(), [*clinic_rows()[0][:3], "a new disease"]])
    assert "rl4tkgr_models: runs to train 2, up to date 0" in materialize(folder)
    assert "a new disease" in set(pd.read_parquet(output / "graph" / "entities.parquet")["name"])


def test_bad_input_ends_in_one_plain_message_and_changes_nothing(first_run):
    folder, _ = first_run
    before = contents(folder / "output" / "clinic", "graph", "splits", "models", "reports")
    (folder / "records.csv").write_text("patient_id,visit_date,relation,entty\n1,2020-01-01,diagnosis,x\n")
    printed = materialize(folder, succeeds=False)
    assert "Traceback" not in printed
    assert "Stack Trace" not in printed
    assert printed.count("entty") == 1
    assert contents(folder / "output" / "clinic", "graph", "splits", "models", "reports") == before
