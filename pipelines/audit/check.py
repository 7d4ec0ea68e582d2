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
        Column("total", pa.int64(), "How many were looked at"),
    ),
)


class Outcome(NamedTuple):
    check: str
    status: Status
    failed: int
    total: int


@dataclass(frozen=True)
class Check:
    name: str
    category: Category
    description: str
    remedy: str
    query: str
    """Gives one row: how many offend, and how many were looked at."""
    threshold: float = 0
    """The largest share of offenders that passes."""
    blocking: bool = False

    def run(self, database: Database) -> Outcome:
        failed, total = (int(count or 0) for count in database.run(self.query).fetchall()[0])
        passed = failed <= self.threshold * total
        return Outcome(self.name, "pass" if passed else "fail" if self.blocking else "warn", failed, total)


def write_outcomes(table: Table, folder: Path, outcomes: Iterable[Outcome]) -> None:
    table.write(folder, pa.Table.from_pylist([outcome._asdict() for outcome in outcomes], table.schema))


def read_outcomes(table: Table, folder: Path) -> list[Outcome]:
    return [Outcome(**row) for row in table.read(folder).to_pylist()]
