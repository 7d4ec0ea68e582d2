"""A prescription as its medicines, without doses or directions, and how it leans on an earlier one."""

from .citations import Citation
from .prescription import Prescription
from .reader import PrescriptionReader

__all__ = ["Citation", "Prescription", "PrescriptionReader"]
