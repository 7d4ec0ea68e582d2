"""From an export to the text of its study."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...schemas.errors import UserError
from ...schemas.study.input import DatabaseUrl, Input
from ...schemas.study.loading import FILL_IN
from ..read.fhir import is_fhir
from ..read.files import find_files
from ..read.meds import is_meds
from ..read.sql.sample import first_held, sample_database
from .guess import guess_study
from .tables import SAMPLE_CELLS, SAMPLE_ROWS, Table, sample_tables
from .writing import one_line, quoted, source_lines, yaml_lines

STANDARDS = {
    "mimic": "diagnoses_icd",
    "omop": "visit_occurrence",
    "meds": "metadata/dataset.json",
    "tkg": "valid.txt",
}
"""Each built-in study, by a file that gives its input away."""

INTRODUCTION = """\
# Drafted from the export's headers and first rows. Check each line, then: cgtkg build --study {study}
#
# Under `facts`, each relation lists its columns by what their cells hold:
#   code         one entity, as it stands
#   list         several entities, as they stand
#   text         a clinician's words, which are split; what they deny goes under no_<relation>
#   flag         yes or no; the header names the entity
#   measurement  a result, graded by `range`, or by `low` and `high`
"""
LANGUAGE = "language: zh  # of pages, workbooks and common errors; or en\n"
SETTINGS = """\
# cohorts: [4, 8, 12, all]          # patients with exactly so many visits, and all with two or more
# targets: [diagnosis, medication]  # the relations to predict
"""


def draft_study(file: Input, study_path: Path) -> str:
    """A commented study for the export `file`, to be saved as `study_path`. It holds no cell's value."""
    records = f"input: {quoted(_seen_from(study_path, file))}\n"
    with private_folder(study_path.parent) as scratch:
        if standard := _standard(file, scratch):
            return f"# A built-in study reads the standard that this follows.\nextends: {standard}\n{records}"
        files = (
            find_files(file)
            if isinstance(file, Path)
            else sample_database(file, scratch, SAMPLE_ROWS, SAMPLE_CELLS)
        )
        tables = sample_tables(files, scratch)
    if not tables:
        raise UserError(f"{file.name} is empty. Export it again, with a header and the records.")
    if not any(table.shows_header or table.header.is_plausible for table in tables):
        raise UserError(f"{files[0].name} seems to have no header. Add a first row that names the columns.")
    guess = guess_study(tables)
    language = LANGUAGE if _has_chinese_headers(tables) else ""
    settings = "".join(f"{line}\n" for line in yaml_lines(guess.keys))
    introduction = INTRODUCTION.format(study=one_line(study_path.name))
    return "\n".join(
        [
            introduction,
            records + language + settings,
            *source_lines(guess, tables, name_all=isinstance(file, DatabaseUrl)),
            SETTINGS,
        ]
    )


def lines_to_fill(draft: str) -> list[int]:
    return [number for number, line in enumerate(draft.split("\n"), start=1) if f": {FILL_IN}  #" in line]


def _has_chinese_headers(tables: list[Table]) -> bool:
    """Whether most columns are named in Chinese characters, and none in Japanese kana."""
    names = [name for table in tables for name in table.header.names if name.strip()]
    chinese = sum(bool(re.search("[\u4e00-\u9fff]", name)) for name in names)
    return 2 * chinese > len(names) and not re.search("[\u3041-\u30fa]", "".join(names))


def _standard(root: Input, scratch: Path) -> str | None:
    """The built-in study that reads this export, if one does."""
    if isinstance(root, DatabaseUrl):
        held = first_held(root, [STANDARDS["mimic"], STANDARDS["omop"]])
        return next((study for study, telltale in STANDARDS.items() if telltale == held), None)
    for study, telltale in STANDARDS.items():
        if find_files(root, [telltale], required=False):
            return study
    if not find_files(root, required=False):
        return "fhir" if is_fhir(find_files(root, ["*json", "*.*json*"], required=False)) else None
    # MEDS may come without its metadata.
    shards = find_files(root, ["data/*.parquet"], required=False)
    headers = [table.header.names for table in sample_tables(shards[:1], scratch, rows=0)]
    return "meds" if any("subject_id" in names and is_meds(names) for names in headers) else None


def _seen_from(study_path: Path, file: Input) -> str:
    """Relative where the two lie close, so that their folder can be moved. A URL has no password."""
    if isinstance(file, DatabaseUrl):
        return str(file)
    folder, file = study_path.resolve().parent, file.resolve()
    return Path(os.path.relpath(file, folder) if file.is_relative_to(folder.parent) else file).as_posix()


@contextmanager
def private_folder(near: Path) -> Iterator[Path]:
    """A folder for patient-level scratch, beside the study rather than among the system's files."""
    with tempfile.TemporaryDirectory(prefix=".scratch-", dir=near if near.is_dir() else None) as scratch:
        yield Path(scratch)
