"""All that a study reads of a database, taken in one transaction, and only once in a run."""

import logging
import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from ....schemas.errors import UserError
from ....schemas.store.files import make_private_folder
from ....schemas.study.input import DatabaseUrl
from ....schemas.study.study import Study
from ...database import connect
from ..derived import DERIVED
from ..files import InputFile
from ..header import Wanted, find_header, fold
from .catalogue import Catalogue
from .connection import read_only
from .copies import InputTable, new_copy, receive, sort_copy
from .selection import Selection

log = logging.getLogger(__name__)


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
class Snapshot:
    tables: dict[Need, list[InputTable]]
    unread: list[str]
    """The other tables of the home schemas."""

    def named(self, name: str) -> list[InputFile]:
        return next((list(tables) for need, tables in self.tables.items() if need.name == name), [])

    @property
    def versions(self) -> dict[str, str]:
        return {table.name: table.version for tables in self.tables.values() for table in tables}


@dataclass
class _Keeper:
    folder: Path
    taken: dict[object, Snapshot | UserError] = field(default_factory=dict)


_keeper: ContextVar[_Keeper | None] = ContextVar("keeper", default=None)


@contextmanager
def keeping_snapshots(near: Path) -> Iterator[None]:
    """Within the block a database is asked once, and its rows are kept in a private folder below `near`.

    Outside any such block a snapshot has versions and no rows, and nothing is written.
    """
    if _keeper.get():
        yield
        return
    folder = near / f".staging-snapshots-{uuid.uuid4().hex}"
    _keeper.set(_Keeper(folder))
    try:
        yield
    finally:
        _keeper.set(None)
        shutil.rmtree(folder, ignore_errors=True)


def snapshot(study: Study, needs: tuple[Need, ...]) -> Snapshot:
    if not (keeper := _keeper.get()):
        return _take(study, needs, None)
    if (request := (study.input, study.encoding, needs)) not in keeper.taken:
        make_private_folder(keeper.folder)
        try:
            keeper.taken[request] = _take(study, needs, keeper.folder)
        except UserError as error:
            # Else each stage would wait for the server again, or try a wrong password again.
            keeper.taken[request] = error
    if isinstance(taken := keeper.taken[request], UserError):
        raise type(taken)(str(taken))
    return taken


def _take(study: Study, needs: Sequence[Need], folder: Path | None) -> Snapshot:
    assert isinstance(study.input, DatabaseUrl)
    tables: dict[str, InputTable] = {}
    with read_only(study.input, study.encoding) as connection:
        catalogue = Catalogue(connection, study.input)
        catalogue.settle([need.patterns for need in needs if need.required and need.patterns])
        found = {need: _selections(catalogue, need) for need in needs}
        dictionaries = {one: None for need in needs if found[need] for one in need.dictionaries}
        found |= {need: _selections(catalogue, need) for need in dictionaries}
        orders = _orders(found)
        for order in orders:
            order.selection.try_out(order.columns)
        for order in orders:
            selection, columns = order.selection, order.columns
            log.info("Reading %s", selection.title)
            copy = folder and new_copy(folder)
            tables[selection.name] = InputTable(
                selection.name,
                copy or Path(),
                columns=selection.columns,
                copied=columns,
                keys=order.keys,
                version=receive(columns, selection.batches(columns), copy),
            )
        unread = [table.name for table in catalogue.at_home if table.name not in tables]
    # Only now, so that the server does not hold its transaction open meanwhile.
    if folder:
        with connect(study, folder) as db:
            for table in tables.values():
                sort_copy(db, table.path)
    return Snapshot({need: [tables[one.name] for one in listed] for need, listed in found.items()}, unread)


def _selections(catalogue: Catalogue, need: Need) -> list[Selection]:
    if need.query:
        return [Selection.of_query(catalogue, need.name, need.query)]
    if need.patterns:
        tables = catalogue.find(need.patterns, required=need.required, anywhere=need.is_dictionary)
    else:
        tables = catalogue.for_source(need.name)
    return [Selection.of_table(catalogue, table) for table in tables]


@dataclass(frozen=True)
class _Order:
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


def _orders(found: dict[Need, list[Selection]]) -> list[_Order]:
    orders: dict[str, _Order] = {}
    for need, selections in found.items():
        for selection in selections:
            orders.setdefault(selection.name, _Order(selection, [])).needs.append(need)
    return list(orders.values())


def _stored_columns(wanted: Sequence[Wanted]) -> list[Wanted]:
    """The wanted columns, with a derived one as those that it is made from."""
    derived = {name for column in wanted for name in column.names if name in DERIVED}
    inputs = {fold(name) for name in derived}.union(*(DERIVED[name].columns for name in derived))
    return [
        *(column for column in wanted if derived.isdisjoint(column.names)),
        *(Wanted(f" {name}", (name,), required=False) for name in sorted(inputs)),
    ]
