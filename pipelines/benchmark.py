"""A benchmark folder of train.txt, valid.txt and test.txt. It has no patients, and enters at the graph.

Its own ids are kept, so that ranks can be compared with those of any other code.
"""

import math
import shutil
from pathlib import Path

import pyarrow as pa

from ..schemas.errors import UserError
from ..schemas.store.manifest import Summary
from ..schemas.study.study import Study
from ..schemas.tables.graph import ENTITIES, LATE_QUADRUPLES, PATIENTS, QUADRUPLES, RELATIONS, VISITS
from ..schemas.tables.records import PARTS, RECORD_TABLES, ROW
from ..schemas.tables.remarks import Remark
from ..schemas.tables.splits import (
    GIVEN,
    SPLIT,
    SPLIT_ASKED,
    SPLIT_ENTITIES,
    SPLIT_FACTS,
    SPLIT_LATE,
    SPLIT_RELATIONS,
    SPLIT_VISITS,
    SPLITS,
    Cohort,
)
from ..schemas.tables.table import Table
from ..schemas.tables.terms import FROZEN_TABLES, TEXT_TABLES, as_read
from .database import Database, connect
from .read.files import InputFile, find_files
from .read.text import read_lines
from .splits import FACT_ORDER

ENTITY = "entity"
GIVEN_FACTS = Table("records/given_facts.parquet", (SPLIT, ROW, *QUADRUPLES.columns))
GIVEN_ENTITIES = ENTITIES.moved_to("records/given_entities.parquet")
GIVEN_RELATIONS = RELATIONS.moved_to("records/given_relations.parquet")

_FIELDS = r"if(contains(line, chr(9)), split(line, chr(9)), regexp_split_to_array(trim(line), ' +'))"
_IS_ID = r"regexp_full_match(trim({}), '\d{{1,9}}')"


def source_files(study: Study) -> list[Path]:
    return sorted({file.path for file in _files(study).values()})


def write_records(study: Study, output: Path, staging: Path) -> Summary:
    files = _files(study)
    with connect(study, staging) as db:
        db.run("CREATE TABLE lines (file TEXT, row BIGINT, fields TEXT[])")
        parts = [_load(db, name, file, study.encoding) for name, file in files.items()]
        _read_facts(db, files)
        _read_names(db, files, "entity", "SELECT subject FROM given UNION SELECT object FROM given")
        _read_names(db, files, "relation", "SELECT DISTINCT relation FROM given")
        if db.count("SELECT count(*) FROM relation_names WHERE name = 'all'"):
            raise UserError("A relation is called 'all', which scores use for all together. Rename it.")
        _number_facts(db, files)
        db.save(GIVEN_FACTS, staging, "FROM facts ORDER BY split, row")
        named = f"SELECT id AS entity_id, '{ENTITY}' AS entity_type, name FROM entity_names ORDER BY id"
        db.save(GIVEN_ENTITIES, staging, named)
        typed = f"'{ENTITY}' AS subject_type, '{ENTITY}' AS object_type"
        db.save(
            GIVEN_RELATIONS,
            staging,
            f"SELECT id AS relation_id, name, {typed} FROM relation_names ORDER BY id",
        )
        rows = db.count("SELECT count(*) FROM facts")
    for table in (*RECORD_TABLES, *TEXT_TABLES, *map(as_read, FROZEN_TABLES)):
        table.write(staging, table.schema.empty_table())
    numbered = [part | {"part": number} for number, part in enumerate(parts[: len(SPLITS)])]
    PARTS.write(staging, pa.Table.from_pylist(numbered, PARTS.schema))
    return {"rows": rows}


def write_entities(study: Study, output: Path, staging: Path) -> Summary:
    ENTITIES.write(staging, entities := GIVEN_ENTITIES.read(output))
    return {"entities": len(entities)}


def write_relations(study: Study, output: Path, staging: Path) -> Summary:
    RELATIONS.write(staging, relations := GIVEN_RELATIONS.read(output))
    return {"relations": len(relations)}


def write_quadruples(study: Study, output: Path, staging: Path) -> Summary:
    for table in (LATE_QUADRUPLES, PATIENTS):
        table.write(staging, table.schema.empty_table())
    with connect(study, staging) as db:
        db.open(output, GIVEN_FACTS)
        unknown = "NULL AS days_since_previous, NULL AS age, NULL AS day, NULL AS sex_so_far"
        db.save(
            VISITS,
            staging,
            f"SELECT DISTINCT subject_id, visit_index, {unknown} FROM given_facts ORDER BY ALL",
        )
        facts = db.save(
            QUADRUPLES, staging, f"SELECT DISTINCT * EXCLUDE (split, row) FROM given_facts {FACT_ORDER}"
        )
    return {"quadruples": facts}


def write_split(study: Study, output: Path, staging: Path, *, cohort: str) -> Summary:
    if cohort != GIVEN:
        raise UserError(f"A benchmark folder comes split, as the cohort '{GIVEN}'. Remove 'cohorts'.")
    shutil.copyfile(output / ENTITIES.path, staging / SPLIT_ENTITIES.path)
    shutil.copyfile(output / RELATIONS.path, staging / SPLIT_RELATIONS.path)
    for table in (SPLIT_LATE, SPLIT_VISITS):
        table.write(staging, table.schema.empty_table())
    with connect(study, staging) as db:
        db.open(output, GIVEN_FACTS)
        own = f"SELECT DISTINCT * EXCLUDE (row) FROM given_facts WHERE split = $split {FACT_ORDER}"
        facts = {split: db.save(SPLIT_FACTS[split], staging, own, split=split) for split in SPLITS}
        db.save(
            SPLIT_ASKED,
            staging,
            "SELECT DISTINCT subject_id, visit_index, split FROM given_facts ORDER BY ALL",
        )
        subjects = db.count("SELECT count(DISTINCT subject_id) FROM given_facts")
    Cohort(
        name=GIVEN,
        targets=study.targets_among(RELATIONS.read(output)["name"].to_pylist()),
        known_today=[],
        patients=dict.fromkeys(SPLITS, 0),
        facts=facts,
        not_trained_because=next(
            (Remark.of("empty_split", split=split) for split in SPLITS if not facts[split]), None
        ),
    ).write(staging)
    return {"patients": subjects, "lost": {}}


def _files(study: Study) -> dict[str, InputFile]:
    """The three splits, and then the lists of names where the folder has them."""
    files: dict[str, InputFile] = {}
    for name in (*SPLITS, "entity2id", "relation2id"):
        found = find_files(study.input, [f"{name}.txt", f"{name}.tsv"], required=False)
        if len(found) > 1:
            raise UserError(
                f"There is both {found[0].name} and {found[1].name}. Point --input at one benchmark."
            )
        if found:
            files[name] = found[0]
        elif name in SPLITS:
            raise UserError(f"{study.input} holds no {name}.txt. Point --input at a benchmark's folder.")
    return files


def _load(db: Database, name: str, file: InputFile, encoding: str | None) -> dict[str, str | int]:
    """Add a file's lines to the table `lines`, and account for them."""
    rows = used = 0
    for block in read_lines(file, encoding):
        db.connection.register("block", block)
        rows += len(block)
        used += db.count(
            rf"INSERT INTO lines SELECT $name, row, {_FIELDS} FROM block WHERE regexp_matches(line, '\S')",
            name=name,
        )
    return {"source": name, "file": file.name, "rows": rows, "blank": rows - used, "used": used}


def _refuse(db: Database, files: dict[str, InputFile], offenders: str, problem: str) -> None:
    """Stop at the first offending line. Scores are comparable only on the whole of a benchmark."""
    if found := db.run(f"SELECT file, row {offenders} ORDER BY ALL LIMIT 1").fetchone():
        raise UserError(f"{files[found[0]].name}, row {found[1]:,}: {problem}")


def _read_facts(db: Database, files: dict[str, InputFile]) -> None:
    db.run(
        """CREATE TABLE given AS
        SELECT file, row, trim(fields[1]) AS subject, trim(fields[2]) AS relation, trim(fields[3]) AS object,
            CASE
                WHEN regexp_full_match(trim(fields[4]), '-?\\d{1,12}') THEN fields[4]::BIGINT
                ELSE try_cast(fields[4] AS DATE) - DATE '1970-01-01'
            END AS time
        FROM lines WHERE file IN $splits""",
        splits=list(SPLITS),
    )
    _refuse(
        db,
        files,
        "FROM given WHERE time IS NULL OR '' IN (subject, relation, object)",
        "a line must be a subject, relation, object and time (a whole number or a date), with tabs between.",
    )
    if not db.count("SELECT count(*) FROM given"):
        raise UserError(f"{files['train'].name} is empty. Point --input at a benchmark's folder.")


def _read_names(db: Database, files: dict[str, InputFile], kind: str, used: str) -> None:
    """Make `<kind>_names(id, name, written)`, where `written` is what stands for it in the splits."""
    db.run(f"CREATE OR REPLACE TABLE used AS FROM ({used}) AS cells(written)")
    are_ids = not db.count(f"SELECT count(*) FROM used WHERE NOT {_IS_ID.format('written')}")
    if f"{kind}2id" in files:
        # Some lists start with their length.
        listed = f"FROM lines WHERE file = '{kind}2id' AND NOT (row = 1 AND len(fields) = 1)"
        is_bad = f"len(fields) < 2 OR NOT {_IS_ID.format('fields[2]')}"
        _refuse(db, files, f"{listed} AND ({is_bad})", "a line must be a name and an id, with a tab between.")
        repeats = f"{listed} QUALIFY row_number() OVER (PARTITION BY fields[2]::INT ORDER BY row) > 1"
        _refuse(db, files, repeats, "this id is listed already. Give each one line.")
        written = "id::TEXT" if are_ids else "name"
        names = f"SELECT fields[2]::INT AS id, trim(fields[1]) AS name, {written} AS written {listed}"
    else:
        number = "written::INT" if are_ids else "row_number() OVER (ORDER BY written) - 1"
        names = f"SELECT {number} AS id, written AS name, written FROM used"
    db.run(f"CREATE TABLE {kind}_names AS {names}")


def _number_facts(db: Database, files: dict[str, InputFile]) -> None:
    """Make `facts`, with times as steps from 1, whether the files count in days, hours or minutes."""
    times = [time for (time,) in db.run("SELECT DISTINCT time FROM given ORDER BY time").fetchall()]
    step = math.gcd(*(time - times[0] for time in times)) or 1
    if (times[-1] - times[0]) // step >= 2**30:
        raise UserError(f"The times in {files['train'].name} span too many steps. Count them in days.")
    db.run(
        """CREATE TABLE facts AS
        SELECT file, file AS split, row, s.id AS subject_id, r.id AS relation_id, o.id AS object_id,
            (time - $first) // $step + 1 AS visit_index
        FROM given
        LEFT JOIN entity_names AS s ON s.written = subject
        LEFT JOIN relation_names AS r ON r.written = relation
        LEFT JOIN entity_names AS o ON o.written = object""",
        first=times[0],
        step=step,
    )
    unlisted = "FROM facts WHERE subject_id IS NULL OR relation_id IS NULL OR object_id IS NULL"
    _refuse(
        db, files, unlisted, "an id is not in entity2id.txt or relation2id.txt. Are they of this benchmark?"
    )
    _refuse(
        db,
        files,
        """FROM facts QUALIFY split <> 'train'
            AND visit_index <= max(visit_index) FILTER (split = 'train') OVER (PARTITION BY subject_id)""",
        "this fact is no later than its subject's training facts. Use a benchmark that is split by time.",
    )
