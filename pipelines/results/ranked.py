"""A model's answers under the patients' and entities' names. All here follows `match_to_model`."""

from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ...schemas.study.relations import Relations
from ...schemas.tables.forecast import FORECAST, FORECAST_SHEET, SET_ASIDE, Prediction
from ...schemas.tables.graph import ALLERGY
from ..database import Database
from ..terms.allergies import matches_allergy

EVIDENCE_FACTS = 3

_FORBIDDEN = f"""
    CREATE TABLE forbidden AS
    SELECT subject_id, object_id, string_agg(DISTINCT name, ', ' ORDER BY name) AS allergy
    FROM cautions JOIN served USING (patient_id) JOIN allergens USING (name)
    WHERE caution = '{ALLERGY}' GROUP BY subject_id, object_id
"""
# A candidate's new rank counts only those above it that stay. One that is set aside would have had the next.
_RANKED = """
    CREATE TABLE ranked AS
    SELECT * FROM (
        SELECT candidates.*, allergy, 1 + count(*) FILTER (allergy IS NULL) OVER (
            PARTITION BY subject_id, visit_index, relation_id
            ORDER BY rank ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
        ) AS new_rank
        FROM candidates LEFT JOIN forbidden USING (subject_id, object_id)
    ) WHERE new_rank <= $top
"""
_NAMED = f"""
    CREATE VIEW named AS
    SELECT ranked.*, patient_id, given_id, model_relations.name AS relation,
        coalesce(model_vocabulary.name, format('(unnamed {{}})', object_id)) AS entity
    FROM ranked JOIN served USING (subject_id) JOIN model_relations USING (relation_id)
    JOIN model_vocabulary ON entity_id = object_id;

    CREATE TABLE forecast AS
    WITH carried AS (
        SELECT hops.subject_id, relation_id, object_id, fact_relation_id, fact_object_id,
            sum(weight) AS weight, list_sort(list(DISTINCT fact_visit_index)) AS numbers,
            list_sort(list_distinct(list(day))) AS days
        FROM hops JOIN served USING (subject_id)
        JOIN visits ON visits.subject_id = given_id AND visits.visit_index = fact_visit_index
        WHERE own GROUP BY ALL
    ),
    worded AS (
        SELECT carried.*, format('{{}}: {{}}', model_relations.name, model_vocabulary.name) AS fact,
            format('{{}} ({{}} {{}})', fact, if(len(numbers) = 1, 'visit', 'visits'),
                array_to_string(numbers, ', ')) AS by_number,
            if(days = [], by_number, format('{{}} ({{}})', fact, array_to_string(days, ', '))) AS by_day
        FROM carried
        JOIN model_relations ON model_relations.relation_id = fact_relation_id
        JOIN model_vocabulary ON entity_id = fact_object_id
    ),
    evidence AS (
        SELECT subject_id, relation_id, object_id,
            array_to_string(min_by(by_number, (-weight, by_number), {EVIDENCE_FACTS}), '; ') AS by_number,
            array_to_string(min_by(by_day, (-weight, by_number), {EVIDENCE_FACTS}), '; ') AS by_day
        FROM worded GROUP BY ALL
    ),
    kept_off AS (
        SELECT subject_id, relation_id,
            string_agg(format('{{}} (allergy: {{}})', entity, allergy), '; ' ORDER BY rank) AS set_aside
        FROM named WHERE allergy NOT NULL GROUP BY ALL
    )
    SELECT patient_id, relation, new_rank AS rank, entity, probability, beta, last_visit,
        coalesce(by_number, '') AS evidence, coalesce(by_day, '') AS by_day,
        coalesce(set_aside, '') AS set_aside
    FROM named
    JOIN (SELECT subject_id AS given_id, max(day) AS last_visit FROM visits GROUP BY ALL) USING (given_id)
    LEFT JOIN evidence USING (subject_id, relation_id, object_id)
    LEFT JOIN kept_off USING (subject_id, relation_id)
    WHERE allergy IS NULL;
"""


class Named(NamedTuple):
    table: pa.Table
    sheet: pa.Table
    set_aside: pa.Table


def forbidden_medicines(db: Database, relations: Relations, cautions: pa.Table) -> pa.Table:
    """The subject_id, object_id and allergy of each of the model's medicines that a patient must not get."""
    db.connection.register("cautions", cautions)
    kinds = db.run("SELECT name, object_type FROM model_relations").fetchall()
    types = [kind for relation, kind in kinds if relations.wording(relation) == "prescription"]
    medicines = db.run(
        "SELECT entity_id, name FROM model_vocabulary WHERE name NOT NULL AND entity_type IN $types",
        types=types,
    ).fetchall()
    allergies = pc.unique(cautions.filter(pc.field("caution") == ALLERGY)["name"]).to_pylist()
    pairs = [
        {"name": allergy, "object_id": medicine}
        for allergy in allergies
        for medicine, name in medicines
        if matches_allergy(name, allergy)
    ]
    schema = pa.schema({"name": pa.string(), "object_id": pa.int32()})
    db.connection.register("allergens", pa.Table.from_pylist(pairs, schema))
    db.run(_FORBIDDEN)
    return db.connection.table("forbidden").to_arrow_table()


def name_prediction(db: Database, prediction: Prediction, top: int) -> Named:
    """Each patient's `top` candidates that are not among `forbidden_medicines`, and those set aside."""
    db.connection.register("candidates", prediction.candidates)
    db.connection.register("hops", prediction.hops)
    db.run(_RANKED, top=top)
    db.run(_NAMED)
    queries = {
        FORECAST: "FROM forecast",
        FORECAST_SHEET: "SELECT * REPLACE (by_day AS evidence) FROM forecast",
        SET_ASIDE: "FROM named WHERE allergy NOT NULL",
    }
    return Named._make(
        db.connection.sql(f"{query} ORDER BY patient_id, relation, rank")
        .to_arrow_table()
        .select(table.schema.names)
        .cast(table.schema)
        for table, query in queries.items()
    )
