import pytest

import cgtkg
from cgtkg.assets.commands.copy_release import copy_release
from cgtkg.assets.commands.verify import verify_release
from cgtkg.schemas.errors import UserError
from support.application import clinic_rows, write_records, write_study
from support.weeks import EVERYTHING, STUDY, again, holding, type_in

SERVING = ("pathsum", "recurrence", "retain", "trans", "trees")
KEYS = """
cohorts: [4]
models: [pathsum, retain, trans, trees, transe]
synonyms: synonyms.csv
training:
  pathsum: {epochs: 1, fewest_steps: 2, margin: 0}
  retain: {epochs: 1}
  trans: {epochs: 1}
  transe: {epochs: 1}
"""
RARE = ("Mr Rare", "rare_relation", "rare thing", "born 3 May 1961")


@pytest.fixture(scope="module")
def output(tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("clinic"), clinic_rows(40)
    rows += [[*rows[0][:2], "symptom", "bit by Mr Rare"], [*rows[0][:2], "rare_relation", "rare thing"]]
    rows += [[*row[:2], "symptom", "born 3 May 1961"] for row in rows[::16]]
    merges = (
        "relation,spelling,merge_into\nsymptom,bit by Mr Rare,bitten by Mr Rare\ndiagnosis,d6,disease 6\n"
    )
    (folder / "synonyms.csv").write_text(merges)
    write_study(folder, KEYS, rows)
    return cgtkg.release(again(folder, EVERYTHING), "v1").folder.parents[1]


@pytest.fixture(scope="module")
def copy(output):
    type_in("copy-release", "v1", "--to", output.parent / "copy", "--without-patients", "--output", output)
    return output.parent / "copy"


def test_it_has_no_code_fact_rank_or_rare_name(output, copy):
    for text in ("P00", *RARE):
        assert holding(output / "releases", text)
        assert not holding(copy, text)
    tables = {path.stem for path in copy.rglob("*.parquet")}
    assert not tables & {"quadruples", "train", "visits", "ranks", "top", "betas", "rejected_facts"}
    assert {path.name for path in (copy / "models" / "4").iterdir()} == set(SERVING)
    assert verify_release(copy, None)


@pytest.mark.parametrize("model", SERVING)
def test_it_serves_as_the_release_does(output, copy, tmp_path, model):
    # The lasting diseases and their drugs are too rare in this clinic to be named.
    rows = [[f"N{who}", *rest] for who, *rest in clinic_rows(2, seed=1)[1::2]]
    records = write_records(tmp_path / "new.csv", [*rows, [*rows[0][:2], "diagnosis", "d6"]])
    whole, cut = (cgtkg.predict(one, records, model=model).table.to_pandas() for one in (output, copy))
    named = ~cut["entity"].str.startswith("(unnamed")
    assert named.mean() > 0.3
    assert cut["entity"][named].equals(whole["entity"][named])
    assert cut["probability"].equals(whole["probability"])


def test_it_can_be_scored_elsewhere_and_says_what_it_cannot_do(copy, tmp_path):
    records = write_records(tmp_path / "other.csv", clinic_rows(12, seed=1))
    metrics = cgtkg.evaluate(copy, records, to=tmp_path / "scores", model="trees")
    assert set(metrics["model"]) == {"trees", "recurrence"}
    for command in (["explain", "P0000"], ["drivers", "disease 6"]):
        with pytest.raises(UserError, match="no patient"):
            type_in(*command, "--output", copy)


def test_rare_names_can_be_kept(output, tmp_path):
    kept = copy_release(output, "v1", tmp_path / "kept", without_patients=True, keep_rare_names=True).folder
    assert holding(kept, "Mr Rare")
    assert not holding(kept, "P00")
    records = output.parent / "records.csv"
    assert (
        cgtkg.predict(kept, records, model="trees").table
        == cgtkg.predict(output, records, model="trees", alone=True).table
    )
    assert "an earlier visit, an allergy or a death counts only" in cgtkg.predict(kept, records).summary()


def test_a_copy_replaces_nothing_and_lies_in_no_output(output, copy):
    for to, why in [(copy, "exists already"), (output / "releases" / "v2", "inside the output folder")]:
        with pytest.raises(UserError, match=why):
            copy_release(output, "v1", to)


def test_a_study_that_names_patients_is_not_copied(tmp_path):
    write_study(tmp_path, STUDY + "sources: {facts: {unless: {patient_id: [P0001]}}}", clinic_rows(100))
    cgtkg.release(again(tmp_path, EVERYTHING), "v1")
    with pytest.raises(UserError, match="filtered by its ids"):
        copy_release(tmp_path / "out", "v1", tmp_path / "copy", without_patients=True)
    assert not (tmp_path / "copy").exists()
