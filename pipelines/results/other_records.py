"""Other records as a test set for trained models, laid out as an output folder that the evaluation reads."""

import shutil
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ...schemas.store.artifact import Artifact
from ...schemas.study.study import Study
from ...schemas.tables.graph import PATIENT
from ...schemas.tables.records import LEDGER, QUARANTINE, RowOutcome
from ...schemas.tables.runs import CURVE, RANKS, RunCard
from ...schemas.tables.splits import (
    FEWEST_HELD_OUT_PATIENTS,
    SPLIT_ASKED,
    SPLIT_ENTITIES,
    SPLIT_FACTS,
    SPLIT_LATE,
    SPLIT_RELATIONS,
    SPLIT_VISITS,
    Cohort,
)
from ..database import Database, connect
from ..forecast import match_to_model
from ..formats import count, listing

# An entity that the model lacks gets an id past the model's, as each patient has. In the records' own graph
# no two of them share an id, so neither do they here.
_TEST_SET = """
    CREATE TABLE objects AS
    SELECT entity_id AS given_id, entity_type, model_id IS NULL AS is_new,
        coalesce(model_id, entity_id + (SELECT max(entity_id) + 1 FROM model_vocabulary)) AS object_id
    FROM entities LEFT JOIN same_entities ON given_id = entity_id
    WHERE entity_type IN (SELECT object_type FROM model_relations);

    CREATE TABLE members AS
    FROM served WHERE given_id IN (SELECT subject_id FROM visits WHERE visit_index = 2);

    CREATE TABLE given_facts AS
    SELECT members.subject_id, model_relations.relation_id, objects.object_id, visit_index, is_new,
        model_relations.name AS relation, late.subject_id IS NOT NULL AS is_late
    FROM quadruples
    LEFT JOIN late USING (subject_id, relation_id, object_id, visit_index)
    JOIN members ON members.given_id = quadruples.subject_id
    JOIN relations ON relations.relation_id = quadruples.relation_id
    LEFT JOIN model_relations USING (name, object_type)
    LEFT JOIN objects ON objects.given_id = quadruples.object_id;

    CREATE VIEW test AS FROM given_facts WHERE relation_id IS NOT NULL;

    CREATE VIEW member_visits AS
    SELECT 'test' AS split, members.subject_id, visit_index, days_since_previous, age, sex
    FROM visits JOIN members ON given_id = visits.subject_id;
"""
_ENTITIES = f"""
    SELECT entity_id, entity_type, name FROM model_vocabulary WHERE entity_type <> '{PATIENT}'
    UNION ALL SELECT object_id, entity_type, NULL FROM objects WHERE is_new
    UNION ALL SELECT subject_id, '{PATIENT}', NULL FROM members
    ORDER BY entity_id
"""
_QUERIES = """
    CREATE TABLE queries AS FROM test WHERE visit_index > 1 AND list_contains($targets, relation)
"""


class Coverage(NamedTuple):
    """How much of the other records one cohort's models can be scored on."""

    patients: int
    """Those with a query."""
    queries: int
    left_out: dict[str, int]
    """The other patients, by the reason."""
    new_answers: int
    """The queries whose answer the models never saw."""
    facts: int
    unknown_facts: int
    """The facts whose relation or entity the models never saw."""

    @property
    def can_be_shown(self) -> bool:
        """Whether the scores are of enough patients for a page that is passed on."""
        return self.patients >= FEWEST_HELD_OUT_PATIENTS

    def remarks(self) -> list[str]:
        """Sentences on what was left out. They hold counts only."""
        remarks = [
            f"Left out: {count(patients, 'patient')}, because {reason}."
            for reason, patients in self.left_out.items()
            if patients
        ]
        if self.unknown_facts:
            remarks.append(
                f"The models never saw the entity or relation of {self.unknown_facts:,} of "
                f"{count(self.facts, 'fact')}, and cannot read them. "
                f"Queries with such an answer still count: {self.new_answers:,} of {self.queries:,}."
            )
        if self.patients and not self.can_be_shown:
            remarks.append(
                f"The page shows no scores of under {FEWEST_HELD_OUT_PATIENTS} patients. "
                "They are in metrics.parquet."
            )
        return remarks


def write_test_split(study: Study, graph: Path, run: Path, split: Path) -> Coverage:
    """Write the patients of the folder `graph` as a split folder in the ids of `run`, all of it for test.

    No patient is taken for one of the study's, whatever their code.
    """
    cohort = Cohort.read(run)
    with connect(study, graph) as db:
        not_served = match_to_model(db, graph, run, known_from=None).not_served
        db.run(_TEST_SET)
        db.run(_QUERIES, targets=cohort.targets)
        _save_tables(db, split)
        served, members = (db.count(f"SELECT count(*) FROM {table}") for table in ("served", "members"))
        patients = db.count("SELECT count(DISTINCT subject_id) FROM queries")
        sizes = {
            "patients": {"train": 0, "valid": 0, "test": members},
            "facts": {"train": 0, "valid": 0, "test": db.count("SELECT count(*) FROM test")},
        }
        cohort.model_copy(update=sizes).write(split)
        return Coverage(
            patients=patients,
            queries=db.count("SELECT count(*) FROM queries"),
            left_out={
                "none of their rows gave a visit with a fact": _patients_without_visit(graph),
                **not_served,
                "they have only one visit": served - members,
                "no visit after their first records a target": members - patients,
            },
            new_answers=db.count("SELECT count(*) FROM queries WHERE is_new"),
            facts=db.count("SELECT count(*) FROM given_facts"),
            unknown_facts=db.count("SELECT count(*) FROM given_facts WHERE relation_id IS NULL OR is_new"),
        )


def add_training_results(run: Path, folder: Path) -> None:
    """Put a run's card, learning curve and validation ranks with its new test ranks in `folder`.

    The best model is thus still chosen on the study's validation patients, and judged on the other records.
    """
    RunCard.read(run).write(folder)
    if Cohort.read(run).not_scored_because:
        CURVE.write(folder, CURVE.schema.empty_table())
        return
    shutil.copyfile(run / CURVE.path, folder / CURVE.path)
    validation = RANKS.read(run).filter(pc.field("split") == "valid")
    RANKS.write(folder, pa.concat_tables([validation, RANKS.read(folder)]))


def unread_rows(study: Study, graph: Path) -> list[str]:
    """Sentences on the rows that gave `graph` nothing, or less than they hold."""
    with connect(study, graph) as db:
        db.open(graph, QUARANTINE, LEDGER)
        faulty = db.count("SELECT count(DISTINCT (file, sheet, row)) FROM quarantine")
        rules = [rule for (rule,) in db.run("SELECT DISTINCT rule FROM quarantine ORDER BY 1").fetchall()]
        outside = db.count(
            "SELECT count(*) FROM ledger WHERE outcome = $outside", outside=RowOutcome.OUTSIDE.value
        )
    remarks = []
    if faulty:
        remarks.append(
            f"{count(faulty, 'row')} could not be read, in whole or in part "
            f"({listing([rule.replace('_', ' ') for rule in rules])}). "
            "`cgtkg build` on these records, with a new --output, lists them."
        )
    if outside:
        remarks.append(f"{count(outside, 'row')} fell outside every visit.")
    return remarks


def _save_tables(db: Database, split: Path) -> None:
    db.save(SPLIT_ENTITIES, split, _ENTITIES)
    db.save(SPLIT_RELATIONS, split, "FROM model_relations")
    db.save(SPLIT_VISITS, split, "FROM member_visits")
    db.save(SPLIT_ASKED, split, "FROM member_visits WHERE visit_index > 1")
    db.save(SPLIT_LATE, split, "FROM test WHERE is_late")
    db.save(SPLIT_FACTS["test"], split, "FROM test")
    # With the very schema of that file, whose columns DuckDB marks as never null, so that the three stack.
    no_facts = pq.read_schema(split / SPLIT_FACTS["test"].path).empty_table()
    for name in ("train", "valid"):
        pq.write_table(no_facts, split / SPLIT_FACTS[name].path)


def _patients_without_visit(graph: Path) -> int:
    summary = Artifact.stage(graph, "visit_records").verified_manifest().summary
    return int(str(summary["patients_without_visit"]))
