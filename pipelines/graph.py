"""From the record tables to the graph. Ids follow sorted names, so the same records give the same graph."""

from pathlib import Path

from ..schemas.store.manifest import Summary
from ..schemas.study.study import Study
from ..schemas.tables.graph import ENTITIES, LATE_QUADRUPLES, PATIENT, PATIENTS, QUADRUPLES, RELATIONS, VISITS
from ..schemas.tables.records import OBSERVATIONS, RECORD_PATIENTS, RECORD_VISITS, TERMS
from .database import connect

_ENTITIES = f"""
    SELECT row_number() OVER (ORDER BY entity_type, name) - 1 AS entity_id, entity_type, name
    FROM (SELECT entity_type, name FROM terms UNION SELECT '{PATIENT}', code FROM record_patients)
    ORDER BY entity_id
"""
_RELATIONS = f"""
    SELECT row_number() OVER (ORDER BY relation) - 1 AS relation_id, relation AS name,
        '{PATIENT}' AS subject_type, entity_type AS object_type
    FROM (SELECT DISTINCT relation, entity_type FROM terms)
    ORDER BY relation_id
"""
_IDS = f"""
    CREATE TABLE subjects AS
    SELECT entity_id AS subject_id, record_patients.*
    FROM record_patients JOIN entities ON entity_type = '{PATIENT}' AND name = code;

    CREATE TABLE subject_visits AS
    SELECT subject_id, record_visits.* FROM record_visits JOIN subjects USING (patient);

    CREATE TABLE objects AS
    SELECT term, relation_id, entity_id AS object_id
    FROM terms JOIN entities USING (entity_type, name) JOIN relations ON relations.name = relation;

    CREATE VIEW facts AS
    SELECT subject_id, visit_index, relation_id, object_id, is_late, visit, term
    FROM observations JOIN subject_visits USING (visit) JOIN objects USING (term) WHERE is_first;
"""
_VISITS = """
    SELECT subject_id, visit_index, age, sex_so_far, start::DATE AS day,
        day - lag(day) OVER (PARTITION BY subject_id ORDER BY visit_index) AS days_since_previous
    FROM subject_visits ORDER BY subject_id, visit_index
"""
# The same order as subject_id, visit_index, relation_id, object_id, and quicker to sort by.
_FACT_ORDER = "ORDER BY visit, term"


def write_entities(study: Study, output: Path, staging: Path) -> Summary:
    with connect(study, staging) as db:
        db.open(output, TERMS, RECORD_PATIENTS)
        return {
            "entities": db.save(ENTITIES, staging, _ENTITIES),
            "patients": db.count("SELECT count(*) FROM record_patients"),
        }


def write_relations(study: Study, output: Path, staging: Path) -> Summary:
    with connect(study, staging) as db:
        db.open(output, TERMS)
        return {"relations": db.save(RELATIONS, staging, _RELATIONS)}


def write_quadruples(study: Study, output: Path, staging: Path) -> Summary:
    """The facts, with the visits and the patients that they belong to."""
    with connect(study, staging) as db:
        db.open(output, RECORD_PATIENTS, RECORD_VISITS, TERMS, OBSERVATIONS, ENTITIES, RELATIONS)
        db.run(_IDS)
        return {
            "quadruples": db.save(QUADRUPLES, staging, f"FROM facts {_FACT_ORDER}"),
            "late": db.save(LATE_QUADRUPLES, staging, f"FROM facts WHERE is_late {_FACT_ORDER}"),
            "visits": db.save(VISITS, staging, _VISITS),
            "patients": db.save(PATIENTS, staging, "FROM subjects ORDER BY subject_id"),
        }
