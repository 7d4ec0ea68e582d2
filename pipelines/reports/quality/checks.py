"""The checks: those that ask for work as a list of tasks, and all of them as tables."""

from typing import NamedTuple, get_args

from ....schemas.language import gettext, gettext_noop, ngettext, pgettext
from ....schemas.messages import paragraph
from ....schemas.tables.audit import Category, Status
from ....schemas.tables.records import Rule
from ... import formats
from ...audit.catalogue import ALL_CHECKS
from ...audit.check import Check, CheckResult
from ...audit.gate import FILE_LIMIT, QUARANTINE_LIMIT
from ...audit.rules import RULE_CHECKS
from ...audit.summary import AuditSummary, Quarantined
from ...audit.units import COUNTED
from ..tables import Cell, Content, ReportTable

PLACES_NAMED = 3
_ON_QUARANTINE = (QUARANTINE_LIMIT, FILE_LIMIT)
# An unknown visit often follows from another fault, in that visit's own row.
_URGENCY = {Rule.IDENTIFIER: 1, Rule.UNKNOWN_VISIT: 3}
_WORST_FIRST: list[Status] = ["fail", "warn", "pass"]
QUESTIONS: dict[Category, str] = {
    "conformance": gettext_noop("Conformance: do values have the form that is asked of them?"),
    "completeness": gettext_noop("Completeness: is anything missing?"),
    "plausibility": gettext_noop("Plausibility: can the values be believed?"),
}
_EXTENTS = {
    (False, False): gettext_noop("{counted} ({share})."),
    (False, True): gettext_noop("{counted} ({share}; the limit is {limit})."),
    (True, False): gettext_noop("{counted} of '{scope}' ({share})."),
    (True, True): gettext_noop("{counted} of '{scope}' ({share}; the limit is {limit})."),
}
"""By whether the result has a scope, and whether it has a limit."""


class Task(NamedTuple):
    check: Check
    result: CheckResult
    extent: str
    """How many offend, and where."""

    @property
    def fault(self) -> str:
        return gettext(self.check.fault)

    @property
    def remedy(self) -> str:
        return gettext(self.check.remedy)


class CheckTable(NamedTuple):
    table: ReportTable
    remedies: list[tuple[str, str, str]]
    """Each check's name, what should hold, and its remedy."""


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
    counted = COUNTED[check.unit](result.failed, result.total)
    figures = {"counted": counted, "share": formats.share(result.failed, result.total)}
    if places := [_place(cells) for cells in summary.quarantined if RULE_CHECKS[cells.rule] is check]:
        if (others := len(places) - PLACES_NAMED) > 0:
            places[PLACES_NAMED:] = [ngettext("{number:,} other column", "{number:,} other columns", others)]
        return gettext("{counted} ({share}), in {places}.", places=formats.listing(places), **figures)
    sentence = _EXTENTS[bool(result.scope), bool(result.threshold)]
    extent = gettext(sentence, scope=result.scope, limit=limit_of(result), **figures)
    return paragraph(extent, commonest_fault(result, summary)) if check in _ON_QUARANTINE else extent


def commonest_fault(result: CheckResult, summary: AuditSummary) -> str:
    """Say why most of the cells of the result's source are in quarantine."""
    commonest = next(cells for cells in summary.quarantined if cells.source == result.scope)
    fault = gettext(RULE_CHECKS[commonest.rule].fault).lower()
    return gettext("Most often: {fault}, in {place}.", fault=fault, place=_place(commonest))


def _place(cells: Quarantined) -> str:
    if cells.column:
        return gettext("column '{column}' of '{source}'", column=cells.column, source=cells.source)
    return gettext("'{source}'", source=cells.source)


def check_tables(results: list[CheckResult], *, has_patients: bool) -> list[CheckTable]:
    results = [one for one in results if one.total or has_patients]
    by_category = {
        category: [one for one in results if one.category == category] for category in get_args(Category)
    }
    return [
        _check_table(category, own) for category, own in by_category.items() if any(one.total for one in own)
    ]


def _check_table(category: Category, results: list[CheckResult]) -> CheckTable:
    applied = sorted((one for one in results if one.total), key=lambda one: _WORST_FIRST.index(one.status))
    statuses: dict[Status, Cell] = {
        "pass": Cell(pgettext("check", "pass"), tone="good"),
        "warn": Cell(pgettext("check", "warn"), tone="warn"),
        "fail": Cell(pgettext("check", "fail"), tone="bad"),
    }
    idle = [one.check for one in results if not one.total]
    rows: list[list[Content]] = [
        [
            statuses[one.status],
            paragraph(
                gettext(ALL_CHECKS[one.check].description),
                gettext("Worst: '{scope}'.", scope=one.scope) if one.scope and one.failed else "",
            ),
            one.failed,
            one.total,
            Cell.share(one.failed, one.total),
            Cell(limit_of(one), one.threshold),
        ]
        for one in applied
    ]
    comma = pgettext("between the items of a list", ", ")
    table = ReportTable(
        category,
        gettext(QUESTIONS[category]),
        [
            gettext("Status"),
            gettext("What should hold"),
            gettext("Found"),
            gettext("Of"),
            gettext("Share"),
            gettext("Limit"),
        ],
        rows,
        note=gettext("Nothing to check in these records: {checks}.", checks=comma.join(idle)) if idle else "",
    )
    checks = (ALL_CHECKS[one.check] for one in applied)
    return CheckTable(table, [(one.name, gettext(one.description), gettext(one.remedy)) for one in checks])
