"""A workbook tells nothing of the visits that it does not show, and its verdicts still follow their own."""

import csv
import json
import shutil
import stat
from datetime import datetime, timedelta

import openpyxl
import pytest

from cgtkg.pipelines.review.decisions import read_decisions
from cgtkg.pipelines.review.keeping import take_in
from cgtkg.pipelines.review.sealing import SECRET_FILE, Seal, keep_secrets, known_secrets
from cgtkg.pipelines.review.sightings import Charts, digest
from cgtkg.schemas.errors import UserError
from cgtkg.schemas.study.study import Study
from cgtkg.schemas.tables.decisions import SUBJECTS, DecisionLog, Fact
from support.application import contents
from support.audit import audited, fill_in, offenders, page_text, sheet_rows
from support.graphs import named_facts

pytestmark = pytest.mark.usefixtures("without_figures")
VISITS = {"2021-01-13": "fever", "2021-02-13": "nausea", "2021-03-13": "rash"}
CORRECTED = {"2021-01-13": "fever", "2021-03-13": "rash", "2021-04-13": "nausea"}
SECRET = "0123456789abcdef" * 4
SEEN = Fact("P", None, 1.0, "sign", "a", "0/bf2414-d50f17/9603eb/e315e8")


def build(folder, visits):
    """Two patients with the same visits, of which each has a cough and one other symptom."""
    rows = [
        (code, day, "symptom", one) for code in "PQ" for day, own in visits.items() for one in ("cough", own)
    ]
    folder.mkdir(exist_ok=True)
    with (folder / "records.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("patient_id", "visit_date", "relation", "entity"), *rows])
    (folder / "study.yaml").write_text("extends: facts\ninput: records.csv\ncohorts: [all]")
    return audited(folder / "study.yaml")


def reject_second_cough(review):
    def is_meant(row):
        return (row["patient_id"], row["visit"], row["entity"]) == ("P", 2, "cough")

    fill_in(review, "facts", "verdict", lambda row: "wrong" * is_meant(row))


def coughs(workspace):
    return sorted(fact[1] for fact in named_facts(workspace.output) if (fact[0], fact[3]) == ("P", "cough"))


def test_no_workbook_confirms_a_right_guess_at_a_date_or_a_cell(tmp_path):
    output = build(tmp_path, VISITS).output
    reject_second_cough(output / "audit/review.xlsx")
    build(tmp_path, VISITS)
    later = VISITS | {"2021-02-14": "itch"}
    del later["2021-02-13"]
    build(tmp_path, later)
    states = [row["state"] for row in sheet_rows(output / "audit/worklist.xlsx", "decisions")]
    assert states == ["held back", "matches no fact"]

    guesses = [digest(datetime.fromisoformat(day)) for day in VISITS]
    guesses += [digest(*sorted(map(digest, ("cough", own)))) for own in VISITS.values()]
    log = (tmp_path / "study.decisions").read_text()
    assert all(guess in log for guess in guesses)  # They are the right guesses.
    for workbook in ("review", "review-2", "worklist"):
        sheets = openpyxl.load_workbook(output / f"audit/{workbook}.xlsx")
        text = " ".join(str(cell) for sheet in sheets for row in sheet.values for cell in row)
        assert [guess for guess in guesses if guess in text] == []
        assert not any(secret in text for secret in json.loads(log)["secrets"])


def test_a_verdict_follows_a_date_that_is_corrected_while_the_output_folder_is_gone(tmp_path):
    output = build(tmp_path / "first", VISITS).output
    reject_second_cough(review := shutil.move(output / "audit/review.xlsx", tmp_path / "review.xlsx"))
    assert stat.S_IMODE((tmp_path / "first" / SECRET_FILE).stat().st_mode) == 0o600
    shutil.rmtree(output)
    (output / "audit").mkdir(parents=True)
    shutil.copy(review, output / "audit/back.xlsx")
    workspace = build(tmp_path / "first", CORRECTED)
    assert coughs(workspace) == [1, 2]
    assert not {"verdicts_apply", "rejected_facts_are_found"} & set(offenders(workspace))

    # The log alone is moved. It opens the same workbook, saved again, and gives the same graph.
    (moved := tmp_path / "moved").mkdir()
    shutil.copy(tmp_path / "first/study.decisions", moved)
    build(moved, CORRECTED)
    fill_in(review, "facts", "comment", lambda row: "saved again")
    shutil.copy(review, moved / "out/audit/back.xlsx")
    assert contents(build(moved, CORRECTED).output, "graph", "terms") == contents(output, "graph", "terms")
    log = DecisionLog.read(moved / "study.decisions")
    assert (len(log.workbooks), len(log.rounds)) == (2, 1)


def test_without_its_secret_a_verdict_applies_by_date_and_the_build_says_so(tmp_path, caplog):
    review = build(tmp_path / "first", VISITS).output / "audit/review.xlsx"
    reject_second_cough(review)
    shutil.copy(review, build(tmp_path / "other", VISITS).output / "audit/back.xlsx")
    assert coughs(workspace := build(tmp_path / "other", VISITS)) == [1, 3]
    assert f"without their workbook's {SECRET_FILE} : 1." in page_text(workspace)
    assert (
        f"back.xlsx: keys that are altered, or sealed with a {SECRET_FILE} that is not here: 1."
        in caplog.text
    )


def test_a_seal_does_not_count_the_visits_and_opens_only_as_it_was_made():
    def fact(visits):
        start = datetime(2021, 1, 1)
        charts = Charts((at, "P", start + timedelta(at), None, "a", "sign", "a") for at in range(visits))
        return charts.fact(charts.visits[visits // 2], ("sign", "a"), "a")

    facts = [fact(1), fact(300)]
    sealed = [SUBJECTS.validate_json(Seal([SECRET]).key(one)) for one in facts]
    assert len(sealed[0].seen) == len(sealed[1].seen)
    assert [Seal(["f" * 64, SECRET]).opened(one) for one in sealed] == facts
    for altered in (sealed[0]._replace(code="Q"), sealed[0]._replace(seen=sealed[0].seen[:-3])):
        assert Seal([SECRET]).opened(altered) == altered._replace(seen="")


def hand_back(folder, name, *rows):
    """The verdicts in force once these rows of key, verdict and round are taken in."""
    (folder / "out/audit").mkdir(parents=True, exist_ok=True)
    with (folder / "out/audit" / name).open("w", newline="") as file:
        csv.writer(file).writerows([("fact_key", "verdict", "round"), *rows])
    take_in(study := Study(name="study", decisions=folder / "study.decisions"), folder / "out")
    return read_decisions(study).verdicts


def test_a_secret_that_turns_up_neither_undoes_a_withdrawal_nor_outweighs_a_correction(tmp_path):
    first, second = (Seal([SECRET]).key(SEEN._replace(name=name)) for name in "ab")
    hand_back(tmp_path, "review.csv", (first, "wrong", 1), (second, "wrong", 1))
    hand_back(tmp_path, "worklist.csv", (SEEN.unseen.key, "withdraw", 2))
    (tmp_path / SECRET_FILE).write_text(SECRET)
    verdicts = hand_back(tmp_path, "review.csv", (first, "wrong", 1), (second, "correct", 1))
    assert [(fact.name, verdict) for fact, verdict in verdicts.items()] == [("b", "correct")]


def test_a_workbook_in_libreoffices_own_format_is_not_passed_over(tmp_path):
    with pytest.raises(UserError, match=r"review\.ods .* Save it as \.xlsx"):
        hand_back(tmp_path, "review.ods")


@pytest.mark.parametrize("notes", ["", "who,when\nward 3,Monday\n"])
def test_a_stewards_own_csv_beside_the_workbooks_stops_nothing(tmp_path, notes):
    (tmp_path / "out/audit").mkdir(parents=True)
    (tmp_path / "out/audit/notes.csv").write_text(notes)
    assert hand_back(tmp_path, "review.csv", (SEEN.key, "wrong", 1)) == {SEEN: "wrong"}


def test_a_withdrawal_needs_no_secret(tmp_path):
    assert hand_back(tmp_path, "review.csv", (SEEN.key, "wrong", 1)) == {SEEN: "wrong"}
    assert hand_back(tmp_path, "worklist.csv", (Seal([SECRET]).key(SEEN), "withdraw", 2)) == {}


def test_a_copy_without_hidden_files_goes_on_with_the_secret_of_its_log(tmp_path):
    DecisionLog(secrets=[SECRET]).write(tmp_path / "log")
    take_in(study := Study(name="test", decisions=tmp_path / "log"), tmp_path / "out")
    assert known_secrets(study, tmp_path / "out") == [SECRET]


def test_no_workbook_is_handed_out_under_a_secret_that_is_lost(tmp_path):
    output = build(tmp_path, VISITS).output
    for folder in (tmp_path, output):
        (folder / SECRET_FILE).unlink()
    seal = Seal(known_secrets(build(tmp_path, VISITS).study, output))
    keys = [row["fact_key"] for row in sheet_rows(output / "audit/review.xlsx", "facts")]
    assert {bool(seal.opened(SUBJECTS.validate_json(key)).seen) for key in keys} == {True}


@pytest.mark.parametrize("obstacle", ["cannot be written", "cannot be read"])
def test_the_secret_goes_beside_the_output_where_the_studys_folder_will_not_do(tmp_path, obstacle):
    # Whoever runs the tests may be root, whom no mode keeps out.
    if obstacle == "cannot be written":
        (tmp_path / "project").touch()
    else:
        (tmp_path / "project" / SECRET_FILE).mkdir(parents=True)
    study, output = Study(name="test", decisions=tmp_path / "project/log"), tmp_path / "results/out"
    keep_secrets(study, output)
    (secret,) = known_secrets(study, output)
    shutil.rmtree(output)
    keep_secrets(study, output)
    assert known_secrets(study, output) == [secret]


def test_a_study_that_moves_takes_the_output_folders_secret(tmp_path):
    first, moved = (Study(name="test", decisions=tmp_path / name / "log") for name in ("first", "moved"))
    output = tmp_path / "results/out"
    keep_secrets(first, output)
    keep_secrets(moved, output)
    shutil.rmtree(output)
    assert known_secrets(moved, output) == known_secrets(first, output) != []


def test_a_sealed_key_has_nothing_that_a_spreadsheet_takes_for_an_escape():
    seal = Seal(["ab" * 32])
    fact = Fact("P7", None, 1, "symptom", "cough", "0/920a54-4ec9a4/1bad8a/0174ea")
    sealed = SUBJECTS.validate_json(seal.key(fact))
    assert "." in sealed.seen
    assert "_" not in sealed.seen
    assert seal.opened(sealed) == fact
