"""What changed since the previous build: in the checks, the graph and the cohorts."""

from ....schemas.language import gettext, gettext_noop, pgettext
from ....schemas.tables.splits import cohort_title
from ...audit.catalogue import ALL_CHECKS
from ...audit.changes import GRAPH
from ...audit.check import CheckResult
from ...audit.summary import AuditSummary, CheckChange, Movement, Trend
from ..tables import Cell, Content, ReportTable
from .cohorts import signed

_TOTALS = {
    "rows": gettext_noop("Rows"),
    "patients": gettext_noop("Patients"),
    "visits": gettext_noop("Visits"),
    "facts": gettext_noop("Facts"),
    "entities": gettext_noop("Entities"),
    "relations": gettext_noop("Relations"),
}


def check_changes_table(changes: list[CheckChange]) -> ReportTable:
    trends: dict[Trend, Cell] = {
        "new": Cell(pgettext("trend", "new"), tone="bad"),
        "worse": Cell(pgettext("trend", "worse"), tone="warn"),
        "better": Cell(pgettext("trend", "better"), tone="good"),
        "mended": Cell(pgettext("trend", "mended"), tone="good"),
    }
    worst_first = sorted(changes, key=lambda one: list(trends).index(one.trend))
    return ReportTable(
        "changed-checks",
        gettext("The checks."),
        [gettext("Change"), gettext("Fault"), gettext("Before"), gettext("Now")],
        [
            [trends[one.trend], gettext(ALL_CHECKS[one.now.check].fault), _found(one.before), _found(one.now)]
            for one in worst_first
        ],
        note=gettext(
            "New: it passed before. Mended: it passes now. Worse and better: it finds more, or fewer."
        ),
    )


def _found(result: CheckResult) -> str:
    if result.scope and result.failed:
        return gettext(
            "{failed:,} of {total:,} in '{scope}'",
            failed=result.failed,
            total=result.total,
            scope=result.scope,
        )
    return gettext("{failed:,} of {total:,}", failed=result.failed, total=result.total)


def change_tables(summary: AuditSummary) -> list[ReportTable]:
    if not (change := summary.change):
        return []
    before, now = change.before.model_dump(), summary.totals.model_dump()
    totals = [
        [gettext(_TOTALS[name]), before[name], now[name], signed(now[name] - before[name])] for name in now
    ]
    return [
        ReportTable(
            "changed-totals",
            gettext("The graph."),
            ["", gettext("Before"), gettext("Now"), gettext("Change")],
            totals,
        ),
        ReportTable(
            "changed-patients",
            gettext("The patients."),
            ["", gettext("Before"), gettext("Entered"), gettext("Left"), gettext("Now"), gettext("Changed")],
            [_movement_row(movement) for movement in change.movements],
            note=gettext(
                "Changed: in the graph, their facts differ; in a cohort, they are in another split."
            ),
        ),
    ]


def _movement_row(one: Movement) -> list[Content]:
    title = gettext("The graph") if one.cohort == GRAPH else cohort_title(one.cohort)
    return [title, one.before, one.entered, one.left, one.before + one.entered - one.left, one.changed]
