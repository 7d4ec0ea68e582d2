"""Between a graph of patients and a model: their records under its ids, and its answers under their names."""

from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ..schemas.errors import UserError
from ..schemas.store.artifact import Artifact
from ..schemas.study.relations import Relations
from ..schemas.study.study import Study
from ..schemas.tables.forecast import FORECAST, Patients, Prediction
from ..schemas.tables.graph import ENTITIES, LATE_QUADRUPLES, PATIENT, PATIENTS, QUADRUPLES, RELATIONS, VISITS
from ..schemas.tables.runs import VOCABULARY, RunCard
from ..schemas.tables.splits import SPLIT_RELATIONS, SPLIT_VISITS
from .coded_names import KnownEntities
from .database import Database
from .fields import entity_key, fold

EVIDENCE_FACTS = 3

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
    SELECT patients.subject_id AS given_id, name AS patient_id, sex,
        coalesce(known_id, first_free + patients.subject_id)::INTEGER AS subject_id,
        CASE
            WHEN NOT order_is_sure THEN 'a quarantined row leaves the order of their visits in doubt'
            WHEN $known_only AND known_id IS NULL
                THEN 'the model learns an embedding per patient, and was not trained on them'
        END AS unserved_because
    FROM patients JOIN entities ON entity_id = patients.subject_id LEFT JOIN known USING (name),
        (SELECT max(entity_id) + 1 AS first_free FROM model_vocabulary)
    WHERE $only::VARCHAR IS NULL OR name = $only;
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
    FROM visits JOIN served ON given_id = visits.subject_id
"""
_FORECAST = f"""
    WITH carried AS (
        SELECT subject_id, relation_id, object_id, fact_relation_id, fact_object_id, sum(weight) AS weight,
            list_sort(list(DISTINCT fact_visit_index)) AS visits
        FROM hops WHERE own GROUP BY ALL
    ),
    worded AS (
        SELECT carried.*, format('{{}}: {{}} ({{}} {{}})', model_relations.name, model_vocabulary.name,
            if(len(visits) = 1, 'visit', 'visits'), array_to_string(visits, ', ')) AS words
        FROM carried
        JOIN model_relations ON model_relations.relation_id = fact_relation_id
        JOIN model_vocabulary ON entity_id = fact_object_id
    ),
    evidence AS (
        SELECT subject_id, relation_id, object_id,
            array_to_string(min_by(words, (-weight, words), {EVIDENCE_FACTS}), '; ') AS evidence
        FROM worded GROUP BY ALL
    )
    SELECT patient_id, model_relations.name AS relation, rank,
        coalesce(model_vocabulary.name, format('(unnamed {{}})', object_id)) AS entity,
        probability, beta, coalesce(evidence, '') AS evidence
    FROM candidates
    JOIN people USING (subject_id)
    JOIN model_relations USING (relation_id)
    JOIN model_vocabulary ON entity_id = object_id
    LEFT JOIN evidence USING (subject_id, relation_id, object_id)
    ORDER BY patient_id, relation, rank
"""


class Matched(NamedTuple):
    """Patients' records under a model's ids, with counts of what could not be matched."""

    patients: Patients
    not_served: dict[str, int]
    facts: int
    unknown_facts: int
    patients_without_known_facts: int
    unnamed_entities: int
    """The model's entities whose names went with the graph that it was trained on."""


def match_to_model(
    db: Database, study: Study, graph: Path, run: Path, *, known_from: Path | None, only: str | None = None
) -> Matched:
    """Match the patients of the folder `graph`, or `only` the one with that code, to the model in `run`.

    `known_from` is the output that a model with per-patient parameters was trained in: it serves no others.
    """
    db.open(graph, ENTITIES, RELATIONS, QUADRUPLES, LATE_QUADRUPLES, VISITS, PATIENTS)
    _open_vocabulary(db, run)
    db.open(known_from or graph, ENTITIES, prefix="known_")
    db.run(
        """CREATE TABLE known AS SELECT name, entity_id AS known_id FROM known_entities
        SEMI JOIN model_vocabulary USING (entity_id) WHERE entity_type = $patient AND $known_only""",
        patient=PATIENT,
        known_only=known_from is not None,
    )
    db.run(_PEOPLE, known_only=known_from is not None, only=only)
    db.connection.register("same_entities", _same_entities(db, Relations(study.relations)))
    db.run(_FACTS)
    patients = Patients(
        codes=db.connection.sql("SELECT subject_id, patient_id FROM served ORDER BY ALL").to_arrow_table(),
        visits=db.connection.sql(_VISITS).to_arrow_table().cast(SPLIT_VISITS.schema),
        facts=db.connection.sql("SELECT * EXCLUDE (is_known) FROM facts WHERE is_known").to_arrow_table(),
    )
    reasons = (
        "SELECT unserved_because, count(*) FROM people WHERE unserved_because NOT NULL GROUP BY 1 ORDER BY 1"
    )
    return Matched(
        patients,
        dict(db.run(reasons).fetchall()),
        db.count("SELECT count(*) FROM facts"),
        db.count("SELECT count(*) FROM facts WHERE NOT is_known"),
        db.count("SELECT count(*) FROM served ANTI JOIN (FROM facts WHERE is_known) USING (subject_id)"),
        db.count(
            "SELECT count(*) FROM model_vocabulary WHERE name IS NULL AND entity_type <> $of", of=PATIENT
        ),
    )


def find_patient(output: Path, patient: str) -> tuple[int, str]:
    """The id and the code of the graph's patient whom a user names."""
    people = ENTITIES.read(output).filter(pc.field("entity_type") == PATIENT)
    subjects = dict(zip(people["name"].to_pylist(), people["entity_id"].to_pylist(), strict=True))
    codes = [patient] if patient in subjects else [code for code in subjects if fold(code) == fold(patient)]
    if len(codes) != 1:
        raise UserError(
            f"No patient in {output} has that code. Type it as the records do, with any leading zeros. "
            "For a patient who is not among the study's records, use `cgtkg predict`."
        )
    subject = subjects[codes[0]]
    if not PATIENTS.read(output).filter(pc.field("subject_id") == subject)["order_is_sure"][0].as_py():
        raise UserError(
            "A quarantined row leaves the order of that patient's visits in doubt. "
            "Mend it (audit/quarantine.parquet lists the rows), and run again."
        )
    return subject, codes[0]


def name_prediction(db: Database, prediction: Prediction) -> pa.Table:
    """Give a prediction as FORECAST, with names. It follows `match_to_model` on the same connection."""
    db.connection.register("candidates", prediction.candidates)
    db.connection.register("hops", prediction.hops)
    return db.connection.sql(_FORECAST).to_arrow_table().cast(FORECAST.schema)


def _open_vocabulary(db: Database, run: Path) -> None:
    """Make the views `model_vocabulary` and `model_relations`, with all the names that can be had."""
    db.open(run, VOCABULARY, SPLIT_RELATIONS, prefix="saved_")
    if output := _output_with_its_graph(run):
        db.open(output, ENTITIES, RELATIONS, prefix="trained_")
    db.run(_NAMES_FROM_GRAPH if output else _NAMES_AS_SAVED)


def _output_with_its_graph(run: Path) -> Path | None:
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
