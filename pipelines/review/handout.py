"""Handing out copies of the blank workbooks, without ever writing over one that somebody has filled in."""

import shutil
from itertools import count
from pathlib import Path
from typing import NamedTuple

from ...schemas.store.files import atomic_write
from ...schemas.store.hashes import hash_file
from ...schemas.study.study import Study
from ..read.files import find_files
from .verdicts import review_files

_BLANKS = "audit/.blank"
"""The folder of blank workbooks. People fill in copies, since a stage's altered files are replaced."""
BLANK_WORKLIST, BLANK_REVIEW = f"{_BLANKS}/worklist", f"{_BLANKS}/review"


class Workbooks(NamedTuple):
    """Where the private workbooks lie in the output folder. The names are ours."""

    worklist: str
    review: str
    unused: dict[str, str]
    """The edited workbooks that the study does not read, each with the key that would name it."""


def handed_back(study: Study) -> list[Path]:
    """The reviews and synonym tables that the study reads."""
    return [*review_files(study), *(file.path for path in study.synonyms for file in find_files(path))]


def locate_workbooks(study: Study, output: Path) -> Workbooks:
    """Where `hand_out` puts the fresh workbooks, and which edited ones count for nothing yet."""
    named = handed_back(study)
    blanks = {"synonyms": output / BLANK_WORKLIST, "review": output / BLANK_REVIEW}
    worklist, review = (_free_place(blank, named).relative_to(output).as_posix() for blank in blanks.values())
    # By content, since a workbook is often copied to lie beside the study.
    read = set(map(hash_file, named))
    unused = {
        file.relative_to(output).as_posix(): key
        for key, blank in blanks.items()
        for file in _copies_of(blank)
        if _is_edited(file, blank) and hash_file(file) not in read
    }
    return Workbooks(worklist, review, unused)


def hand_out(study: Study, output: Path) -> None:
    """Put a copy of each blank where people look for it."""
    if study.benchmark:
        return
    for blank in (output / BLANK_WORKLIST, output / BLANK_REVIEW):
        file, fresh = _free_place(blank, handed_back(study)), hash_file(blank)
        if not file.exists() or hash_file(file) != fresh:
            with atomic_write(file) as draft:
                shutil.copyfile(blank, draft)
        if _as_handed_out(file) != fresh:
            with atomic_write(_receipt(file)) as draft:
                draft.write_text(fresh, encoding="utf-8")


def _free_place(blank: Path, named: list[Path]) -> Path:
    """The first of x.xlsx, x-2.xlsx, ... that nobody has edited or named in the study."""
    files = (blank.parents[1] / f"{blank.name}{f'-{number}' * (number > 1)}.xlsx" for number in count(1))
    return next(file for file in files if file not in named and not _is_edited(file, blank))


def _receipt(file: Path) -> Path:
    """The file that holds the hash which a workbook had when it was handed out."""
    return file.parents[1] / _BLANKS / f"{file.name}.sha256"


def _as_handed_out(file: Path) -> str | None:
    return _receipt(file).read_text(encoding="utf-8") if _receipt(file).is_file() else None


def _copies_of(blank: Path) -> list[Path]:
    return sorted(blank.parents[1] / receipt.stem for receipt in blank.parent.glob(f"{blank.name}*.sha256"))


def _is_edited(file: Path, blank: Path) -> bool:
    # A copy that equals the blank is ours, even if a crash came before its receipt.
    return file.exists() and hash_file(file) not in (_as_handed_out(file), hash_file(blank))
