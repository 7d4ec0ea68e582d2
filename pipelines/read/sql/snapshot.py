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
from ..files import InputFile
from .catalogue import Catalogue
from .connection import read_only
from .copies import InputTable, new_copy, receive, sort_copy
from .plan import Need, plan_reading

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Snapshot:
    tables: dict[str, list[InputTable]]
    """By the name of the need."""
    unread: list[str]
    """The other tables of the home schemas."""

    def named(self, name: str) -> list[InputFile]:
        return list(self.tables.get(name, []))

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
        raise type(taken)(*taken.args)
    return taken


def _take(study: Study, needs: Sequence[Need], folder: Path | None) -> Snapshot:
    assert isinstance(study.input, DatabaseUrl)
    tables: dict[str, InputTable] = {}
    with read_only(study.input, study.encoding) as connection:
        catalogue = Catalogue(connection, study.input)
        readings = plan_reading(catalogue, needs)
        for reading in readings:
            selection, columns = reading.selection, reading.columns
            log.info("Reading %s", selection.title)
            copy = folder and new_copy(folder)
            tables[selection.name] = InputTable(
                selection.name,
                copy or Path(),
                columns=selection.columns,
                copied=columns,
                keys=reading.keys,
                version=receive(columns, selection.batches(columns), copy),
            )
        unread = [table.name for table in catalogue.at_home if table.name not in tables]
    # Only now, so that the server does not hold its transaction open meanwhile.
    if folder:
        with connect(study, folder) as db:
            for table in tables.values():
                sort_copy(db, table.path)
    by_need: dict[str, list[InputTable]] = {}
    for reading in readings:
        for name in dict.fromkeys(need.name for need in reading.needs):
            by_need.setdefault(name, []).append(tables[reading.selection.name])
    return Snapshot(by_need, unread)
