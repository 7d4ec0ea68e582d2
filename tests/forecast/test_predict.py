import re
import shutil
from datetime import datetime

import pandas as pd
import pyarrow.compute as pc
import pytest

from cgtkg.assets.commands.predict import predict
from cgtkg.schemas.errors import UserError
from cgtkg.schemas.tables.graph import ENTITIES, RELATIONS
from cgtkg.schemas.tables.runs import TOP, RunCard, RunKey
from support.application import write_records

NEW = [
    ["new", "21/01/2020", "diagnosis", "d3"],
    ["new", "21/01/2020", "medication", "m1"],
    ["new", "21/01/2020", "symptom", "s3"],
]


@pytest.fixture
def forecast(output, tmp_path):
    return lambda rows, **options: predict(output, write_records(tmp_path / "new.csv", rows), **options)


def visit_of(row):
    return (datetime.strptime(row[1], "%d/%m/%Y") - datetime(2020, 1, 1)).days // 20


@pytest.mark.parametrize(
    "key",
    [
        RunKey("all", "pathsum", "forecast", 0),
        RunKey("all", "pathsum", "today", 0),
        RunKey("3", "rl4tkgr", "forecast", 0),
    ],
    ids=str,
)
def test_predict_gives_the_ranks_that_the_evaluation_scored(key, output, rows, forecast):
    names = ENTITIES.read(output).to_pandas().set_index("entity_id")["name"]
    top = TOP.read(output / key.path).to_pandas().query("split == 'test'")
    top = top[top.visit_index == top.groupby("subject_id").visit_index.transform("max")]
    scored = pd.DataFrame(
        {
            "patient_id": top.subject_id.map(names),
            "relation": top.relation_id.map(RELATIONS.read(output).to_pandas()["name"]),
            "rank": top["rank"],
            "entity": top.object_id.map(names),
        }
    )
    asked = dict(zip(scored.patient_id, top.visit_index, strict=True))
    today = key.setting == "today"
    known = [row for row in rows if visit_of(row) < asked.get(row[0], 0) + today]
    table = forecast(known, top=30, model=key.model, cohort=key.cohort, today=today, alone=True).table
    assert sorted(table.select(list(scored)).to_pandas().values.tolist()) == sorted(scored.values.tolist())


def test_a_new_patient_with_one_visit_is_served_by_the_best_model_of_cohort_all(output, forecast):
    result = forecast(NEW, top=2)
    cards = [
        RunCard.read(output / "models" / "all" / model / "seed-0") for model in ("pathsum", "recurrence")
    ]
    assert result.run == max(cards, key=lambda card: card.valid_mrr).key
    assert (result.served, result.not_served) == (1, {})
    assert result.table.column_names == [
        "patient_id",
        "relation",
        "rank",
        "entity",
        "probability",
        "beta",
        "evidence",
    ]
    first = result.table.to_pylist()[0]
    assert (len(result.table), first["entity"], first["probability"]) == (4, "d3", None)
    assert first["evidence"].startswith("diagnosis: d3 (visit 1)")
    assert str(result.run) in result.summary()
    assert "200 validation visits" in result.summary()
    assert not list(output.glob(".scratch-*"))


def test_spelling_and_a_date_order_that_only_the_training_records_prove_change_nothing(forecast):
    respelled = [
        [patient, "01/02/2020", relation.upper(), f" {entity.upper()}"]
        for patient, _, relation, entity in NEW
    ]
    assert forecast(respelled).table == forecast(NEW).table


def test_what_cannot_be_used_is_counted(forecast):
    result = forecast(
        [
            *NEW,
            ["new", "21/01/2020", "allergy", "pollen"],
            ["stranger", "21/01/2020", "diagnosis", "never seen"],
            ["doubt", "21/01/2020", "diagnosis", "d1"],
            ["doubt", "last spring", "diagnosis", "d2"],
            ["lost", "some day", "diagnosis", "d2"],
        ]
    )
    assert result.table["patient_id"].unique().to_pylist() == ["new", "stranger"]
    assert list(result.not_served.values()) == [1, 1]
    assert result.left_out["patient_id"].to_pylist() == ["doubt", "lost"]
    summary = result.summary()
    for expected in ("2 rows could not be read", "new.csv, row 8", "2 of 5 facts", "no fact of 1 patient"):
        assert expected in summary
    assert not re.search("stranger|spring|pollen", summary)


@pytest.mark.parametrize("today", [False, True])
def test_a_patient_with_nothing_but_unseen_codes_is_ranked_by_what_is_common(today, forecast):
    rows = [*NEW, ["stranger", "21/01/2020", "diagnosis", "unseen"]]
    table = forecast(rows, model="pathsum", top=99, today=today).table
    table = table.filter(pc.field("patient_id") == "stranger")
    assert len(table) == 14 + 4
    assert set(table["evidence"].to_pylist()) == {""}
    assert set(table["beta"].to_pylist()) == {0}


def test_it_stops_when_most_facts_are_unknown_though_the_history_would_hide_that(rows, forecast):
    known = sorted({row[0] for row in rows})[:25]
    with pytest.raises(UserError, match="unknown to the model: 25 of 25"):
        forecast([[code, "21/12/2020", "diagnosis", "K29.5"] for code in known])
    with pytest.raises(UserError, match="unknown to the model: 2 of 3"):
        forecast([NEW[0], *([*row[:3], "unseen"] for row in NEW[1:])])
    assert forecast([[known[0], "21/12/2020", "diagnosis", "K29.5"]]).known == 1


def test_rl4tkgr_serves_only_its_own_patients(rows, forecast):
    patient = next(
        code
        for code in sorted({row[0] for row in rows})
        if max(visit_of(r) for r in rows if r[0] == code) == 3
    )
    result = forecast([*NEW, *(row for row in rows if row[0] == patient)], model="RL4TKGR")
    assert (result.run.cohort, result.served, sum(result.not_served.values())) == ("3", 1, 1)
    assert result.table["beta"].null_count == 0
    with pytest.raises(UserError, match=r"can serve none.*another --model: 'pathsum' or 'recurrence'"):
        forecast(NEW, model="rl4tkgr")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "pathsun"}, "Did you mean 'pathsum'"),
        ({"model": "trees"}, "Add it to the study's 'models'"),
        ({"model": "rl4tkgr", "cohort": "all"}, "only on CG-TKG-3"),
        ({"top": 0}, "1 or more"),
    ],
)
def test_a_wrong_option_names_the_fix(options, message, forecast):
    with pytest.raises(UserError, match=message):
        forecast(NEW, **options)


def test_today_needs_a_model_trained_so_and_damaged_weights_are_refused(output, tmp_path):
    copy, records = shutil.copytree(output, tmp_path / "copy"), write_records(tmp_path / "new.csv", NEW)
    for folder in copy.glob("models/*/*-today"):
        shutil.rmtree(folder)
    with pytest.raises(UserError, match=r"settings: \[forecast, today\]"):
        predict(copy, records, today=True)
    (copy / "models/all/pathsum/seed-0/weights.safetensors").write_bytes(b"")
    with pytest.raises(UserError, match="damaged"):
        predict(copy, records)
