import html
import re
import stat
from collections import Counter

import pytest

from cgtkg.assets.commands.explain import write_case_page
from cgtkg.assets.commands.predict import predict
from cgtkg.schemas.errors import UserError
from support.application import clinic_rows, trained_output, write_records


def text_of(page):
    body = re.sub(r"<(style|svg).*?</\1>", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", body)).split())


def test_the_page_shows_walks_through_other_patients_and_never_their_codes(output, rows):
    visits = Counter(code for code, _ in {(row[0], row[1]) for row in rows})
    patient = max(code for code, count in visits.items() if count == 3)
    page = write_case_page(output, patient.upper())
    text = text_of(page)
    for expected in ("no medical advice", "rl4tkgr on CG-TKG-3 (forecast", "(today", "Rank at beta 0"):
        assert expected in text
    assert "Paths from the patient" in text
    for expected in ("another patient", "recorded", "Visit 4, still to come", "held out of training"):
        assert expected in text
    assert set(re.findall(r"\bp0\d{3}\b", text)) == {patient}
    assert "患者" not in page.read_text(encoding="utf-8")


def test_any_code_gives_a_private_page_under_cases_and_stays_text(output):
    page = write_case_page(output, "../<b>患者</b>", model="recurrence")
    assert re.fullmatch(r"cases/case-\w{12}\.html", page.relative_to(output).as_posix(), re.ASCII)
    assert stat.S_IMODE(page.stat().st_mode) == 0o600
    assert "Patient ../&lt;b&gt;患者" in page.read_text(encoding="utf-8")


def test_a_model_that_gives_no_paths_has_no_column_for_them(tmp_path):
    output = trained_output(
        tmp_path, "cohorts: [4]\nmodels: transe\ntraining: {transe: {epochs: 1}}", clinic_rows(30)
    )
    text = text_of(write_case_page(output, "P0001", model="transe"))
    assert "Back-test on visit 4" in text
    assert "Paths from the patient" not in text


def test_an_unknown_code_is_not_repeated(output):
    with pytest.raises(UserError, match="No patient") as refusal:
        write_case_page(output, "X-4711")
    assert "4711" not in str(refusal.value)


def test_the_papers_patient_a_from_two_visits_and_the_thirds_symptoms(tmp_path):
    """The course that Qu et al. describe, among synthetic patients with other complaints and medicines."""
    lasting = ["abdominal distension", "poor belching", "phlegm in the pharynx"]
    courses = {
        "chronic gastritis": (lasting, "Zhizhu Kuanzhong capsules"),
        "reflux oesophagitis": (["heartburn", "acid regurgitation"], "omeprazole"),
        "functional constipation": (["dry stools", "straining"], "lactulose"),
    }

    def visit(patient, number, diagnosis, symptoms, medicines):
        facts = [
            ("diagnosis", diagnosis),
            *(("symptom", s) for s in symptoms),
            *(("medication", m) for m in medicines),
        ]
        return [[patient, f"2021-0{number}-15", *fact] for fact in facts]

    rows = []
    for patient in range(45):
        for number in (1, 2, 3):
            diagnosis = list(courses)[(patient + (patient % 5 == number)) % 3]
            symptoms, medicine = courses[diagnosis]
            rows += visit(f"S{patient}", number, diagnosis, symptoms, [medicine])
    both = ["Zhizhu Kuanzhong capsules", "Qingyan tablets"]
    a = visit("A", 1, "chronic gastritis", [*lasting, "stomach pain", "foreign body sensation"], both)
    a += visit("A", 2, "chronic gastritis", [*lasting, "foreign body sensation"], both)
    a += visit("A", 3, "chronic gastritis", [*lasting, "loose stools"], both[:1])
    study = """
cohorts: [3]
models: [pathsum, rl4tkgr]
settings: [today]
training: {pathsum: {epochs: 2}, rl4tkgr: {batch_size: 32, epochs: 6}}
"""
    output = trained_output(tmp_path, study, rows + a)
    in_progress = [row for row in a if row[1] < "2021-03" or row[2] == "symptom"]
    records = write_records(tmp_path / "a.csv", in_progress)
    for model in ("pathsum", "rl4tkgr"):
        firsts = predict(output, records, top=1, model=model, today=True).table
        assert firsts["entity"].to_pylist() == ["chronic gastritis", "Zhizhu Kuanzhong capsules"]
        assert all(firsts["evidence"].to_pylist())
    assert re.search(
        r"chronic gastritis recorded 1\b", text_of(write_case_page(output, "A", model="rl4tkgr"))
    )
