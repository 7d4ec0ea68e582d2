"""The study keys of the audit."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from .section import Section


def _fraction(typed: Any) -> Any:
    """Read `5%` or `0.05`. A bare 1 or 5 is refused: meant as a percentage, it would let everything in."""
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
    """The study keys that decide when records are refused, and what reviewers are shown."""

    quarantine_limit: Share = 0.05
    """The share of a source's rows that may be in quarantine, wholly or in part. Past it, the records are
    refused."""
    review_sample: int = Field(default=30, ge=1, le=1000)
    """How many facts of each relation the review workbook holds."""
    review_seed: int = 0
    """The seed that draws the review workbook's facts."""
