"""What a prescription says."""

from functools import lru_cache
from typing import NamedTuple

from ..finding import Finding, Reading
from ..lexicon import REMEMBERED
from .citations import Citation

_prescribed = lru_cache(REMEMBERED)(Finding)


class Prescription(NamedTuple):
    medicines: tuple[str, ...] = ()
    repeats: bool = False
    """An earlier visit's medicines are prescribed too, but for those removed."""
    removed: tuple[str, ...] = ()
    """The medicines that are taken out of the earlier prescription."""
    absent: tuple[str, ...] = ()
    """Those said to be stopped or not taken, which is a fact of its own."""
    past: tuple[str, ...] = ()
    allergies: tuple[str, ...] = ()
    adjusted: tuple[str, ...] = ()
    """Those among `medicines` that only go on or change their dose, and so may be named in short."""
    exchanged: tuple[tuple[str, str], ...] = ()
    """Each A易B. It is read as B in place of A, but is also written the other way round."""
    cites: Citation | None = None
    """The visit that is repeated, if it is named."""
    unread: tuple[str, ...] = ()
    """The phrases that name no medicine, folded."""
    by_shape: tuple[str, ...] = ()
    """The names that no list holds, and that were kept because they stand as a medicine does."""
    says_something: bool = False
    """Whether it makes a visit, as 暂不予中药 does though it gives no fact."""

    @property
    def reading(self) -> Reading:
        findings = list(map(_prescribed, self.medicines))
        if self.absent or self.past or self.allergies:
            findings += [Finding(name, "absent") for name in self.absent]
            findings += [Finding(name, "past") for name in self.past]
            findings += [Finding(name, "allergy") for name in self.allergies]
        return Reading(findings, list(self.unread), list(self.by_shape))
