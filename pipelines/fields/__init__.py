"""From one cell's text to what it says. Pure functions, meant to be called once per distinct value."""

from .dates import read_dates, settle_date_order
from .finding import Finding
from .identifiers import find_identifier, is_identifier
from .labs import UNGRADED
from .names import fold, tidy
from .prescriptions import Prescription
from .ranges import range_text
from .rules import FieldRules
from .splitting import split_list
from .values import read_age, read_number, read_sex

__all__ = [
    "UNGRADED",
    "FieldRules",
    "Finding",
    "Prescription",
    "find_identifier",
    "fold",
    "is_identifier",
    "range_text",
    "read_age",
    "read_dates",
    "read_number",
    "read_sex",
    "settle_date_order",
    "split_list",
    "tidy",
]
