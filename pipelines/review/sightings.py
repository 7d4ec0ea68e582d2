"""How a patient's record looked when a fact was put to review, by which its visit is found again.

A date may be corrected, and a number shifts when an earlier visit arrives. So a visit is also known by its
*mark*, a digest of the cells that state its facts.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, cached_property
from hashlib import blake2s
from typing import Any, NamedTuple, Self

from ...schemas.tables.decisions import Fact
from ..database import Database
from ..fields import entity_key

MOST_NEIGHBOURS = 50
"""How many visits before and after its own a sighting tells of, so that it fits a spreadsheet's cell."""
MOST_CELLS = 200
"""A visit with more is not tried without each of them, which takes quadratic time."""

_SAVED = """
    WITH wanted AS (
        FROM record_visits JOIN record_patients USING (patient) WHERE code IN (SELECT unnest($codes::TEXT[]))
    ),
    stated AS (
        SELECT visit, relation, name, cell
        FROM observations SEMI JOIN wanted USING (visit) JOIN terms USING (term)
        UNION SELECT visit, relation, name, cell FROM rejected
    )
    SELECT visit, code, start, number, text, relation, name
    FROM wanted LEFT JOIN (FROM stated JOIN cells USING (cell)) USING (visit)
"""

Stated = tuple[str, str]
"""A relation, and an entity's key."""


def digest(*parts: object) -> str:
    return blake2s("\n".join(map(str, parts)).encode(), digest_size=3).hexdigest()


class Trace(NamedTuple):
    """A visit, as digests."""

    when: str
    mark: str


@dataclass(eq=False)
class Visit:
    visit: int
    code: str
    start: datetime | None
    number: float | None
    cells: dict[str, set[Stated]] = field(default_factory=lambda: defaultdict(set))
    """What each cell states, by its text's digest. Rejected facts are among them."""

    @cached_property
    def trace(self) -> Trace:
        return Trace(digest(self.start or self.number), digest(*sorted(self.cells)))

    @cached_property
    def marks(self) -> set[str]:
        """Its mark, and those that it would have had before one of its cells was added."""
        cells = sorted(self.cells) if len(self.cells) <= MOST_CELLS else []
        return {self.trace.mark, *(digest(*cells[:at], *cells[at + 1 :]) for at in range(len(cells)))}

    @cached_property
    def facts(self) -> set[Stated]:
        return set().union(*self.cells.values())

    def is_named_by(self, fact: Fact) -> bool:
        return self.start == fact.start if fact.start else self.number == fact.number


class Sighting(NamedTuple):
    place: int
    """That of the fact's visit among `visits`."""
    visits: list[Trace]
    cell: str
    """The cell that stated the fact."""
    beside: list[str]
    """All that the cell stated."""

    @classmethod
    def of(cls, chart: list[Visit], visit: Visit, stated: Stated) -> Self:
        place = chart.index(visit)
        first = max(place - MOST_NEIGHBOURS, 0)
        cell = min(cell for cell, facts in visit.cells.items() if stated in facts)
        near = [one.trace for one in chart[first : place + MOST_NEIGHBOURS + 1]]
        return cls(place - first, near, cell, sorted(digest(*one) for one in visit.cells[cell]))

    @classmethod
    def read(cls, text: str) -> Self:
        place, visits, cell, beside = text.split("/")
        traces = [Trace(*one.split("-")) for one in visits.split()]
        return cls(min(int(place), len(traces) - 1), traces, cell, beside.split())

    def __str__(self) -> str:
        return f"{self.place}/{' '.join(map('-'.join, self.visits))}/{self.cell}/{' '.join(self.beside)}"

    @property
    def own(self) -> Trace:
        return self.visits[self.place]


class Charts(dict[str, list[Visit]]):
    """Some patients' visits in their order, by the patient's code."""

    def __init__(self, rows: Iterable[tuple[Any, ...]]) -> None:
        """Each row has a visit, its code, start and number; and a cell's text with a relation and key."""
        self.visits: dict[int, Visit] = {}
        cell_digest = cache(digest)
        for visit, code, start, number, text, relation, key in rows:
            if visit not in self.visits:
                self.visits[visit] = Visit(visit, code, start, None if number is None else float(number))
            if relation:
                self.visits[visit].cells[cell_digest(text)].add((relation, key))
        for _, one in sorted(self.visits.items()):
            self.setdefault(one.code, []).append(one)

    @classmethod
    def saved(cls, db: Database, codes: Iterable[str]) -> Self:
        """From the record tables."""
        rows, key = db.run(_SAVED, codes=list(codes)).fetchall(), cache(entity_key)
        return cls((*row, name and key(name)) for *row, name in rows)

    def fact(self, visit: Visit, stated: Stated, name: str) -> Fact:
        """A fact as it is seen today."""
        seen = Sighting.of(self[visit.code], visit, stated)
        return Fact(
            visit.code, visit.start, None if visit.start else visit.number, stated[0], name, str(seen)
        )


def find_visit(fact: Fact, seen: Sighting | None, chart: list[Visit]) -> Visit | None:
    """The visit that the fact was seen at, if that can be told."""
    if not seen:
        return next((one for one in chart if one.is_named_by(fact)), None) or _on_its_day(fact, chart, [])
    found = _by_date(fact, seen, chart) if fact.start else _by_number(seen, chart)
    if not found or found.trace.mark == seen.own.mark or seen.own.mark in found.marks:
        return found
    # It has other cells. If a new visit has the old ones, this one may only have taken its place.
    has_rival = any(seen.own.mark in one.marks for one in chart if one.trace not in seen.visits)
    return None if has_rival else found


def could_be(fact: Fact, seen: Sighting | None, chart: list[Visit]) -> list[Visit]:
    """The visits that a lost one may have become: all but those that are known to be others."""
    if not seen:
        return chart
    if fact.start:
        return [one for one in chart if one.trace not in seen.visits]
    others = {trace.mark for trace in seen.visits} - {seen.own.mark}
    return [one for one in chart if one.trace.mark not in others]


def _by_date(fact: Fact, seen: Sighting, chart: list[Visit]) -> Visit | None:
    """A visit keeps its date, unless another has moved there. If that is gone, its cells tell."""
    now = {one.trace for one in chart}
    gone = [trace for trace in seen.visits if trace not in now]
    dated = next((one for one in chart if one.trace.when == seen.own.when), None)
    if dated and (dated.trace == seen.own or dated.trace.mark not in {trace.mark for trace in gone}):
        return dated
    left = [trace for trace in gone if trace.mark == seen.own.mark]
    come = [one for one in chart if one.trace.mark == seen.own.mark and one.trace not in seen.visits]
    # Where other visits are lost too, the export covers another period, and a like visit is just a later one.
    known = {part for trace in now for part in trace}
    if len(come) == len(left) and all(trace.when in known or trace.mark in known for trace in gone):
        return come[left.index(seen.own)]
    return None if dated else _on_its_day(fact, chart, seen.visits)


def _on_its_day(fact: Fact, chart: list[Visit], others: list[Trace]) -> Visit | None:
    taken = {trace.when for trace in others}
    day = fact.start and fact.start.date()
    found = [one for one in chart if one.start and one.start.date() == day and one.trace.when not in taken]
    return found[0] if len(found) == 1 else None


def _by_number(seen: Sighting, chart: list[Visit]) -> Visit | None:
    """A visit keeps its number, unless some visit's cells have moved to another. Then its own cells tell."""
    now = {one.trace for one in chart}
    left = {trace.mark for trace in seen.visits if trace not in now}
    if not any(one.trace.mark in left and one.trace not in seen.visits for one in chart):
        # A last visit whose cells changed may instead be an earlier one that has just arrived.
        is_pinned = len(chart) <= len(seen.visits) or not now.isdisjoint(seen.visits[seen.place :])
        return next((one for one in chart if one.trace.when == seen.own.when and is_pinned), None)
    were_alike = [trace for trace in seen.visits if trace.mark == seen.own.mark]
    alike = [one for one in chart if one.trace.mark == seen.own.mark]
    marks = (one.trace.mark for one in chart)
    keeps_order = all(trace.mark in marks for trace in seen.visits)
    if len(alike) == len(were_alike) and (keeps_order or len(alike) == 1):
        return alike[were_alike.index(seen.own)]
    return None
