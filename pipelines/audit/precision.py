"""Which verdicts apply to these records, and what they say of each relation."""

import pyarrow as pa

from ...schemas.study.study import Study
from ...schemas.tables.decisions import Choice, Fact
from ..database import Database, connect
from ..disclosure import UNNAMED
from ..fields import entity_key
from ..records.meanings import Interpreter
from ..records.rejections import entity_keys
from ..records.scripts import run_script
from .summary import Precision, rows_as

_VERDICTS = pa.schema(
    {
        "code": pa.string(),
        "start": pa.timestamp("us"),
        "number": pa.float64(),
        "relation": pa.string(),
        "name": pa.string(),
        "key": pa.string(),
        "verdict": pa.string(),
        "term": pa.int32(),
    }
)
# A rejected fact is no longer among the observations: the records stage lists those that it withheld.
_JUDGED = """
    CREATE TABLE judged AS
    WITH placed AS (
        SELECT visit, verdicts.* FROM verdicts
        LEFT JOIN (FROM record_visits JOIN record_patients USING (patient)) AS known
            ON known.code = verdicts.code
            AND if(verdicts.start IS NULL, known.number = verdicts.number, known.start = verdicts.start)
    )
    SELECT key, visit, term, verdict, coalesce(label, $unnamed) AS label,
        coalesce(if(verdict = 'wrong', is_rejected, is_first), false) AS applies
    FROM placed
    LEFT JOIN labels USING (relation)
    LEFT JOIN (SELECT DISTINCT *, true AS is_rejected FROM rejected) USING (visit, relation, name)
    LEFT JOIN (
        SELECT visit, term, is_first FROM observations SEMI JOIN placed USING (visit, term) WHERE is_first
    ) USING (visit, term)
"""
_PRECISION = """
    SELECT label AS relation, count(*) FILTER (verdict = 'correct') AS correct,
        count(*) FILTER (verdict = 'wrong') AS wrong, count(*) FILTER (verdict = 'unsure') AS unsure
    FROM judged WHERE applies GROUP BY label ORDER BY label
"""


def judge(db: Database, study: Study, verdicts: dict[Fact, Choice]) -> None:
    """Make the table `judged`, with a row per verdict."""
    rows = _with_terms(db, study, verdicts) if verdicts else []
    db.connection.from_arrow(pa.Table.from_pylist(rows, _VERDICTS)).create("verdicts")
    db.run(_JUDGED, unnamed=UNNAMED)


def precision(db: Database) -> list[Precision]:
    return rows_as(Precision, db, _PRECISION)


def _with_terms(db: Database, study: Study, verdicts: dict[Fact, Choice]) -> list[dict[str, object]]:
    """Give each verdict its term, following its fact through merges that came after the review."""
    listed = db.run("SELECT relation, name, term FROM terms").fetchall()
    terms = {(relation, entity_key(name)): term for relation, name, term in listed}
    with connect(study, db.scratch) as apart:
        run_script(apart, "setup")
        keys = entity_keys(verdicts, Interpreter(apart, study), terms)
    return [
        fact._asdict()
        | {
            "key": fact.key,
            "verdict": verdict,
            "term": next(
                (terms[known] for key in keys[fact] if (known := (fact.relation, key)) in terms), None
            ),
        }
        for fact, verdict in verdicts.items()
    ]
