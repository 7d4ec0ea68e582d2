"""What holds for any export, however dirty."""

import tempfile
from collections import defaultdict
from pathlib import Path
from random import Random

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from cgtkg.schemas.tables.records import OBSERVATIONS, PARTS
from support.records import build

STUDY = """
    extends: facts
    threads: %d
    sources:
      facts: {file: "facts*", visit_end: until}
      labs:
        file: labs
        patient_id: patient_id
        visit_id: visit_id
        time: time
        attach: {to: previous, within_days: 3}
        facts: {lab_result: {code: test}}
"""
HEADER = "patient_id,visit_id,visit_date,until,relation,entity,text\n"
# Each example is a whole build.
NO_SHRINKING = [Phase.generate]


IDS = ["", "", "1", "2", "3"]
MOMENTS = [
    "2020-01-01",
    "2020/1/1",
    "2020-01-01 09:00:00",
    "2020-01-01 15:00",
    "2020-01-03",
    "2020-02-01",
    "",
    "x",
]
STATEMENTS = [
    "medication,Insulin,",
    "medication,insulin ,",
    "medication,,黄芪30g 党参9g",
    "medication,,上方去黄芪加白术",
    "symptom,cough,no fever",
    "symptom,,电话13800138000",
    "symptom,,",
    ",cough,",
    "symptom,cough,,one too many",
]
PATIENTS = ["", *map(str, range(150))]


def rows(count, *choices):
    """So many patients meet so few dates and words that one build holds most ways of combining them."""

    def draw(seed):
        random = Random(seed)
        return [",".join(map(random.choice, choices)) + "\n" for _ in range(count)]

    return st.integers().map(draw)


facts = rows(900, PATIENTS, IDS, MOMENTS, MOMENTS, STATEMENTS)
labs = rows(400, PATIENTS, IDS, MOMENTS, ["K", "NA", ""])


def build_files(folder, files, lab_rows, threads=1):
    exports = {f"facts{number}": HEADER + "".join(lines) for number, lines in enumerate(files)}
    return build(
        Path(folder), STUDY % threads, labs="patient_id,visit_id,time,test\n" + "".join(lab_rows), **exports
    )


@settings(max_examples=4, phases=NO_SHRINKING)
@given(facts, labs)
def test_the_row_account_always_balances(fact_rows, lab_rows):
    with tempfile.TemporaryDirectory() as folder:
        built = build_files(folder, [fact_rows], lab_rows)
        parts = built.rows(PARTS)
        assert [part["rows"] for part in parts] == [len(fact_rows), len(lab_rows)]
        assert built.account_balances()
        # A row without a fact may be used too, for the visit that it declares.
        for part, factless in zip(parts, (sum("symptom,,\n" in row for row in fact_rows), 0), strict=True):
            ledger = built.ledger(part["file"])
            seen = [row for row in built.rows(OBSERVATIONS) if row["part"] == part["part"]]
            gave_a_new_fact = {row["row"] for row in seen if row["is_first"]}
            assert part["used"] - len(gave_a_new_fact - ledger.keys()) in range(factless + 1)
            assert {ledger.get(row, "used") for row in gave_a_new_fact} <= {"used", "partly_used"}
            faulty = {row for file, row, *_ in built.quarantine if file == part["file"]}
            assert {row for row, outcome in ledger.items() if outcome == "quarantined"} <= faulty


@settings(max_examples=3, phases=NO_SHRINKING)
@given(facts, labs, st.integers().map(Random))
def test_row_order_file_boundaries_and_threads_never_change_the_graph(fact_rows, lab_rows, random):
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        expected = build_files(one, [fact_rows], lab_rows).graph_bytes()
        shuffled, cut = random.sample(fact_rows, len(fact_rows)), random.randrange(100, 800)
        built = build_files(other, [shuffled[:cut], shuffled[cut:]], lab_rows[::-1], threads=4)
        assert built.graph_bytes() == expected


@settings(max_examples=2, phases=NO_SHRINKING)
@given(rows(900, PATIENTS[1:], [f"2020-{month:02}-01" for month in range(1, 13)], list("abc"), list("xyz")))
def test_a_clean_export_gives_its_distinct_rows_with_days_numbered(lines):
    said = {tuple(line.strip().split(",")) for line in lines}
    days = defaultdict(set)
    for patient, day, *_ in said:
        days[patient].add(day)
    expected = [(patient, sorted(days[patient]).index(day) + 1, *fact) for patient, day, *fact in said]
    with tempfile.TemporaryDirectory() as folder:
        built = build(Path(folder), facts="patient_id,visit_date,relation,entity\n" + "".join(lines))
        assert built.facts() == sorted(expected)
        assert (built.quarantine, built.notices) == ([], {})


def test_exports_that_overlap_give_each_fact_once(tmp_path):
    months = [f"p,,2020-0{month}-01,,symptom,cough,\n" for month in (1, 2, 3)]
    built = build_files(tmp_path, [months[:2], months[1:]], [])
    assert built.facts() == [("p", visit, "symptom", "cough") for visit in (1, 2, 3)]
    assert built.ledger("facts1.csv") == {2: "duplicate"}
