"""The patients who have withdrawn: who is on the study's lists."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from ...schemas.errors import UserError
from ...schemas.messages import lazy_gettext
from ...schemas.study.study import Study
from ..database import Database, connect
from ..read.files import InputFile, find_files
from .columns import ROUNDED_BY_A_SPREADSHEET, Columns
from .scripts import run_script

_COLUMN = "patient_id"


@dataclass(frozen=True, repr=False)
class Withdrawn:
    """The listed codes. `code in withdrawn` takes a patient's code as a graph has it.

    A spreadsheet drops leading zeros, and people change letter case. So a code that differs from a listed one
    only in those counts too, until it is known to be another patient's.
    """

    codes: frozenset[str] = frozenset()
    ignores_leading_zeros: bool = False
    staying: frozenset[str] = frozenset()
    """The look-alikes that are known to be other patients."""

    def __contains__(self, patient: object) -> bool:
        code = str(patient)
        return self._is_listed(code) or (_loosely(code) in self._look_alikes and code not in self.staying)

    def __len__(self) -> int:
        return len(self.codes)

    def among(self, codes: Iterable[str]) -> list[str]:
        return [code for code in codes if code in self]

    def beside(self, patients: Collection[str]) -> Self:
        """Knowing these records' patients: where a listed code is among them, its look-alikes are others."""
        found = {_loosely(code) for code in patients if self._is_listed(code)}
        return self.apart_from(code for code in patients if _loosely(code) in found)

    def apart_from(self, patients: Iterable[str]) -> Self:
        """Knowing the patients whom a build with this very list has kept."""
        return replace(self, staying=self.staying.union(self.among(patients)))

    def _is_listed(self, code: str) -> bool:
        return (_unpadded(code) if self.ignores_leading_zeros else code) in self.codes

    @cached_property
    def _look_alikes(self) -> set[str]:
        return set(map(_loosely, self.codes))


def _unpadded(code: str) -> str:
    return code.lstrip("0") or "0"


def _loosely(code: str) -> str:
    return _unpadded(code).lower()


def withdrawal_files(study: Study) -> list[InputFile]:
    for path in study.withdrawn:
        if not path.exists():
            raise UserError(
                lazy_gettext(
                    "'withdrawn' names {path}, which is not there, so it is not known whom to leave out. "
                    "Put the list back. Where a release is served without its study, name it in "
                    "CGTKG_WITHDRAWN.",
                    path=path,
                )
            )
    return [file for path in study.withdrawn for file in find_files(path)]


def without_lists(study: Study, files: list[InputFile]) -> list[InputFile]:
    """A source's files, without a list of withdrawn patients that lies among them."""
    return [file for file in files if file.path not in study.withdrawn] or files


def read_withdrawn(study: Study, scratch: Path) -> Withdrawn:
    if not study.withdrawn:
        return Withdrawn()
    with connect(study, scratch) as db:
        db.run("SET VARIABLE ignore_leading_zeros = $flag", flag=study.ignore_leading_zeros)
        run_script(db, "setup")
        add_list(db, study)
        codes = frozenset(code for (code,) in db.run("FROM withdrawn").fetchall())
    return Withdrawn(codes, study.ignore_leading_zeros)


def add_list(db: Database, study: Study) -> None:
    """Make the table `withdrawn(code)`. A row that gives no sure code is refused: it may be anyone's."""
    db.run("CREATE TABLE listed (code VARCHAR)")
    for file in withdrawal_files(study):
        table = Columns.open(db, [file], [_COLUMN])
        code = f"as_id(as_key({table.sql(_COLUMN)}))"
        doubts = {
            "malformed": "it has too many or too few fields. Mend the row",
            f"{code} IS NULL": f"it has no {_COLUMN}. Fill that in, or delete the row",
            f"regexp_matches({code}, '{ROUNDED_BY_A_SPREADSHEET.pattern}')": (
                "its code has lost digits to a spreadsheet's scientific notation. Type it again, as text"
            ),
        }
        for test, fault in doubts.items():
            first = f"SELECT part, row FROM {table.view} WHERE {test} ORDER BY ALL LIMIT 1"
            for part, row in db.run(first).fetchall():
                raise UserError(f"'withdrawn': {table.parts[part]}, row {row:,}, is unclear: {fault}.")
        db.run(f"INSERT INTO listed SELECT {code} FROM {table.view}")
    db.run("CREATE TABLE withdrawn AS SELECT DISTINCT code FROM listed")
