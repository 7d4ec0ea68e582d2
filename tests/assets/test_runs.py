"""What real Dagster runs do, and what they refuse to vouch for."""

import json
import shutil
from collections import Counter

import dagster as dg
import pandas as pd
import pytest
import torch

import cgtkg
from cgtkg.assets.commands.explain import write_case_page
from cgtkg.assets.commands.trace import trace
from cgtkg.assets.commands.verify import verify
from cgtkg.assets.defs.history import open_history
from cgtkg.assets.stages.declared import SPLITS, STAGES
from cgtkg.assets.stages.runner import Runner
from cgtkg.model import run as run_module
from support.application import clinic_rows, contents, write_records, write_study
from support.runs import events, latest, materialize

STUDY = "cohorts: [4]\nmodels: [rl4tkgr]\ntraining: {rl4tkgr: {epochs: 2, beam: 5}}\nthreads: 1\n"
IN_SERVICE = ("graph", "splits", "models", "evaluation", "reports/evaluation")


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "clinic"
    folder.mkdir()
    cgtkg.run(write_study(folder, STUDY), output=folder / "out")
    shutil.copytree(folder, folder.with_name("kept"))
    return folder


@pytest.fixture
def output(first_run):
    """The folder as its first run left it. Manifests name the records by their path, so it stays in place."""
    shutil.rmtree(first_run)
    shutil.copytree(first_run.with_name("kept"), first_run)
    return first_run / "out"


def spoil_a_fifth_of_the_dates(output):
    rows = clinic_rows()
    for row in rows[::5]:
        row[1] = "some day"
    write_records(output.parent / "records.csv", rows)


def add_a_fact(output):
    write_records(output.parent / "records.csv", [*clinic_rows(), [*clinic_rows()[0][:3], "a new disease"]])


def page(output, name):
    return (output / "reports" / f"{name}.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("asset", "edit", "cause"),
    [
        ("quality_report", spoil_a_fifth_of_the_dates, "records.csv has changed"),
        ("quality_report", lambda output: (output.parent / "records.csv").unlink(), "There is no file"),
        ("rl4tkgr_models", add_a_fact, "records.csv has changed"),
        (
            "evaluation",
            lambda output: write_study(output.parent, STUDY + "seeds: [0, 1]"),
            "has not been made",
        ),
    ],
)
def test_an_asset_alone_refuses_what_it_has_not_read_and_says_what_to_run(output, asset, edit, cause):
    before, shown = contents(output, *IN_SERVICE, "audit", "reports"), latest(output, asset)
    edit(output)
    (message,) = materialize(output, asset)
    assert cause in message
    assert "Run `cgtkg " in message
    assert (contents(output, *IN_SERVICE, "audit", "reports"), latest(output, asset)) == (before, shown)


def test_an_asset_alone_runs_when_all_before_it_are_up_to_date(output):
    (output / "reports" / "quality.html").unlink()
    assert materialize(output, "quality_report") == []
    assert "Every check passes" in page(output, "quality")


@pytest.mark.parametrize(
    "selection", [(), ("cgtkg_splits", "rl4tkgr_models")], ids=["all", "from the splits"]
)
def test_refused_records_leave_the_last_good_build_in_service(output, selection):
    good = shutil.copy(output.parent / "records.csv", output.parent / "good.csv")
    before, evaluation = contents(output, *IN_SERVICE), page(output, "evaluation")
    forecast, build = cgtkg.predict(output, good, model="rl4tkgr").table, latest(output, "visit_records")
    good_build = json.loads((output / "manifests/quadruples.json").read_bytes())["recipe"]["inputs"]
    assert f"build {good_build['visit_records'][:8]} of the records" in page(output, "quality")

    spoil_a_fifth_of_the_dates(output)
    assert "quarantine_within_limit" in materialize(output, *selection)[0]
    assert (contents(output, *IN_SERVICE), page(output, "evaluation")) == (before, evaluation)
    assert latest(output, "visit_records") != build
    for told in (page(output, "quality"), latest(output, "quality_report")[1]["summary"]):
        assert "Not fit to train on" in told
        assert f"are from build {good_build['visit_records'][:8]}" in told
    assert len(pd.read_parquet(output / "audit/quarantine.parquet")) == 192
    assert cgtkg.predict(output, good, model="rl4tkgr").table == forecast
    assert write_case_page(output, "P0001").is_file()
    assert "quarantine_within_limit" in verify(output).faults["record_checks"][0]
    with pytest.raises(cgtkg.UserError, match="refused"):
        trace(output, "P0000", "diagnosis", "disease 3", 1)

    # Once mended, the records are compared with the last good build, and not with the refused one.
    add_a_fact(output)
    cgtkg.build(output=output)
    changes = pd.read_parquet(output / "audit/changes.parquet")
    assert changes.to_numpy().tolist() == [["graph", "P0000", "changed"]]


def test_scores_of_earlier_splits_are_withdrawn_when_new_ones_are_cut(output, capsys):
    add_a_fact(output)
    cgtkg.build(output=output)
    assert "Removed as out of date: evaluation, evaluation_report." in capsys.readouterr().err
    assert not [*output.glob("evaluation/*"), *output.glob("reports/evaluation*")]


@pytest.mark.parametrize(
    "selection", [STAGES, STAGES[STAGES.index(SPLITS) :]], ids=["all", "from the splits"]
)
def test_a_run_enters_each_stage_once(output, monkeypatch, selection):
    entered, planned = [], Counter()
    run, plan = Runner.run, Runner.plan
    monkeypatch.setattr(Runner, "run", lambda self, stage: entered.append(stage) or run(self, stage))
    monkeypatch.setattr(Runner, "plan", lambda self, stage: planned.update([stage.name]) or plan(self, stage))
    assert materialize(output, *(stage.name for stage in selection)) == []
    assert entered == STAGES
    # The records are also looked at once, for the source's version.
    assert planned == Counter(["visit_records", *(stage.name for stage in STAGES)])


def test_reading_writes_nothing(output):
    def state():
        return {path: path.stat().st_mtime_ns for path in output.rglob("*") if path.is_file()}

    before = state()
    assert not any(verify(output).faults.values())
    cgtkg.predict(output, output.parent / "records.csv")
    cgtkg.open(output).metrics()
    trace(output, "P0000", *clinic_rows()[0][2:], 1)
    assert state() == before


def test_the_history_names_its_study_and_shows_the_work(output):
    with open_history(output) as instance:
        assert [run.tags["study"] for run in instance.get_runs()] == ["clinic"]
    assert {latest(output, stage.name)[1]["study"] for stage in STAGES} == {"clinic"}
    assert latest(output, "trans_models")[1]["state"] == "nothing to do in this study"

    model = latest(output, "rl4tkgr_models")[1]
    (run,) = model["parts"].records
    assert run.data["split version"] == latest(output, "cgtkg_splits")[1]["parts"].records[0].data["version"]
    assert "![Validation MRR, CG-TKG-4](data:image/svg+xml" in model["learning curves"]
    epochs = [event for event in events(output) if ": epoch " in event.user_message]
    assert [event.step_key for event in epochs] == ["rl4tkgr_models"] * 2


def test_a_check_says_its_unit_and_place_and_one_with_nothing_to_look_at_does_not_pass(output):
    kind = dg.DagsterEventType.ASSET_CHECK_EVALUATION
    checks = [
        event.dagster_event.event_specific_data
        for event in events(output)
        if event.dagster_event_type == kind
    ]
    shown = {check.check_name: {key: one.value for key, one in check.metadata.items()} for check in checks}
    assert all(
        check["study"] == "clinic" and check["unit"] and check["listed in"] for check in shown.values()
    )
    assert "'quarantine'" in shown["no_unreadable_date"]["listed in"]
    statuses = cgtkg.open(output).checks().set_index("check")["status"]
    assert statuses["no_visit_after_death"] == "skipped"
    assert set(shown) == set(statuses.index[statuses != "skipped"])


def test_a_failed_model_fails_its_asset_is_named_in_the_report_and_stops_no_other(output, monkeypatch):
    write_run = run_module.write_run

    def one_breaks(split, staging, key, *rest):
        if (key.model, key.seed) == ("rl4tkgr", 1):
            raise RuntimeError("P0001")
        return write_run(split, staging, key, *rest)

    monkeypatch.setattr(run_module, "write_run", one_breaks)
    shown = latest(output, "rl4tkgr_models")
    write_study(output.parent, STUDY + "seeds: [0, 1]")
    with pytest.raises(
        cgtkg.UserError, match=r"rl4tkgr on CG-TKG-4 \(forecast, seed 1\) failed: RuntimeError"
    ):
        cgtkg.run(output=output)
    assert latest(output, "rl4tkgr_models") == shown
    assert [event.step_key for event in events(output) if event.dagster_event_type == "STEP_FAILURE"] == [
        "rl4tkgr_models"
    ]
    assert "rl4tkgr on CG-TKG-4 (forecast, seed 1) failed: RuntimeError" in page(output, "evaluation")
    assert "P0001" not in page(output, "evaluation")
    assert len(cgtkg.open(output).metrics().query("relation == 'all'")) == 3

    monkeypatch.undo()
    assert len(cgtkg.run(output=output).metrics().query("relation == 'all'")) == 4
    assert "failed" not in page(output, "evaluation")


def test_a_model_that_diverges_stops_no_other_and_verify_says_so(output):
    write_study(
        output.parent,
        "cohorts: [4]\nmodels: [pathsum, popularity]\ntraining: {pathsum: {learning_rate: 1e30}}",
    )
    assert verify(output).not_made == ["baseline_models", "pathsum_models"]
    with pytest.raises(cgtkg.UserError, match="it diverged in epoch"):
        cgtkg.run(output=output)
    assert set(cgtkg.open(output).metrics()["model"]) == {"popularity", "recurrence"}
    assert "it diverged" in page(output, "evaluation")
    assert "it diverged" in verify(output).faults["pathsum_models"][0]


def test_a_run_that_was_killed_is_closed_by_the_next(output):
    with open_history(output) as instance:
        started = dg.DagsterRunStatus.STARTED
        killed = instance.add_run(dg.DagsterRun("run", status=started, tags={"output": str(output)}))
    assert materialize(output, "relations") == []
    with open_history(output) as instance:
        assert instance.get_run_by_id(killed.run_id).status == dg.DagsterRunStatus.FAILURE


def test_moved_records_are_read_with_the_folders_own_study(output):
    moved = (output.parent / "records.csv").rename(output.parent / "moved.csv")
    before = contents(output, "splits", "models")
    cgtkg.build(input=moved, output=output)
    assert contents(output, "splits", "models") == before
    assert latest(output, "visit_records")[1]["study"] == "clinic"
    assert not any(verify(output).faults.values())


def test_a_folder_gives_its_tables_as_frames_with_names(output):
    results = cgtkg.open(output)
    facts = results.facts()
    assert len(facts) == 960
    first_visit = facts.query("patient_id == 'P0000' and visit_index == 1")
    assert set(zip(first_visit["relation"], first_visit["entity"], strict=True)) == {
        (relation, entity) for _, _, relation, entity in clinic_rows()[:4]
    }
    (cohort,) = results.cohorts().to_dict("records")
    assert (cohort["cohort"], cohort["patients"], cohort["train_facts"]) == ("4", 60, 720)
    assert results.facts(4)["split"].value_counts()["test"] == cohort["test_facts"]
    assert set(results.metrics()["model"]) == {"rl4tkgr", "recurrence"}

    assert set(cgtkg.evaluate(results, output.parent / "records.csv")["model"]) == {"recurrence"}

    (output / "graph" / "entities.parquet").write_bytes(b"")
    with pytest.raises(cgtkg.UserError, match="entities is missing or damaged"):
        results.facts()


def test_manifests_record_the_versions(output):
    lineage = json.loads((output / "lineage.json").read_bytes())["outputs"]
    versions = lineage["models/4/rl4tkgr/seed-0/weights.safetensors"]["versions"]
    assert versions["cgtkg"] == cgtkg.__version__
    assert versions["torch"] == torch.__version__


def test_a_blocking_check_with_nothing_to_look_at_holds_nothing_back(tmp_path, caplog):
    (tmp_path / "in").mkdir()
    for day, split in enumerate(("train", "valid", "test")):
        (tmp_path / "in" / f"{split}.txt").write_text(f"0\t0\t1\t{day}\n1\t0\t2\t{day}\n")
    results = cgtkg.build("tkg", tmp_path / "in", tmp_path / "out")
    assert results.checks().set_index("check")["status"]["quarantine_within_limit"] == "skipped"
    assert latest(results.folder, "quality_report")
    assert "without gating" not in caplog.text
