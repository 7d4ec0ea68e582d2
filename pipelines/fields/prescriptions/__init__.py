"""A prescription as its medicines, without doses or directions, and how it leans on an earlier one."""

from .prescription import Prescription
from .reader import PrescriptionReader, cites_visit

__all__ = ["Prescription", "PrescriptionReader", "cites_visit"]
