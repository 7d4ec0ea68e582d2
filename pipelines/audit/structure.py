"""The checks that hold the graph and the splits to their schema. Any offender stops the run."""

from pathlib import Path

from ...schemas.language import gettext_noop
from ...schemas.store.artifact import Artifact
from ...schemas.store.manifest import Summary
from ...schemas.study.study import Study
from ...schemas.tables.audit import GRAPH_CHECK_RESULTS, SPLIT_CHECK_RESULTS
from ...schemas.tables.graph import ENTITIES, PATIENT, QUADRUPLES, RELATIONS, VISITS
from ...schemas.tables.splits import GIVEN, SPLIT_FACTS, SPLIT_VISITS, kind_of, pool_of
from ..database import connect, literal_path
from ..threads import alongside
from .check import Check, write_results

# Rows that strictly ascend are distinct, and showing that takes no table of them all. The first has no lag.
_ASCENDS = """
    SELECT count(*) FILTER (ascends IS NOT TRUE) <= 1 FROM (
        SELECT visit > lag(visit) OVER ()
            OR (visit = lag(visit) OVER () AND fact > lag(fact) OVER ()) AS ascends
        FROM (
            SELECT subject_id * 4294967296 + visit_index AS visit,
                relation_id * 4294967296 + object_id AS fact
            FROM quadruples
        )
    )
"""


def _invariant(name: str, unit: str, description: str, query: str) -> Check:
    remedy = gettext_noop(
        "No input should cause this. Build into a new output folder, and report it if it recurs."
    )
    return Check(name, "conformance", description, remedy, query, blocking=True, unit=unit)


def _has_its_type(role: str, description: str) -> Check:
    return _invariant(
        f"{role}_types",
        "fact",
        description,
        f"""SELECT sum(facts) FILTER (entity_type <> {role}_type), sum(facts) FROM {role}s
        LEFT JOIN relations USING (relation_id) LEFT JOIN entities USING (entity_id)""",
    )


GRAPH_CHECKS = (
    _has_its_type("subject", gettext_noop("Every subject has the entity type that its relation asks for.")),
    _has_its_type("object", gettext_noop("Every object has the entity type that its relation asks for.")),
    _invariant(
        "no_dangling_ids",
        "id",
        gettext_noop("Every id in a quadruple is in the table of entities or of relations."),
        """SELECT sum(facts) FILTER (entities.name IS NULL OR relations.name IS NULL), sum(facts)
        FROM (FROM subjects UNION ALL FROM objects)
        LEFT JOIN relations USING (relation_id) LEFT JOIN entities USING (entity_id)""",
    ),
    _invariant(
        "no_duplicate_facts",
        "fact",
        gettext_noop("No quadruple occurs twice."),
        "SELECT count(*) - (SELECT count(*) FROM distinct_facts), count(*) FROM quadruples",
    ),
    _invariant(
        "no_gap_in_visits",
        "patient",
        gettext_noop(
            "A patient's visits are numbered 1, 2, 3 and so on, and every fact lies in one of them."
        ),
        f"""SELECT count(*) FILTER (first <> 1 OR last <> listed OR listed <> named), count(*)
        FROM (
            SELECT subject_id, min(visit_index) AS first, max(visit_index) AS last,
                count(is_listed) AS listed, count(*) AS named
            FROM (SELECT DISTINCT subject_id, visit_index FROM quadruples)
            FULL JOIN (SELECT subject_id, visit_index, true AS is_listed FROM visits)
                USING (subject_id, visit_index)
            GROUP BY subject_id
        )
        JOIN entities ON subject_id = entity_id WHERE entity_type = '{PATIENT}'""",
    ),
)

SPLIT_CHECKS = (
    _invariant(
        "no_test_visit_in_training",
        "held-out visit",
        gettext_noop(
            "Training holds nothing of a validation or test visit, nor of a later visit of that patient."
        ),
        """SELECT count(*) FILTER (visit_index <= last_trained), count(*) FROM split_visits
        LEFT JOIN (
            SELECT cohort, subject_id, max(visit_index) AS last_trained
            FROM split_visits WHERE split = 'train' GROUP BY ALL
        ) USING (cohort, subject_id)
        WHERE split <> 'train'""",
    ),
    _invariant(
        "valid_and_test_share_no_patient",
        "held-out patient",
        gettext_noop("No patient is in both validation and test."),
        f"""SELECT count(*) FILTER (sides > 1), count(*) FROM (
            SELECT count(DISTINCT split) AS sides FROM split_visits
            WHERE split <> 'train' AND cohort <> '{GIVEN}' GROUP BY cohort, subject_id
        )""",
    ),
)


def write_graph_checks(study: Study, output: Path, staging: Path) -> Summary:
    with connect(study, staging) as database:
        database.open(output, ENTITIES, RELATIONS, QUADRUPLES, VISITS)
        # That query keeps to one core.
        with alongside(study, database, lambda other: other.count(_ASCENDS)) as ascends:
            for role in ("subject", "object"):
                database.run(
                    f"""CREATE TABLE {role}s AS SELECT {role}_id AS entity_id, relation_id, count(*) AS facts
                    FROM quadruples GROUP BY ALL"""
                )
        distinct = "" if ascends.result() else "DISTINCT"
        database.run(f"CREATE VIEW distinct_facts AS SELECT {distinct} * FROM quadruples")
        return write_results(GRAPH_CHECK_RESULTS, staging, [check.run(database) for check in GRAPH_CHECKS])


def write_split_checks(study: Study, output: Path, staging: Path, *, splits: list[str]) -> Summary:
    """Check the cohorts among `splits`. All of a pool counts as training for its numbered cohorts."""
    with connect(study, staging) as database:
        database.run("CREATE TABLE split_visits (cohort TEXT, split TEXT, subject_id INT, visit_index INT)")
        for cohort in (name for name in splits if kind_of(name) != "pool"):
            files = [(split, cohort, table) for split, table in SPLIT_FACTS.items()]
            if kind_of(cohort) == "numbered" and pool_of(cohort) in splits:
                files.append(("train", pool_of(cohort), SPLIT_VISITS))
            for split, folder, table in files:
                database.run(
                    """INSERT INTO split_visits SELECT DISTINCT $cohort, $split, subject_id, visit_index
                    FROM read_parquet($path, hive_partitioning = false)""",
                    cohort=cohort,
                    split=split,
                    path=literal_path(Artifact.split(output, folder).folder / table.path),
                )
        return write_results(SPLIT_CHECK_RESULTS, staging, [check.run(database) for check in SPLIT_CHECKS])
