"""Handing out copies of the blank workbooks, without ever writing over one that somebody has filled in."""

import shutil
from itertools import count
from pathlib import Path
from typing import NamedTuple

from ...schemas.store.files import atomic_write
from ...schemas.store.folder import DESK, WORKBOOK_SUFFIX
from ...schemas.store.hashes import hash_file
from ...schemas.study.study import Study
from ..read.files import CLUTTER

BLANKS = f"{DESK}/.blank"
"""The folder of blank workbooks. People fill in copies, since a stage's altered files are replaced."""
BLANK_WORKLIST, BLANK_REVIEW = f"{BLANKS}/worklist", f"{BLANKS}/review"
_ARCHIVE_SUFFIXES = (".zip", ".7z", ".rar", ".tar", ".gz")


class Workbooks(NamedTuple):
    """Where the fresh workbooks lie in the output folder. The names are ours."""

    worklist: str
    review: str


def locate_workbooks(study: Study, output: Path) -> Workbooks:
    places = (_free_place(study, output / blank) for blank in (BLANK_WORKLIST, BLANK_REVIEW))
    return Workbooks._make(place.relative_to(output).as_posix() for place in places)


def edited_workbooks(output: Path) -> list[Path]:
    """The workbooks in the audit folder that are not as they were handed out."""
    files = sorted(file for file in (output / DESK).glob("*") if WORKBOOK_SUFFIX.search(file.name))
    return [file for file in files if not file.name.startswith(CLUTTER) and _is_edited(file)]


def workbooks_in_subfolders(output: Path) -> list[Path]:
    """The workbooks in the folders inside the audit folder, where stewards put them aside."""
    desk = output / DESK
    files = (file for file in desk.glob("*/**/*") if WORKBOOK_SUFFIX.search(file.name) and file.is_file())
    return sorted(
        file for file in files if not any(part.startswith(CLUTTER) for part in file.relative_to(desk).parts)
    )


def archives(output: Path) -> list[Path]:
    """The archives in the audit folder, in which workbooks may have come back."""
    return sorted(file for file in (output / DESK).glob("*") if file.suffix.lower() in _ARCHIVE_SUFFIXES)


def hand_out(study: Study, output: Path) -> None:
    """Put a copy of each blank where people look for it."""
    if study.benchmark:
        return
    for blank in (output / BLANK_WORKLIST, output / BLANK_REVIEW):
        file, fresh = _free_place(study, blank), hash_file(blank)
        if not file.exists() or hash_file(file) != fresh:
            with atomic_write(file) as draft:
                shutil.copyfile(blank, draft)
        if _as_handed_out(file) != fresh:
            with atomic_write(_receipt(file)) as draft:
                draft.write_text(fresh, encoding="utf-8")


def discard_blanks(output: Path) -> None:
    """Have the audit draw up its workbooks again."""
    for blank in (BLANK_WORKLIST, BLANK_REVIEW):
        (output / blank).unlink(missing_ok=True)


def _free_place(study: Study, blank: Path) -> Path:
    """The first of x.xlsx, x-2.xlsx, ... that nobody has edited or named in the study."""
    files = (blank.parents[1] / f"{blank.name}{f'-{number}' * (number > 1)}.xlsx" for number in count(1))
    named = (*study.review, *study.synonyms)
    return next(file for file in files if file not in named and not _is_edited(file))


def _receipt(file: Path) -> Path:
    """The file that holds the hash which a workbook had when it was handed out."""
    return file.parents[1] / BLANKS / f"{file.name}.sha256"


def _as_handed_out(file: Path) -> str | None:
    return _receipt(file).read_text(encoding="utf-8") if _receipt(file).is_file() else None


def _is_edited(file: Path) -> bool:
    # A copy that equals a blank is ours, even if a crash came before its receipt.
    blanks = filter(Path.exists, (file.parents[1] / blank for blank in (BLANK_WORKLIST, BLANK_REVIEW)))
    return file.is_file() and hash_file(file) not in (_as_handed_out(file), *map(hash_file, blanks))
