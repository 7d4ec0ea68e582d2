"""A check is defined once. Dagster's asset checks, checks.parquet and the quality report derive from it."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

import pyarrow as pa

from ...schemas.tables import Column, Table
from ..database import Database

Category = Literal["conformance", "completeness", "plausibility"]
Status = Literal["pass", "warn", "fail"]

CHECKS = Table(
    "audit/checks.parquet",
    (
        Column("check", pa.string(), "The check's name"),
        Column("status", pa.string(), "pass, warn, or fail, which stops the run"),
        Column("failed", pa.int64(), "How many offend"),
        Column("total", pa.int64(), "How many were looked at; 0 where the check does not apply"),
        Column("threshold", pa.float64(), "The largest share of offenders that passes"),
        Column("category", pa.string(), "conformance, completeness or plausibility"),
        Column("scope", pa.string(), "Where each source or relation is judged apart, the worst of them"),
    ),
)


class Outcome(NamedTuple):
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

    def run(self, database: Database) -> Outcome:
        scopes = [
            (int(failed or 0), int(total or 0), scope[0] if scope else None)
            for failed, total, *scope in database.run(self.query).fetchall()
        ]
        failed, total, scope = max(scopes, key=_how_bad, default=(0, 0, None))
        passed = failed / max(total, 1) <= self.threshold
        status: Status = "pass" if passed else "fail" if self.blocking else "warn"
        return Outcome(self.name, status, failed, total, self.threshold, self.category, scope)


def _how_bad(counts: tuple[int, int, str | None]) -> tuple[float, int, str]:
    failed, total, scope = counts
    return failed / max(total, 1), total, scope or ""


def write_outcomes(table: Table, folder: Path, outcomes: Iterable[Outcome]) -> None:
    table.write(folder, pa.Table.from_pylist([outcome._asdict() for outcome in outcomes], table.schema))


def read_outcomes(table: Table, folder: Path) -> list[Outcome]:
    return [Outcome(**row) for row in table.read(folder).to_pylist()]
