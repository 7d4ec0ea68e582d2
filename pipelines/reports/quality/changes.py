"""What changed since the previous build: in the checks, the graph and the cohorts."""

from ....schemas.tables.splits import cohort_title
from ...audit.catalogue import ALL_CHECKS
from ...audit.changes import GRAPH
from ...audit.check import CheckResult
from ...audit.summary import AuditSummary, CheckChange, Movement, Trend
from ..tables import Cell, Content, ReportTable
from .cohorts import signed

TRENDS: dict[Trend, Cell] = {
    "new": Cell("new", tone="bad"),
    "worse": Cell("worse", tone="warn"),
    "better": Cell("better", tone="good"),
    "mended": Cell("mended", tone="good"),
}


def check_changes_table(changes: list[CheckChange]) -> ReportTable:
    worst_first = sorted(changes, key=lambda one: list(TRENDS).index(one.trend))
    return ReportTable(
        "changed-checks",
        "The checks.",
        ["Change", "Fault", "Before", "Now"],
        [
            [TRENDS[one.trend], ALL_CHECKS[one.now.check].fault, _found(one.before), _found(one.now)]
            for one in worst_first
        ],
        note="New: it passed before. Mended: it passes now. Worse and better: it finds more, or fewer.",
    )


def _found(result: CheckResult) -> str:
    if result.scope and result.failed:
        return f"{result.failed:,} of {result.total:,} in '{result.scope}'"
    return f"{result.failed:,} of {result.total:,}"


def change_tables(summary: AuditSummary) -> list[ReportTable]:
    if not (change := summary.change):
        return []
    before, now = change.before.model_dump(), summary.totals.model_dump()
    totals = [[name.capitalize(), before[name], now[name], signed(now[name] - before[name])] for name in now]
    return [
        ReportTable("changed-totals", "The graph.", ["", "Before", "Now", "Change"], totals),
        ReportTable(
            "changed-patients",
            "The patients.",
            ["", "Before", "Entered", "Left", "Now", "Changed"],
            [_movement_row(movement) for movement in change.movements],
            note="Changed: in the graph, their facts differ; in a cohort, they are in another split.",
        ),
    ]


def _movement_row(one: Movement) -> list[Content]:
    title = "The graph" if one.cohort == GRAPH else cohort_title(one.cohort)
    return [title, one.before, one.entered, one.left, one.before + one.entered - one.left, one.changed]
