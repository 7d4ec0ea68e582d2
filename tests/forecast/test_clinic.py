"""Who must get no forecast, what must not be suggested, and the files that the clinic opens."""

import csv
import json
import shutil
from datetime import date
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

from cgtkg.assets.api import evaluate
from cgtkg.assets.commands.explain import write_case_page
from cgtkg.assets.commands.predict import predict
from cgtkg.assets.commands.release import sign_off
from cgtkg.assets.definitions import defs
from cgtkg.assets.stages.declared import FORECASTS, STAGES
from cgtkg.assets.workspace import Workspace
from cgtkg.pipelines.reports.forecast import check_forecast_file, save_forecast
from cgtkg.schemas.errors import UserError
from cgtkg.schemas.tables.forecast import FORECAST
from support.application import HEADER, clinic_rows, contents, make

STUDY = "extends: facts\ninput: records.csv\ncohorts: [all]\nmodels: [recurrence]\nwithdrawn: gone.csv\n"
LATER = "2023-05-06"
OWN = [
    ["007", "2021-01-05", "medication", "amoxicillin"],
    ["007", "2021-01-05", "diagnosis", "=慢性胃炎"],
    ["007", "2021-02-05", "medication", "drug 1"],
    ["007", "2021-02-05", "allergy", "penicillin"],
    ["late", "2021-01-05", "diagnosis", "disease 1"],
    ["late", "2021-02-05", "diagnosis", "disease 1", "2021-03-01"],
    ["-12", "2021-01-05", "medication", "amoxicillin"],
]


def write(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([[*HEADER, "death_date"], *([*row, ""][:5] for row in rows)])
    return path


def listing(path, *codes):
    path.write_text("\n".join(["patient_id", *codes]), encoding="utf-8")
    return path


def run(folder, *stages):
    return make(Workspace.open(folder / "clinic.yaml", None, folder / "out"), *stages)


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    """Signed off as `first`. P0003 has withdrawn since."""
    folder = tmp_path_factory.mktemp("clinic")
    write(folder / "records.csv", [*clinic_rows(patients=120, visits=(2, 3)), *OWN])
    listing(folder / "gone.csv", "nobody")
    (folder / "clinic.yaml").write_text(STUDY, encoding="utf-8")
    run(folder, *STAGES)
    sign_off(folder / "out", "first", "the steward")
    listing(folder / "gone.csv", "P0003")
    return folder


@pytest.fixture(scope="module")
def forecast(clinic):
    codes = listing(clinic / "next.csv", "007", "late", "-12", "P0003")
    return predict(clinic / "out", patients=codes, top=2, to=clinic / "forecast.xlsx")


def medicines(forecast, patient):
    rows = forecast.table.to_pandas().query("patient_id == @patient and relation == 'medication'")
    assert rows["rank"].tolist() == [1, 2]
    return rows.entity.tolist()


def test_the_history_says_who_has_died_or_is_allergic(forecast):
    assert forecast.release == "first"
    assert forecast.not_served == {"a death is recorded": 1, "they have withdrawn": 1}
    assert forecast.left_out["patient_id"].to_pylist() == ["late"]
    assert medicines(forecast, "-12")[0] == "amoxicillin"
    assert "amoxicillin" not in medicines(forecast, "007")
    assert forecast.set_aside.to_pylist() == [
        {"patient_id": "007", "relation": "medication", "entity": "amoxicillin", "allergy": "penicillin"}
    ]
    assert "release 'first'" in forecast.summary()
    assert "set aside for a recorded allergy: 1" in forecast.summary()


@pytest.mark.parametrize("alone", [False, True])
def test_so_do_the_new_rows_though_the_model_never_saw_the_allergen(alone, clinic, tmp_path):
    rows = [[code, LATER, "medication", "amoxicillin"] for code in ("007", "-12", "late", "P0003")]
    rows += [["-12", LATER, "allergy", "阿莫西林"], ["P0001", LATER, "diagnosis", "disease 1", "是"]]
    rows += [["P0002", LATER, "medication", "amoxicillin", "no"]]
    forecast = predict(clinic / "out", write(tmp_path / "week.csv", rows), top=2, alone=alone)
    assert forecast.not_served == {"a death is recorded": 2, "they have withdrawn": 1}
    assert forecast.set_aside["patient_id"].to_pylist() == ["-12", "007"]
    assert "amoxicillin" in medicines(forecast, "P0002")
    assert "could not be read" not in forecast.summary()


def test_records_of_withdrawn_patients_alone_are_refused_with_that_reason(clinic, tmp_path):
    with pytest.raises(UserError, match="none of these patients: 1 because they have withdrawn"):
        predict(clinic / "out", write(tmp_path / "week.csv", [["P0003", LATER, "diagnosis", "disease 1"]]))


def test_the_case_page_heeds_the_same(clinic):
    page = write_case_page(clinic / "out", "007").read_text(encoding="utf-8")
    forecast, coming = page.partition('id="course"')[0], page.partition("still to come")[2]
    for part, kind in ((forecast, "suggestion"), (coming, "candidate")):
        assert "amoxicillin is set aside: it matches the recorded allergy to penicillin" in part
        assert f'"{kind}">amoxicillin' not in part
        assert f'"{kind}">drug 1' in part
    assert "Recorded allergies: penicillin" in forecast
    assert "Using release &#39;first&#39;" in page
    page = write_case_page(clinic / "out", "late").read_text(encoding="utf-8")
    assert "A death is recorded" in page
    assert "still to come" not in page
    assert 'id="forecast"' not in page
    with pytest.raises(UserError, match="has withdrawn"):
        write_case_page(clinic / "out", "P0003")


def test_the_workbook_and_the_csv_are_for_readers_and_the_parquet_is_as_it_was(clinic, forecast, tmp_path):
    sheets = pd.read_excel(clinic / "forecast.xlsx", sheet_name=None, dtype=str, engine="calamine")
    table = next(iter(sheets.values()))
    assert list(table)[:7] == FORECAST.schema.names
    first = table.query("patient_id == '007'").iloc[0]
    assert (first.entity, first.evidence) == ("=慢性胃炎", "Recorded once before (2021-01-05).")
    assert (first.last_visit, first.release, first.forecast_date) == (
        "2021-02-05",
        "first",
        str(date.today()),
    )
    assert "amoxicillin (allergy: penicillin)" in table.set_aside.tolist()
    assert sheets["Not served"].values.tolist() == [["late", "a death is recorded"]]
    assert "P0003" not in str([sheet.values.tolist() for sheet in sheets.values()])

    for name in ("forecast.csv", "forecast.parquet", "forecast.xlsx"):
        check_forecast_file(tmp_path / name)
        save_forecast(forecast, tmp_path / name)
        check_forecast_file(tmp_path / name)
    assert (tmp_path / "forecast.csv").read_bytes().startswith(b"\xef\xbb\xbfpatient_id,")
    text = pd.read_csv(tmp_path / "forecast.csv", dtype=str)
    pd.testing.assert_frame_equal(text, table.replace("=慢性胃炎", "'=慢性胃炎"))
    assert pd.read_csv(tmp_path / "forecast-not-served.csv").patient_id.tolist() == ["late"]
    stored = pq.read_table(tmp_path / "forecast.parquet")
    assert stored == forecast.table
    assert json.loads(stored.schema.metadata[b"cgtkg"])["set_aside"] == forecast.set_aside.to_pylist()


@pytest.mark.parametrize("name", ["mine.csv", "mine.xlsx", "mine.parquet", "mine.txt"])
def test_no_other_file_is_replaced(name, clinic, tmp_path):
    with pytest.raises(UserError, match=r"not an earlier forecast|must end in"):
        predict(clinic / "out", clinic / "records.csv", to=listing(tmp_path / name, "007"))


def test_the_forecasts_stage_serves_the_release_after_a_build_and_trains_nothing(clinic, tmp_path):
    folder = shutil.copytree(clinic, tmp_path / "clinic")
    listing(folder / "next.csv", "007", "P0003")
    (folder / "clinic.yaml").write_text(STUDY + "forecasts: {patients: next.csv, formats: [csv]}")
    with (folder / "records.csv").open("a") as records:
        records.write(f"007,{LATER},diagnosis,disease 2,\n")
    models, job = contents(folder / "out", "models"), defs.resolve_job_def("forecast")
    stages = [stage for stage in STAGES if stage.name in job.graph.node_names()]
    assert FORECASTS in stages
    assert not run(folder, *stages).status(FORECASTS).obstacle
    assert contents(folder / "out", "models") == models
    table = pd.read_csv(folder / "out/forecasts/forecast.csv", dtype=str)
    assert set(zip(table.patient_id, table.last_visit, table.release, strict=True)) == {
        ("007", LATER, "first")
    }

    listing(folder / "gone.csv", "007")
    run(folder, *(stage for stage in stages if stage is not FORECASTS))
    assert not (folder / "out/forecasts").exists()


def test_later_weeks_are_scored_from_their_history_and_never_a_visit_that_was_trained_on(
    clinic, tmp_path, caplog
):
    earlier = clinic_rows(patients=120, visits=(2, 3))
    lasting = {row[0]: row[3] for row in earlier if row[2] == "medication"}
    week = write(tmp_path / "week.csv", [[code, LATER, "medication", drug] for code, drug in lasting.items()])
    scored = evaluate(clinic / "out", week, since=LATER, to=tmp_path / "scores").query("relation == 'all'")
    assert (scored.queries.item(), scored.mrr.item()) == (119, 1)
    page = (tmp_path / "scores/evaluation.html").read_text(encoding="utf-8")
    assert f"from {LATER} on" in page
    assert "the steward" not in page
    with pytest.raises(UserError, match="119 patients, because they have only one visit"):
        evaluate(clinic / "out", week)

    # Of all that the folder holds, that leaves the test patients.
    own = pd.read_parquet(clinic / "out/evaluation/metrics.parquet")
    listing(clinic / "gone.csv", "nobody")
    try:
        pd.testing.assert_frame_equal(evaluate(clinic / "out", since="2000-01-01"), own)
    finally:
        listing(clinic / "gone.csv", "P0003")
    assert "that the models were trained or validated on" in caplog.text


def test_a_folder_without_a_history_serves_no_patient_whose_visits_are_lacking(tmp_path):
    release = shutil.copytree(Path(__file__).parents[1] / "fixtures" / "format-2", tmp_path / "release")
    records = pd.read_csv(release / "records.csv", dtype=str)
    whole, cut = records.patient_id.unique()[:2]
    visit = records[records.columns[1]]
    kept = (records.patient_id == whole) | (records.patient_id == cut) & (
        visit == visit[records.patient_id == cut].max()
    )
    records[kept].to_csv(tmp_path / "week.csv", index=False)
    forecast = predict(release / "stored", tmp_path / "week.csv", model="recurrence")
    assert forecast.left_out["patient_id"].to_pylist() == [cut]
    assert "`cgtkg build` makes its history ready" in forecast.summary()
    listed = predict(release / "stored", patients=listing(tmp_path / "next.csv", whole), model="recurrence")
    assert listed.sheet == forecast.sheet
