"""Reading a database, on SQLite."""

import random
import sys

import pandas as pd
import pytest
import sqlalchemy as sa

from cgtkg.assets.commands.trace import trace
from cgtkg.assets.commands.verify import verify
from cgtkg.assets.stages.declared import AUDIT, QUADRUPLES, SPLITS, VISIT_RECORDS
from cgtkg.assets.workspace import Workspace
from cgtkg.pipelines.draft import describe_draft, draft_study
from cgtkg.pipelines.review.handout import BLANK_WORKLIST
from cgtkg.schemas.errors import UserError
from cgtkg.schemas.study.input import locate_input
from cgtkg.schemas.study.loading import load_study
from cgtkg.schemas.tables.records import KEYS, UNREAD
from support.application import HEADER, clinic_rows, contents, make, write_records
from support.databases import build_from, clinic_url, sqlite_url, study_file
from support.records import build, build_study

VISITS = """
    sources:
      visits:
        {place}
        patient_id: patient
        visit_date: day
        facts: {{diagnosis: {{code: code}}}}
"""
TWO_VISITS = """
    CREATE TABLE Visits (id INTEGER PRIMARY KEY, Patient, Day, Code, full_name);
    INSERT INTO Visits VALUES (71, 'P1', '2020-01-01', 'K29', 'x'), (72, 'P1', '2020-02-01', 'a:b 5%', 'x');
"""


@pytest.fixture
def statements():
    """All that is sent to a database."""
    sent = []

    def note(connection, cursor, statement, *_):
        sent.append(statement)

    sa.event.listen(sa.Engine, "before_cursor_execute", note)
    yield sent
    sa.event.remove(sa.Engine, "before_cursor_execute", note)


def test_a_table_gives_its_exports_graph_and_the_same_bytes_in_any_order(tmp_path):
    rows = clinic_rows(patients=20)
    rows += [
        rows[0],
        ["P0001", "never", "diagnosis", "胃炎"],
        ["P0002", rows[40][1], "symptom", "Complaint 1"],
    ]
    exported = build_study(load_study("facts", write_records(tmp_path / "f.csv", rows)), tmp_path / "csv")
    outputs = []
    for seed in range(2):
        random.Random(seed).shuffle(rows)
        built = build_from(tmp_path / str(seed), clinic_url(tmp_path / f"{seed}.db", rows))
        assert built.graph_bytes() == exported.graph_bytes()
        assert built.account_balances()
        outputs.append(contents(built.output, "."))
    assert outputs[0] == outputs[1]


def test_typed_values_are_read_as_their_export(tmp_path):
    study = """
        sources:
          visits:
            patient_id: patient
            visit_date: day
            facts:
              diagnosis: {code: code}
              symptom: {flag: fever}
              lab_result: {measurement: sodium, low: low}
    """
    rows = [
        (7, "2020-01-01 23:30:00+08:00", "0117", True, 130.5, 135),
        (7.0, 20200201, 117, False, 1e-7, 0.0),
        ("007", "2020-03-01", "胃炎".encode(), None, None, None),
        ("007", "2020-04-01", b"\xff\x00", 1, 140, ""),
    ]
    url = sqlite_url(tmp_path / "t.db", "CREATE TABLE t (patient, day, code, fever, sodium, low)", t=rows)
    export = r"""
        patient,day,code,fever,sodium,low
        7,2020-01-01 23:30:00+08:00,0117,1,130.5,135
        7,20200201,117,0,1e-07,0.0
        007,2020-03-01,胃炎,,,
        007,2020-04-01,\xff00,1,140,
    """
    built = build_from(tmp_path / "db", url, study)
    assert built.graph_bytes() == build(tmp_path / "csv", study, t=export).graph_bytes()
    assert built.history("7") == [{"0117", "fever", "sodium: low"}, {"117", "sodium: normal"}]


@pytest.mark.parametrize(
    "place",
    [
        "file: VISITS",
        "file: main.visits",
        "file: visits.csv",
        "file: 'the \"view\"; --'",
        "query: \"SELECT * FROM visits WHERE code = 'K29' OR code LIKE '%:b%' OR code = ';delete'; -- all\"",
        "query: 'WITH v AS (SELECT * FROM visits) SELECT patient, day, code FROM v -- all'",
    ],
)
def test_a_source_names_a_table_a_view_or_a_query(tmp_path, place):
    url = sqlite_url(tmp_path / "v.db", TWO_VISITS + 'CREATE VIEW "the ""view""; --" AS SELECT * FROM visits')
    assert build_from(tmp_path, url, VISITS.format(place=place)).history("P1") == [{"K29"}, {"a:b 5%"}]


def test_only_the_named_columns_and_the_key_are_read_and_their_names_are_quoted(tmp_path, statements):
    url = sqlite_url(tmp_path / "v.db", TWO_VISITS + 'ALTER TABLE visits RENAME code TO "order"") %s :x"')
    study = VISITS.format(place="file: visits").replace("code: code", "code: 'order\") %s :x'")
    assert len(build_from(tmp_path, url, study).facts()) == 2
    (reading,) = (one for one in statements if '"Patient"' in one and "WHERE" not in one)
    assert reading.split() == [
        "SELECT",
        '"id",',
        '"Patient",',
        '"Day",',
        '"order"")',
        "%s",
        ':x"',
        "FROM",
        '"main"."Visits"',
    ]


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM visits RETURNING *",
        "WITH v AS (SELECT 1) UPDATE visits SET code = 1 RETURNING *",
        "SELECT * FROM visits; DROP TABLE visits",
        "SELECT * INTO copy FROM visits",
        "PRAGMA user_version = 1",
    ],
)
def test_a_query_that_writes_is_refused(tmp_path, query):
    url = sqlite_url(tmp_path / "v.db", TWO_VISITS)
    before = (tmp_path / "v.db").read_bytes()
    with pytest.raises(UserError, match="query of source 'visits' would write"):
        build_from(tmp_path, url, VISITS.format(place=f"query: {query}"))
    assert (tmp_path / "v.db").read_bytes() == before


@pytest.mark.parametrize(
    ("place", "message"),
    [
        ("file: visit", "no table or view named 'visit'. Did you mean 'Visits'"),
        ("file: other", "other has no column 'code'. Did you mean 'codes'"),
        ("key: line", "Visits has no column 'line'"),
        ("fill_down: patient", "rows have no order"),
        ("corrections: {cancel: {code: void}}", "rows have no order"),
        ("query: SELECT * FROM gone", "needs a table that sqlite:.* does not have"),
        ("query: SELECT FROM visits", "not valid SQL"),
        ("query: SELECT patient, day, json_extract('{}', code) AS code FROM visits", "text is withheld"),
        ("query: SELECT patient, day, CAST(x'ceb8d1d7' AS TEXT) AS code FROM visits", "expected encoding"),
    ],
)
def test_a_mistake_is_one_plain_message_without_a_value(tmp_path, place, message):
    url = sqlite_url(tmp_path / "v.db", TWO_VISITS + "CREATE TABLE other (patient, day, codes)")
    with pytest.raises(UserError, match=message) as refusal:
        build_from(tmp_path, url, VISITS.format(place=place))
    assert "K29" not in str(refusal.value)


def test_a_later_table_or_version_corrects_an_earlier_one(tmp_path):
    script = "CREATE TABLE mended AS SELECT 71 id, 'P1' patient, '2020-01-01' day, 'K30' code"
    url = sqlite_url(tmp_path / "v.db", TWO_VISITS + script)
    study = VISITS.format(place="file: [visits, mended]\n        corrections: {latest: file}")
    assert build_from(tmp_path, url, study).history("P1") == [{"K30"}, {"a:b 5%"}]
    study = VISITS.format(place="corrections: {latest: id, key: patient}")
    assert build_from(tmp_path, url, study).history("P1") == [{"a:b 5%"}]


def test_text_in_gbk_is_read_once_the_study_says_so(tmp_path):
    url = sqlite_url(tmp_path / "v.db", TWO_VISITS + "UPDATE visits SET code = CAST(x'ceb8d1d7' AS TEXT)")
    built = build_from(tmp_path, url, VISITS.format(place="") + "    encoding: gbk")
    assert built.history("P1") == [{"胃炎"}, {"胃炎"}]


def test_a_source_without_a_name_never_guesses_among_tables(tmp_path):
    url = sqlite_url(tmp_path / "v.db", f"CREATE TABLE a ({', '.join(HEADER)}); CREATE TABLE b (x)")
    with pytest.raises(UserError, match="does not say which table"):
        build_from(tmp_path, url)


def test_a_mistyped_path_makes_no_file(tmp_path):
    clinic_url(tmp_path / "clinic.db")
    with pytest.raises(UserError, match=r"no SQLite file .*clinc\.db\. Did you mean 'clinic\.db'"):
        build_from(tmp_path, f"sqlite:///{tmp_path}/clinc.db")
    assert not (tmp_path / "clinc.db").exists()
    with pytest.raises(UserError, match="is no SQLite database"):
        build_from(tmp_path, f"sqlite:///{tmp_path}/study.yaml")
    with pytest.raises(UserError, match="Name it as a URL: sqlite:///"):
        build_from(tmp_path, tmp_path / "clinic.db")


@pytest.mark.parametrize(
    ("scheme", "driver", "message"),
    [
        ("postgresql", "psycopg", r"pip install 'psycopg\[binary\]'"),
        ("mysql+pymysql", "pymysql", "needs the driver pymysql"),
    ],
)
def test_a_missing_driver_is_named(tmp_path, monkeypatch, closed_port, scheme, driver, message):
    monkeypatch.setitem(sys.modules, driver, None)
    with pytest.raises(UserError, match=message):
        build_from(tmp_path, f"{scheme}://reader@127.0.0.1:{closed_port}/cdm")


def test_mimic_is_read_as_it_stands_and_tables_like_its_own_are_listed(tmp_path):
    script = """
        CREATE TABLE PATIENTS AS SELECT 1 SUBJECT_ID, 'F' GENDER, '1850-01-01' DOB, NULL DOD;
        CREATE TABLE ADMISSIONS AS SELECT 1 SUBJECT_ID, 9 HADM_ID, '2150-01-01' ADMITTIME, NULL DISCHTIME;
        CREATE TABLE DIAGNOSES_ICD AS SELECT 1 SUBJECT_ID, 9 HADM_ID, '0117' ICD9_CODE;
        CREATE TABLE D_ICD_DIAGNOSES AS SELECT '0117' ICD9_CODE, 'Pneumothorax' LONG_TITLE;
        CREATE TABLE ADMISSIONS_2 (x); CREATE TABLE ICUSTAYS (x); CREATE TABLE payroll (x);
    """
    built = build_from(tmp_path, sqlite_url(tmp_path / "m.db", script), "extends: mimic")
    assert (built.history("1"), built.visits("1", "age")) == ([{"ICD9:0117 Pneumothorax"}], [90])
    unread = [(row["file"], row["may_be_mistake"]) for row in built.rows(UNREAD)]
    assert unread == [("ADMISSIONS_2", True), ("ICUSTAYS", False)]


def test_a_run_reads_once_and_only_a_change_in_what_it_reads_rebuilds(tmp_path, statements):
    file = tmp_path / "clinic.db"
    workspace = Workspace.open("facts", clinic_url(file), tmp_path / "out")

    def remade():
        statements.clear()
        runner = make(workspace, SPLITS)
        assert statements.count("BEGIN") == 1
        assert not list(workspace.output.glob(".staging*"))
        return {stage for stage in runner.entered if runner.status(stage).made}

    assert {VISIT_RECORDS, SPLITS} <= remade()
    sqlite_url(
        file,
        """CREATE TABLE turned AS SELECT *, 1 AS unused FROM facts ORDER BY entity; DROP TABLE facts;
        ALTER TABLE turned RENAME TO facts; CREATE TABLE payroll (x)""",
    )
    assert not remade()
    sqlite_url(file, "UPDATE facts SET entity = 'gout' WHERE rowid = 1")
    statements.clear()
    assert verify(workspace.output).faults["visit_records"] == ["stale: its table facts changed"]
    assert statements.count("BEGIN") == 1
    assert {VISIT_RECORDS, SPLITS} <= remade()


def test_verify_checks_what_it_can_while_the_database_is_away(tmp_path):
    workspace = Workspace.open("facts", clinic_url(tmp_path / "clinic.db"), tmp_path / "out")
    output = make(workspace, QUADRUPLES).workspace.output
    (tmp_path / "clinic.db").unlink()
    with pytest.raises(UserError, match=r"outputs are intact, but it is not known .* no SQLite file"):
        verify(output)
    assert trace(output, "P0000", *clinic_rows()[0][2:], 1)
    (output / "graph/quadruples.parquet").unlink()
    assert [name for name, faults in verify(output).faults.items() if faults] == ["quadruples"]


@pytest.mark.parametrize(
    ("place", "table", "keys"),
    [
        ("file: visits", "Visits", ("id=71", "id=73")),
        ("key: [patient, ID]", "Visits", ("Patient=P1, id=71", "Patient=P2, id=73")),
        ("query: SELECT * FROM visits", "query visits", ("Patient=P1", "Patient=P2")),
    ],
)
def test_trace_the_quarantine_and_the_worklist_give_table_and_key(tmp_path, place, table, keys):
    url = sqlite_url(tmp_path / "v.db", TWO_VISITS, visits=[(73, "P2", "never", "K29", "x")])
    study = study_file(tmp_path, VISITS.format(place=place) + "    quarantine_limit: 100%")
    output = make(Workspace.open(study, url, tmp_path / "out"), AUDIT).workspace.output
    (origin,) = trace(output, "P1", "diagnosis", "K29", 1)
    assert str(origin) == f"{table}, key ({keys[0]}), column 'Code'"
    expected = [[table, keys[1], "unreadable_date"]]
    quarantine = pd.read_parquet(output / "audit/quarantine.parquet")
    assert quarantine[["file", "key", "rule"]].to_numpy().tolist() == expected
    worklist = pd.read_excel(output / BLANK_WORKLIST, "quarantine", engine="calamine")
    assert worklist[["table", "key", "rule"]].to_numpy().tolist() == expected


def test_a_key_that_identifies_people_is_not_kept(tmp_path):
    rows = [(f"1380013800{number}", f"P{number}", "2020-01-01", "K29") for number in range(3)]
    script = "CREATE TABLE visits (phone PRIMARY KEY, patient, day, code)"
    built = build_from(tmp_path, sqlite_url(tmp_path / "v.db", script, visits=rows), VISITS.format(place=""))
    assert [row["key"] for row in built.rows(KEYS)] == ["patient=P0", "patient=P1", "patient=P2"]

    stray = sqlite_url(tmp_path / "v.db", visits=[("13800138009", "li@example.com", "2020-01-01", "K29")])
    built = build_from(tmp_path / "stray", stray, VISITS.format(place=""))
    assert [rule for *_, rule in built.quarantine] == ["identifier"]
    assert "example" not in built.all_text() + str(built.rows(KEYS))


def test_init_drafts_a_study_from_a_database(tmp_path):
    days = ("2020-01-01", "2020-02-01")
    rows = [(f"P{number}", day, f"K2{number % 3}.5", "ward") for number in range(9) for day in days]
    script = "CREATE TABLE visits (patient_id, visit_date, diagnosis_code, place); CREATE TABLE staff (room)"
    url, study = locate_input(sqlite_url(tmp_path / "his.db", script, visits=rows)), tmp_path / "his.yaml"
    study.write_text(draft_study(url, study), encoding="utf-8")
    assert "18  facts of diagnosis" in describe_draft(study)
    assert "in visits: place" in describe_draft(study)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["his.db", "his.yaml"]
