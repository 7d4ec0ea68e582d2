"""The quality report: one page that can be passed on, drawn from the audit's findings and checks alone."""

from pathlib import Path
from typing import NamedTuple

from ....schemas.store.manifest import Summary
from ....schemas.study import Study
from ...audit.check import CHECKS, read_outcomes
from ...audit.findings import Findings
from ..escapes import markdown_text
from ..naming import FEWEST_PATIENTS_TO_NAME
from ..page import write_page
from . import cohorts, records, shape
from .checks import check_tables, tasks_of
from .review import precision_table
from .verdict import verdict_of

PAGE = "reports/quality.html"


class Workbooks(NamedTuple):
    """Where the private workbooks lie in the output folder. The names are ours."""

    worklist: str
    review: str
    unused: dict[str, str]
    """Those that somebody has edited and the study does not read, each with the key that would name it."""


def write_quality_report(study: Study, output: Path, workbooks: Workbooks | None, staging: Path) -> Summary:
    """A benchmark folder has no patients, and so no workbooks and a short page."""
    findings, outcomes = Findings.read(output), read_outcomes(CHECKS, output)
    tasks = tasks_of(outcomes, findings)
    verdict = verdict_of(tasks, findings)
    account = records.account_table(findings)
    data_sets = cohorts.data_set_table(findings, has_patients=not study.benchmark)
    write_page(
        staging / PAGE,
        "quality.html",
        study,
        findings=findings,
        verdict=verdict,
        tasks=tasks,
        workbooks=workbooks,
        fewest=FEWEST_PATIENTS_TO_NAME,
        account=account,
        data_sets=data_sets,
        answers=cohorts.answers_table(findings),
        check_tables=check_tables(outcomes, has_patients=not study.benchmark),
        **({} if study.benchmark else _about_patients(findings)),
    )
    synthetic = "Synthetic data. " * study.synthetic
    to_fix = "".join(f"1. **{task.check.fault}**: {markdown_text(task.extent)}\n" for task in tasks)
    parts = [f"{synthetic}**{verdict.headline}** {markdown_text(verdict.reason)}\n", to_fix]
    return {
        "checks": sum(outcome.total > 0 for outcome in outcomes),
        "warnings": sum(outcome.status == "warn" for outcome in outcomes),
        "failures": sum(outcome.status == "fail" for outcome in outcomes),
        "verdict": f"{verdict.headline} {verdict.reason}",
        "markdown": "\n".join(filter(None, [*parts, account.markdown(), data_sets.markdown()])),
    }


def _about_patients(findings: Findings) -> dict[str, object]:
    return {
        "quarantine": records.quarantine_table(findings),
        "settled": records.settled_table(findings),
        "empty_cells": records.empty_cells_table(findings),
        "flow": cohorts.flow_table(findings),
        "changes": cohorts.change_tables(findings),
        "relations": shape.relations_table(findings),
        "figures": shape.figures_of(findings),
        "by_relation": shape.coverage_by_relation(findings.shape),
        "by_column": shape.coverage_by_column(findings.shape),
        "look_alikes": shape.look_alikes_table(findings.shape),
        "precision": precision_table(findings),
    }
