"""A check is defined once. Dagster's asset checks, checks.parquet and the quality report derive from it."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from ...schemas.language import gettext_noop
from ...schemas.messages import lazy_gettext, paragraph
from ...schemas.store.manifest import Summary
from ...schemas.tables.audit import Category, Status
from ...schemas.tables.table import Table
from ..database import Database


class CheckResult(NamedTuple):
    check: str
    status: Status
    failed: int
    total: int
    threshold: float
    category: Category
    scope: str | None


@dataclass(frozen=True)
class Check:
    name: str
    category: Category
    description: str
    """What should hold. Like `remedy` and `fault`, it is translated where it is shown."""
    remedy: str
    query: str
    """Gives how many offend and how many were looked at; or that per scope, with the scope's name third."""
    threshold: float = 0
    """The largest share of offenders that passes."""
    blocking: bool = False
    fault: str = gettext_noop("A fault in the graph's structure")
    """A heading for the offenders."""
    unit: str = ""
    """What is counted, in the singular: a key of `units.COUNTED`."""
    listed_in: str | None = None
    """The worklist's sheet that lists the offenders, if one does."""

    def complaint(self, result: CheckResult) -> str:
        """Say in a line how far the check fails, and how to mend that."""
        counts = {"check": self.name, "failed": result.failed, "total": result.total}
        if result.scope:
            extent = lazy_gettext(
                "The check {check} fails for {failed:,} of {total:,} in '{scope}'.",
                scope=result.scope,
                **counts,
            )
        else:
            extent = lazy_gettext("The check {check} fails for {failed:,} of {total:,}.", **counts)
        return paragraph(extent, lazy_gettext(self.remedy))

    def run(self, database: Database) -> CheckResult:
        scopes = [
            (int(failed or 0), int(total or 0), scope[0] if scope else None)
            for failed, total, *scope in database.run(self.query).fetchall()
        ]
        failed, total, scope = max(scopes, key=_how_bad, default=(0, 0, None))
        passed = failed / max(total, 1) <= self.threshold
        status: Status = "pass" if passed else "fail" if self.blocking else "warn"
        return CheckResult(self.name, status, failed, total, self.threshold, self.category, scope)


def _how_bad(counts: tuple[int, int, str | None]) -> tuple[float, int, str]:
    failed, total, scope = counts
    return failed / max(total, 1), total, scope or ""


def write_results(table: Table, folder: Path, results: list[CheckResult]) -> Summary:
    table.write(folder, pa.Table.from_pylist([result._asdict() for result in results], table.schema))
    return count_results(results)


def count_results(results: list[CheckResult]) -> Summary:
    """Count the checks that had something to look at, and those of them that warn or fail."""
    return {
        "checks": sum(result.total > 0 for result in results),
        "warnings": sum(result.status == "warn" for result in results),
        "failures": sum(result.status == "fail" for result in results),
    }


def read_results(table: Table, folder: Path) -> list[CheckResult]:
    return [CheckResult(**row) for row in table.read(folder).to_pylist()]
