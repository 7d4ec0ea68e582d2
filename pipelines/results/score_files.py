"""A file of scores in the text export's ids, checked against its cohort and put in the graph's ids."""

from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from ...schemas.errors import UserError
from ...schemas.study.study import Study
from ...schemas.tables.runs import Setting
from ...schemas.tables.splits import SPLIT_ASKED, SPLIT_ENTITIES, SPLIT_FACTS, SPLIT_RELATIONS, Cohort, Split
from ..database import Database, connect
from ..export.text import FOLDER as EXPORT_FOLDER
from ..read.files import InputFile
from ..read.table import Wanted, read_table

COLUMNS = ("subject_id", "relation_id", "visit_index", "object_id", "score")
MOST_SCORES = 30_000_000
"""The limit on scores that bear on a query, since they are ranked in memory."""

# As numbers with a fraction, since numpy saves even ids so. An id past the last relation asks its inverse.
_GIVEN = f"""
    CREATE TABLE given AS
    WITH numbers AS (
        SELECT row, malformed,
            {", ".join(f"try_cast(replace({name}, ',', '.') AS DOUBLE) AS {name}" for name in COLUMNS)}
        FROM cells
    ), nodes AS (SELECT *, row_number() OVER (ORDER BY entity_id) - 1 AS id FROM entities)
    SELECT row, malformed, score, s.entity_id AS subject_id, r.relation_id, inverse, o.entity_id AS object_id,
        if(visit_index = try_cast(visit_index AS INT), try_cast(visit_index AS INT), NULL) AS visit_index,
        o.entity_type = answer_type AS is_candidate
    FROM numbers LEFT JOIN nodes AS s ON s.id = subject_id LEFT JOIN nodes AS o ON o.id = object_id
    LEFT JOIN (
        SELECT relation_id, inverse, if(inverse, subject_type, object_type) AS answer_type,
            row_number() OVER (ORDER BY inverse, relation_id) - 1 AS id
        FROM relations, (VALUES (false), (true)) AS sides(inverse)
    ) AS r ON r.id = numbers.relation_id
"""
_QUERIES = """
    CREATE TABLE queries AS
    WITH facts AS (
        SELECT split, subject_id, relation_id, object_id, visit_index
        FROM (SELECT 'valid' AS split, * FROM valid UNION ALL SELECT 'test', * FROM test)
        JOIN relations USING (relation_id) WHERE list_contains($targets, name)
    )
    SELECT split, subject_id, relation_id, false AS inverse, visit_index FROM facts
    WHERE $benchmark OR (subject_id, visit_index) IN (SELECT (subject_id, visit_index) FROM asked)
    UNION SELECT split, object_id, relation_id, true, visit_index FROM facts WHERE $benchmark
"""
_QUERY = "subject_id, relation_id, inverse, visit_index"
_KEPT = f"""
    CREATE TABLE kept AS
    SELECT {_QUERY}, object_id, max(score) AS score, min(score) < max(score) AS differs, max(row) AS row
    FROM given JOIN queries USING ({_QUERY}) WHERE is_candidate GROUP BY ALL
"""


class Scores(NamedTuple):
    rows: pa.Table
    covered: list[Split]
    ignored: int
    """Rows about no query of the cohort or no candidate of their query, and repeats."""


def read_scores(study: Study, file: Path, split: Path, scratch: Path, setting: Setting) -> Scores:
    cohort = Cohort.read(split).in_setting(setting)
    export = f"{EXPORT_FOLDER}/{cohort.title}"
    with connect(study, scratch) as database:
        database.open(split, SPLIT_ENTITIES, SPLIT_RELATIONS, SPLIT_ASKED, *SPLIT_FACTS.values())
        read_table(database, "cells", [InputFile(file.name, file)], [Wanted(key, (key,)) for key in COLUMNS])
        database.run(_GIVEN)
        database.run(_QUERIES, targets=cohort.targets, benchmark=cohort.kind == "given")
        database.run(_KEPT)
        _refuse_bad_rows(database, file, export)
        covered = _covered_splits(database, file, export)
        if (kept := database.count("SELECT count(*) FROM kept")) > MOST_SCORES:
            raise UserError(
                f"{file.name} has over {MOST_SCORES:,} scores, the limit. Give each query's best 1,000 or so."
            )
        rows = database.connection.sql(f"SELECT {_QUERY}, object_id, score FROM kept").to_arrow_table()
        return Scores(rows, covered, database.count("SELECT count(*) FROM given") - kept)


def _refuse_bad_rows(database: Database, file: Path, export: str) -> None:
    """Refuse the file at its first bad row. None is set aside, since a true answer could then rise."""
    advice = f"Give the ids of {export}, as it is exported now"
    problems = {
        "given WHERE malformed": "it has more or fewer fields than the header",
        "given WHERE score IS NULL OR isnan(score)": "the score is not a number. Mend or remove the row",
        "given WHERE subject_id IS NULL": f"subject_id is not in entity2id.txt. {advice}",
        "given WHERE object_id IS NULL": f"object_id is not in entity2id.txt. {advice}",
        "given WHERE relation_id IS NULL": f"relation_id is not in relation2id.txt. {advice}",
        "given WHERE visit_index IS NULL": "visit_index is not a whole number. Give the export's time",
        "kept WHERE differs": "this candidate already has another score. Give one score each, unfiltered",
    }
    for offenders, problem in problems.items():
        if row := database.count(f"SELECT min(row) FROM {offenders}"):
            raise UserError(f"{file.name}, row {row:,}: {problem}.")


def _covered_splits(database: Database, file: Path, export: str) -> list[Split]:
    """The splits that the file scores. It must cover test in full, and validation in full or not at all."""
    counted = database.run(
        f"""SELECT split, count(*), count_if(scored IS NULL)
        FROM queries LEFT JOIN (SELECT DISTINCT {_QUERY}, true AS scored FROM kept) USING ({_QUERY})
        GROUP BY split ORDER BY split DESC"""
    ).fetchall()
    for split, queries, missing in counted:
        if missing and (split == "test" or missing < queries):
            raise UserError(
                f"{file.name} scores no candidate for {missing:,} of the {queries:,} queries in "
                f"{export}/{split}.txt. Score each (subject, target relation, visit), in that export's ids "
                "and times; on a benchmark also its inverse, as relation_id plus the number of relations."
            )
    return [split for split, _, missing in counted if not missing]
