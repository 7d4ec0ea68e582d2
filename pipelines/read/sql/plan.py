"""Which tables and columns to read for what a study needs: each table once, and no other column."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..derived import DERIVED
from ..header import Wanted, find_header, fold
from .catalogue import Catalogue
from .selection import Selection


@dataclass(frozen=True)
class Need:
    """What a source or a dictionary needs of the database."""

    name: str
    patterns: tuple[str, ...]
    wanted: tuple[Wanted, ...]
    required: bool
    query: str | None = None
    key: tuple[str, ...] = ()
    ids: tuple[str, ...] = ()
    """The columns with the patient's and the visit's ids, which stand in where there is no key."""
    dictionaries: tuple["Need", ...] = ()
    is_dictionary: bool = False


@dataclass(frozen=True)
class TableReading:
    """The one reading of a table, for all that need it."""

    selection: Selection
    needs: list[Need]

    @property
    def keys(self) -> tuple[tuple[str, ...], ...]:
        sources = [need for need in self.needs if not need.is_dictionary]
        named = [self._named([Wanted(name, (name,)) for name in need.key]) for need in sources if need.key]
        ids = [self._named([Wanted(name, (name,), False) for name in need.ids]) for need in sources]
        return tuple(filter(None, [*(named or [self.selection.primary_key]), *ids])) if sources else ()

    @property
    def columns(self) -> tuple[str, ...]:
        """Those to read, with the key first."""
        read = {name for need in self.needs for name in self._named(_stored_columns(need.wanted))}
        in_keys = [name for key in self.keys for name in key]
        return tuple(dict.fromkeys([*in_keys, *sorted(read)]))

    def _named(self, wanted: Sequence[Wanted]) -> tuple[str, ...]:
        """These columns as the table spells them. A missing one stops the run before any row is read."""
        header = find_header([list(self.selection.columns)], wanted)
        return tuple(header.names[place] for place in header.positions(wanted, self.selection.name).values())


def plan_reading(catalogue: Catalogue, needs: Sequence[Need]) -> list[TableReading]:
    """Each reading is tried without rows, so that a mistake shows before any table is read."""
    catalogue.settle([need.patterns for need in needs if need.required and need.patterns])
    found = {need: _selections(catalogue, need) for need in needs}
    dictionaries = {one: None for need in needs if found[need] for one in need.dictionaries}
    found |= {need: _selections(catalogue, need) for need in dictionaries}
    readings: dict[str, TableReading] = {}
    for need, selections in found.items():
        for selection in selections:
            readings.setdefault(selection.name, TableReading(selection, [])).needs.append(need)
    for reading in readings.values():
        reading.selection.try_out(reading.columns)
    return list(readings.values())


def _selections(catalogue: Catalogue, need: Need) -> list[Selection]:
    if need.query:
        return [Selection.of_query(catalogue, need.name, need.query)]
    if need.patterns:
        tables = catalogue.find(need.patterns, required=need.required, anywhere=need.is_dictionary)
    else:
        tables = catalogue.for_source(need.name)
    return [Selection.of_table(catalogue, table) for table in tables]


def _stored_columns(wanted: Sequence[Wanted]) -> list[Wanted]:
    """The wanted columns, with a derived one as those that it is made from."""
    derived = {name for column in wanted for name in column.names if name in DERIVED}
    inputs = {fold(name) for name in derived}.union(*(DERIVED[name].columns for name in derived))
    return [
        *(column for column in wanted if derived.isdisjoint(column.names)),
        *(Wanted(f" {name}", (name,), required=False) for name in sorted(inputs)),
    ]
