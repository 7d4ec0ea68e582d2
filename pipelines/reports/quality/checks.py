"""The checks: those that ask for work as a list of tasks, and all of them as tables."""

from typing import NamedTuple, get_args

from ....schemas.tables.audit import Category, Status
from ....schemas.tables.records import Rule
from ... import formats
from ...audit.catalogue import ALL_CHECKS
from ...audit.check import Check, CheckResult
from ...audit.gate import QUARANTINE_LIMIT
from ...audit.rules import RULE_CHECKS
from ...audit.summary import AuditSummary, Quarantined
from ..tables import Cell, Content, ReportTable

PLACES_NAMED = 3
# An unknown visit often follows from another fault, in that visit's own row.
_URGENCY = {Rule.IDENTIFIER: 1, Rule.UNKNOWN_VISIT: 3}
STATUS: dict[Status, Cell] = {
    "pass": Cell("pass", tone="good"),
    "warn": Cell("warn", tone="warn"),
    "fail": Cell("fail", tone="bad"),
}
QUESTIONS: dict[Category, str] = {
    "conformance": "do values have the form that is asked of them?",
    "completeness": "is anything missing?",
    "plausibility": "can the values be believed?",
}


class Task(NamedTuple):
    check: Check
    result: CheckResult
    extent: str
    """How many offend, and where."""


class CheckTable(NamedTuple):
    table: ReportTable
    remedies: list[Check]


def tasks_of(results: list[CheckResult], summary: AuditSummary) -> list[Task]:
    """What stops training comes first, then identifiers and the rest of the quarantine, each by its share."""
    urgency = {check.name: _URGENCY.get(rule, 2) for rule, check in RULE_CHECKS.items()}
    offended = sorted(
        (result for result in results if result.status != "pass"),
        key=lambda one: (one.status != "fail", urgency.get(one.check, 4), -one.failed / max(one.total, 1)),
    )
    return [Task(ALL_CHECKS[one.check], one, _extent(one, summary)) for one in offended]


def limit_of(result: CheckResult) -> str:
    return f"{100 * result.threshold:g}%"


def _extent(result: CheckResult, summary: AuditSummary) -> str:
    check = ALL_CHECKS[result.check]
    counted = f"{result.failed:,} of {formats.count(result.total, check.unit)}"
    scope = f" of '{result.scope}'" if result.scope else ""
    limit = f"; the limit is {limit_of(result)}" if result.threshold else ""
    extent = f"{counted}{scope} ({formats.share(result.failed, result.total)}{limit})"
    if check is QUARANTINE_LIMIT:
        commonest = next(cells for cells in summary.quarantined if cells.source == result.scope)
        return f"{extent}. Most often: {RULE_CHECKS[commonest.rule].fault.lower()}, in {_place(commonest)}."
    places = [_place(cells) for cells in summary.quarantined if RULE_CHECKS[cells.rule] is check]
    if len(places) > PLACES_NAMED:
        places[PLACES_NAMED:] = [formats.count(len(places) - PLACES_NAMED, "other column")]
    return f"{extent}, in {formats.listing(places)}." if places else f"{extent}."


def _place(cells: Quarantined) -> str:
    return f"column '{cells.column}' of '{cells.source}'" if cells.column else f"'{cells.source}'"


def check_tables(results: list[CheckResult], *, has_patients: bool) -> list[CheckTable]:
    results = [one for one in results if one.total or has_patients]
    by_category = {
        category: [one for one in results if one.category == category] for category in get_args(Category)
    }
    return [
        _check_table(category, own) for category, own in by_category.items() if any(one.total for one in own)
    ]


def _check_table(category: Category, results: list[CheckResult]) -> CheckTable:
    applied = sorted((one for one in results if one.total), key=lambda one: -list(STATUS).index(one.status))
    idle = [one.check for one in results if not one.total]
    rows: list[list[Content]] = [
        [
            STATUS[one.status],
            ALL_CHECKS[one.check].description
            + (f" Worst: '{one.scope}'." if one.scope and one.failed else ""),
            one.failed,
            one.total,
            Cell.share(one.failed, one.total),
            Cell(limit_of(one), one.threshold),
        ]
        for one in applied
    ]
    table = ReportTable(
        category,
        f"{category.capitalize()}: {QUESTIONS[category]}",
        ["Status", "What should hold", "Found", "Of", "Share", "Limit"],
        rows,
        note=f"Nothing to check in these records: {', '.join(idle)}." if idle else "",
    )
    return CheckTable(table, [ALL_CHECKS[one.check] for one in applied])
