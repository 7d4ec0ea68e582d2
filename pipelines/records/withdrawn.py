"""The patients who have withdrawn: who is on the study's lists."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ...schemas.errors import UserError
from ...schemas.study.study import Study
from ..database import Database, connect
from ..read.files import InputFile, find_files
from .columns import ROUNDED_BY_A_SPREADSHEET, Columns
from .scripts import run_script

_COLUMN = "patient_id"


@dataclass(frozen=True)
class Withdrawn:
    """The listed codes. `code in withdrawn` takes a patient's code as a graph has it."""

    codes: frozenset[str] = frozenset()
    ignores_leading_zeros: bool = False

    def __contains__(self, code: str) -> bool:
        return ((code.lstrip("0") or "0") if self.ignores_leading_zeros else code) in self.codes

    def __len__(self) -> int:
        return len(self.codes)

    def __repr__(self) -> str:
        return f"Withdrawn({len(self)} codes)"

    def among(self, codes: Iterable[str]) -> list[str]:
        return [code for code in codes if code in self]


def withdrawal_files(study: Study) -> list[InputFile]:
    for path in study.withdrawn:
        if not path.exists():
            raise UserError(
                f"'withdrawn' names {path}, which is not there, so it is not known whom to leave out. "
                "Put the list back. Where a release is served without its study, name it in CGTKG_WITHDRAWN."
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
