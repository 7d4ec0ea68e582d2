"""Which of a table's first rows is its header, and where the wanted columns lie in it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from ...schemas.errors import UserError, did_you_mean

HEAD_ROWS = 200
"""The header is looked for in so many rows."""
LISTED_COLUMNS = 30
# A number, a date or a study code: no column is named so.
LIKE_A_VALUE = re.compile(r"^\W*\d[\d\W年月日T]*$|\d{3}|^[A-Za-z][-_ ]?\d+$")

Row = list[str]


@dataclass(frozen=True)
class Wanted:
    key: str
    """The column's name in the view: a plain identifier of the caller's, never a user's text."""
    names: tuple[str, ...]
    """What the header may call it. The first that is there is taken."""
    required: bool = True


@dataclass(frozen=True)
class Header:
    index: int
    """Its place among the table's first rows."""
    names: Row
    places: dict[str, list[int]]
    """Per key that was found, the columns so named."""

    @property
    def is_plausible(self) -> bool:
        """Without a header the first row is a patient's, and none of it may be shown."""
        return len(self.places) >= 2 or not any(LIKE_A_VALUE.search(name.strip()) for name in self.names)

    def missing(self, wanted: Sequence[Wanted]) -> list[Wanted]:
        return [column for column in wanted if column.required and column.key not in self.places]

    def positions(self, wanted: Sequence[Wanted], where: str) -> dict[str, int]:
        """Each found column's place, or the message that says what is wrong with the header."""
        if missing := self.missing(wanted):
            names = " or ".join(f"'{name}'" for name in missing[0].names)
            raise UserError(f"{where} has no column {names}.{self._advice(missing[0])}")
        for first, *others in self.places.values():
            if others:
                raise UserError(
                    f"{where} has two columns named '{self.names[first].strip()}', "
                    f"numbers {first + 1} and {others[0] + 1}. Rename or remove one."
                )
        return {key: places[0] for key, places in self.places.items()}

    def _advice(self, column: Wanted) -> str:
        if not self.is_plausible:
            return " It seems to have no header: add a first row that names the columns."
        taken = {place for places in self.places.values() for place in places}
        free = [name.strip() for place, name in enumerate(self.names) if place not in taken and name.strip()]
        if hint := next(filter(None, (did_you_mean(name, free) for name in column.names)), ""):
            return hint
        others = ""
        if free and len(self.places) >= 2:
            others = f" Its other columns are: {', '.join(free[:LISTED_COLUMNS])}."
        return f"{others} Name the right one in the study; `cgtkg init FILE` drafts one for any export."


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """A column's or sheet's name without case, width, spacing, and the signs that a study cannot write."""
    return re.sub(r"[\s_.\-|{}\u200b\ufeff]", "", unicodedata.normalize("NFKC", name).casefold())


def find_header(head: Sequence[Row], wanted: Sequence[Wanted]) -> Header:
    """The first row that names the most wanted columns; failing that, the first that is no title."""
    if not head:
        return Header(0, [], {})
    guess = _first_full_row(head)
    best = Header(guess, head[guess], {})
    for index, row in enumerate(head):
        if len(places := _places(row, wanted)) > len(best.places):
            best = Header(index, row, places)
        # Later rows are records: only a header that lacks something is worth bettering.
        if best.places and index >= guess and not best.missing(wanted):
            break
    return best


def _places(row: Row, wanted: Sequence[Wanted]) -> dict[str, list[int]]:
    by_name: dict[str, list[int]] = {}
    for place, cell in enumerate(row):
        by_name.setdefault(fold(cell), []).append(place)
    found: dict[str, list[int]] = {}
    for column in wanted:
        if name := next((name for name in column.names if fold(name) in by_name), None):
            alike = by_name[fold(name)]
            found[column.key] = [place for place in alike if row[place].strip() == name] or alike
    return found


def _first_full_row(head: Sequence[Row]) -> int:
    """A header has a name over nearly every column that is used, and a title does not."""
    filled = [[place for place, cell in enumerate(row) if cell.strip()] for row in head]
    usual_width = Counter(len(row) for row, cells in zip(head, filled, strict=True) if cells).most_common(1)
    fullest = max(min(len(cells), usual_width[0][0]) for cells in filled) if usual_width else 0
    return next(index for index, cells in enumerate(filled) if len(cells) >= 0.75 * fullest)
