"""The cohorts' profiles, from their split folders."""

from pathlib import Path

from ...schemas.store.artifact import Artifact
from ...schemas.tables.splits import GIVEN, SPLIT_ASKED, SPLIT_FACTS, SPLIT_VISITS, Cohort
from ..database import Database
from .gaps import describe_gaps
from .summary import Answers, CohortProfile, rows_as

_TABLES = """
    CREATE OR REPLACE VIEW cohort_facts AS
    SELECT 'train' AS split, * FROM cohort_train
    UNION ALL SELECT 'valid', * FROM cohort_valid
    UNION ALL SELECT 'test', * FROM cohort_test;

    CREATE OR REPLACE TABLE vocabulary AS
    SELECT DISTINCT relation_id, object_id, true AS is_trained FROM cohort_train
    UNION ALL
    SELECT DISTINCT relation_id, object_id, false FROM (FROM cohort_valid UNION ALL FROM cohort_test);

    CREATE OR REPLACE TABLE sides AS
    SELECT subject_id, coalesce(min(split), 'train') AS side, min(visit_index) AS first_scored
    FROM (SELECT DISTINCT subject_id FROM cohort_visits)
    LEFT JOIN (FROM cohort_asked WHERE split <> 'train') USING (subject_id) GROUP BY subject_id;
"""
_ANSWERS = """
    WITH answers AS (
        FROM cohort_test SEMI JOIN (FROM cohort_asked WHERE split = 'test') USING (subject_id, visit_index)
        SEMI JOIN (FROM relations WHERE list_contains($targets::TEXT[], name)) USING (relation_id)
    ),
    firsts AS (
        SELECT subject_id, relation_id, object_id, min(visit_index) AS first_visit
        FROM cohort_facts SEMI JOIN (SELECT DISTINCT subject_id FROM answers) USING (subject_id)
        SEMI JOIN (SELECT DISTINCT relation_id FROM answers) USING (relation_id) GROUP BY ALL
    )
    SELECT count(*) AS total, count(*) FILTER (first_visit < visit_index) AS repeated,
        count(*) FILTER (object_id NOT IN (SELECT object_id FROM vocabulary WHERE is_trained)) AS never_seen
    FROM answers JOIN firsts USING (subject_id, relation_id, object_id)
"""
_CALENDAR = """
    WITH tested AS (FROM cohort_asked JOIN visits USING (subject_id, visit_index) WHERE split = 'test')
    SELECT count(day), count(*) FILTER (day > (SELECT min(day) FROM tested))
    FROM (SELECT subject_id, visit_index FROM cohort_visits) JOIN sides USING (subject_id)
    JOIN visits USING (subject_id, visit_index)
    WHERE side = 'train' OR ($numbered AND visit_index < first_scored)
"""
_ADD_GAPS = """
    INSERT INTO cohort_gaps SELECT $cohort, subject_id, visit_index, days_since_previous FROM cohort_visits
    WHERE days_since_previous IS NOT NULL
"""


def profile_cohorts(db: Database, output: Path, names: list[str]) -> list[CohortProfile]:
    """Profile each cohort, and add its patients to the table `cohort_members`."""
    db.run("CREATE TABLE cohort_members (cohort TEXT, patient_id TEXT, state TEXT)")
    db.run("CREATE TABLE cohort_gaps (cohort TEXT, subject_id INTEGER, visit_index INTEGER, days INTEGER)")
    profiles = {name: _profile_cohort(db, output, name) for name in names}
    describe_gaps(db, profiles)
    return list(profiles.values())


def _profile_cohort(db: Database, output: Path, name: str) -> CohortProfile:
    split = Artifact.split(output, name)
    cohort, manifest = Cohort.read(split.folder), split.manifest()
    db.open(split.folder, *SPLIT_FACTS.values(), SPLIT_VISITS, SPLIT_ASKED, prefix="cohort_")
    db.run(_TABLES)
    db.run(
        """INSERT INTO cohort_members
        SELECT $cohort, name, side FROM sides JOIN entities ON subject_id = entity_id""",
        cohort=name,
    )
    subjects = "UNION SELECT subject_id FROM cohort_asked" if name == GIVEN else ""
    db.run(_ADD_GAPS, cohort=name)
    dated, later = db.run(_CALENDAR, numbered=cohort.kind == "numbered").fetchall()[0]
    return CohortProfile(
        title=cohort.title,
        patients=db.count("SELECT count(*) FROM sides"),
        lost=manifest.summary["lost"] if manifest else {},
        not_trained_because=cohort.not_trained_because,
        not_scored_because=cohort.not_scored_because,
        entities=db.count(
            f"SELECT count(DISTINCT object_id) FROM (SELECT object_id FROM vocabulary {subjects})"
        ),
        relations=db.count("SELECT count(DISTINCT relation_id) FROM vocabulary"),
        facts=cohort.facts,
        answers=rows_as(Answers, db, _ANSWERS, targets=cohort.targets)[0],
        dated_training_visits=dated,
        after_a_test_visit=later,
    )
