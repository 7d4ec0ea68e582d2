"""Which verdicts apply to these records, and what they say of each relation."""

from pathlib import Path

import pyarrow as pa

from ...schemas.study.study import Study
from ...schemas.tables.decisions import Decision, Fact
from ..database import Database, connect
from ..disclosure import UNNAMED
from ..fields import entity_key
from ..records.aids import Aids
from ..records.meanings import Interpreter
from ..records.rejections import entity_keys
from ..records.scripts import run_script
from ..review.placing import Placer, codes_like, remembered_sightings
from ..review.sightings import Charts
from .summary import Precision, rows_as

_PLACED = pa.schema(
    {
        "key": pa.string(),
        "relation": pa.string(),
        "verdict": pa.string(),  # None for a fact that is held back
        "visit": pa.int32(),
        "term": pa.int32(),
        "applies": pa.bool_(),
        "holds": pa.bool_(),  # No other verdict on the same fact outweighs it.
        "followed": pa.bool_(),  # Its visit has another date, number or patient's code by now.
    }
)
_JUDGED = """
    CREATE TABLE judged AS
    SELECT verdicts.*, coalesce(label, $unnamed) AS label FROM verdicts LEFT JOIN labels USING (relation)
    WHERE verdict IS NOT NULL
"""
_PRECISION = """
    SELECT label AS relation, count(*) FILTER (verdict = 'correct') AS correct,
        count(*) FILTER (verdict = 'wrong') AS wrong, count(*) FILTER (verdict = 'unsure') AS unsure
    FROM judged WHERE holds GROUP BY label ORDER BY label
"""


def judge(db: Database, study: Study, output: Path, verdicts: dict[Fact, Decision]) -> None:
    """Make the table `judged`, with a row per verdict, and `held_back`, with the facts that wait for one."""
    rows = _placed(db, study, output, verdicts) if verdicts else []
    db.connection.from_arrow(pa.Table.from_pylist(rows, _PLACED)).create("verdicts")
    db.run(_JUDGED, unnamed=UNNAMED)
    db.run("CREATE VIEW held_back AS SELECT key FROM verdicts WHERE verdict IS NULL")


def precision(db: Database) -> list[Precision]:
    return rows_as(Precision, db, _PRECISION)


def _placed(
    db: Database, study: Study, output: Path, verdicts: dict[Fact, Decision]
) -> list[dict[str, object]]:
    """Place the verdicts as the records stage placed those that bear on the graph."""
    listed = db.run(
        "SELECT relation, name, NULL FROM rejected UNION ALL SELECT relation, name, term FROM terms"
    )
    terms = {(relation, entity_key(name)): term for relation, name, term in listed.fetchall()}
    with connect(study, db.scratch) as apart:
        run_script(apart, "setup")
        keys = entity_keys(verdicts, Interpreter(study, Aids.of(apart, study)), terms)
    codes = [code for (code,) in db.run("SELECT code FROM record_patients").fetchall()]
    charts = Charts.saved(db, codes_like(codes, verdicts))
    placer = Placer(charts, codes, {relation for relation, _ in terms}, remembered_sightings(output))
    placement = placer.place(verdicts, keys)
    rows: list[dict[str, object]] = []
    for fact, decision in verdicts.items():
        place = placement.found.get(fact)
        rows.append(
            {"key": fact.key, "relation": fact.relation, "verdict": decision.choice, "applies": bool(place)}
        )
        if place:
            visit, stated = place
            rows[-1] |= {
                "visit": visit.visit,
                "term": terms[stated],
                "holds": placement.holding[place] is decision,
                "followed": visit.code != fact.code or not visit.is_named_by(fact),
            }
    return rows + [{"key": charts.fact(visit, stated, stated[1]).key} for visit, stated in placement.doubtful]
