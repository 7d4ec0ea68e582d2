"""The history that matters most for one answer: which visits to explain, and the table of their weights."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ...schemas.errors import UserError, did_you_mean
from ...schemas.tables.graph import ABSENT_PREFIX
from ...schemas.tables.runs import Setting
from ...schemas.tables.splits import SPLIT_ASKED, SPLIT_ENTITIES, SPLIT_FACTS, SPLIT_RELATIONS, Cohort
from ..database import Database
from ..disclosure import FEWEST_PATIENTS_TO_NAME, define_macros
from ..fields import fold
from ..formats import listing

MOST_PATIENTS = 1000
"""The most patients that are explained. Of more, an even sample is."""

_ANSWERS = """
    CREATE TABLE answers AS
    SELECT subject_id, relation_id, object_id, min(visit_index) AS visit_index
    FROM (FROM train UNION ALL FROM valid UNION ALL FROM test)
    SEMI JOIN asked USING (subject_id, visit_index)
    JOIN relations USING (relation_id)
    WHERE list_contains($targets, name) AND subject_id NOT IN (SELECT unnest($without::INTEGER[]))
    GROUP BY ALL
"""
_COMMON_ANSWERS = """
    SELECT relations.name, entities.name, relation_id, object_id, count(*)
    FROM answers JOIN relations USING (relation_id) JOIN entities ON entity_id = object_id
    GROUP BY ALL HAVING may_be_named(entities.name, count(*)) AND may_be_named(relations.name, count(*))
    ORDER BY ALL
"""
_TABLE = """
    SELECT row_number() OVER (ORDER BY importance DESC, relation, entity)::INTEGER AS rank, *
    FROM (
        SELECT relations.name AS relation, entities.name AS entity, weight / patients AS importance,
            patients, patients / $explained AS share_of_patients
        FROM weights JOIN relations USING (relation_id) JOIN entities ON entity_id = object_id
        WHERE may_be_named(entities.name, patients) AND may_be_named(relations.name, patients) AND weight > 0
    )
    ORDER BY rank LIMIT $top
"""


class Answer(NamedTuple):
    relation: str
    name: str
    relation_id: int
    object_id: int
    patients: int


def visits_to_explain(
    db: Database, split: Path, typed: str, without: Sequence[int] = (), setting: Setting = "forecast"
) -> pa.Table:
    """Each patient's first predicted visit that records the answer which `typed` names, bar `without`'s."""
    cohort = Cohort.read(split).in_setting(setting)
    return visits_with(db, _find(common_answers(db, split, cohort.targets, without), typed, cohort))


def common_answers(
    db: Database, split: Path, targets: list[str], without: Sequence[int] = ()
) -> list[Answer]:
    """Open the split folder, and give the answers that enough of its patients have to be named."""
    db.open(split, *SPLIT_FACTS.values(), SPLIT_ASKED, SPLIT_ENTITIES, SPLIT_RELATIONS)
    define_macros(db)
    db.run(_ANSWERS, targets=targets, without=list(without))
    return list(map(Answer._make, db.run(_COMMON_ANSWERS).fetchall()))


def visits_with(db: Database, answer: Answer) -> pa.Table:
    """Each patient's first predicted visit that records one of `common_answers`."""
    chosen = "FROM answers WHERE relation_id = $relation AND object_id = $entity ORDER BY subject_id"
    parameters = {"relation": answer.relation_id, "entity": answer.object_id}
    cases = db.connection.sql(chosen, params=parameters).to_arrow_table()
    return cases.take(np.linspace(0, len(cases), min(len(cases), MOST_PATIENTS), endpoint=False, dtype=int))


def rank_drivers(db: Database, weights: pa.Table, explained: int, top: int) -> pa.Table:
    """The facts that may be named, the weightiest first. It follows `common_answers` on one connection."""
    db.connection.register("weights", weights)
    return db.connection.sql(_TABLE, params={"explained": explained, "top": top}).to_arrow_table()


def _find(answers: list[Answer], typed: str, cohort: Cohort) -> Answer:
    """Find an answer by its name, or its first words such as a code; either may follow `relation: `."""
    wanted = fold(typed)
    spellings = {
        answer: [
            fold(f"{answer.relation}: {answer.name}"),
            *[fold(answer.name)] * (not answer.relation.startswith(ABSENT_PREFIX)),
        ]
        for answer in answers
    }
    matches = [answer for answer, names in spellings.items() if wanted in names] or [
        answer for answer, names in spellings.items() if any(name.startswith(f"{wanted} ") for name in names)
    ]
    if not matches:
        hint = did_you_mean(typed, [answer.name for answer in answers])
        targets = " or ".join(sorted({answer.relation for answer in answers})) or "target"
        raise UserError(
            f"That names no {targets} that {FEWEST_PATIENTS_TO_NAME} or more patients of {cohort.title} have "
            f"after their first visit, and whose name holds no date.{hint}"
        )
    if len(matches) > 1:
        examples = listing([f"'{relation}: {name}'" for relation, name, *_ in matches[:3]])
        raise UserError(f"That fits {len(matches)} answers, such as {examples}. Name one of them in full.")
    return matches[0]
