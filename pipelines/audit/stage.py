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
from ..review.sealing import Seal, known_secrets
from ..threads import alongside
from . import profile
from .catalogue import RECORD_CHECKS
from .changes import gather_members, write_changes
from .check import CheckResult, read_results, write_results
from .check_history import compare_checks
from .cohorts import profile_cohorts
from .decided import count_decisions
from .glance import glance
from .precision import judge, precision
from .scorable import widest_cohort
from .summary import AuditSummary, Filled, Noticed, Quarantined, rows_as
from .texts import make_text_tables, text_account
from .withdrawn_members import left_out_of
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
    earlier = Artifact.stage(output, "audit")
    with connect(study, staging) as db:
        withdrawn = left_out_of(study, output, db.scratch)
        decisions = read_decisions(study).without(withdrawn)
        if not refused:
            db.open(output, ENTITIES, RELATIONS, QUADRUPLES, VISITS)
        names = [] if refused else study.cohorts
        with alongside(study, db, lambda other: profile_cohorts(other, output, names)) as profiling:
            results = [*gate, *check_records(db, study, output, decisions)]
        if not refused:
            results += [
                *read_results(GRAPH_CHECK_RESULTS, output),
                *read_results(SPLIT_CHECK_RESULTS, output),
            ]

        gather_members(db)
        totals = profile.totals(db, of_benchmark=study.benchmark)
        cohorts = profiling.result()
        is_unscored = (
            cohorts
            and all(one.not_scored_because or one.not_trained_because for one in cohorts)
            and not study.benchmark
        )
        change, graph_differs = write_changes(db, totals, earlier, withdrawn, staging, refused=refused)
        AuditSummary(
            totals=totals,
            accounts=profile.accounts(db),
            quarantined=rows_as(Quarantined, db, _QUARANTINED),
            notices=rows_as(Noticed, db, "FROM notices"),
            fields=rows_as(Filled, db, _FIELDS),
            text=text_account(db),
            cohorts=cohorts,
            widest_cohort=widest_cohort(db, study, output) if is_unscored else None,
            shape=profile.shape(db),
            glance=glance(db, study),
            review=precision(db),
            decided=count_decisions(db, decisions),
            change=change,
            check_changes=compare_checks(results, earlier, staging, graph_differs=graph_differs),
        ).write(staging)
        if not study.benchmark:
            seal = Seal(known_secrets(study, output))
            review = (study, decisions.next_round, seal, staging / BLANK_REVIEW)
            with alongside(study, db, lambda other: write_review(other, *review)):
                write_worklist(db, decisions, seal, output, staging / BLANK_WORKLIST)
    return write_results(CHECKS, staging, results)


def check_records(db: Database, study: Study, output: Path, decisions: Decisions) -> list[CheckResult]:
    """Run the checks that only warn. The tables that they read stay, for the summary and the workbooks."""
    db.open(output, *RECORD_TABLES)
    profile.make_profile_tables(db, study)
    make_text_tables(db, study, output, decisions)
    judge(db, study, output, decisions.on_facts)
    return [check.run(db) for check in RECORD_CHECKS]
