"""From one cell's text to what it says. Pure functions, meant to be called once per distinct value."""

from .dates import are_foreign_day_numbers, has_doubtful_dates, read_dates, settle_date_order
from .failed_tests import has_failed
from .finding import Finding
from .identifiers import MAY_HOLD_IDENTIFIER, find_identifier, is_identifier
from .labs import UNGRADED, entity_key
from .names import fold, tidy, without_markup
from .prescriptions import Citation, Prescription
from .ranges import by_sex, range_text
from .rules import FieldRules
from .splitting import is_written_list, split_list
from .values import read_age, read_number, read_sex

__all__ = [
    "MAY_HOLD_IDENTIFIER",
    "UNGRADED",
    "Citation",
    "FieldRules",
    "Finding",
    "Prescription",
    "are_foreign_day_numbers",
    "by_sex",
    "entity_key",
    "find_identifier",
    "fold",
    "has_doubtful_dates",
    "has_failed",
    "is_identifier",
    "is_written_list",
    "range_text",
    "read_age",
    "read_dates",
    "read_number",
    "read_sex",
    "settle_date_order",
    "split_list",
    "tidy",
    "without_markup",
]
