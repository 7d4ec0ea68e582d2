"""New rows, joined to the folder's history, must give what the whole record gives when it is read alone."""

import csv
import random
import shutil
from datetime import date, timedelta

import pyarrow.parquet as pq
import pytest

from cgtkg.assets.commands.predict import predict
from cgtkg.assets.edition import Edition
from cgtkg.assets.serving.reading import read_records
from cgtkg.assets.stages.declared import MODELS, PLANS, SPLIT_CHECKS
from cgtkg.assets.workspace import Workspace
from cgtkg.schemas.errors import UserError
from cgtkg.schemas.tables import graph
from support.application import contents, make
from support.records import Built
from support.tables import write_workbook

HEADERS = {
    "patients": ["id", "sex", "born", "died"],
    "visits": ["id", "visit", "day", "end", "codes", "complaint", "prescription"],
    "labs": ["id", "taken", "test", "result", "range"],
    "procedures": ["visit", "procedure"],
    "orders": ["id", "visit", "order", "drug", "changed", "status"],
    "titles": ["code", "title"],
}
STUDY = """
input: export
cohorts: [all]
models: [recurrence]
synonyms: synonyms.csv
quarantine_limit: 0.3
train_unscored: true
sources:
  patients: {file: "patients*", patient_id: id, sex: sex, birth: born, death: died}
  visits:
    file: "visits*"
    patient_id: id
    visit_id: visit
    visit_date: day
    visit_end: end
    corrections: {latest: file}
    facts:
      diagnosis: {list: codes, lookup: {file: titles, code: code, name: title}}
      symptom: {text: complaint}
      medication: {text: prescription}
  labs:
    file: "labs*"
    patient_id: id
    time: taken
    attach: {to: previous, within_days: 7}
    facts: {lab_result: {measurement: result, name: test, range: range}}
  procedures: {file: "procedures*", visit_id: visit, facts: {procedure: {code: procedure}}}
  orders:
    file: "orders*"
    patient_id: id
    visit_id: visit
    corrections: {latest: changed, key: order, cancel: {status: void}}
    facts: {medication: {code: drug}}
"""
HERBS = ["黄芪", "党参", "白术", "茯苓", "陈皮", "柴胡"]
PRESCRIPTIONS = ["守上方", "上方去黄芪加党参", "黄芪30g 白术10g", "茯苓15g 陈皮6g 柴胡9g", "黄芪20g 柴胡9g"]
COMPLAINTS = ["胃痛，无反酸", "腹胀、嗳气", "烧心", "电话13800138000复诊", ""]


def visit_rows(chance, patient, number, day, *, first=False):
    """One visit's rows, as (table, cells)."""
    visit = f"{patient}-{number}"
    codes = ";".join(chance.sample(["01", "1", "02", "03", "04", "05"], 2))
    prescription = chance.choice(PRESCRIPTIONS[2:] if first else PRESCRIPTIONS)
    end = day + timedelta(chance.choice([0, 0, 3]))
    days = (f"{one:%d/%m/%Y}" for one in (day, end))
    taken = f"{day + timedelta(chance.choice([0, 2, 6]))} 09:30:00"
    return [
        ("visits", [patient, visit, *days, codes, chance.choice(COMPLAINTS), prescription]),
        ("labs", [patient, taken, "HGB", chance.choice([100, 125, 170]), "男130-175 女115-150"]),
        ("procedures", [visit, chance.choice(["gastroscopy", "biopsy"])]),
        ("orders", [patient, visit, f"o{number}", chance.choice(HERBS), f"{day} 10:00:00", ""]),
    ]


def last_day(patient):
    return date(2020, 3, 1) + timedelta(int(patient))


def first_export():
    chance, rows = random.Random(0), []
    for number in range(70):
        patient = f"{number + 1:03}"
        rows.append(("patients", [patient, chance.choice("男女"), chance.randrange(1940, 2000), ""]))
        for visit in range(3):
            day = last_day(patient) - timedelta(25 * (2 - visit))
            rows += visit_rows(chance, patient, visit, day, first=not visit)
    return rows


def later_week(chance, earlier):
    """Rows of a dozen known patients and a new one, of every kind that a later export has."""
    rows = visit_rows(chance, "900", 0, date(2020, 7, 1), first=True)
    for patient in (f"{number:03}" for number in chance.sample(range(1, 71), 12)):
        day, visit = last_day(patient), f"{patient}-2"
        recorded = next(cells for table, cells in earlier if table == "visits" and cells[1] == visit)
        kinds = [
            visit_rows(chance, patient, 3, day + timedelta(20)),
            visit_rows(chance, patient, 4, day - timedelta(12)),  # Before the last known visit.
            [(table, cells) for table, cells in earlier if visit in cells],  # An overlap.
            [("visits", [*recorded[:4], "05", "烧心", "守上方"])],  # A correction.
            [("procedures", [visit, "biopsy"])],  # It goes on, in a table without patients.
            [("labs", [patient, f"{day + timedelta(5)} 08:00:00", "HGB", 120, "男130-175 女115-150"])],
            [("orders", [patient, visit, "o2", "茯苓", f"{day + timedelta(chance.choice([-1, 1]))}", ""])],
            [("orders", [patient, visit, "o2", "", f"{day + timedelta(2)}", "void"])],
        ]
        rows += [row for kind in chance.sample(kinds, chance.randint(1, 3)) for row in kind]
    return rows


def write_export(folder, rows, suffix=""):
    folder.mkdir(exist_ok=True)
    for name in {table for table, _ in rows}:
        with (folder / f"{name}{suffix}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([HEADERS[name], *(cells for table, cells in rows if table == name)])
    return folder


def build(folder, *stages):
    return make(Workspace.open(folder / "clinic.yaml", None, folder / "out"), SPLIT_CHECKS, PLANS, *stages)


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    """Trained, and then built again with two diagnoses merged and another title for a third."""
    folder = tmp_path_factory.mktemp("weeks")
    titles = [("titles", [code, f"disease {code}"]) for code in ("01", "1", "02", "03", "04", "05")]
    write_export(write_export(folder / "export", first_export(), "-1"), titles)
    (folder / "clinic.yaml").write_text(STUDY, encoding="utf-8")
    (folder / "synonyms.csv").write_text("relation,spelling,merge_into\ndiagnosis,disease 04,disease 03\n")
    build(folder, *MODELS)
    (folder / "synonyms.csv").write_text("relation,spelling,merge_into\ndiagnosis,disease 01,disease 02\n")
    write_export(folder / "export", [*titles[:-1], ("titles", ["05", "renamed"])])
    build(folder)
    return folder


def graph_of(output, records, scratch, **options):
    """Each served patient's sex, visits and facts, by name."""
    scratch.mkdir()
    reading = read_records(Edition.open(output), records, scratch, **options)
    built = Built(scratch, {})
    return {
        code: (
            [built.patients[code][column] for column in ("sex", "order_is_sure")],
            [built.visits(code, column) for column in ("day", "age", "days_since_previous")],
            built.history(code),
            {fact for fact in built.facts(graph.LATE_QUADRUPLES) if fact[0] == code},
        )
        for code in reading.asked["code"].to_pylist()
    }


def rows_of(forecast, patients):
    return [row for row in forecast.sheet.to_pylist() if row["patient_id"] in patients]


@pytest.mark.parametrize("seed", range(2))
def test_new_rows_give_the_graph_and_the_forecast_of_the_whole_record(seed, clinic, tmp_path):
    earlier, output = first_export(), clinic / "out"
    new = later_week(random.Random(seed), earlier)
    week = write_export(tmp_path / "week", new)
    whole = write_export(write_export(tmp_path / "whole", earlier, "-1"), new, "-2")

    joined = graph_of(output, week, tmp_path / "joined")
    expected = graph_of(output, whole, tmp_path / "alone", alone=True)
    assert len(joined) == 13
    assert joined == {code: expected[code] for code in joined}

    forecast = predict(output, week)
    assert (forecast.served, forecast.known, forecast.not_served) == (13, 12, {})
    assert "lack these tables, which the history gave: patients" in forecast.summary()
    assert forecast.sheet.to_pylist() == rows_of(predict(output, whole, alone=not seed), joined)


def test_a_list_of_patients_needs_no_records_and_is_read_in_the_models_terms(clinic, tmp_path):
    (listed := tmp_path / "next.csv").write_text("name,ID\nx,007\ny,012\nz,012\nz,5\nz,nobody\n")
    before = contents(clinic / "out", ".")
    forecast = predict(clinic / "out", patients=listed)
    assert contents(clinic / "out", ".") == before
    assert "older than the latest build" in forecast.summary()
    reasons = {row["patient_id"]: row["reason"] for row in forecast.left_out.to_pylist()}
    assert list(reasons) == ["5", "nobody"]
    assert "other leading zeros" in reasons["5"]
    whole = write_export(tmp_path / "whole", first_export())
    assert forecast.sheet.to_pylist() == rows_of(predict(clinic / "out", whole, alone=True), {"007", "012"})
    diagnoses = {row["entity"] for row in rows_of(forecast, {"007"}) if row["relation"] == "diagnosis"}
    assert diagnoses == {f"disease {code}" for code in ("01", "1", "02", "03", "05")}


def test_the_history_holds_no_withheld_text(clinic):
    tables = [pq.read_table(file).to_pylist() for file in (clinic / "out").glob("**/history/*.parquet")]
    assert "胃痛，无反酸" in str(tables)
    assert "13800138000" not in str(tables)


def test_only_patients_with_news_are_asked_and_a_misnamed_table_is_refused(clinic, tmp_path):
    new = visit_rows(random.Random(0), "003", 3, date(2020, 7, 1))
    week = write_export(tmp_path / "week", [*new, *(row for row in first_export() if row[0] == "patients")])
    forecast = predict(clinic / "out", week)
    assert (forecast.served, list(forecast.not_served.values())) == (1, [69])
    renamed = shutil.copy(week / "visits.csv", tmp_path / "monday.csv")
    assert predict(clinic / "out", renamed).sheet["last_visit"][0].as_py() == date(2020, 7, 1)
    (week / "labs.csv").rename(week / "results.csv")
    with pytest.raises(UserError, match=r"lack 'labs\*', and hold a table that the study does not read"):
        predict(clinic / "out", week)


def test_refused_records_leave_the_history_as_it_was(clinic, tmp_path):
    folder = shutil.copytree(clinic, tmp_path / "clinic")
    (listed := tmp_path / "next.csv").write_text("patient_id\n007\n")
    before = predict(folder / "out", patients=listed).sheet
    faulty = [("visits", ["007", f"x{number}", "soon", "", "01", "", ""]) for number in range(500)]
    write_export(folder / "export", faulty, "-2")
    assert build(folder).status(SPLIT_CHECKS).obstacle.stage.name == "record_checks"
    assert predict(folder / "out", patients=listed).sheet == before


@pytest.fixture(scope="module")
def numbered(tmp_path_factory):
    """A clinic without dates, with a row per patient and columns per visit."""
    folder = tmp_path_factory.mktemp("numbers")
    (folder / "clinic.yaml").write_text("""
input: export
cohorts: [all]
models: [recurrence]
ignore_leading_zeros: true
sources:
  first:
    {file: first, optional: true, patient_id: id, wide_visits: [1, 2], facts: {diagnosis: {list: dx_<visit>}}}
  later: {file: later, optional: true, patient_id: id, visit_number: n, facts: {diagnosis: {list: dx}}}
""")
    (folder / "export").mkdir()
    lines = [f"{number:04},d{number % 5};d9,d{number % 7}" for number in range(1, 71)]
    (folder / "export" / "first.csv").write_text("\n".join(["id,dx_1,dx_2", *lines]))
    build(folder, *MODELS)
    return folder


def test_visit_numbers_go_on_from_the_history(numbered, tmp_path):
    (week := tmp_path / "later.csv").write_text("id,n,dx\n7,10,d1\n7,3,d2\n08,2,d4\n9,1,d4;d9\n")
    whole = shutil.copytree(numbered / "export", tmp_path / "whole")
    shutil.copy(week, whole)
    joined = graph_of(numbered / "out", week, tmp_path / "joined")
    assert joined["7"][2] == [{"d2", "d9"}, {"d0"}, {"d2"}, {"d1"}]
    assert joined["8"][2] == [{"d3", "d9"}, {"d1", "d4"}]
    expected = rows_of(predict(numbered / "out", whole, alone=True), joined)
    assert predict(numbered / "out", week).sheet.to_pylist() == expected
    assert rows_of(predict(numbered / "out", whole), joined) == expected


def test_a_week_that_numbers_its_visits_from_1_again_is_refused(numbered, tmp_path):
    (week := tmp_path / "later.csv").write_text("id,n,dx\n7,1,d1\n8,1,d4\n8,2,d5\n999,1,d1\n")
    with pytest.raises(UserError, match="from 1 again"):
        predict(numbered / "out", week)
    assert predict(numbered / "out", week, alone=True).known is None


def test_a_weeks_workbook_may_lack_a_sheet_that_did_not_change(tmp_path):
    (tmp_path / "clinic.yaml").write_text("""
input: all.xlsx
sources:
  people: {sheet: people, patient_id: id, sex: sex}
  visits: {sheet: visits, patient_id: id, visit_date: day, facts: {diagnosis: {code: dx}}}
""")
    people, header = [["id", "sex"], ["a", "F"]], ["id", "day", "dx"]
    write_workbook(tmp_path / "all.xlsx", {"people": people, "visits": [header, ["a", "2020-01-05", "d1"]]})
    build(tmp_path)
    sheets = {"visits": [header, ["a", "2020-02-05", "d2"]]}
    joined = graph_of(tmp_path / "out", write_workbook(tmp_path / "week.xlsx", sheets), tmp_path / "joined")
    assert (joined["a"][0], joined["a"][2]) == (["F", True], [{"d1"}, {"d2"}])
    misnamed = write_workbook(tmp_path / "week.xlsx", sheets | {"persons": people})
    with pytest.raises(UserError, match="lack 'people', and hold a table"):
        graph_of(tmp_path / "out", misnamed, tmp_path / "refused")
