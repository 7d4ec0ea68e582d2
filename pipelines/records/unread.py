"""What lies in the input and no source or lookup reads. Fills the table `unread`, and counts it."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from ...schemas.store.hashes import hash_json
from ...schemas.study.study import Study
from ...schemas.tables.records import Notice
from ..database import Database
from ..read.fhir_elements import RESOURCE_TYPES
from ..read.files import list_input
from ..read.passed_over import PassedOver, Reason, left_unread
from ..read.sql.snapshot import Snapshot
from .columns import Columns
from .scripts import insert
from .sources import database_snapshot, named_files, source_files

STANDARD_TABLES = frozenset(
    """
    person observation_period visit_occurrence visit_detail condition_occurrence drug_exposure
    procedure_occurrence device_exposure measurement observation death note note_nlp specimen
    fact_relationship location care_site provider payer_plan_period cost drug_era dose_era condition_era
    episode episode_event metadata cdm_source concept vocabulary domain concept_class concept_relationship
    relationship concept_synonym concept_ancestor source_to_concept_map drug_strength cohort
    cohort_definition cohort_attribute attribute_definition

    patients admissions transfers services diagnoses_icd procedures_icd prescriptions labevents d_labitems
    d_icd_diagnoses d_icd_procedures d_hcpcs hcpcsevents drgcodes emar emar_detail microbiologyevents omr
    pharmacy poe poe_detail icustays caregiver chartevents d_items datetimeevents ingredientevents
    inputevents outputevents procedureevents callout caregivers cptevents d_cpt inputevents_cv
    inputevents_mv noteevents procedureevents_mv
    """.split()  # noqa: SIM905
)
"""The tables of the OMOP CDM and of MIMIC. A report may name these, and no other file."""

_COPY_OR_PERIOD = re.compile(r"[\W\d_]|copy|副本|[年月日]", re.IGNORECASE)


def input_versions(study: Study) -> dict[str, str]:
    """The hashes of what the stage reads beside files: the list of all files, or a database's tables."""
    if taken := database_snapshot(study):
        tables = {f"table {name}": version for name, version in taken.versions.items()}
        return tables | {"list of tables": hash_json(_unread_tables(taken))}
    names = [file.name for file in list_input(study.input)] if isinstance(study.input, Path) else []
    return {"list of files": hash_json(names)}


def _unread_tables(taken: Snapshot) -> list[str]:
    """Only those that look like records: a warehouse has thousands of tables, which come and go."""
    families = {_family(name, None) for name in taken.versions}
    return [name for name in taken.unread if _standard_name(name) or _family(name, None) in families]


def add_unread(db: Database, study: Study, tables: Sequence[Columns]) -> None:
    """Store and count what is left unread. `tables` are the sources and dictionaries that were opened."""
    read = {(part.file, part.sheet) for table in tables for part in table.parts}
    used = set(source_files(study))
    # Synonyms, crosswalks and reviews may lie among the records.
    root = study.input if isinstance(study.input, Path) else None
    aids = [file for file in list_input(root) if file.path in used and not file.open_member] if root else []
    passed_over = (one for table in tables for one in table.passed_over)
    unread = left_unread(root, [*named_files(study), *aids], read, passed_over)
    if taken := database_snapshot(study):
        unread += [PassedOver(name, None, Reason.NOT_IN_STUDY) for name in _unread_tables(taken)]
    families = {_family(*table) for table in read}
    insert(
        db,
        "unread",
        ((one.file, one.sheet, one.reason, one.count, _may_be_mistake(one, families)) for one in unread),
    )
    insert(db, "unread_notices", _notices(unread, read))


def _may_be_mistake(unread: PassedOver, families: set[tuple[str, str]]) -> bool:
    """Whether it looks like records, or is named like a table that is read but for a number or "copy"."""
    is_sibling = unread.reason == Reason.NOT_IN_STUDY and _family(unread.file, unread.sheet) in families
    return unread.reason.may_be_mistake or is_sibling


def _family(file: str, sheet: str | None) -> tuple[str, str]:
    """A table's name without its numbers. One that is only a number, or a default, is told by its folder."""
    path = PurePosixPath(file.casefold())
    stem = _COPY_OR_PERIOD.sub("", path.name.partition(".")[0])
    folder = _COPY_OR_PERIOD.sub("", path.parent.name) if stem in ("", "part", "data") else ""
    return f"{folder}/{stem}", _COPY_OR_PERIOD.sub("", (sheet or "").casefold())


def _notices(
    unread: Sequence[PassedOver], read: set[tuple[str, str | None]]
) -> list[tuple[Notice, str | None, int, int]]:
    resources: Counter[str | None] = Counter()
    files: Counter[str | None] = Counter()
    sheets = 0
    for one in unread:
        if one.reason == Reason.RESOURCE_TYPE:
            resources[one.sheet if one.sheet in RESOURCE_TYPES else None] += one.count or 0
        elif one.sheet is not None:
            sheets += one.reason != Reason.EMPTY
        elif one.reason != Reason.NOT_A_TABLE:
            files[_standard_name(one.file)] += 1
    all_files = files.total() + len({file for file, _ in read})
    return [
        *((Notice.UNREAD_FILE, name, count, all_files) for name, count in files.items()),
        *((Notice.UNREAD_RESOURCES, name, count, resources.total()) for name, count in resources.items()),
        (Notice.UNREAD_SHEET, None, sheets, sheets + sum(sheet is not None for _, sheet in read)),
    ]


def _standard_name(file: str) -> str | None:
    """The standard's table that a file, or its folder, is named after."""
    path = PurePosixPath(file.casefold())
    names = (path.name.partition(".")[0], path.parent.name)
    return next((name for name in names if name in STANDARD_TABLES), None)
