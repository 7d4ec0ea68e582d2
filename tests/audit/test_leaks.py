"""Markers are planted in the records, and then looked for in all that real runs write and print."""

import io
import shutil
import zipfile

import pandas as pd

from cgtkg.pipelines.audit.summary import AUDIT_SUMMARY
from support.application import REPOSITORY, clinic_rows, command, contents, write_study
from support.audit import audited, hospital, page_text, write_hospital

IDENTIFIERS = ["13800138000", "11010519491231002X", "078-05-1120", "someone@example.org"]
NOWHERE = [*IDENTIFIERS, "unnamedmark", "malformedmark", "besidemark", "datemark", "flagmark"]
PRIVATE = ["PT00", "2021-0", "1960-03-17", "rareentitymark", "rarerelationmark", "filemark", "smoker"]


def marked():
    tables = hospital(40)
    visits = tables["visits"]
    for row, identifier in zip(visits, IDENTIFIERS, strict=False):
        row["note"] = f"besidemark 电话{identifier}复诊"
    for row in visits:
        row["remark"] = f"unnamedmark {IDENTIFIERS[0]}"
    visits[4]["smoker"] = "flagmark"
    visits[5]["smoker"] = "yes"  # The column's name is now a rare entity's.
    visits.append(visits[8] | {"visit": "V9", "start": "datemark"})
    visits.append(visits[12] | {"note": f"malformedmark {IDENTIFIERS[1]}", "surplus": IDENTIFIERS[3]})
    tables["other"][20]["entity"] = "rareentitymark"
    tables["other"][21]["relation"] = "rarerelationmark"
    tables["other"][22]["id"] = IDENTIFIERS[0]
    return tables


def words_in(name, content):
    if name.endswith(".parquet"):
        return pd.read_parquet(io.BytesIO(content)).to_csv()
    if content.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(content))
        content = b"".join(map(archive.read, archive.namelist()))
    return content.decode("utf-8", errors="replace")


def found(markers, texts):
    return {
        (marker, name) for name, text in texts.items() for marker in markers if marker.lower() in text.lower()
    }


def materialize(folder, tables, keys, succeeds):
    """What it printed, once that and every file have been searched."""
    write_hospital(folder, tables, f"models: [recurrence]\n{keys}")
    (folder / "export" / "other").mkdir(exist_ok=True)
    (folder / "export" / "other.csv").replace(folder / "export" / "other" / "filemark.csv")
    env = {"DAGSTER_MODULE_NAME": "cgtkg.assets.definitions", "CGTKG_STUDY": "hospital.yaml"}
    arguments = ("asset", "materialize", "--select", "cgtkg_splits+")
    printed = command("dagster", *arguments, cwd=folder, env=env, succeeds=succeeds)

    written = {name: words_in(name, content) for name, content in contents(folder, "output").items()}
    written["console"] = printed
    private = {name for name in written if name.startswith("output/") and "/reports/" not in name}
    passed_on = {name: written[name] for name in written if name not in private or "/.dagster/" in name}
    assert any("no_identifier" in text for name, text in passed_on.items() if "/.dagster/" in name)
    assert found(NOWHERE, written) == set()
    assert found(PRIVATE, passed_on) == set()
    # The search does see into every kind of file.
    assert {name.rpartition(".")[2] for _, name in found(PRIVATE, written)} >= {"parquet", "xlsx", "json"}
    assert not any((folder / name).stat().st_mode & 0o077 for name in private)
    return printed


def test_no_marker_leaves_its_place_in_a_stopped_a_good_or_a_failed_run(tmp_path):
    shutil.copy(REPOSITORY / "dagster.yaml", tmp_path)
    output, tables = tmp_path / "output" / "hospital", marked()

    printed = materialize(tmp_path, tables, "quarantine_limit: 1%", succeeds=False)
    assert "check quarantine_within_limit fails for 7 of 162 in 'visits'" in printed
    assert "Not fit to train on" in (output / "reports" / "quality.html").read_text(encoding="utf-8")
    assert not (output / "models").exists()

    assert "Fit to train on, with warnings" in materialize(tmp_path, tables, "", succeeds=True)
    assert (output / "reports" / "evaluation.html").is_file()

    for number, row in enumerate(tables["patients"]):
        row["id"] = str(int(IDENTIFIERS[0]) + number)
    assert "are phone numbers" in materialize(tmp_path, tables, "", succeeds=False)


def test_a_name_is_shown_from_eleven_patients_however_many_facts_it_has(tmp_path):
    rows = clinic_rows(140)
    # Patients 64 apart fall on the same bit of the quick count.
    eleven = {f"P{number:04}" for number in (0, 1, 2, 3, 64, 65, 66, 67, 128, 129, 130)}
    for patient, day in {tuple(row[:2]) for row in rows if row[0] in eleven}:
        rows += [[patient, day, "sign", "of eleven"], [patient, day, "elevenfold", "16 Jul 1999"]]
        if patient != "P0000":
            rows += [[patient, day, "sign", "of-eleven"], [patient, day, "tenfold", "x"]]
    workspace = audited(write_study(tmp_path, "cohorts: [4]", rows))
    for text in (page_text(workspace), (workspace.output / AUDIT_SUMMARY).read_text(encoding="utf-8")):
        assert all(name in text for name in ("of eleven", "elevenfold", "(not named: under 11 patients)"))
        assert not any(name in text for name in ("of-eleven", "tenfold", "1999"))


def test_a_column_that_is_named_after_a_day_is_not_named(tmp_path, without_figures):
    (tmp_path / "visits.csv").write_text("id,n,dx,dx 3/14/21\n" + "".join(f"{n},1,a,b\n" for n in range(30)))
    study = tmp_path / "study.yaml"
    facts = "{diagnosis: {code: [dx, dx 3/14/21]}}"
    study.write_text(
        f"input: visits.csv\nsources: {{a: {{patient_id: id, visit_number: n, facts: {facts}}}}}"
    )
    table = page_text(audited(study), "empty-cells")
    assert table.count("diagnosis") == 2
    assert "3/14" not in table


def test_the_mimic_4_demo_balances_and_loses_no_cell_to_the_scan(reference_data, tmp_path):
    output = audited("mimic", tmp_path / "out", reference_data / "mimic4-demo", page=False).output
    checks = pd.read_parquet(output / "audit" / "checks.parquet").set_index("check")
    assert checks.loc["no_identifier", "failed"] == 0 < checks.loc["no_identifier", "total"]
    assert "fail" not in set(checks["status"])
