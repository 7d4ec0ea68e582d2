"""What a prescription "as last time" takes over from an earlier one.

This goes through each patient's visits in order, since what an edit means depends on the one before.
"""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import cache
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from ...schemas.tables.records import Notice, Rule
from ..database import Database
from ..fields import Citation, Finding, Prescription, entity_key
from .cell_findings import CellFindings
from .scripts import insert, insert_columns, run_script

BATCH = 50_000
_NO_EDITS = Prescription()
_PRESCRIBED = """
    WITH stated AS (
        SELECT cell, list(finding ORDER BY finding) AS findings
        FROM cell_findings SEMI JOIN prescribed USING (cell) GROUP BY cell
    )
    SELECT prescription, patient, prescribed.relation, visit, visit_index, number::DOUBLE, first_day, cell,
        prescribed.repeats, rule IS NOT NULL, coalesce(findings, [])
    FROM prescribed JOIN visits USING (visit, patient) JOIN cells USING (cell) LEFT JOIN stated USING (cell)
    ORDER BY prescription
"""

Medicines = dict[str, int]
"""A prescription's findings, by their entity's key."""


class Entry(NamedTuple):
    prescription: int
    patient: int
    relation: str
    visit: int
    visit_index: int
    visit_number: float | None
    day: date | None
    cell: int
    repeats: bool
    is_withheld: bool
    findings: list[int]


def resolve_repeats(db: Database, findings: CellFindings) -> None:
    """Fill `taken_over`, `overruled` and `repeat_faults`. It may number further findings."""
    run_script(db, "prescribed")
    resolver = _Resolver(findings)
    for (_, relation), entries in groupby(_entries(db), attrgetter("patient", "relation")):
        resolver.follow(relation, entries)
    if resolver.takers:
        insert_columns(db, "taken_over", prescription=resolver.takers, finding=resolver.taken)
    insert(db, "overruled", resolver.overruled)
    insert(db, "repeat_faults", resolver.faults)


def _entries(db: Database) -> Iterator[Entry]:
    for batch in db.connection.sql(_PRESCRIBED).to_arrow_table().to_batches(BATCH):
        yield from map(Entry, *(column.to_pylist() for column in batch.columns))


class _Resolver:
    def __init__(self, findings: CellFindings) -> None:
        self._findings, self._interpreter = findings, findings.interpreter
        self._stated = list(findings.numbers)
        self._key = cache(lambda relation, name: entity_key(self._interpreter.merged(relation, name)))
        self._key_of_finding = cache(self._key_if_present)
        self.takers: list[int] = []
        self.taken: list[int] = []
        self.overruled: set[tuple[int, int]] = set()
        self.faults: set[tuple[int, str]] = set()

    def follow(self, relation: str, entries: Iterable[Entry]) -> None:
        """Go through one patient's prescriptions under one relation."""
        written = _Written()
        latest: Medicines | None = None
        for _, group in groupby(entries, attrgetter("visit")):
            cells = list(group)
            own = {key: one for cell in cells for one in cell.findings if (key := self._key_of_finding(one))}
            if any(cell.repeats for cell in cells):
                latest = self._repeat(relation, cells, own, written, latest)
            elif own or any(cell.is_withheld for cell in cells):
                latest = own or None
            elif latest:  # A visit that only stops a medicine leaves the others to a later "as last time".
                latest = self._edited(relation, cells, latest, own)
            if latest is not None and (own or any(cell.repeats for cell in cells)):
                written.add(cells[0], latest)

    def _repeat(
        self, relation: str, cells: list[Entry], own: Medicines, written: "_Written", latest: Medicines | None
    ) -> Medicines | None:
        sources: dict[int, Medicines] = {}
        for cell in (cell for cell in cells if cell.repeats):
            cites = self._edits(cell).cites
            if (earlier := written.find(cites) if cites else latest) is None and latest is not None:
                self.faults.add((cell.prescription, Notice.CITED_PRESCRIPTION))
                earlier = latest
            if earlier is None:
                self.faults.add((cell.prescription, Rule.NOTHING_TO_REPEAT))
            else:
                sources[cell.prescription] = earlier
        if not sources:
            return own or None
        earlier = {key: finding for medicines in sources.values() for key, finding in medicines.items()}
        kept = self._edited(relation, cells, earlier, own)
        for prescription, medicines in sources.items():
            taken = [finding for key, finding in medicines.items() if key in kept]
            self._take(prescription, taken)
        return kept | own

    def _edited(self, relation: str, cells: list[Entry], earlier: Medicines, own: Medicines) -> Medicines:
        """What a visit's edits leave of the earlier medicines. `own` is mended where they were misread."""
        kept = dict(earlier)
        for cell in cells:
            edits = self._edits(cell)
            removed = list(edits.removed)
            for first, second in edits.exchanged:
                # Of A易B, the one that was prescribed goes.
                if (
                    first in removed
                    and not self._meant(relation, first, earlier)
                    and self._meant(relation, second, earlier)
                ):
                    removed[removed.index(first)] = second
                    self._overrule(cell, Finding(second), own)
                    own[self._key(relation, first)] = self._state(cell, Finding(first))
            for name in removed:
                meant = self._meant(relation, name, earlier)
                if len(meant) != 1:
                    self.faults.add((cell.prescription, Notice.UNMATCHED_REMOVAL))
                if name in edits.absent and meant and meant != [self._key(relation, name)]:
                    self._overrule(cell, Finding(name, "absent"), {})
                    for key in meant:
                        self._state(cell, self._stated[earlier[key]][1]._replace(status="absent"))
                for key in meant:
                    kept.pop(key, None)
            for name in edits.adjusted:
                meant = [key for key in self._meant(relation, name, earlier) if key in kept]
                if cell.repeats and meant and self._key(relation, name) not in meant:
                    self._overrule(cell, Finding(name), own)
        return kept

    def _meant(self, relation: str, name: str, earlier: Medicines) -> list[str]:
        """The earlier medicines that a name means: itself, or else those that it is another name for."""
        if (key := self._key(relation, name)) in earlier:
            return [key]
        formulary = self._interpreter.vocabularies.rules(relation).formulary
        return [other for other in earlier if formulary.may_mean(key, other)]

    def _edits(self, cell: Entry) -> Prescription:
        return self._findings.edits.get(cell.cell, _NO_EDITS)

    def _key_if_present(self, number: int) -> str | None:
        relation, finding = self._stated[number]
        return self._key(relation, finding.name) if finding.status == "present" else None

    def _state(self, cell: Entry, finding: Finding) -> int:
        numbers = self._findings.numbers
        if (number := numbers.setdefault((cell.relation, finding), len(numbers))) == len(self._stated):
            self._stated.append((cell.relation, finding))
        self._take(cell.prescription, [number])
        return number

    def _take(self, prescription: int, findings: Sequence[int]) -> None:
        self.takers += [prescription] * len(findings)
        self.taken += findings

    def _overrule(self, cell: Entry, finding: Finding, own: Medicines) -> None:
        if (number := self._findings.numbers.get((cell.relation, finding))) in cell.findings:
            self.overruled.add((cell.prescription, number))
            own.pop(self._key(cell.relation, finding.name), None)


class _Written:
    """A patient's prescriptions so far, under each way to cite them. Of two on one date, the later counts."""

    def __init__(self) -> None:
        self._waiting: list[tuple[Entry, Medicines]] = []
        self._cited: dict[Citation, Medicines] = {}

    def add(self, entry: Entry, medicines: Medicines) -> None:
        self._waiting.append((entry, medicines))

    def find(self, cited: Citation) -> Medicines | None:
        for entry, medicines in self._waiting:
            self._cited |= dict.fromkeys(_citations(entry), medicines)
        self._waiting.clear()
        return self._cited.get(cited)


def _citations(entry: Entry) -> Iterator[Citation]:
    yield Citation(visit=entry.visit_index if entry.visit_number is None else int(entry.visit_number))
    if day := entry.day:
        yield from (Citation(year, day.month, day.day) for year in (day.year, day.year % 100, None))
        yield Citation(day=day.day)
