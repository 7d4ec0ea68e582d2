"""Forecasts from records that have moved on since the last build."""

import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from cgtkg.assets.commands.predict import predict
from cgtkg.assets.workspace import Workspace
from cgtkg.schemas.errors import UserError
from cgtkg.schemas.study.input import locate_input
from support.application import HEADER, clinic_rows, make, write_records
from support.tables import write
from support.weeks import TRAINED

STUDY = """
extends: facts
cohorts: [all]
models: [recurrence]
sources:
  facts:
    file: facts
    facts:
      any:
        lookup: {file: titles, code: code, name: "{code} {title}"}
"""
DAY, NEXT = "2024-01-01", "2024-02-01"
ROWS = [
    *clinic_rows(120),
    ["P0001", DAY, "medication", "aspirin"],
    ["P0001", DAY, "diagnosis", "disease 6"],
    ["P0002", DAY, "diagnosis", "disease 6"],
]
ALLERGIC = [["P0001", NEXT, "medication", "aspirin"], ["P0001", NEXT, "allergy", "A04"]]
TITLES = [["A01", "青霉素"]]
NEW_TITLES = [*TITLES, ["A04", "非甾体抗炎药"]]


def export(place, rows, titles=TITLES):
    """Save the tables in a folder or a SQLite file, and give that as an input."""
    tables = {"facts": pd.DataFrame(rows, columns=HEADER)}
    if titles:
        tables["titles"] = pd.DataFrame(titles, columns=["code", "title"])
    if place.suffix != ".db":
        for name, table in tables.items():
            write(place / f"{name}.csv", table.to_csv(index=False))
        return place
    with closing(sqlite3.connect(place)) as connection:
        for name, table in tables.items():
            table.to_sql(name, connection, index=False, if_exists="replace")
    return locate_input(f"sqlite:///{place}")


@pytest.fixture(scope="module", params=["export", "his.db"])
def trained(request, tmp_path_factory):
    place = tmp_path_factory.mktemp("clinic") / request.param
    study = write(place.with_name("clinic.yaml"), STUDY)
    make(Workspace.open(study, export(place, ROWS), place.with_name("out")), *TRAINED)
    return place


@pytest.fixture
def clinic(trained):
    """The output folder, and the place of its records, which are as they were built."""
    export(trained, ROWS)
    return trained.with_name("out"), trained


def test_an_allergy_s_new_code_is_named_by_the_dictionary_among_the_records(clinic, tmp_path):
    output, place = clinic
    forecast = predict(output, export(tmp_path / place.name, ALLERGIC, NEW_TITLES))
    assert forecast.set_aside["entity"].to_pylist() == ["aspirin"]
    assert "aspirin" not in forecast.table["entity"].to_pylist()
    assert "without a name" not in forecast.summary()


def test_or_by_the_study_s_own_files_and_else_the_patient_is_counted(clinic, tmp_path):
    output, place = clinic
    export(place, ROWS, NEW_TITLES)
    forecast = predict(output, write_records(tmp_path / "week.csv", ALLERGIC))
    is_at_hand = place.is_dir()
    assert forecast.set_aside["entity"].to_pylist() == ["aspirin"] * is_at_hand
    assert ("an allergy that is a code without a name: 1." in forecast.summary()) != is_at_hand


def test_rows_that_were_changed_or_deleted_in_the_study_s_input_are_gone(clinic):
    output, place = clinic
    records = export(place, [*ROWS[:-2], ["P0001", DAY, "diagnosis", "disease 7"]])
    forecast = predict(output, records)
    assert forecast.sheet.equals(predict(output, records, alone=True).sheet)
    assert forecast.known == 120
    assert "state differently" not in forecast.summary()


def test_a_week_that_is_saved_over_the_study_s_input_still_joins_the_history(clinic, tmp_path):
    output, place = clinic
    rows = [["P0001", NEXT, "diagnosis", "disease 7"]]
    elsewhere = predict(output, write_records(tmp_path / "week.csv", rows))
    assert predict(output, export(place, rows)).sheet.equals(elsewhere.sheet)


def test_a_visit_that_new_rows_state_differently_is_counted(clinic, tmp_path):
    rows = [
        ["P0001", DAY, "diagnosis", "disease 7"],
        ["P0002", DAY, "diagnosis", "disease 6"],
        ["P0002", DAY, "diagnosis", "disease 7"],
        ["P0002", DAY, "medication", "aspirin"],
    ]
    assert "state differently: 1." in predict(clinic[0], write_records(tmp_path / "week.csv", rows)).summary()


def test_a_place_that_cannot_take_the_forecast_is_refused_before_the_work(tmp_path):
    file = write(tmp_path / "file", "")
    with pytest.raises(UserError, match="file is no folder that you may write in"):
        predict(tmp_path / "no-output", file, to=file / "new" / "forecast.csv")
