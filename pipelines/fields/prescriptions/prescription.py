"""What a prescription says."""

from typing import NamedTuple

from ..finding import Finding, Reading


class Prescription(NamedTuple):
    medicines: tuple[str, ...] = ()
    repeats: bool = False
    """An earlier visit's medicines are prescribed too, but for those removed."""
    removed: tuple[str, ...] = ()
    """The medicines that are taken out of the earlier prescription."""
    absent: tuple[str, ...] = ()
    """Those said to be stopped or not taken, which is a fact of its own."""
    allergies: tuple[str, ...] = ()
    unread: tuple[str, ...] = ()
    """The phrases that name no medicine, folded."""
    by_shape: tuple[str, ...] = ()
    """The names that no list holds, and that were kept because they stand as a medicine does."""

    @property
    def reading(self) -> Reading:
        findings = [
            *map(Finding, self.medicines),
            *(Finding(name, "absent") for name in self.absent),
            *(Finding(name, "allergy") for name in self.allergies),
        ]
        return Reading(findings, list(self.unread), list(self.by_shape))
