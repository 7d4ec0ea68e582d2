"""A model's answers under the patients' and entities' names. All here follows `match_to_model`."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ...schemas.language import gettext, pgettext
from ...schemas.study.relations import Relations
from ...schemas.tables.forecast import FORECAST, FORECAST_SHEET, SET_ASIDE, Prediction
from ...schemas.tables.graph import ALLERGY
from ...schemas.tables.table import Table
from ..database import Database
from ..terms.allergies import matches_allergy
from .reasons import give_reasons
from .wording import Wording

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

    CREATE VIEW listed AS FROM named WHERE allergy IS NULL;

    CREATE TABLE forecast AS
    WITH carried AS (
        SELECT subject_id, relation_id, object_id, fact_relation_id, fact_object_id,
            sum(weight) AS weight, list_sort(list(DISTINCT fact_visit_index)) AS numbers
        FROM hops WHERE own GROUP BY ALL
    ),
    worded AS (
        SELECT carried.*, format('{{}}: {{}} ({{}} {{}})', model_relations.name, model_vocabulary.name,
            if(len(numbers) = 1, 'visit', 'visits'), array_to_string(numbers, ', ')) AS fact
        FROM carried
        JOIN model_relations ON model_relations.relation_id = fact_relation_id
        JOIN model_vocabulary ON entity_id = fact_object_id
    ),
    strongest AS (
        SELECT subject_id, relation_id, object_id,
            array_to_string(min_by(fact, (-weight, fact), {EVIDENCE_FACTS}), '; ') AS facts
        FROM worded GROUP BY ALL
    )
    SELECT patient_id, relation, new_rank AS rank, entity, probability, beta, last_visit, is_reached,
        coalesce(facts, '') AS evidence
    FROM listed
    JOIN (SELECT subject_id AS given_id, max(day) AS last_visit FROM visits GROUP BY ALL) USING (given_id)
    LEFT JOIN strongest USING (subject_id, relation_id, object_id);
"""


class Named(NamedTuple):
    """Candidates in the order of patient, relation and rank."""

    listed: pa.Table
    """The columns of FORECAST and REASONS, with last_visit and is_reached."""
    set_aside: pa.Table
    """The columns of SET_ASIDE, with the new_rank that each would have had."""

    def table(self) -> pa.Table:
        return _as(FORECAST, self.listed)

    def sheet(self) -> pa.Table:
        kept_off = defaultdict(list)
        for row in self.set_aside.to_pylist():
            kept_off[row["patient_id"], row["relation"]].append(
                gettext("{entity} (allergy: {allergy})", **row)
            )
        lists = zip(self.listed["patient_id"].to_pylist(), self.listed["relation"].to_pylist(), strict=True)
        between = pgettext("between facts", "; ")
        set_aside = pa.array([between.join(kept_off.get(one, ())) for one in lists], pa.string())
        sheet = self.listed.drop_columns("evidence").rename_columns({"reason": "evidence"})
        return _as(FORECAST_SHEET, sheet.append_column("set_aside", set_aside))

    def medicines_set_aside(self) -> pa.Table:
        return _as(SET_ASIDE, self.set_aside)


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


def name_prediction(db: Database, prediction: Prediction, top: int, wording: Wording, split: Path) -> Named:
    """Each patient's `top` candidates that are not among `forbidden_medicines`, and those set aside."""
    db.connection.register("candidates", prediction.candidates)
    db.connection.register("hops", prediction.hops)
    db.run(_RANKED, top=top)
    db.run(_NAMED)
    listed, set_aside = (
        db.connection.sql(f"{query} ORDER BY patient_id, relation, rank").to_arrow_table()
        for query in ("FROM forecast", "FROM named WHERE allergy NOT NULL")
    )
    reasons = give_reasons(db, wording, split)
    for name in reasons.column_names:
        listed = listed.append_column(name, reasons[name])
    return Named(listed, set_aside)


def _as(table: Table, rows: pa.Table) -> pa.Table:
    return rows.select(table.schema.names).cast(table.schema)
