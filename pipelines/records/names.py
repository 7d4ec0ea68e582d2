"""The user's tables that rename entities: dictionaries, crosswalks and synonyms."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from ...schemas.errors import UserError
from ...schemas.study.relations import Relations
from ...schemas.study.sources import Crosswalk, Lookup
from ...schemas.study.study import Study
from ..coded_names import code_alone
from ..database import Database
from ..disclosure import FEWEST_PATIENTS_TO_NAME
from ..fields import fold, tidy
from ..read.files import find_files
from ..review.decisions import Merge
from .columns import Columns
from .sources import lookup_files

CCS_LABEL = "CCS CATEGORY DESCRIPTION"
EVERY_RELATION = ""


class Dictionary:
    """Names by code. A code is found as it is written or, failing that, in any letter case."""

    def __init__(self, names: Iterable[tuple[str, str]]) -> None:
        self._exact = dict(names)
        self._any_case = {code.upper(): name for code, name in sorted(self._exact.items(), reverse=True)}

    def name_of(self, code: str, *, exactly: bool) -> str | None:
        return self._exact.get(code) or (None if exactly else self._any_case.get(code.upper()))


class Dictionaries:
    """A study's lookups. Each is read once, and only the codes in use leave it: OMOP's has millions."""

    def __init__(self, db: Database, study: Study) -> None:
        self.db, self.study = db, study
        self.opened: dict[str, Columns] = {}

    def names(self, lookup: Lookup, codes: Iterable[str], patient_id: str | None) -> Dictionary | None:
        """The dictionary's entries for these codes; None if it is optional, and absent."""
        if (key := f"{patient_id} {lookup.model_dump_json()}") not in self.opened:
            if not (files := lookup_files(self.study, lookup)):
                return None
            needed, optional = (lookup.code, lookup.name), [patient_id] if patient_id else []
            self.opened[key] = Columns.open(
                self.db, files, needed, optional, lookup.sheet, self.study.encoding
            )
        table = self.opened[key]
        # A table that has patients is no dictionary but their records, and its names may be their own words.
        # A name must then be one that enough of them hold or, for a code too rare to be shown, all.
        patient = table.sql(patient_id) if patient_id and table.keys_of(patient_id) else "NULL"
        named = f"""
            WITH entries AS (
                SELECT {table.sql(lookup.code)} AS code, {table.sql(lookup.name)} AS name,
                    {patient} AS patient
                FROM {table.view} WHERE NOT malformed AND upper(code) IN (SELECT unnest($codes::VARCHAR[]))
            )
            SELECT code, arg_min(name, (-patients, name))
            FROM (SELECT code, name, count(DISTINCT patient) AS patients FROM entries GROUP BY ALL)
            JOIN (SELECT code, count(DISTINCT patient) AS holders FROM entries GROUP BY ALL) USING (code)
            WHERE name IS NOT NULL AND patients >= least(holders, {FEWEST_PATIENTS_TO_NAME}) GROUP BY code"""
        return Dictionary(self.db.run(named, codes=list({code.upper() for code in codes})).fetchall())


class Groups:
    """A relation's crosswalks. A code may lack its dots, or its system, if that leaves no doubt."""

    def __init__(self, db: Database, crosswalks: Sequence[Crosswalk]) -> None:
        groups: dict[str, set[str]] = defaultdict(set)
        labels: dict[str, set[str]] = defaultdict(set)
        for crosswalk in crosswalks:
            label = crosswalk.label or CCS_LABEL
            needed = filter(None, (crosswalk.code, crosswalk.group, crosswalk.label))
            table = Columns.open(db, find_files(crosswalk.file), needed, [label])
            for _, code, group, words in _rows(table, crosswalk.code, crosswalk.group, label):
                if code and group:
                    groups[tidy(code)].add(group)
                    labels[group].add(words or "")
        # The files for ICD-9 and ICD-10 abbreviate one group differently.
        names = {group: tidy(f"{group} {max(sorted(words), key=len)}") for group, words in labels.items()}
        self.exact = {code: sorted(names[group] for group in found) for code, found in groups.items()}
        self.any_case: dict[str, list[str]] = {}
        self.loose: dict[str, list[str]] = {}
        for code, found in self.exact.items():
            folded = code.casefold()
            spellings = (_bare(folded), _bare(folded.rpartition(":")[2]))
            for index, spelling in ((self.any_case, folded), *((self.loose, one) for one in spellings)):
                if index.setdefault(spelling, found) != found:
                    index[spelling] = []

    def of(self, code: str, *, exactly: bool) -> list[str]:
        if (groups := self.exact.get(tidy(code), [])) or exactly:
            return groups
        return self.any_case.get(fold(code)) or self.loose.get(_bare(fold(code)), [])


class Synonyms:
    """The merges of spellings that the study's tables ask for and, where those are silent, its decisions."""

    def __init__(
        self, db: Database, paths: Sequence[Path], relations: Relations, decided: Iterable[Merge]
    ) -> None:
        self.merges: dict[tuple[str, str], str] = {}
        self._key = cache(lambda kind: tidy if kind and relations.is_case_sensitive(kind) else fold)
        for path in paths:
            table = Columns.open(db, find_files(path), ["spelling", "merge_into"], ["relation"])
            for row, relation, spelling, target in _rows(table, "relation", "spelling", "merge_into"):
                if not (spelling and target):
                    continue
                kind = relations.object_type(relations.named(relation)) if relation else EVERY_RELATION
                key = self._key(kind)
                if key(self.merges.setdefault((kind, key(spelling)), tidy(target))) != key(target):
                    raise UserError(
                        f"{path.name}, row {row}: that spelling is already merged into another. Keep one."
                    )
        for relation, spelling, target in decided:
            kind = relations.object_type(relations.named(relation)) if relation else EVERY_RELATION
            self.merges.setdefault((kind, self._key(kind)(spelling)), target)
        # In records of fewer patients, a code may stand without its words.
        for (kind, spelling), target in list(self.merges.items()):
            self.merges.setdefault((kind, code_alone(kind, spelling)), target)

    def of(self, entity_type: str, name: str) -> str:
        """The name after all its merges. A circle of them ends in its first name."""
        seen: list[str] = []
        while self.merges and (target := self._target(entity_type, name)):
            if target in seen:
                return min(seen[seen.index(target) :])
            seen.append(name := target)
        return name

    def _target(self, entity_type: str, name: str) -> str | None:
        own = self.merges.get((entity_type, self._key(entity_type)(name)))
        return own or self.merges.get((EVERY_RELATION, fold(name)))


def _rows(table: Columns, *values: str) -> list[tuple[str, ...]]:
    """Each row's number and values. A broken row is refused, since its merge would be lost unseen."""
    broken = f"SELECT part, row FROM {table.view} WHERE malformed ORDER BY ALL"
    if first := table.db.run(broken).fetchone():
        raise UserError(
            f"{table.parts[first[0]]}, row {first[1]}: too many or too few fields. "
            "Put quotes round a name that holds a comma."
        )
    selected = ", ".join(map(table.sql, values))
    return table.db.run(f"SELECT row, {selected} FROM {table.view} ORDER BY part, row").fetchall()


def _bare(code: str) -> str:
    return re.sub("[-. ]", "", code)
