"""A split or model folder holds no text of a patient outside its cohort, and serves as if it did."""

import io
import shutil

import pandas as pd
import pytest

from cgtkg.assets.commands.evaluate import evaluate
from cgtkg.assets.commands.explain import write_case_page
from cgtkg.assets.commands.predict import predict
from cgtkg.assets.stages.declared import QUADRUPLES
from cgtkg.assets.workspace import Workspace
from cgtkg.model.codes import code_parents
from cgtkg.model.vocabulary import Vocabulary
from cgtkg.schemas.errors import UserError
from cgtkg.schemas.tables.graph import ENTITIES, RELATIONS
from support.application import built_splits, clinic_rows, contents, make, trained_output, write_records

KEYS = """
cohorts: [4]
at_least: true
targets: all
models: [recurrence, pathsum]
training: {pathsum: {epochs: 1, fewest_steps: 1}}
"""
OUTSIDER = [
    ["outsider", "2020-01-01", "diagnosis", "250.00 secret words"],
    ["outsider", "2020-01-01", "a secret relation", "secret value"],
    ["outsider", "2020-01-01", "no_secret", "secret absence"],
]
CUT_OFF = ["P0000", "2030-01-01", "diagnosis", "secret of a fifth visit"]
INSIDERS = clinic_rows(24)
ROWS = [*INSIDERS, [*INSIDERS[0][:3], "250.13"], *OUTSIDER, CUT_OFF]


@pytest.fixture(scope="module")
def output(tmp_path_factory):
    return trained_output(tmp_path_factory.mktemp("outsiders"), KEYS, ROWS)


def forecast(output, tmp_path):
    return predict(output, write_records(tmp_path / "new.csv", OUTSIDER), model="recurrence", top=99)


def test_no_file_holds_their_words(output):
    texts = [
        pd.read_parquet(io.BytesIO(content)).to_csv().encode() if name.endswith(".parquet") else content
        for name, content in contents(output, "splits", "models").items()
    ]
    assert sum(b"250.13" in text for text in texts) == 3
    assert not any(b"secret" in text or b"250.00" in text for text in texts)


def test_a_model_is_given_what_it_would_read_from_all_the_names(output):
    masked = Vocabulary.of_run(output / "models/4/pathsum/seed-0")
    named = Vocabulary(ENTITIES.read(output), RELATIONS.read(output), masked.cohort, None)
    assert masked.entities["entity_id"] == named.entities["entity_id"]
    assert (masked.type_ranges, masked.answer_type) == (named.type_ranges, named.answer_type)
    assert masked.targets == list(range(named.relation_count))
    assert masked.absences().tolist() == named.absences().tolist()
    assert code_parents(masked).tolist() == code_parents(named).tolist()
    names = named.entities["name"].to_pylist()
    assert names[code_parents(masked)[names.index("250.13"), 0]] == "250.00 secret words"


def test_predict_and_explain_match_and_name_them(output, tmp_path):
    result = forecast(output, tmp_path)
    firsts = result.table.to_pandas().query("rank == 1").set_index("relation")
    assert firsts.entity["diagnosis"] == "250.00 secret words"
    assert firsts.evidence["a_secret_relation"] == "a_secret_relation: secret value (visit 1)"
    assert "new to the model" not in result.summary()
    page = write_case_page(output, "outsider", model="recurrence").read_text(encoding="utf-8")
    assert all(row[3] in page for row in OUTSIDER)


def test_evaluate_knows_their_entities(output, tmp_path, caplog):
    twice = [[f"new {n}", day, *OUTSIDER[0][2:]] for n in range(2) for day in ("2020-01-01", "2020-02-01")]
    metrics = evaluate(output, write_records(tmp_path / "new.csv", twice), model="recurrence")
    assert set(metrics["mrr"].to_pylist()) == {1}
    assert "never saw" not in caplog.text


def test_a_newer_graph_leaves_every_name_as_it_was(output, tmp_path):
    folder = shutil.copytree(output.parent, tmp_path / "copy")
    write_records(
        folder / "records.csv", [*ROWS, ["newcomer", "2020-01-01", "diagnosis", "100 shifts every id"]]
    )
    memory = folder / "out" / "study.json"
    memory.write_text(memory.read_text("utf-8").replace(str(output.parent), str(folder)), "utf-8")
    make(Workspace.open(folder / "clinic.yaml", None, folder / "out"), QUADRUPLES)
    result = forecast(folder / "out", tmp_path)
    diagnoses = set(result.table.to_pandas().query("relation == 'diagnosis'").entity)
    assert diagnoses == {row[3] for row in ROWS if row[2] == "diagnosis"}


def test_a_mistyped_target_gets_no_hint_from_one_patients_cell(tmp_path):
    with pytest.raises(UserError, match="no fact of that relation") as refusal:
        built_splits(tmp_path, "cohorts: [4]\ntargets: [a_relation]", ROWS)
    assert "secret" not in str(refusal.value)
