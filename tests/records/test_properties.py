"""What holds for any export, however dirty."""

import tempfile
from pathlib import Path

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from cgtkg.schemas.records import OBSERVATIONS, PARTS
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
SOUND_ROW = "z,,2020-01-01,,symptom,cough,\n"
# Each example is a whole build.
NO_SHRINKING = [Phase.generate]

patients = st.sampled_from(["a", "a", "a", "b", "007", ""])
ids = st.sampled_from(["", "", "1", "2", "3"])
moments = st.sampled_from(["2020-01-01", "2020/1/1", "2020-01-01 09:00", "2020-01-03", "2020-02-01", "", "x"])
statements = st.sampled_from(
    [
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
)


def rows(*cells, at_most):
    return st.lists(st.tuples(*cells).map(lambda row: ",".join(row) + "\n"), min_size=8, max_size=at_most)


facts = rows(patients, ids, moments, moments, statements, at_most=40)
labs = rows(patients, ids, moments, st.sampled_from(["K", "NA", ""]), at_most=12)


def build_files(folder, files, lab_rows, threads=1):
    exports = {f"facts{number}": HEADER + "".join(lines) for number, lines in enumerate(files)}
    return build(
        Path(folder), STUDY % threads, labs="patient_id,visit_id,time,test\n" + "".join(lab_rows), **exports
    )


@settings(max_examples=8, phases=NO_SHRINKING)
@given(facts, labs)
def test_the_row_account_always_balances(fact_rows, lab_rows):
    with tempfile.TemporaryDirectory() as folder:
        built = build_files(folder, [[SOUND_ROW, *fact_rows]], lab_rows)
        parts = built.rows(PARTS)
        assert [part["rows"] for part in parts] == [len(fact_rows) + 1, len(lab_rows)]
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


@settings(max_examples=5, phases=NO_SHRINKING)
@given(facts, labs, st.randoms(use_true_random=False))
def test_row_order_file_boundaries_and_threads_never_change_the_graph(fact_rows, lab_rows, random):
    fact_rows = [SOUND_ROW] * 4 + fact_rows
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        expected = build_files(one, [fact_rows], lab_rows).graph_bytes()
        shuffled, cut = random.sample(fact_rows, len(fact_rows)), random.randrange(1, len(fact_rows))
        built = build_files(other, [shuffled[:cut], shuffled[cut:]], lab_rows[::-1], threads=4)
        assert built.graph_bytes() == expected


def test_exports_that_overlap_give_each_fact_once(tmp_path):
    months = [f"p,,2020-0{month}-01,,symptom,cough,\n" for month in (1, 2, 3)]
    built = build_files(tmp_path, [months[:2], months[1:]], [])
    assert built.facts() == [("p", visit, "symptom", "cough") for visit in (1, 2, 3)]
    assert built.ledger("facts1.csv") == {2: "duplicate"}
