"""A pooled model and several split seeds, from training to serving."""

import shutil

import pandas as pd
import pytest
import torch

import cgtkg
from cgtkg.assets.commands.copy_release import copy_release
from cgtkg.assets.commands.explain import write_case_page
from cgtkg.assets.commands.verify import verify
from cgtkg.assets.stages.declared import EVALUATION_REPORT, MODELS, PLANS, QUALITY_REPORT
from cgtkg.assets.withdrawal import still_holding
from cgtkg.assets.workspace import Workspace
from cgtkg.model.__main__ import train_planned_runs
from cgtkg.model.ranking import batches_for, score
from cgtkg.model.saving import load_model
from cgtkg.model.split import read_split
from cgtkg.model.vocabulary import BLANKS
from cgtkg.schemas.errors import UserError
from cgtkg.schemas.tables.runs import RunCard, RunKey
from cgtkg.schemas.tables.splits import Cohort
from support.application import built_splits, clinic_rows, contents, make, write_records, write_study
from support.dask import local_cluster

STUDY = """
cohorts: [4, 5]
models: pathsum-pooled
training: {pathsum-pooled: {epochs: 2, margin: 0, fewest_steps: 4}}
"""
CODES = {f"disease {number}": f"{250 + number // 3}.{number}" for number in range(12)}
ROWS = [[*row[:3], CODES.get(row[3], row[3])] for row in clinic_rows(120, visits=(4, 5, 7))]
# Of a held-out visit, so the pool lacks them. The code 250 would be the first of its category.
RARITIES = [f"rarity {number:02}" for number in range(BLANKS + 3)]
ROWS += [[*ROWS[15][:2], "diagnosis", name] for name in ("250", *RARITIES)]
ROWS += [[*ROWS[15][:2], "allergy", "pollen"]]
OUTSIDER = "P0002"
"""A patient with seven visits, who is in the pool and in no cohort."""
POOLED = {"model": "pathsum-pooled", "cohort": "4"}


def run(folder, keys=STUDY):
    """Make everything, and give the runs that were not up to date."""
    workspace = Workspace.open(write_study(folder, keys, ROWS), None, folder / "out")
    runner = make(workspace, PLANS, QUALITY_REPORT, EVALUATION_REPORT)
    assert not runner.status(EVALUATION_REPORT).obstacle
    return {
        made.name.split("/", 1)[1].rsplit("/", 1)[0] for one in MODELS for made in runner.status(one).made
    }


@pytest.fixture(scope="module")
def output(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pooled")
    run(folder, STUDY + "settings: [forecast, today]")
    return folder / "out"


def forecast_metrics(output):
    return cgtkg.open(output).metrics().query("setting == 'forecast'").reset_index(drop=True)


def test_one_training_serves_every_cohort(output):
    weights = {(run / "weights.safetensors").read_bytes() for run in output.glob("models/*/pathsum-pooled/*")}
    assert len(weights) == 1
    metrics = forecast_metrics(output).query("relation == 'all'")
    assert metrics.groupby("cohort")["queries"].agg(["nunique", "size"]).to_dict("index") == {
        cohort: {"nunique": 1, "size": 2} for cohort in ("4", "5")
    }
    assert not any(verify(output).faults.values())


def scores(output, name, setting):
    """The pooled model's score for each (patient, visit, entity) of a split folder's training visits."""
    history, asked = read_split(output / f"splits/CG-TKG-{name}", setting, torch.device("cpu"))
    model, found = load_model(output / RunKey(name, "pathsum-pooled", setting, 0).path), {}
    model.attach(history)
    for batch in batches_for(model, history, asked["train"]):
        subjects = history.vocabulary.graph_nodes(batch.queries.subject).to_pylist()
        names = history.vocabulary.entities[batch.candidates]["name"].to_pylist()
        for subject, visit, row in zip(
            subjects, batch.queries.visit.tolist(), score(model, batch), strict=True
        ):
            found |= {(subject, visit, name): value for name, value in zip(names, row.tolist(), strict=True)}
    return found


@pytest.mark.parametrize("setting", ["forecast", "today"])
def test_under_a_cohort_the_model_scores_as_it_does_on_the_pool(output, setting):
    on_pool, on_cohort = scores(output, "pool", setting), scores(output, "4", setting)
    shared = list(on_pool.keys() & on_cohort.keys())
    assert len(shared) > 500
    assert [on_cohort[key] for key in shared] == pytest.approx([on_pool[key] for key in shared], abs=1e-4)
    assert {value for key, value in on_cohort.items() if key[2] == "250"} == {-torch.inf}


def test_an_entity_that_the_pool_lacks_recurs_for_the_patient_who_has_it(output, tmp_path):
    days = ("2021-01-01", "2021-02-01", "2021-03-01")
    rows = [[code, day, "diagnosis", name] for code, name in (("a", "250"), ("b", "251.3")) for day in days]
    many = [["c", days[0], "diagnosis", name] for name in RARITIES]
    records = write_records(tmp_path / "new.csv", rows + many)
    table = (
        cgtkg.predict(output, records, top=99, **POOLED).table.to_pandas().query("relation == 'diagnosis'")
    )
    firsts = table.query("rank == 1").set_index("patient_id")
    assert (firsts.entity["a"], firsts.evidence["a"][:14]) == ("250", "diagnosis: 250")
    assert "250" not in set(table.query("patient_id == 'b' and rank <= 12").entity)
    own = table.query("patient_id == 'c'").dropna(subset="evidence").query("entity in @RARITIES")
    assert [row.entity in row.evidence for row in own.itertuples()].count(True) == BLANKS


def test_the_facts_that_the_model_cannot_read_are_counted(output, tmp_path, caplog):
    first = [["diagnosis", name] for name in RARITIES] + [["allergy", "pollen"]]
    rows = [["c", "2021-01-01", *fact] for fact in first] + [["c", "2021-02-01", "diagnosis", "251.3"]]
    records = write_records(tmp_path / "new.csv", rows)
    assert f"new to the model: 4 of {len(rows)} facts" in cgtkg.predict(output, records, **POOLED).summary()
    cgtkg.evaluate(output, records, **POOLED)
    assert "could not read 4 of the patients' facts" in caplog.text
    # In the study they are of a held-out visit, which no query sees.
    assert "could not read" not in (output / "reports/evaluation.html").read_text("utf-8")


def test_the_page_says_what_a_run_cannot_read_and_whose_recurrence_it_fell_back_on(tmp_path):
    keys = STUDY.replace("margin: 0", "margin: 1000") + "at_least: true"
    fourth = sorted({row[1] for row in ROWS if row[0] == OUTSIDER})[3]
    rows = [*clinic_rows(120, visits=(4, 5, 7)), [OUTSIDER, fourth, "allergy", "pollen"]]
    output = tmp_path / "out"
    make(Workspace.open(write_study(tmp_path, keys, rows), None, output), PLANS, EVALUATION_REPORT)
    unread = [RunCard.read(output / f"models/{n}/pathsum-pooled/seed-0").unread_facts for n in (4, 5)]
    assert unread == [0, 1]
    page = (output / "reports/evaluation.html").read_text("utf-8")
    assert "could not read 1 of the" in page
    assert "ranks as recurrence would with the pool" in page


def test_the_pool_itself_does_not_serve(output, tmp_path):
    with pytest.raises(UserError, match="Only the cohorts of the first split seed are served"):
        cgtkg.predict(output, write_records(tmp_path / "new.csv", ROWS[:4]), cohort="pool")


def test_predict_gives_the_ranks_of_the_evaluation_with_the_patients_own_facts_as_evidence(output, tmp_path):
    own = [row for row in ROWS if row[0] == "P0003"][:12]
    table = cgtkg.predict(
        output, write_records(tmp_path / "new.csv", own), alone=True, top=20, **POOLED
    ).table
    names = pd.read_parquet(output / "graph/entities.parquet").set_index("entity_id")["name"]
    top = pd.read_parquet(output / "models/4/pathsum-pooled/seed-0/top.parquet")
    expected = top[(top.subject_id.map(names) == "P0003") & (top["rank"] <= 5)].object_id.map(names)
    listed = table.to_pandas().query("rank <= 5")
    assert list(listed["entity"]) == list(expected)
    assert all(row.entity in row.evidence for row in listed.query("rank == 1").itertuples())


def test_a_patient_of_no_cohort_has_a_case_page(output):
    page = write_case_page(output, OUTSIDER, **POOLED).read_text(encoding="utf-8")
    assert "The model was trained on this visit" in page


def test_evaluate_scores_other_records_and_no_visit_of_the_pool(output, tmp_path):
    other = write_records(tmp_path / "other.csv", [*ROWS[:200], [*ROWS[0][:2], "diagnosis", "999"]])
    assert set(cgtkg.evaluate(output, other, **POOLED)["model"]) == {"pathsum-pooled", "recurrence"}
    later = cgtkg.evaluate(output, since="2019-01-01", **POOLED).query("relation == 'medication'")
    tested, fifth = Cohort.read(output / "splits/CG-TKG-4").patients["test"], 40
    assert set(later["queries"]) == {tested + fifth}


def test_a_copy_without_patients_forecasts_as_its_release(output, tmp_path):
    cgtkg.release(output, "v1", signed_by="a steward")
    copy = copy_release(output, "v1", tmp_path / "copy", without_patients=True, keep_rare_names=True).folder
    assert not list(copy.glob("*/*pool"))
    records = write_records(tmp_path / "new.csv", [row for row in ROWS if row[0] == OUTSIDER])
    tables = [cgtkg.predict(one, records, alone=True, **POOLED).table for one in (output, copy)]
    assert tables[0].equals(tables[1])


def test_a_withdrawn_patient_of_no_cohort_is_traced_to_the_pooled_models(output, tmp_path):
    (tmp_path / "gone.csv").write_text(f"patient_id\n{OUTSIDER}\n")
    study = Workspace.open(None, None, output).study.model_copy(update={"withdrawn": [tmp_path / "gone.csv"]})
    told = " ".join(still_holding(study, output, tmp_path))
    assert all(f"models/{name}/pathsum-pooled" in told for name in (4, 5, "pool"))
    assert "recurrence" not in told


def test_the_pool_trains_on_a_host_that_has_only_its_folder(output, tmp_path, capsys):
    splits, host = built_splits(tmp_path, STUDY, ROWS).output / "splits", tmp_path / "host"
    for name in ("CG-TKG-pool", "CG-TKG-4"):
        train_planned_runs(shutil.copytree(splits / name, host / name), host, [], "cpu")
    assert "pathsum-pooled trains on the folder CG-TKG-pool" in capsys.readouterr().out
    with pytest.raises(UserError, match="trains on the folder CG-TKG-pool"):
        train_planned_runs(host / "CG-TKG-4", host, ["pathsum-pooled"], "cpu")
    shutil.copytree(host / "models", tmp_path / "out/models")
    assert run(tmp_path) == {"4/pathsum-pooled", "5/pathsum-pooled", "5/recurrence"}
    assert forecast_metrics(tmp_path / "out").equals(forecast_metrics(output))


def test_workers_train_the_pool_before_they_score_the_cohorts(output, tmp_path):
    with local_cluster(tmp_path) as cluster:
        assert len(run(tmp_path, f"{STUDY}scheduler: {cluster.scheduler_address}")) == 5
    assert forecast_metrics(tmp_path / "out").equals(forecast_metrics(output))


def test_a_failure_on_the_pool_fails_only_the_runs_that_rest_on_it(tmp_path):
    workspace = built_splits(tmp_path, STUDY.replace("epochs: 2", "learning_rate: 1.0e+30"), ROWS)
    runner = make(workspace, EVALUATION_REPORT)
    reasons = [reason for stage in MODELS if (one := runner.status(stage).obstacle) for reason in one.reasons]
    assert ["diverged" in reason for reason in reasons] == [False, False, True]
    assert "its training on the pool did not finish" in reasons[0]
    assert set(cgtkg.open(workspace.output).metrics()["model"]) == {"recurrence"}


def test_a_further_split_seed_adds_folders_and_leaves_the_first_as_it_is(tmp_path):
    keys, output = STUDY.replace("[4, 5]", "[4]"), tmp_path / "out"
    run(tmp_path, keys)
    first = contents(output, "models/4", "models/pool", "splits/CG-TKG-4")
    served = cgtkg.predict(output, tmp_path / "records.csv").table
    made = run(tmp_path, keys + "split_seed: [0, 7]")
    assert made == {"4-split-7/recurrence", "4-split-7/pathsum-pooled", "pool-split-7/pathsum-pooled"}
    assert contents(output, "models/4", "models/pool", "splits/CG-TKG-4") == first
    assert cgtkg.predict(output, tmp_path / "records.csv").table.equals(served)
    assert not any(verify(output).faults.values())

    (tmp_path / "alone").mkdir()
    alone = built_splits(tmp_path / "alone", keys + "split_seed: 7", ROWS).output
    for name, table in (("4", "test"), ("pool", "valid")):
        further, same, other = (
            (folder / f"splits/CG-TKG-{name}{suffix}/{table}.parquet").read_bytes()
            for folder, suffix in ((output, "-split-7"), (alone, ""), (output, ""))
        )
        assert further == same != other
    card = Cohort.read(output / "splits/CG-TKG-4-split-7")
    assert (card.base_name, card.split_seed) == ("4", 7)
