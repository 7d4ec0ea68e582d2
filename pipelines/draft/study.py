"""The text of a drafted study."""

import json
import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...schemas.errors import UserError
from ...schemas.study.loading import FILL_IN
from ...schemas.study.relations import relation_name
from ..read.fhir import is_fhir
from ..read.files import InputFile, find_files
from ..read.header import find_header, fold
from ..read.passed_over import PassedOver
from ..read.table import open_grids
from .columns import RESULT_ROLES, Layout, guess_layout

STANDARDS = {
    "mimic": "diagnoses_icd",
    "omop": "visit_occurrence",
    "meds": "metadata/dataset.json",
    "tkg": "valid.txt",
}
"""Each built-in study, by a file that gives its input away."""
PLAIN_ROLES = ("visit_id", "visit_date", "visit_end", "visit_number", "time", "sex", "age", "birth", "death")

INTRODUCTION = """\
# Drafted from the headers of the export. Check each line, then: cgtkg build --study {study}
#
# Under `facts`, each relation lists its columns by what their cells hold:
#   code         one entity, as it stands
#   list         several entities, as they stand
#   text         a clinician's words, which are split; what they deny goes under no_<relation>
#   flag         yes or no; the header names the entity
#   measurement  a result, graded by `range`, or by `low` and `high`
"""
SETTINGS = """\
# date_order: dmy                   # or mdy, if the dates look like 03/04/2020
# cohorts: [4, 8, 12, all]          # patients with exactly so many visits, and all with two or more
# targets: [diagnosis, medication]  # the relations to predict
"""


@dataclass
class Table:
    """The files or sheets that share one header."""

    layout: Layout
    files: list[str]
    sheets: list[str]


def draft_study(file: Path, study_path: Path) -> str:
    """A commented study for the export `file`, to be saved as `study_path`. It holds no cell's value."""
    records = f"input: {_quoted(_seen_from(study_path, file))}\n"
    if standard := _standard(file):
        return f"# The export follows a standard that a built-in study reads.\nextends: {standard}\n{records}"
    tables = _tables(find_files(file), study_path.parent)
    if not tables:
        raise UserError(f"{file.name} is empty. Export it again, with a header and the records.")
    _drop_false_visit_ids([table.layout for table in tables])
    # Beside a table of patients' records, one without patients or visits is a cover sheet or a code book.
    mapped = [table for table in tables if "patient_id" in table.layout.roles or _cites_visits(table, tables)]
    mapped = mapped or [max(tables, key=lambda table: len(table.layout.roles) + len(table.layout.facts))]
    _settle_times([table.layout for table in mapped])
    lines = [INTRODUCTION.format(study=_one_line(study_path.name)), records]
    if any(table.layout.has_question_marks for table in mapped):
        lines.append('missing: ["?"]  # what a cell holds in place of a value\n')
    lines.append("sources:")
    for name, table in _named(mapped).items():
        lines += [f"  {_quoted(name)}:", *(f"    {line}" for line in _source(table, tables, mapped)), ""]
    others = [name for table in tables if table not in mapped for name in table.sheets or table.files]
    if others:
        lines.append(f"  # Left out, as no column seems to name a patient: {_one_line(', '.join(others))}\n")
    return "\n".join([*lines, SETTINGS])


def lines_to_fill(draft: str) -> list[int]:
    return [number for number, line in enumerate(draft.split("\n"), start=1) if f": {FILL_IN}  #" in line]


def _standard(root: Path) -> str | None:
    for study, telltale in STANDARDS.items():
        if find_files(root, [telltale], required=False):
            return study
    has_tables = find_files(root, required=False)
    return (
        "fhir"
        if not has_tables and is_fhir(find_files(root, ["*json", "*.*json*"], required=False))
        else None
    )


def _seen_from(study_path: Path, file: Path) -> str:
    """Relative where the two lie close, so that their folder can be moved."""
    folder, file = study_path.resolve().parent, file.resolve()
    return Path(os.path.relpath(file, folder) if file.is_relative_to(folder.parent) else file).as_posix()


def _tables(files: Sequence[InputFile], near: Path) -> list[Table]:
    tables: dict[frozenset[str], Table] = {}
    with tempfile.TemporaryDirectory(prefix=".scratch-", dir=near if near.is_dir() else None) as scratch:
        for file in files:
            for grid in open_grids(file, Path(scratch)):
                if isinstance(grid, PassedOver) or getattr(grid, "is_hidden", False):
                    continue
                header = find_header(grid.head, ())
                if not (names := frozenset(filter(None, map(fold, header.names)))):
                    continue
                if names not in tables:
                    tables[names] = Table(guess_layout(grid, header), [], [])
                tables[names].files += [file.name] if file.name not in tables[names].files else []
                tables[names].sheets += [grid.sheet] if grid.sheet else []
    if tables and not any(table.layout.has_header for table in tables.values()):
        raise UserError(f"{files[0].name} seems to have no header. Add a first row that names the columns.")
    return list(tables.values())


def _drop_false_visit_ids(layouts: list[Layout]) -> None:
    """Taken for a visit id, a number that a patient keeps would merge all their visits."""
    false = {fold(layout.roles["visit_id"]) for layout in layouts if layout.id_spans_dates}
    for layout in layouts:
        if fold(layout.roles.get("visit_id", "")) in false:
            layout.unused[layout.roles.pop("visit_id")] = "code"


def _cites_visits(table: Table, every: list[Table]) -> bool:
    """Whether its rows can do without a patient, since another table says whose each visit is."""
    roles = table.layout.roles
    return (
        "visit_id" in roles
        and not roles.keys() & {"visit_date", "visit_number"}
        and any(
            other.keys() >= {"patient_id", "visit_id"} and other.keys() & {"visit_date", "visit_number"}
            for other in (other.layout.roles for other in every)
        )
    )


def _settle_times(layouts: list[Layout]) -> None:
    """A date such as a lab's only finds its visit, unless no table says when the visits were."""
    has_visits = any(layout.roles.keys() & {"visit_date", "visit_number"} for layout in layouts)
    for roles in (layout.roles for layout in layouts):
        if "time" in roles and not has_visits:
            roles["visit_date"] = roles["time"]
        if roles.keys() & {"visit_date", "visit_number"}:
            roles.pop("time", None)
        if "visit_date" not in roles:
            roles.pop("visit_end", None)


def _named(tables: list[Table]) -> dict[str, Table]:
    named: dict[str, Table] = {}
    for number, table in enumerate(tables, start=1):
        own = table.sheets[0] if table.sheets else Path(table.files[0]).name.split(".")[0]
        name = relation_name(own) if len(tables) > 1 and len(table.sheets or table.files) == 1 else "records"
        named[f"{name}_{number}" if name in named else name] = table
    return named


def _source(table: Table, every: list[Table], mapped: list[Table]) -> Iterator[str]:
    layout, roles = table.layout, table.layout.roles
    if any(other.files != table.files for other in every):
        yield f"file: {_listed(table.files)}"
    if len(set(table.sheets)) == 1 and len(every) > 1:
        yield f"sheet: {_quoted(table.sheets[0])}"
    elif len(table.sheets) > 1:
        yield "# Every sheet with these columns is read."
    if "patient_id" in roles or not _cites_visits(table, every):
        patient = _quoted(roles["patient_id"]) if "patient_id" in roles else FILL_IN
        yield f"patient_id: {patient}  # the column with the patient's study code"
    yield from (f"{role}: {_quoted(roles[role])}" for role in PLAIN_ROLES if role in roles)
    facts = list(_facts(layout))
    if "time" in roles and facts:
        yield "# attach: {to: previous, within_days: 7}  # for results that come after their visit"
    is_first_without = table is mapped[0] and not any(any(_facts(other.layout)) for other in mapped)
    is_ordered = any(other.layout.roles.keys() & {"visit_date", "visit_number"} for other in mapped)
    is_placed = roles.keys() & {"visit_id", "visit_date", "visit_number", "time"}
    if (facts or is_first_without) and not (is_ordered and is_placed):
        yield f"visit_date: {FILL_IN}  # the column with its date; or change this key to visit_number"
    if is_first_without:
        facts = [
            "diagnosis:",
            f"  text: {FILL_IN}  # the column with the diagnoses; add other relations likewise",
        ]
    if facts:
        yield from ("facts:", *(f"  {line}" for line in facts))
    if layout.unused:
        yield "# Not used. To use one, list it under a relation, as in `symptom: {text: COLUMN}`."
        yield from (f"#   {kind}: {_quoted(name)}" for name, kind in layout.unused.items())
    if layout.private:
        yield f"# Left out, as they may identify someone: {', '.join(layout.private)}"


def _facts(layout: Layout) -> Iterator[str]:
    roles = layout.roles
    if "relation" in roles:
        yield "any:  # each row names its own relation"
        keys = {"relation": "relation", "entity": "code", "text": "text"}
        yield from (f"  {key}: {_quoted(roles[role])}" for role, key in keys.items() if role in roles)
        if not roles.keys() & {"entity", "text"}:
            yield f"  code: {FILL_IN}  # the column that names what was recorded"
    if "measurement" in roles:
        yield "lab_result:"
        yield from (f"  {role}: {_quoted(roles[role])}" for role in RESULT_ROLES if role in roles)
    for relation, kinds in layout.facts.items():
        if relation != "lab_result" or "measurement" not in roles:
            yield f"{relation}:"
            for kind, names in kinds.items():
                if "icd_version" in roles and kind == "code" and relation in ("diagnosis", "procedure"):
                    names = [f"ICD{{{roles['icd_version']}}}:{{{name}}} | {name}" for name in names]
                yield f"  {kind}: {_listed(names)}"


def _listed(names: list[str]) -> str:
    return _quoted(names[0]) if len(names) == 1 else f"[{', '.join(map(_quoted, names))}]"


def _quoted(text: str) -> str:
    is_plain = re.fullmatch(r"[\w./]([\w ./()（）-]*[\w)）])?", text) and text not in ("null", FILL_IN)
    return text if is_plain else json.dumps(text, ensure_ascii=not text.isprintable())


def _one_line(text: str) -> str:
    return " ".join(text.split())
