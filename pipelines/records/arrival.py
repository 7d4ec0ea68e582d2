"""Whether new records have arrived, and have arrived whole."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ...schemas.store.hashes import hash_file, hash_json
from ...schemas.study.input import DatabaseUrl
from ...schemas.study.study import Study
from ..read.files import find_files
from ..read.sql.stamp import database_stamp
from .sources import database_needs, database_snapshot, source_files

_IN_TRANSIT = re.compile(
    r".*\.(part|partial|filepart|crdownload|tmp)|\..+\.\w+\.[A-Za-z0-9]{6}", re.IGNORECASE
)
"""What browsers, SFTP clients and rsync call a file until all of it is there."""
_TAIL_BYTES = 4


class Glance(NamedTuple):
    stamp: str | None
    """Changes whenever the input is written to. None for a database that does not tell."""
    seems_cut: bool
    """Whether a file seems to be only partly there."""


def glance(study: Study) -> Glance:
    """How the input stands, without reading it."""
    files = _watched_files(study)
    in_transit = sorted(_in_transit(study, files))
    states = [(str(file), (state := file.stat()).st_size, state.st_mtime_ns) for file in files + in_transit]
    stamp: str | None = ""
    if isinstance(study.input, DatabaseUrl):
        stamp = database_stamp(study.input, database_needs(study))
    records = [file for file in files if isinstance(study.input, Path) and file.is_relative_to(study.input)]
    return Glance(
        None if stamp is None else hash_json([str(study.input), stamp, states]),
        bool(in_transit) or any(map(_seems_cut, records)),
    )


def input_version(study: Study) -> str:
    """A hash of all that the study reads, which a new copy of the same records leaves as it is."""
    taken = database_snapshot(study)
    files = {str(file): hash_file(file) for file in _watched_files(study)}
    return hash_json([files, taken and taken.versions])


def _watched_files(study: Study) -> list[Path]:
    if study.benchmark:
        return [file.path for file in find_files(study.input)]
    listed = study.forecasts and study.forecasts.patients
    return source_files(study) + ([listed] if listed else [])


def _in_transit(study: Study, files: list[Path]) -> Iterator[Path]:
    if isinstance(root := study.input, Path) and root.is_dir():
        for folder in {root, *(file.parent for file in files if file.is_relative_to(root))}:
            yield from (path for path in folder.iterdir() if _IN_TRANSIT.fullmatch(path.name))


def _seems_cut(file: Path) -> bool:
    """Whether it lacks the ending of its format. A text may lack its last line break, and still be whole."""
    with file.open("rb") as stream:
        start = stream.read(_TAIL_BYTES)
        stream.seek(max(0, file.stat().st_size - _TAIL_BYTES))
        end = stream.read()
    if start == b"PK\x03\x04":
        return not zipfile.is_zipfile(file)
    if start == b"PAR1":
        return end != b"PAR1"
    is_text = file.suffix.casefold() in (".csv", ".tsv", ".tab", ".psv", ".txt", ".ndjson")
    return not start or (is_text and not end.removesuffix(b"\0").endswith((b"\n", b"\r")))
