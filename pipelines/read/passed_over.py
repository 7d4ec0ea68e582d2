"""The files, sheets and kinds of record that lie in the input and were not read, each with the reason."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from .files import TABLE_SUFFIX, InputFile, is_paperwork, list_input


class Reason(StrEnum):
    LACKS_COLUMNS = "lacks_columns"
    """A sheet that has some of a source's columns, but not all that it needs."""
    HIDDEN_SHEET = "hidden_sheet"
    """A hidden sheet that has a source's columns."""
    OTHER_COLUMNS = "other_columns"
    """A sheet that has none of a source's columns, such as a cover."""
    EMPTY = "empty"
    """A sheet without a cell."""
    NOT_IN_STUDY = "not_in_study"
    """A table that no source's `file` or `sheet` names."""
    NOT_A_TABLE = "not_a_table"
    """A file of another kind, such as a PDF or a README."""
    FORECAST = "forecast"
    """A table that `cgtkg predict` wrote."""
    RESOURCE_TYPE = "resource_type"
    """The FHIR resources of a type that is not read. The type stands as the sheet."""

    @property
    def may_be_mistake(self) -> bool:
        """Whether it looks like the study's own records. The rest is listed, and not warned of."""
        return self in (Reason.LACKS_COLUMNS, Reason.HIDDEN_SHEET)


@dataclass(frozen=True)
class PassedOver:
    file: str
    """Its path below the input."""
    sheet: str | None
    reason: Reason
    count: int | None = None
    """The rows or resources in it; None where it was not opened."""


def left_unread(
    root: Path | None,
    files: Iterable[InputFile],
    read: Iterable[tuple[str, str | None]],
    passed_over: Iterable[PassedOver],
) -> list[PassedOver]:
    """All that a study as a whole leaves unread in the input `root`, each file or sheet once.

    `files` are those that any source or lookup names, `read` the file and sheet of each table that was
    read, and `passed_over` what `read_table` gave for them: one source passes over what another reads.
    """
    named, tables, gravity = {file.name for file in files}, set(read), list(Reason)
    unread: dict[tuple[str, str | None], PassedOver] = {}
    for item in sorted(passed_over, key=lambda item: gravity.index(item.reason)):
        if (item.file, item.sheet) not in tables:
            unread.setdefault((item.file, item.sheet), item)
    for file in list_input(root) if root else ():
        if file.name not in named:
            is_table = TABLE_SUFFIX.search(file.name) and not is_paperwork(file.name)
            reason = Reason.NOT_IN_STUDY if is_table else Reason.NOT_A_TABLE
            unread[file.name, None] = PassedOver(file.name, None, reason)
    return sorted(unread.values(), key=lambda item: (item.file, item.sheet or ""))
