import shutil

import pandas as pd
import pytest

import cgtkg
from cgtkg.assets.commands.copy_release import copy_release
from cgtkg.assets.commands.explain import write_case_page
from cgtkg.assets.stages.declared import QUALITY_REPORT
from cgtkg.schemas.errors import UserError
from support.application import clinic_rows, write_records
from support.weeks import EVERYTHING, GRAPH, again, holding, type_in

GONE = "P0000"
"""The patient with the rare complaint."""


def withdraw(output, *codes):
    (output.parent / "gone.csv").write_text("\n".join(["patient_id", *codes]))
    with (output.parent / "clinic.yaml").open("a") as study:
        study.write("withdrawn: gone.csv\n")


def served(output, tmp_path, **options):
    records = write_records(tmp_path / "new.csv", clinic_rows(2))
    return set(cgtkg.predict(output, records, **options).table["patient_id"].to_pylist())


def test_a_withdrawal_holds_at_once_for_every_edition(signed, tmp_path):
    copy = copy_release(signed, "v1", tmp_path / "copy").folder
    assert served(signed, tmp_path) == {GONE, "P0001"}
    withdraw(signed, GONE)
    for output, release in [
        (signed, None),
        (signed, "last-trained"),
        (signed / "releases/v1", None),
        (copy, None),
    ]:
        assert served(output, tmp_path, release=release) == {"P0001"}
    with pytest.raises(UserError, match="has withdrawn"):
        write_case_page(signed, GONE)
    told = type_in("releases", "--output", signed)
    assert "Release 'v1' still holds 1 withdrawn patient" in told
    assert "The graph in service still holds 1 withdrawn patient" in told
    assert GONE not in told


def test_a_look_alike_is_served_only_if_it_is_another_patient(signed, tmp_path):
    withdraw(signed, GONE.lower())
    assert served(signed, tmp_path) == {"P0001"}
    namesake = [[GONE.lower(), *row[1:]] for row in clinic_rows(1, seed=1)]
    write_records(signed.parent / "records.csv", clinic_rows(100) + namesake)
    again(signed.parent, GRAPH)
    assert served(signed, tmp_path) == {GONE, "P0001"}


def test_nobody_is_served_while_it_is_unknown_who_has_withdrawn(signed, tmp_path):
    withdraw(signed, GONE)
    (signed.parent / "gone.csv").unlink()
    with pytest.raises(UserError, match="which is not there"):
        served(signed, tmp_path)
    (signed.parent / "clinic.yaml").write_text("extends: facts\nwithdrawm: gone.csv")
    with pytest.raises(UserError, match="it says who has withdrawn"):
        served(signed, tmp_path)


def test_a_study_file_that_has_moved_does_not_lose_its_new_list(signed, tmp_path):
    withdraw(signed, GONE)
    for file in ("clinic.yaml", "gone.csv"):
        shutil.move(signed.parent / file, tmp_path)
    records = signed.parent / "records.csv"
    with pytest.raises(UserError, match="since the file has moved"):
        type_in(
            "predict",
            "--study",
            tmp_path / "clinic.yaml",
            "--output",
            signed,
            "--records",
            records,
            "--to",
            tmp_path / "to.csv",
        )


def test_a_copy_on_another_machine_needs_the_list(signed, tmp_path, monkeypatch):
    withdraw(signed, GONE)
    cgtkg.release(again(signed.parent, EVERYTHING), "v2")
    copy = copy_release(signed, "v2", tmp_path / "copy", without_patients=True).folder
    shutil.move(signed.parent / "gone.csv", tmp_path)
    shutil.rmtree(signed.parent)
    with pytest.raises(UserError, match="CGTKG_WITHDRAWN"):
        served(copy, tmp_path)
    monkeypatch.setenv("CGTKG_WITHDRAWN", str(tmp_path / "gone.csv"))
    assert served(copy, tmp_path) == {"P0001"}


def test_a_run_leaves_them_only_where_it_says(signed, tmp_path, capsys):
    pages = [write_case_page(signed, code) for code in (GONE, "P0001")]
    for name in ("week.parquet", "clinic/week.csv", "clinic/week.xlsx"):
        served(signed, tmp_path, to=signed / name)
    others = write_records(tmp_path / "others.csv", clinic_rows(2)[16:])
    cgtkg.predict(signed, others, to=signed / "others.csv")
    pd.DataFrame({"patient_id": [GONE], "note": ["asked"]}).to_csv(signed / "audit" / "notes.csv")
    withdraw(signed, GONE, "NOBODY")
    capsys.readouterr()

    def holders(text):
        return {file if file.endswith("notes.csv") else file.split("/")[0] for file in holding(signed, text)}

    cgtkg.build(output=signed)
    told = capsys.readouterr().err
    assert holders(GONE) == {"releases", "last-trained", "audit/notes.csv"}
    assert holders("Mr Rare") == {"releases", "last-trained", "models"}
    for place in (
        "Release 'v1' still",
        "last-trained/ still",
        "models/all/popularity",
        "audit/notes.csv still",
    ):
        assert place in told
    assert "withdrawn 1, withdrawn codes not found 1" in told
    assert [file.exists() for file in (*pages, signed / "others.csv")] == [False, True, True]
    changes = pd.read_parquet(signed / "audit" / "changes.parquet")
    assert set(zip(changes["patient_id"], changes["change"], strict=True)) == {("(withdrawn 1)", "left")}

    cgtkg.run(output=signed)
    told += capsys.readouterr().err
    assert holders(GONE) | holders("Mr Rare") == {"releases", "audit/notes.csv"}
    assert not holders("NOBODY")
    assert GONE not in told


def test_a_workbook_that_was_put_aside_is_named_and_not_deleted(signed, caplog):
    kept = [signed / folder / "review.xlsx" for folder in ("backup/audit", "audit/old/audit")]
    for file in kept:
        file.parent.mkdir(parents=True)
        pd.DataFrame({"patient_id": [GONE], "note": ["asked"]}).to_excel(file)
    withdraw(signed, GONE)
    again(signed.parent, GRAPH)
    for file in kept:
        assert file.exists()
        assert f"{file.relative_to(signed).as_posix()} still holds" in caplog.text


def test_a_refused_build_says_that_the_graph_still_holds_them(signed, caplog):
    withdraw(signed, GONE)
    write_records(
        signed.parent / "records.csv", [*clinic_rows(20), *[["P1", "no date", "diagnosis", "x"]] * 90]
    )
    again(signed.parent, [QUALITY_REPORT])
    assert "The graph in service still holds 1 withdrawn patient" in caplog.text
    assert not [file for file in holding(signed, GONE) if file.startswith(("audit", "records"))]
