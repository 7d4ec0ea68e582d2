"""The audit stage: run the checks, sum up what they found, and draw up the two workbooks."""

from pathlib import Path

from ...schemas.store.artifact import Artifact
from ...schemas.store.manifest import Summary
from ...schemas.study.study import Study
from ...schemas.tables.audit import CHECKS, GATE_CHECK_RESULTS, GRAPH_CHECK_RESULTS, SPLIT_CHECK_RESULTS
from ...schemas.tables.graph import ENTITIES, QUADRUPLES, RELATIONS, VISITS
from ...schemas.tables.records import RECORD_TABLES
from ..database import Database, connect
from ..review.decisions import Decisions, read_decisions
from ..review.handout import BLANK_REVIEW, BLANK_WORKLIST
from ..review.sample import write_review
from . import profile
from .catalogue import RECORD_CHECKS
from .changes import start_members, write_changes
from .check import read_results, write_results
from .cohorts import profile_cohorts
from .decided import count_decisions
from .precision import judge
from .summary import AuditSummary, Filled, Noticed, Quarantined, rows_as
from .worklist import write_worklist

_QUARANTINED = """
    SELECT rule, source, label AS "column", count(*) AS cells
    FROM (SELECT *, label_of("column") AS label FROM quarantine) GROUP BY ALL ORDER BY cells DESC, 1, 2, 3
"""
_FIELDS = """
    SELECT * REPLACE (label_of("column") AS "column")
    FROM (SELECT *, row_number() OVER () AS place FROM fields) ORDER BY place
"""


def write_audit(study: Study, output: Path, staging: Path) -> Summary:
    """Audit the records and, unless the gate refused them, the graph and cohorts made from them."""
    gate = read_results(GATE_CHECK_RESULTS, output)
    refused = any(result.status == "fail" for result in gate)
    decisions = read_decisions(study)
    with connect(study, staging) as db:
        db.open(output, *RECORD_TABLES, *(() if refused else (ENTITIES, RELATIONS, QUADRUPLES, VISITS)))
        profile.make_profile_tables(db, study)
        _summarise(db, study, decisions, output, staging, refused=refused).write(staging)
        results = [*gate, *(check.run(db) for check in RECORD_CHECKS)]
        if not study.benchmark:
            write_worklist(db, decisions, output, staging / BLANK_WORKLIST)
            write_review(db, study, decisions.next_round, staging / BLANK_REVIEW)
    if not refused:
        results += [*read_results(GRAPH_CHECK_RESULTS, output), *read_results(SPLIT_CHECK_RESULTS, output)]
    return write_results(CHECKS, staging, results)


def _summarise(
    db: Database, study: Study, decisions: Decisions, output: Path, staging: Path, *, refused: bool
) -> AuditSummary:
    start_members(db)
    totals = profile.totals(db, of_benchmark=study.benchmark)
    cohorts = [] if refused else profile_cohorts(db, output, study.cohorts)
    earlier = Artifact.stage(output, "audit")
    return AuditSummary(
        totals=totals,
        accounts=profile.accounts(db),
        quarantined=rows_as(Quarantined, db, _QUARANTINED),
        notices=rows_as(Noticed, db, "FROM notices"),
        fields=rows_as(Filled, db, _FIELDS),
        cohorts=cohorts,
        shape=profile.shape(db),
        review=judge(db, study, decisions.verdicts),
        decided=count_decisions(decisions),
        change=write_changes(db, totals, earlier, staging, refused=refused),
    )
