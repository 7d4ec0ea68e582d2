"""Which of a table's first rows is its header, and where the wanted columns lie in it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, zip_longest

from ...schemas.errors import UserError, did_you_mean
from ...schemas.messages import any_of, lazy_gettext, paragraph

HEAD_ROWS = 200
"""The header is looked for in so many rows."""
LISTED_COLUMNS = 30
NUMBER_OR_DATE = re.compile(r"^\W*\d[\d\W年月日T]*$")
# No column is named like one of these, or like a study code.
LIKE_A_VALUE = re.compile(rf"{NUMBER_OR_DATE.pattern}|\d{{3}}|^[A-Za-z][-_ ]?\d+$")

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
    groups: Sequence[str] = ()
    """In a header of two rows, the name that stands over each column; empty where none does."""

    def full_name(self, place: int) -> str:
        """A column's name after its group's, as in `西医诊断/名称`."""
        group = self.groups[place] if place < len(self.groups) else ""
        return "/".join(filter(None, (group, self.names[place].strip())))

    def label(self, place: int) -> str:
        """A column's name, with its group if another column has the same."""
        name = self.names[place].strip()
        return self.full_name(place) if self._times_named[fold(name)] > 1 else name

    @cached_property
    def _times_named(self) -> Counter[str]:
        return Counter(map(fold, self.names))

    @property
    def is_plausible(self) -> bool:
        """Whether this is a header. If not, the row is a patient's, and none of it may be shown."""
        return len(self.places) >= 2 or not any(LIKE_A_VALUE.search(name.strip()) for name in self.names)

    def missing(self, wanted: Sequence[Wanted]) -> list[Wanted]:
        return [column for column in wanted if column.required and column.key not in self.places]

    def positions(self, wanted: Sequence[Wanted], where: str) -> dict[str, int]:
        """Each found column's place, or the message that says what is wrong with the header."""
        if missing := self.missing(wanted):
            names = any_of(missing[0].names)
            raise UserError(
                paragraph(
                    lazy_gettext("{where} has no column {names}.", where=where, names=names),
                    self._advice(missing[0]),
                )
            )
        for key, (first, *others) in self.places.items():
            if others and self.full_name(first) != self.full_name(others[0]) and self.groups:
                name = next(column.names[0] for column in wanted if column.key == key)
                choices = any_of(self.full_name(place) for place in (first, *others))
                raise UserError(
                    lazy_gettext(
                        "{where} has several columns under '{name}'. Name one of them: {choices}.",
                        where=where,
                        name=name,
                        choices=choices,
                    )
                )
            if others:
                raise UserError(
                    lazy_gettext(
                        "{where} has two columns named '{name}', numbers {first} and {second}. Rename or "
                        "remove one.",
                        where=where,
                        name=self.names[first].strip(),
                        first=first + 1,
                        second=others[0] + 1,
                    )
                )
        return {key: places[0] for key, places in self.places.items()}

    def _advice(self, column: Wanted) -> str:
        if not self.is_plausible:
            return lazy_gettext("It seems to have no header: add a first row that names the columns.")
        taken = {place for places in self.places.values() for place in places}
        free = [
            self.label(place) for place, name in enumerate(self.names) if place not in taken and name.strip()
        ]
        if hint := next(filter(None, (did_you_mean(name, free) for name in column.names)), ""):
            return hint
        others = ""
        if free and len(self.places) >= 2:
            others = lazy_gettext("Its other columns are: {names}.", names=", ".join(free[:LISTED_COLUMNS]))
        return paragraph(
            others,
            lazy_gettext("Name the right one in the study; `cgtkg init FILE` drafts one for any export."),
        )


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """A column's or sheet's name without case, width, spacing, and the signs that a study cannot write."""
    return re.sub(r"[\s_.\-|{}\u200b\ufeff]", "", unicodedata.normalize("NFKC", name).casefold())


def find_header(head: Sequence[Row], wanted: Sequence[Wanted]) -> Header:
    """The first row that names the most wanted columns; failing that, the first that is no title."""
    if not head:
        return Header(0, [], {})
    guess = _first_full_row(head)
    best = _header_at(head, guess, ())
    for index in range(len(head) if wanted else 0):
        if len((header := _header_at(head, index, wanted)).places) > len(best.places):
            best = header
        # Later rows are records: only a header that lacks something is worth bettering.
        if best.places and index >= guess and not best.missing(wanted):
            break
    while best.index + 1 < len(head) and _goes_on(head[best.index], head[best.index + 1]):
        best = _header_at(head, best.index + 1, wanted)
    return best


def _header_at(head: Sequence[Row], index: int, wanted: Sequence[Wanted]) -> Header:
    names, groups = head[index], []
    if index and _names_groups(head[index - 1], names):
        pairs = list(zip_longest(map(str.strip, head[index - 1]), names, fillvalue=""))
        # A name that is merged over both rows, or over several columns, is saved in its first cell only.
        names = [name if name.strip() else above for above, name in pairs]
        tops: Row = [above for above, _ in pairs]
        spread: Iterable[str] = accumulate(tops, lambda left, above: above or left)
        groups = [g if name.strip() not in ("", g) else "" for g, name in zip(spread, names, strict=True)]
    return Header(index, names, _places(names, groups, wanted), groups)


def _names_groups(above: Row, row: Row) -> bool:
    """Whether `above` has names that each stand over several of `row`'s. A title has only one."""
    tops = [cell.strip() for cell in above] + [""] * (len(row) - len(above))
    filled = [place for place, top in enumerate(tops) if top]
    if filled in ([], [0]):
        return False
    spans = (row[at].strip() and tops[at] in ("", tops[at - 1]) for at in range(filled[0] + 1, len(row)))
    return any(spans) and not any(NUMBER_OR_DATE.match(cell.strip()) for cell in (*above, *row))


def _goes_on(header: Row, below: Row) -> bool:
    """Whether the row below a header is its second row. A record would fill the first named column."""
    if not _names_groups(header, below):
        return False
    first = next(place for place, name in enumerate(header) if name.strip())
    return below[first].strip() in ("", header[first].strip())


def _places(names: Row, groups: Sequence[str], wanted: Sequence[Wanted]) -> dict[str, list[int]]:
    own: dict[str, list[int]] = {}
    by_group: dict[str, list[int]] = {}
    for place, (name, group) in enumerate(zip_longest(names, groups, fillvalue="")):
        own.setdefault(fold(name), []).append(place)
        for spelling in (f"{group}/{name}", group + name, group) if group else ():
            by_group.setdefault(fold(spelling), []).append(place)
    by_name = by_group | own
    found: dict[str, list[int]] = {}
    for column in wanted:
        if name := next((name for name in column.names if fold(name) in by_name), ""):
            alike = by_name[fold(name)]
            found[column.key] = [place for place in alike if names[place].strip() == name] or alike
    return found


def _first_full_row(head: Sequence[Row]) -> int:
    """The first row with a cell over nearly every column that is used, as a header has and a title not."""
    filled = [[place for place, cell in enumerate(row) if cell.strip()] for row in head]
    usual_width = Counter(len(row) for row, cells in zip(head, filled, strict=True) if cells).most_common(1)
    fullest = max(min(len(cells), usual_width[0][0]) for cells in filled) if usual_width else 0
    return next(index for index, cells in enumerate(filled) if len(cells) >= 0.75 * fullest)
