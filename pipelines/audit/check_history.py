"""Which checks were mended, and which got worse, since the last build that differed."""

from pathlib import Path

from ...schemas.store.artifact import Artifact
from ...schemas.tables.audit import CHECKS, PREVIOUS_CHECKS
from .changes import intact_files
from .check import CheckResult, read_results, write_results
from .summary import CheckChange, Trend


def compare_checks(
    results: list[CheckResult], earlier: Artifact, staging: Path, *, graph_differs: bool
) -> list[CheckChange] | None:
    """Give the checks that changed, or None if no build differed. A refused build counts like any other."""
    intact = intact_files(earlier)
    last, before_last = (
        read_results(table, earlier.folder) if table.path in intact else []
        for table in (CHECKS, PREVIOUS_CHECKS)
    )
    previous = last if graph_differs or last != results else before_last
    write_results(PREVIOUS_CHECKS, staging, previous)
    before = {one.check: one for one in previous}
    pairs = [(before[one.check], one) for one in results if one.check in before]
    changes = [
        CheckChange(trend=trend, before=old, now=new) for old, new in pairs if (trend := _trend(old, new))
    ]
    return changes if previous else None


def _trend(before: CheckResult, now: CheckResult) -> Trend | None:
    if before.status == "pass":
        return None if now.status == "pass" else "new"
    if now.status == "pass":
        return "mended"
    # Each result is that of the worst source, and the counts of two sources say nothing of each other.
    weights = (1, 1) if before.scope == now.scope else (now.total, before.total)
    growth = now.failed * weights[1] - before.failed * weights[0]
    return "worse" if growth > 0 else "better" if growth < 0 else None
