"""A check is defined once. Dagster's asset checks, checks.parquet and the quality report derive from it."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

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
    """What should hold."""
    remedy: str
    query: str
    """Gives how many offend and how many were looked at; or that per scope, with the scope's name third."""
    threshold: float = 0
    """The largest share of offenders that passes."""
    blocking: bool = False
    fault: str = "A fault in the graph's structure"
    """A heading for the offenders."""
    unit: str = ""
    """What is counted, in the singular."""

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


def write_results(table: Table, folder: Path, results: Iterable[CheckResult]) -> None:
    table.write(folder, pa.Table.from_pylist([result._asdict() for result in results], table.schema))


def read_results(table: Table, folder: Path) -> list[CheckResult]:
    return [CheckResult(**row) for row in table.read(folder).to_pylist()]
