"""The audit stage: run the checks, gather the findings, and draw up the two workbooks."""

from pathlib import Path

from ...schemas.records import RECORD_TABLES
from ...schemas.store.artifact import Artifact
from ...schemas.store.manifest import Summary
from ...schemas.study import Study
from ...schemas.tables import ENTITIES, QUADRUPLES, RELATIONS, VISITS
from ..database import Database, connect
from . import profile
from .catalogue import record_checks
from .changes import start_members, write_changes
from .check import CHECKS, read_outcomes, write_outcomes
from .cohorts import profile_cohort
from .findings import Filled, Findings, Noticed, Quarantined, rows_as
from .review.precision import judge
from .review.sample import write_review
from .structure import GRAPH_OUTCOMES, SPLIT_OUTCOMES
from .worklist import write_worklist

STAGE = "audit"
BLANKS = "audit/.blank"
"""A stage's files are replaced when they are altered, so people get copies of the workbooks to fill in."""
BLANK_WORKLIST, BLANK_REVIEW = f"{BLANKS}/worklist", f"{BLANKS}/review"

_QUARANTINED = """
    SELECT rule, source, label AS "column", count(*) AS cells
    FROM (SELECT *, label_of("column") AS label FROM quarantine) GROUP BY ALL ORDER BY cells DESC, 1, 2, 3
"""
_FIELDS = """
    SELECT * REPLACE (label_of("column") AS "column")
    FROM (SELECT *, row_number() OVER () AS place FROM fields) ORDER BY place
"""


def write_audit(study: Study, output: Path, staging: Path) -> Summary:
    with connect(study, staging) as db:
        db.open(output, *RECORD_TABLES, ENTITIES, RELATIONS, QUADRUPLES, VISITS)
        profile.make_profile_tables(db, study)
        findings = _findings(db, study, output, staging)
        outcomes = [check.run(db) for check in record_checks(study)]
        if not study.benchmark:
            write_worklist(db, staging / BLANK_WORKLIST)
            write_review(db, study, staging / BLANK_REVIEW)
    structural = [*read_outcomes(GRAPH_OUTCOMES, output), *read_outcomes(SPLIT_OUTCOMES, output)]
    write_outcomes(CHECKS, staging, [*outcomes, *structural])
    findings.write(staging)
    return {}


def _findings(db: Database, study: Study, output: Path, staging: Path) -> Findings:
    start_members(db)
    totals = profile.totals(db)
    cohorts = [profile_cohort(db, output, name) for name in study.cohorts]
    return Findings(
        totals=totals,
        accounts=profile.accounts(db),
        quarantined=rows_as(Quarantined, db, _QUARANTINED),
        notices=rows_as(Noticed, db, "FROM notices"),
        fields=rows_as(Filled, db, _FIELDS),
        cohorts=cohorts,
        shape=profile.shape(db),
        review=judge(db, study),
        change=write_changes(db, totals, Artifact.stage(output, STAGE), staging),
    )
