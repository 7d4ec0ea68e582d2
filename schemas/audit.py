"""The study keys of the audit, and the tables that it writes. All of these are private."""

from typing import Annotated, Any

import pyarrow as pa
from pydantic import BeforeValidator, Field

from .section import Section
from .tables import Column, Table


def _fraction(typed: Any) -> Any:
    """A bare 1 or 5 is refused: meant as a percentage, it would open the gate to everything."""
    if not isinstance(typed, str):
        return typed
    number = typed.strip().replace(",", ".")
    try:
        fraction = float(number.rstrip("%％"))
    except ValueError:
        fraction = None
    if fraction is not None and number.endswith(("%", "％")):
        return fraction / 100
    if fraction is None or fraction >= 1:
        raise ValueError("write a share such as 5% or 0.05")
    return fraction


Share = Annotated[float, BeforeValidator(_fraction), Field(ge=0, le=1)]


class AuditSettings(Section):
    quarantine_limit: Share = 0.05
    """Training stops if more of one source's rows than this are in quarantine, wholly or in part."""
    review_sample: int = Field(default=30, ge=1, le=1000)
    """How many facts of each relation the review workbook holds."""
    review_seed: int = 0


_BUILD = Column("build", pa.string(), "current, or previous: the last build that differed from it")
_COHORT = Column("cohort", pa.string(), "A cohort's name, or `graph` for all patients")
_PATIENT_ID = Column("patient_id", pa.string(), "The study code")

MEMBERS = Table(
    "audit/members.parquet",
    (
        _BUILD,
        _COHORT,
        _PATIENT_ID,
        Column("state", pa.string(), "In a cohort, the split; in the graph, a fingerprint of their facts"),
    ),
)
TOTALS = Table(
    "audit/totals.parquet",
    (_BUILD, Column("measure", pa.string(), "What was counted"), Column("count", pa.int64(), "How many")),
)
CHANGES = Table(
    "audit/changes.parquet",
    (
        _COHORT,
        _PATIENT_ID,
        Column("change", pa.string(), "entered, left, or changed: their split, or in the graph their facts"),
    ),
)
