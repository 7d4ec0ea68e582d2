"""The audit stage: run the checks, gather the summary, and draw up the two workbooks."""

from pathlib import Path

from ...schemas.store.artifact import Artifact
from ...schemas.store.manifest import Summary
from ...schemas.study.study import Study
from ...schemas.tables.audit import CHECKS, GRAPH_CHECK_RESULTS, SPLIT_CHECK_RESULTS
from ...schemas.tables.graph import ENTITIES, QUADRUPLES, RELATIONS, VISITS
from ...schemas.tables.records import RECORD_TABLES
from ..database import Database, connect
from ..review.sample import write_review
from . import profile
from .catalogue import record_checks
from .changes import start_members, write_changes
from .check import read_results, write_results
from .cohorts import profile_cohort
from .precision import judge
from .summary import AuditSummary, Filled, Noticed, Quarantined, rows_as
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
        summary = _summarise(db, study, output, staging)
        outcomes = [check.run(db) for check in record_checks(study)]
        if not study.benchmark:
            write_worklist(db, staging / BLANK_WORKLIST)
            write_review(db, study, staging / BLANK_REVIEW)
    structural = [*read_results(GRAPH_CHECK_RESULTS, output), *read_results(SPLIT_CHECK_RESULTS, output)]
    write_results(CHECKS, staging, [*outcomes, *structural])
    summary.write(staging)
    return {}


def _summarise(db: Database, study: Study, output: Path, staging: Path) -> AuditSummary:
    start_members(db)
    totals = profile.totals(db)
    cohorts = [profile_cohort(db, output, name) for name in study.cohorts]
    return AuditSummary(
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
