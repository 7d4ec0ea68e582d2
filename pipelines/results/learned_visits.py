"""Which visits of other records are ones that a run was trained or validated on."""

from pathlib import Path

from ...schemas.store.artifact import Artifact
from ...schemas.study.models import is_pooled
from ...schemas.tables.graph import ENTITIES, VISITS
from ...schemas.tables.runs import RunKey
from ...schemas.tables.splits import POOL, SPLIT_FACTS
from ..database import Database

_LEARNED = """
    CREATE TABLE learned_facts AS
    SELECT plain_code(name) AS code, day, visit_index, relation_id, object_id
    FROM ({facts}) JOIN then_visits USING (subject_id, visit_index)
    JOIN then_entities ON entity_id = subject_id
"""
_UP_TO_LAST_LEARNED = """
    INSERT INTO trained_visits
    SELECT subject_id, visit_index FROM member_visits
    JOIN (SELECT code, max(day) AS last_day FROM learned_facts GROUP BY code) ON code = plain_code(patient_id)
    WHERE day <= last_day
"""
# Another hospital may have the same codes, and without dates the same visit numbers too. So the facts must
# agree as well, at most of such visits: a few of the study's own may have been corrected or reviewed since.
_RECOGNISED = """
    INSERT INTO trained_visits
    WITH learned AS (
        SELECT code, occasion(day, visit_index) AS occasion,
            bit_xor(DISTINCT hash(relation_id, object_id)) AS learned_digest
        FROM learned_facts GROUP BY ALL
    ), visits AS (
        SELECT subject_id, visit_index, plain_code(patient_id) AS code, occasion(day, visit_index) AS occasion
        FROM member_visits
    ), paired AS (
        SELECT code, occasion, bit_xor(DISTINCT hash(relation_id, object_id)) = learned_digest AS agrees
        FROM (FROM visits JOIN learned USING (code, occasion))
        JOIN (SELECT * REPLACE (model_id AS object_id) FROM test JOIN objects ON entity_id = object_id)
            USING (subject_id, visit_index)
        GROUP BY code, occasion, learned_digest
    )
    SELECT subject_id, visit_index FROM visits SEMI JOIN paired USING (code, occasion)
    WHERE (SELECT 2 * count_if(agrees) > count(*) FROM paired)
"""


def find_trained_visits(db: Database, trained: Path, key: RunKey, *, are_ours: bool, unpadded: bool) -> None:
    """Add to `trained_visits` those of `member_visits` that a run of the output folder `trained` has seen.

    Validation chose the model and calibrated it, so its visits count. If the records are known to be the
    study's own, a code and a day tell. Otherwise the visits are recognised by their facts.
    """
    db.run("CREATE MACRO plain_code(code) AS " + ("ltrim(code, '0')" if unpadded else "code"))
    db.run("CREATE MACRO occasion(day, visit_index) AS coalesce(day::VARCHAR, visit_index::VARCHAR)")
    db.open(trained, VISITS, ENTITIES, prefix="then_")
    folders = {"cohort": key.cohort} | ({"pool": POOL} if is_pooled(key.model) else {})
    for prefix, name in folders.items():
        db.open(Artifact.split(trained, name).folder, *SPLIT_FACTS.values(), prefix=f"{prefix}_")
    facts = " UNION ALL ".join(f"FROM {prefix}_{split}" for prefix in folders for split in ("train", "valid"))
    db.run(_LEARNED.format(facts=facts))
    db.run(_UP_TO_LAST_LEARNED if are_ours else _RECOGNISED)
