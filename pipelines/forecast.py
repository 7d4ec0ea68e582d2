"""From a graph of patients to a model: who can be served, and their records under its ids."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from ..schemas.store.artifact import Artifact
from ..schemas.study.relations import Relations
from ..schemas.study.study import Study
from ..schemas.tables.forecast import NOT_SERVED, Patients
from ..schemas.tables.graph import ENTITIES, LATE_QUADRUPLES, PATIENT, QUADRUPLES, RELATIONS
from ..schemas.tables.runs import VOCABULARY, RunCard
from ..schemas.tables.splits import SPLIT_RELATIONS, SPLIT_VISITS
from .coded_names import KnownEntities
from .database import Database
from .fields import entity_key
from .visit_details import open_visits

# A model's folder names only what its cohort has. The graph that the cohort was cut from names the rest.
_NAMES_FROM_GRAPH = """
    CREATE VIEW model_vocabulary AS FROM trained_entities SEMI JOIN saved_vocabulary USING (entity_id);
    CREATE VIEW model_relations AS FROM trained_relations;
"""
_NAMES_AS_SAVED = """
    CREATE VIEW model_vocabulary AS FROM saved_vocabulary;
    CREATE VIEW model_relations AS FROM saved_relations;
"""

_PEOPLE = """
    CREATE TABLE people AS
    WITH in_graph AS (SELECT name AS code, patients.* FROM patients JOIN entities ON entity_id = subject_id)
    SELECT in_graph.subject_id AS given_id, code AS patient_id, is_known AS has_history,
        coalesce(known_id, first_free + in_graph.subject_id)::INTEGER AS subject_id,
        coalesce(not_served, CASE
            WHEN given_id IS NULL THEN 'no_visit'
            WHEN NOT order_is_sure THEN 'order_in_doubt'
            WHEN $known_only AND known_id IS NULL THEN 'not_in_cohort'
        END) AS unserved_because
    FROM asked LEFT JOIN in_graph USING (code) LEFT JOIN known ON name = code,
        (SELECT max(entity_id) + 1 AS first_free FROM model_vocabulary);
"""
_FACTS = """
    CREATE VIEW served AS FROM people WHERE unserved_because IS NULL;

    CREATE TABLE facts AS
    SELECT served.subject_id, model_relations.relation_id, same_entities.model_id AS object_id, visit_index,
        late.subject_id IS NOT NULL AS late, model_relations.relation_id + model_id IS NOT NULL AS is_known
    FROM quadruples
    LEFT JOIN late USING (subject_id, relation_id, object_id, visit_index)
    JOIN served ON given_id = quadruples.subject_id
    JOIN relations ON relations.relation_id = quadruples.relation_id
    LEFT JOIN model_relations USING (name, object_type)
    LEFT JOIN same_entities ON same_entities.given_id = quadruples.object_id;
"""
_VISITS = """
    SELECT served.subject_id, visit_index, days_since_previous, age, sex
    FROM visit_details JOIN served ON given_id = visit_details.subject_id
"""


class Matched(NamedTuple):
    """Patients' records under a model's ids, with counts of what could not be matched."""

    patients: Patients
    left_out: pa.Table
    """The patient_id and reason of each patient who is asked for and cannot be served."""
    with_history: int
    """The served patients whom the folder knows."""
    facts: int
    unknown_facts: int
    patients_without_known_facts: int
    unnamed_entities: int
    """The model's entities whose names went with the graph that it was trained on, or were not copied."""

    def not_served(self, withdrawn: int) -> dict[str, int]:
        """How many patients are left out, by the reason."""
        reasons = Counter(self.left_out["reason"].to_pylist()) + Counter({NOT_SERVED["withdrawn"]: withdrawn})
        return dict(sorted(reasons.items()))


def match_to_model(
    db: Database, study: Study, graph: Path, asked: pa.Table, run: Path, *, known_from: Path | None
) -> Matched:
    """Match the `asked` patients of the folder `graph` to the model in `run`.

    `known_from` is the output that a model with per-patient parameters was trained in: it serves no others.
    """
    db.open(graph, ENTITIES, RELATIONS, QUADRUPLES, LATE_QUADRUPLES)
    open_visits(db, graph)
    _open_vocabulary(db, run)
    db.open(known_from or graph, ENTITIES, prefix="known_")
    db.run(
        """CREATE TABLE known AS SELECT name, entity_id AS known_id FROM known_entities
        SEMI JOIN model_vocabulary USING (entity_id) WHERE entity_type = $patient AND $known_only""",
        patient=PATIENT,
        known_only=known_from is not None,
    )
    db.connection.register("asked", asked)
    db.run(_PEOPLE, known_only=known_from is not None)
    db.connection.register("same_entities", _same_entities(db, Relations(study.relations)))
    db.run(_FACTS)
    patients = Patients(
        codes=db.connection.sql("SELECT subject_id, patient_id FROM served ORDER BY ALL").to_arrow_table(),
        visits=db.connection.sql(_VISITS).to_arrow_table().cast(SPLIT_VISITS.schema),
        facts=db.connection.sql("SELECT * EXCLUDE (is_known) FROM facts WHERE is_known").to_arrow_table(),
    )
    left_out = """SELECT patient_id, $sentences[list_position($codes, unserved_because)] AS reason
        FROM people WHERE unserved_because NOT NULL ORDER BY patient_id"""
    reasons = {"codes": list(NOT_SERVED), "sentences": list(NOT_SERVED.values())}
    return Matched(
        patients,
        db.connection.sql(left_out, params=reasons).to_arrow_table(),
        db.count("SELECT count_if(has_history) FROM served"),
        db.count("SELECT count(*) FROM facts"),
        db.count("SELECT count(*) FROM facts WHERE NOT is_known"),
        db.count("SELECT count(*) FROM served ANTI JOIN (FROM facts WHERE is_known) USING (subject_id)"),
        db.count(
            "SELECT count(*) FROM model_vocabulary WHERE name IS NULL AND entity_type <> $of", of=PATIENT
        ),
    )


def _open_vocabulary(db: Database, run: Path) -> None:
    """Make the views `model_vocabulary` and `model_relations`, with all the names that can be had."""
    db.open(run, VOCABULARY, SPLIT_RELATIONS, prefix="saved_")
    if output := output_with_its_graph(run):
        db.open(output, ENTITIES, RELATIONS, prefix="trained_")
    db.run(_NAMES_FROM_GRAPH if output else _NAMES_AS_SAVED)


def output_with_its_graph(run: Path) -> Path | None:
    """The output folder that a run lies in, if its graph still has the ids that the run was trained under."""
    key = RunCard.read(run).key
    output = run.parents[len(Path(key.path).parts) - 1]
    split = Artifact.split(output, key.cohort)
    trained, cut = Artifact.run(output, key).manifest(), split.manifest()
    if not (trained and cut and trained.recipe.inputs.get(split.name) == cut.content_hash):
        return None
    for table in (ENTITIES, RELATIONS):
        part = Artifact.stage(output, table.name)
        made = part.manifest()
        if not made or made.content_hash != cut.recipe.inputs.get(part.name) or part.altered_files(made):
            return None
    return output


def _same_entities(db: Database, relations: Relations) -> pa.Table:
    """Pair the given entities with the model's: by name, or else as each graph may spell it otherwise."""

    def entities(table: str) -> dict[tuple[str, str], int]:
        named = f"""SELECT entity_type, name, entity_id FROM {table}
            WHERE entity_type <> $patient AND name IS NOT NULL"""
        return {(kind, name): id_ for kind, name, id_ in db.run(named, patient=PATIENT).fetchall()}

    given, trained = entities("entities"), entities("model_vocabulary")
    respelled = KnownEntities({(kind, entity_key(name)): id_ for (kind, name), id_ in trained.items()})

    def model_id(kind: str, name: str) -> int | None:
        if (kind, name) in trained or relations.is_case_sensitive(kind):
            return trained.get((kind, name))
        return respelled.id_of((kind, entity_key(name)))

    ids = [list(given.values()), [model_id(*entity) for entity in given]]
    return pa.table(ids, schema=pa.schema({"given_id": pa.int32(), "model_id": pa.int32()}))
