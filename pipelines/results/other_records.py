"""Other records as a test set for trained models, laid out as an output folder that the evaluation reads."""

import shutil
from datetime import date
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ...schemas.errors import UserError
from ...schemas.language import current_language
from ...schemas.messages import lazily, lazy_gettext, lazy_ngettext
from ...schemas.study.study import Study
from ...schemas.tables.graph import PATIENT
from ...schemas.tables.records import LEDGER, QUARANTINE, RowOutcome
from ...schemas.tables.runs import CURVE, KNOWN_ONLY, RANKS, RunKey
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
from ..forecast import match_to_model, output_with_its_graph
from ..formats import listing
from .learned_visits import find_trained_visits

# The entities are numbered anew, type by type as in any graph: the model's in their order, and then those
# that it never saw. The patients' ids lie past them all.
_TEST_SET = f"""
    CREATE TABLE objects AS
    WITH trained AS (
        SELECT entity_id AS model_id, entity_type, name,
            min(entity_id) OVER (PARTITION BY entity_type) AS type_start
        FROM model_vocabulary WHERE entity_type <> '{PATIENT}'
    ), unseen AS (
        SELECT entity_id AS new_id, entity_type, name, type_start
        FROM entities JOIN (SELECT DISTINCT entity_type, type_start FROM trained) USING (entity_type)
        WHERE entity_id NOT IN (SELECT given_id FROM same_entities WHERE model_id IS NOT NULL)
    )
    SELECT *, row_number() OVER (ORDER BY type_start, model_id NULLS LAST, new_id) - 1 AS entity_id,
        model_id IS NULL AS is_new
    FROM (FROM trained UNION ALL BY NAME FROM unseen);

    CREATE TABLE given_objects AS
    SELECT given_id, entity_id, is_new FROM objects JOIN same_entities USING (model_id)
    UNION ALL SELECT new_id, entity_id, is_new FROM objects WHERE is_new;

    CREATE TABLE members AS
    SELECT given_id, patient_id, subject_id + (SELECT count_if(is_new) FROM objects) AS subject_id
    FROM served WHERE given_id IN (SELECT subject_id FROM visits WHERE visit_index = 2);

    CREATE TABLE given_facts AS
    SELECT members.subject_id, model_relations.relation_id, given_objects.entity_id AS object_id, visit_index,
        is_new, model_relations.name AS relation, late.subject_id IS NOT NULL AS is_late
    FROM quadruples
    LEFT JOIN late USING (subject_id, relation_id, object_id, visit_index)
    JOIN members ON members.given_id = quadruples.subject_id
    JOIN relations ON relations.relation_id = quadruples.relation_id
    LEFT JOIN model_relations USING (name, object_type)
    LEFT JOIN given_objects ON given_objects.given_id = quadruples.object_id;

    CREATE VIEW test AS FROM given_facts WHERE relation_id IS NOT NULL;

    CREATE VIEW member_visits AS
    SELECT 'test' AS split, members.subject_id, visit_index, days_since_previous, age, sex, day, patient_id
    FROM visit_details JOIN members ON given_id = visit_details.subject_id;

    CREATE TABLE trained_visits (subject_id INTEGER, visit_index INTEGER);
"""
_DUE = """
    CREATE TABLE due AS
    SELECT member_visits.*, trained_visits.subject_id NOT NULL AS was_trained_on
    FROM member_visits LEFT JOIN trained_visits USING (subject_id, visit_index)
    WHERE visit_index > 1 AND coalesce(day >= $since::DATE, true)
"""
_QUERIES = """
    CREATE TABLE queries AS
    FROM test SEMI JOIN (FROM due WHERE NOT was_trained_on) USING (subject_id, visit_index)
    WHERE list_contains($targets, relation)
"""


class Coverage(NamedTuple):
    """How much of the other records one cohort's models can be scored on."""

    patients: int
    """The patients who have a query."""
    queries: int
    left_out: dict[str, int]
    """The other patients, by the reason."""
    new_answers: int
    """The queries whose answer the models never saw."""
    facts: int
    unknown_facts: int
    """The facts whose relation or entity the models never saw."""
    trained_visits: int
    """The visits that were asked for, and are not scored since the models were trained on them."""

    @property
    def can_be_shown(self) -> bool:
        """Whether the scores are of enough patients for a page that is passed on."""
        return self.patients >= FEWEST_HELD_OUT_PATIENTS

    def remarks(self) -> list[str]:
        """Sentences on what was left out. They hold counts only."""
        remarks: list[str] = [
            lazy_ngettext(
                "Left out: {number:,} patient, because {reason}.",
                "Left out: {number:,} patients, because {reason}.",
                patients,
                reason=reason,
            )
            for reason, patients in self.left_out.items()
            if patients
        ]
        if self.trained_visits:
            remarks.append(
                lazy_ngettext(
                    "Not scored: {number:,} visit that the models were trained or validated on. "
                    "Its score would flatter the models.",
                    "Not scored: {number:,} visits that the models were trained or validated on. "
                    "Their scores would flatter the models.",
                    self.trained_visits,
                )
            )
        if self.unknown_facts:
            remarks.append(
                lazy_gettext(
                    "The models never saw the entity or relation of {unknown:,} of {facts:,} facts, and "
                    "cannot read them. Queries with such an answer still count: {new:,} of {queries:,}.",
                    unknown=self.unknown_facts,
                    facts=self.facts,
                    new=self.new_answers,
                    queries=self.queries,
                )
            )
        if self.patients and not self.can_be_shown:
            remarks.append(
                lazy_gettext(
                    "The page shows no scores of under {fewest} patients. They are in metrics.parquet.",
                    fewest=FEWEST_HELD_OUT_PATIENTS,
                )
            )
        return remarks


class OtherRecords(NamedTuple):
    """A graph of records to score models on."""

    study: Study
    graph: Path
    asked: pa.Table
    withdrawn: int
    since: date | None
    """With a day, these are the study's own patients, and only their visits from that day on are scored."""


def write_test_split(records: OtherRecords, trained: Path, key: RunKey, split: Path) -> Coverage:
    """Write the records as a split folder for a run of the output folder `trained`, all of it test.

    Its subfolder `KNOWN_ONLY` is the same without the entities that the model never saw. The model takes no
    patient for one that it was trained on, whatever their code.
    """
    study, graph, asked, withdrawn, since = records
    split.mkdir(parents=True)
    with connect(study, split) as db:
        matched = match_to_model(db, study, graph, asked, trained / key.path, known_from=None)
        cohort = _card(db, trained / key.path)
        db.run(_TEST_SET)
        _choose_visits(db, records, trained, key)
        db.run(_QUERIES, targets=cohort.targets)
        _save_split(db, split, cohort, known_only=False)
        _save_split(db, split / KNOWN_ONLY, cohort, known_only=True)
        served, members = (db.count(f"SELECT count(*) FROM {table}") for table in ("served", "members"))
        patients = db.count("SELECT count(DISTINCT subject_id) FROM queries")
        trained_visits = db.count("SELECT count_if(was_trained_on) FROM due")
        due, unseen = (
            db.count(f"SELECT count(DISTINCT subject_id) FROM due WHERE {kept}")
            for kept in ("true", "NOT was_trained_on")
        )
        too_early = lazy_gettext("they have no visit from {since} on", since=since)
        all_seen = lazy_gettext("the models were trained or validated on every visit of theirs that is asked")
        no_query = (
            lazy_gettext("no visit that is scored, from {since} on, records a target", since=since)
            if since
            else lazy_gettext("no visit that is scored records a target")
            if trained_visits
            else lazy_gettext("no visit after their first records a target")
        )
        return Coverage(
            patients=patients,
            queries=db.count("SELECT count(*) FROM queries"),
            left_out={
                **{
                    lazy_gettext(reason): patients
                    for reason, patients in matched.not_served(withdrawn).items()
                },
                lazy_gettext("they have only one visit"): served - members,
                **({too_early: members - due} if since else {}),
                all_seen: due - unseen,
                no_query: unseen - patients,
            },
            new_answers=db.count("SELECT count(*) FROM queries WHERE is_new"),
            facts=db.count("SELECT count(*) FROM given_facts"),
            unknown_facts=db.count("SELECT count(*) FROM given_facts WHERE relation_id IS NULL OR is_new"),
            trained_visits=trained_visits,
        )


def _choose_visits(db: Database, records: OtherRecords, trained: Path, key: RunKey) -> None:
    """Make `due`: the visits that are asked for, and whether the run was trained on each."""
    since, unpadded = records.since, records.study.ignore_leading_zeros
    if since and db.count("SELECT count(*) FROM member_visits WHERE day IS NULL"):
        raise UserError("--since needs dates, and these visits have only numbers.")
    # A release's copy without patients cannot tell.
    if since or output_with_its_graph(trained / key.path):
        find_trained_visits(db, trained, key, are_ours=bool(since), unpadded=unpadded)
    db.run(_DUE, since=since)


def add_training_results(run: Path, folder: Path) -> None:
    """Put a run's learning curve and validation ranks with its new test ranks in `folder`.

    The best model is thus still chosen on the study's validation patients, and judged on the other records.
    """
    # A release's copy without patients has no ranks.
    if Cohort.read(run).not_scored_because or not (run / RANKS.path).exists():
        CURVE.write(folder, CURVE.schema.empty_table())
        return
    shutil.copyfile(run / CURVE.path, folder / CURVE.path)
    validation = RANKS.read(run).filter(pc.field("split") == "valid")
    RANKS.write(folder, pa.concat_tables([validation, RANKS.read(folder)], promote_options="default"))


def unread_rows(study: Study, graph: Path) -> list[str]:
    """Sentences on the rows that gave `graph` nothing, or less than they hold."""
    with connect(study, graph) as db:
        db.open(graph, QUARANTINE, LEDGER)
        faulty = db.count("SELECT count(DISTINCT (file, sheet, row)) FROM quarantine")
        rules = [rule for (rule,) in db.run("SELECT DISTINCT rule FROM quarantine ORDER BY 1").fetchall()]
        outside = db.count(
            "SELECT count(*) FROM ledger WHERE outcome = $outside AND part >= 0",
            outside=RowOutcome.OUTSIDE.value,
        )
    remarks: list[str] = []
    if faulty:
        remarks.append(
            lazy_ngettext(
                "{number:,} row could not be read, in whole or in part ({rules}). "
                "`cgtkg build` on these records, with a new --output, lists them.",
                "{number:,} rows could not be read, in whole or in part ({rules}). "
                "`cgtkg build` on these records, with a new --output, lists them.",
                faulty,
                rules=lazily(partial(_rules_in_words, rules)),
            )
        )
    if outside:
        remarks.append(
            lazy_ngettext(
                "{number:,} row fell outside every visit.",
                "{number:,} rows fell outside every visit.",
                outside,
            )
        )
    return remarks


def _rules_in_words(rules: list[str]) -> str:
    """A rule's code reads as English once it is spaced. Other readers look it up as it stands."""
    return listing([rule.replace("_", " ") if current_language() == "en" else rule for rule in rules])


def _card(db: Database, run: Path) -> Cohort:
    """The run's cohort card, with its relations named as in `model_relations`."""
    names = dict(db.run("SELECT relation_id, name FROM model_relations").fetchall())
    named = {row["name"]: names[row["relation_id"]] for row in SPLIT_RELATIONS.read(run).to_pylist()}
    cohort = Cohort.read(run)
    lists = {key: [named[name] for name in getattr(cohort, key)] for key in ("targets", "known_today")}
    return cohort.model_copy(update=lists)


def _save_split(db: Database, folder: Path, cohort: Cohort, *, known_only: bool) -> None:
    kept = "NOT is_new" if known_only else "true"
    nodes = f"""SELECT entity_id, entity_type, coalesce(name, '') AS name FROM objects WHERE {kept}
        UNION ALL SELECT subject_id, '{PATIENT}', NULL FROM members ORDER BY entity_id"""
    db.save(SPLIT_ENTITIES, folder, nodes)
    db.save(SPLIT_RELATIONS, folder, "FROM model_relations")
    db.save(SPLIT_VISITS, folder, "FROM member_visits")
    db.save(SPLIT_ASKED, folder, "FROM due WHERE NOT was_trained_on")
    db.save(SPLIT_LATE, folder, f"FROM test WHERE is_late AND {kept}")
    facts = db.save(SPLIT_FACTS["test"], folder, f"FROM test WHERE {kept}")
    # With the very schema of that file, whose columns DuckDB marks as never null, so that the three stack.
    no_facts = pq.read_schema(folder / SPLIT_FACTS["test"].path).empty_table()
    for split in ("train", "valid"):
        pq.write_table(no_facts, folder / SPLIT_FACTS[split].path)
    sizes = {"patients": db.count("SELECT count(*) FROM members"), "facts": facts}
    cohort.model_copy(
        update={key: {"train": 0, "valid": 0, "test": size} for key, size in sizes.items()}
    ).write(folder)
