"""From the graph to a cohort's split folder."""

from pathlib import Path

from ..schemas.errors import UserError
from ..schemas.store.manifest import Summary
from ..schemas.study.cohorts import CohortDesign
from ..schemas.study.study import Study
from ..schemas.tables.graph import ENTITIES, LATE_QUADRUPLES, PATIENT, PATIENTS, QUADRUPLES, RELATIONS, VISITS
from ..schemas.tables.splits import (
    ALL,
    GIVEN,
    SPLIT_ASKED,
    SPLIT_ENTITIES,
    SPLIT_FACTS,
    SPLIT_LATE,
    SPLIT_RELATIONS,
    SPLIT_VISITS,
    SPLITS,
    Cohort,
    Split,
    reason_not_to_score,
    reason_not_to_train,
)
from .database import Database, connect

FACT_ORDER = "ORDER BY subject_id, visit_index, relation_id, object_id"

# A patient's draw, from 0 to 1, depends on the seed and their code alone. MD5 is the same in every release.
_DRAWS = """
    SELECT subject_id, order_is_sure, count(*) AS visit_count,
        ('0x' || left(md5($seed || ':' || name), 8))::UBIGINT / 2 ** 32 AS draw
    FROM patients JOIN entities ON subject_id = entity_id JOIN visits USING (subject_id)
    GROUP BY ALL
"""

_PLACE_IN_NUMBERED = f"""
    SELECT subject_id, CASE WHEN draw < 0.5 THEN 'valid' ELSE 'test' END AS side,
        CASE
            WHEN NOT order_is_sure THEN 'unsure_order'
            WHEN visit_count < $last THEN 'too_few_visits'
            WHEN visit_count > $last AND NOT $at_least THEN 'too_many_visits'
            WHEN before.day >= $cutoff::DATE OR last.day < $cutoff::DATE THEN 'calendar_cutoff'
        END AS lost_because
    FROM ({_DRAWS})
    LEFT JOIN (FROM visits WHERE visit_index = $last - 1) AS before USING (subject_id)
    LEFT JOIN (FROM visits WHERE visit_index = $last) AS last USING (subject_id)
"""
_CUT_NUMBERED = """
    SELECT subject_id, visit_index, CASE WHEN visit_index = $last THEN side ELSE 'train' END AS split,
        visit_index > 1 AS asked
    FROM visits JOIN placed USING (subject_id)
    WHERE lost_because IS NULL AND visit_index <= $last
"""

# Validation and test take the two ends of the draw, as in a numbered cohort, so that tuning on one cohort's
# validation patients never touches the test patients of another.
PLACE_IN_ALL = f"""
    SELECT subject_id,
        CASE WHEN draw < 0.1 THEN 'valid' WHEN draw >= 0.9 THEN 'test' ELSE 'train' END AS side,
        CASE
            WHEN NOT order_is_sure THEN 'unsure_order'
            WHEN visit_count < 2 THEN 'too_few_visits'
            WHEN if(side = 'train', second_day >= $cutoff::DATE, last_day < $cutoff::DATE)
                THEN 'calendar_cutoff'
        END AS lost_because
    FROM ({_DRAWS})
    JOIN (
        SELECT subject_id, min(day) FILTER (visit_index = 2) AS second_day, max(day) AS last_day
        FROM visits GROUP BY ALL
    ) USING (subject_id)
"""
_CUT_ALL = """
    SELECT subject_id, visit_index, side AS split,
        visit_index > 1 AND (side = 'train' OR coalesce(day >= $cutoff::DATE, true)) AS asked
    FROM visits JOIN placed USING (subject_id)
    WHERE lost_because IS NULL AND (side <> 'train' OR coalesce(day < $cutoff::DATE, true))
"""


def write_split(study: Study, output: Path, staging: Path, *, cohort: str) -> Summary:
    if cohort == GIVEN:
        raise UserError("Cohort 'given' belongs to a benchmark folder. Remove it from 'cohorts'.")
    relations = RELATIONS.read(output)["name"].to_pylist()
    targets = study.targets_among(relations)
    with connect(study, staging) as database:
        database.open(output, ENTITIES, RELATIONS, QUADRUPLES, LATE_QUADRUPLES, VISITS, PATIENTS)
        _choose_visits(database, study, cohort)
        _write_context(database, staging)
        facts = {
            split: database.save(
                SPLIT_FACTS[split],
                staging,
                f"FROM ({_chosen('quadruples')}) WHERE split = '{split}' {FACT_ORDER}",
            )
            for split in SPLITS
        }
        patients = _per_split(database, "SELECT split, count(DISTINCT subject_id) FROM chosen GROUP BY ALL")
        patients_asked = _per_split(
            database,
            f"""SELECT split, count(DISTINCT subject_id)
            FROM ({_chosen("quadruples")}) JOIN relations USING (relation_id)
            WHERE asked AND list_contains($targets, name) GROUP BY ALL""",
            targets=targets,
        )
        lost = database.run(
            "SELECT lost_because, count(*) FROM placed WHERE lost_because NOT NULL GROUP BY ALL ORDER BY ALL"
        ).fetchall()
        members = database.count("SELECT count(DISTINCT subject_id) FROM chosen")
    Cohort(
        name=cohort,
        targets=targets,
        known_today=study.known_today_among(relations),
        patients=patients,
        facts=facts,
        not_trained_because=reason_not_to_train(patients_asked, study.train_unscored),
        not_scored_because=reason_not_to_score(patients_asked),
    ).write(staging)
    return {"patients": members, "lost": dict(lost)}


def _choose_visits(database: Database, design: CohortDesign, cohort: str) -> None:
    """Make `placed`, a row per patient of the graph, and `chosen`, a row per visit of the cohort."""
    if design.calendar_cutoff and database.count("SELECT count(*) FROM visits WHERE day IS NULL"):
        raise UserError("'calendar_cutoff' needs a date for every visit. Map the dates, or remove that key.")
    draw = {"seed": str(design.split_seed), "cutoff": design.calendar_cutoff}
    if cohort == ALL:
        database.run(f"CREATE TABLE placed AS {PLACE_IN_ALL}", **draw)
        database.run(f"CREATE TABLE chosen AS {_CUT_ALL}", cutoff=design.calendar_cutoff)
    else:
        last = int(cohort)
        database.run(
            f"CREATE TABLE placed AS {_PLACE_IN_NUMBERED}", last=last, at_least=design.at_least, **draw
        )
        database.run(f"CREATE TABLE chosen AS {_CUT_NUMBERED}", last=last)


def _write_context(database: Database, staging: Path) -> None:
    """All that a model needs beside the facts."""
    database.save(SPLIT_RELATIONS, staging, "FROM relations ORDER BY relation_id")
    database.save(
        SPLIT_ENTITIES,
        staging,
        """SELECT entity_id, entity_type, if(entity_type = $patient, NULL, name) AS name FROM entities
        WHERE entity_type <> $patient OR entity_id IN (SELECT subject_id FROM chosen) ORDER BY entity_id""",
        patient=PATIENT,
    )
    database.save(
        SPLIT_VISITS,
        staging,
        f"FROM ({_chosen('visits')}) JOIN patients USING (subject_id) ORDER BY subject_id, visit_index",
    )
    database.save(SPLIT_ASKED, staging, "FROM chosen WHERE asked ORDER BY subject_id, visit_index")
    database.save(SPLIT_LATE, staging, f"{_chosen('late')} {FACT_ORDER}")


def _chosen(table: str) -> str:
    return f"FROM {table} JOIN chosen USING (subject_id, visit_index)"


def _per_split(database: Database, sql: str, **parameters: object) -> dict[Split, int]:
    return dict.fromkeys(SPLITS, 0) | dict(database.run(sql, **parameters).fetchall())
