"""What only a real server shows: its types and schemas, the snapshot, the password and a lost connection."""

import gzip

import pytest

from cgtkg.assets.defs.history import write_settings
from cgtkg.assets.stages.declared import QUADRUPLES
from cgtkg.assets.workspace import Workspace
from cgtkg.pipelines.draft import draft_study
from cgtkg.pipelines.read.sql.selection import Selection
from cgtkg.schemas.errors import UserError
from cgtkg.schemas.study.input import locate_input
from cgtkg.schemas.study.loading import load_study
from support.application import command, contents, make
from support.databases import PASSWORD, TELLTALE, build_from, files_with_password
from support.records import build, build_study

OMOP_TYPES = {
    "_id": "bigint",
    "_date": "date",
    "_datetime": "timestamp",
    "_of_birth": "integer",
    "quantity": "numeric",
}
TWO_TABLES = """
    sources:
      visits: {file: visits, patient_id: patient, visit_id: visit, visit_date: day}
      codes: {file: codes, patient_id: patient, visit_id: visit, facts: {diagnosis: {code: code}}}
"""


def two_tables(schema, code):
    return f"""
        CREATE SCHEMA IF NOT EXISTS {schema};
        CREATE TABLE {schema}.visits AS SELECT 'P1' AS patient, 1 AS visit, date '2020-01-01' AS day;
        CREATE TABLE {schema}.codes AS SELECT 'P1' AS patient, 1 AS visit, '{code}' AS code;
    """


def test_the_mimic_4_demo_in_omop_gives_the_graph_of_its_files(tmp_path, postgres, reference_data):
    files = reference_data / "mimic4-demo-omop"
    postgres.run("CREATE SCHEMA cdm")
    for file in files.glob("*.csv.gz"):
        export, table = gzip.decompress(file.read_bytes()), f'cdm."{file.name.partition(".")[0]}"'
        columns = (
            f"{name} {next((kind for end, kind in OMOP_TYPES.items() if name.endswith(end)), 'varchar')}"
            for name in export.splitlines()[0].decode().lower().split(",")
        )
        declared = ", ".join(columns).replace("domain_id bigint", "domain_id text")
        declared = declared.replace("vocabulary_id bigint", "vocabulary_id text")
        postgres.run(f"CREATE TABLE {table} ({declared.replace('class_id bigint', 'class_id text')})")
        with postgres.owner.cursor().copy(f"COPY {table} FROM STDIN (FORMAT csv, HEADER)") as copy:
            copy.write(export)
    built = build_study(load_study("omop", postgres.url), tmp_path / "database")
    assert built.graph_bytes() == build_study(load_study("omop", files), tmp_path / "files").graph_bytes()
    assert sum(relation == "diagnosis" for _, _, relation, _ in built.facts()) == 4_150
    assert "extends: omop" in draft_study(locate_input(postgres.url), tmp_path / "draft.yaml")


def test_typed_values_give_the_graph_of_their_csv_export(tmp_path, postgres):
    postgres.run(f"""
        ALTER DATABASE {postgres.parts.database} SET timezone = 'Asia/Shanghai';
        ALTER DATABASE {postgres.parts.database} SET DateStyle = 'SQL, DMY';
        SET timezone = 'Asia/Shanghai';
        CREATE TABLE t (
            patient uuid, day timestamptz, died date, code char(8), number numeric(6, 2), codes text[],
            raw bytea, fever boolean, void boolean, sodium real, low double precision
        );
        INSERT INTO t VALUES
            (md5('a')::uuid, '2020-01-01 23:30:00.5+00', 'infinity', '胃炎', 250.1, '{{a,"b c"}}', 'ab', true,
                false, 134.9, 135),
            (md5('a')::uuid, '2020-02-01 00:00+08', NULL, '', NULL, NULL, NULL, NULL, NULL, 'NaN', 1e-7),
            (md5('a')::uuid, '2020-03-01 00:00+08', NULL, 'K29', 1, '{{}}', '', false, true, 1, 1);
    """)
    study = """
        sources:
          t:
            patient_id: patient
            visit_date: day
            death: died
            unless: {void: true}
            facts:
              diagnosis: {code: [code, number, raw], list: codes}
              symptom: {flag: fever}
              lab_result: {measurement: sodium, low: low}
    """
    built = build_from(tmp_path / "database", postgres.url, study)
    assert built.graph_bytes() == build(tmp_path / "csv", study, t=postgres.export("t")).graph_bytes()
    (patient,) = built.patients
    assert built.history(patient) == [{"胃炎", "250.10", "a", "b c", r"\x6162", "fever", "sodium: low"}]
    assert str(built.visits(patient, "day")[0]).startswith("2020-01-02")


def test_names_never_mix_schemas_unasked(tmp_path, postgres):
    def code(url, study=TWO_TABLES):
        return build_from(tmp_path, url, study).facts()[0][3]

    postgres.run(two_tables('"CDM"', "new"))
    assert code(postgres.url) == "new"
    postgres.run(two_tables("backup", "old"))
    with pytest.raises(UserError, match=r"several schemas: CDM, backup.*\?schema="):
        code(postgres.url)
    assert code(f"{postgres.url}?schema=cdm") == "new"
    assert code(postgres.url, TWO_TABLES.replace("file: ", "file: BACKUP.")) == "old"
    query = "query: \"SELECT patient, visit::text, code || ':a%' AS code FROM codes\""
    assert code(f"{postgres.url}?schema=backup", TWO_TABLES.replace("file: codes", query)) == "old:a%"
    postgres.run("ALTER TABLE backup.visits SET SCHEMA public")
    with pytest.raises(UserError, match=r"no table or view named 'codes'\. The schema 'CDM' has one"):
        code(postgres.url)


def test_a_dictionary_may_lie_in_a_schema_of_its_own(tmp_path, postgres):
    postgres.run(two_tables("public", "K29") + "CREATE SCHEMA vocabulary;")
    postgres.run("CREATE MATERIALIZED VIEW vocabulary.icd AS SELECT 'K29' AS code, 'Gastritis' AS title")
    study = TWO_TABLES.replace("{code: code}", "{code: code, lookup: {file: icd, code: code, name: title}}")
    assert build_from(tmp_path, postgres.url, study).history("P1") == [{"Gastritis"}]


def test_all_tables_are_read_as_they_stood_at_one_moment(tmp_path, postgres, monkeypatch):
    postgres.run(two_tables("public", "before"))
    batches = Selection.batches

    def while_another_writes(selection, *arguments):
        yield from batches(selection, *arguments)
        postgres.run("UPDATE codes SET code = 'after'")

    monkeypatch.setattr(Selection, "batches", while_another_writes)
    assert build_from(tmp_path, postgres.url, TWO_TABLES).history("P1") == [{"before"}]
    assert build_from(tmp_path, postgres.url, TWO_TABLES).history("P1") == [{"after"}]


def test_a_table_that_is_loaded_anew_is_not_taken_for_empty(tmp_path, postgres, monkeypatch):
    postgres.run(two_tables("public", "before"))
    try_out = Selection.try_out

    def while_another_loads(selection, columns):
        if selection.name == "visits":
            postgres.run("TRUNCATE codes; INSERT INTO codes VALUES ('P1', 1, 'after')")
        try_out(selection, columns)

    monkeypatch.setattr(Selection, "try_out", while_another_loads)
    with pytest.raises(UserError, match="loaded anew while it was read"):
        build_from(tmp_path, postgres.url, TWO_TABLES)


@pytest.mark.parametrize(
    ("code", "message"),
    [("wipe()", "would write"), ("code::integer", "error 22P02. Its text is withheld")],
)
def test_a_query_can_neither_write_nor_have_a_value_quoted(tmp_path, postgres, code, message):
    postgres.run(two_tables("public", "K29"))
    postgres.run("CREATE FUNCTION wipe() RETURNS text AS 'DELETE FROM codes RETURNING code' LANGUAGE sql")
    study = TWO_TABLES.replace("file: codes", f"query: 'SELECT patient, visit, {code} AS code FROM codes'")
    with pytest.raises(UserError, match=message) as refusal:
        build_from(tmp_path, postgres.url, study)
    assert "K29" not in str(refusal.value)
    assert "K29" in postgres.export("codes")


def test_access_to_the_studys_columns_is_enough(tmp_path, postgres):
    user = postgres.parts.username
    postgres.run(f"""{two_tables("public", "K29")}
        ALTER TABLE visits ADD full_name text; CREATE TABLE payroll (salary integer);
        REVOKE pg_read_all_data FROM {user}; GRANT SELECT (patient, visit, day) ON visits TO {user}""")
    with pytest.raises(UserError, match="may not read the table codes"):
        build_from(tmp_path, postgres.url, TWO_TABLES)
    postgres.run(f"GRANT SELECT ON codes TO {user}")
    assert build_from(tmp_path, postgres.url, TWO_TABLES).history("P1") == [{"K29"}]
    draft = draft_study(locate_input(postgres.url), tmp_path / "draft.yaml")
    assert "file: visits" in draft
    assert "full_name" not in draft
    assert "payroll" not in draft


def test_the_password_reaches_no_file_and_no_output(tmp_path, postgres):
    postgres.load_clinic()
    work = tmp_path / "work"
    (work / "temporary").mkdir(parents=True)
    in_query = postgres.parts._replace(password=None).update_query_dict({"password": PASSWORD})

    def typed(*arguments, program="cgtkg", succeeds=True, **variables):
        variables |= {"TMPDIR": work / "temporary", "HOME": work}
        printed = command(program, *arguments, cwd=work, env=variables, succeeds=succeeds)
        assert TELLTALE.decode() not in printed
        return printed

    assert "facts of diagnosis" in typed("init", postgres.url, "--to", "clinic.yaml")
    typed("build", "--study", "clinic.yaml", "--input", postgres.url, "--output", "out")
    assert "refused the login" in typed("build", "--output", "out", succeeds=False)
    assert "match their lineage" in typed("verify", "--output", "out", PGPASSWORD=PASSWORD)
    assert "match their lineage" in typed("verify", "--output", "out", "--input", postgres.url)
    selection = ["asset", "materialize", "--select", "visit_records"]
    variables = {"CGTKG_OUTPUT": "out", "CGTKG_INPUT": in_query.render_as_string(hide_password=False)}
    home = write_settings(work / "out")
    printed = typed(
        *selection, "-m", "cgtkg.assets.definitions", program="dagster", DAGSTER_HOME=home, **variables
    )
    assert "visit_records: up to date" in printed
    assert list((work / "out/.dagster").rglob("*.db"))
    assert not files_with_password(work)


def test_a_failure_is_one_message_and_leaves_the_outputs_whole(tmp_path, postgres, closed_port):
    postgres.load_clinic()
    output = make(Workspace.open("facts", postgres.url, tmp_path / "out"), QUADRUPLES).workspace.output
    before = contents(output, "graph", "records", "manifests")
    # The session ends itself after some batches have arrived.
    postgres.run("""
        ALTER TABLE facts RENAME TO stored;
        CREATE VIEW facts AS SELECT stored.* FROM stored, generate_series(1, 50) AS copy
        WHERE CASE WHEN patient_id = 'P0059' AND copy = 50
            THEN pg_terminate_backend(pg_backend_pid()) ELSE true END
    """)
    printed = command(
        "cgtkg", "build", "--input", postgres.url, "--output", output, cwd=tmp_path, succeeds=False
    )
    assert printed.splitlines()[1:] == [
        "Reading the table facts",
        f"Error: The connection to {locate_input(postgres.url)} broke while the table facts was read. "
        "Nothing was replaced: run again.",
        "The run has failed: see the error above.",
    ]

    mistakes = {
        "cannot be reached": {"port": closed_port},
        "refused the login": {"password": f"{PASSWORD}!"},
        "no such database": {"database": "absent"},
    }
    for message, change in mistakes.items():
        url = postgres.parts.set(**change).render_as_string(hide_password=False)
        with pytest.raises(UserError, match=message) as refusal:
            make(Workspace.open(None, url, output), QUADRUPLES)
        assert TELLTALE.decode() not in str(refusal.value)
    assert contents(output, "graph", "records", "manifests") == before
    assert not list(output.glob(".staging*"))
