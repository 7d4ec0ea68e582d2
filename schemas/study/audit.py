"""The study keys of the audit."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from .section import Section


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
    """The records are refused if more of one source's rows than this are in quarantine, wholly or in part."""
    review_sample: int = Field(default=30, ge=1, le=1000)
    """How many facts of each relation the review workbook holds."""
    review_seed: int = 0
