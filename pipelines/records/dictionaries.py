"""The dictionaries that name codes: a study's lookups, or what an earlier build kept of them."""

import json
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa

from ...schemas.study.sources import Lookup
from ...schemas.study.study import Study
from ...schemas.tables.terms import CODE_NAMES
from ..database import Database
from ..disclosure import FEWEST_PATIENTS_TO_NAME
from ..fields import fold
from .aids import save_rows, stored_rows
from .columns import Columns
from .sources import lookup_files

# Names that are one entity agree in this, if they are ASCII. The rest are compared in Python.
_ROUGHLY = "lower(replace({}, ' ', ''))"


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
        self._lookups: dict[str, tuple[Lookup, str | None]] = {}
        self._entries: dict[str, dict[str, str]] = defaultdict(dict)
        for key, code, name in stored_rows(CODE_NAMES, study.frozen_terms) if study.frozen_terms else ():
            self._entries[key][code] = name

    def names(self, lookup: Lookup, codes: Iterable[str], patient_id: str | None) -> Dictionary | None:
        """The dictionary's entries for these codes; None if it is optional, and absent."""
        key = json.dumps(
            [lookup.file, lookup.sheet, lookup.code, lookup.name, patient_id], ensure_ascii=False
        )
        if key not in self.opened:
            if not (files := lookup_files(self.study, lookup)):
                return Dictionary(self._entries[key].items()) if key in self._entries else None
            needed, optional = (lookup.code, lookup.name), [patient_id] if patient_id else []
            self.opened[key] = Columns.open(
                self.db, files, needed, optional, lookup.sheet, self.study.encoding
            )
            self._lookups[key], self._entries[key] = (lookup, patient_id), {}
        found = self._named(key, {code.upper() for code in codes})
        self._entries[key].update(found)
        return Dictionary(found)

    def save(self, staging: Path, names: Iterable[str]) -> None:
        """Keep the entries in use and, since two codes may share a title, any other with one of `names`."""
        wanted = list(set(names)) if self.opened else []
        for key in self.opened:
            if codes := self._codes_named(key, wanted) - {code.upper() for code in self._entries[key]}:
                self._entries[key].update(self._named(key, codes))
        rows = ((key, *entry) for key, entries in self._entries.items() for entry in entries.items())
        save_rows(CODE_NAMES, staging, sorted(rows))

    def _named(self, key: str, codes: set[str]) -> list[tuple[str, str]]:
        table, (lookup, patient_id) = self.opened[key], self._lookups[key]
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
        return self.db.run(named, codes=list(codes)).fetchall()

    def _codes_named(self, key: str, names: list[str]) -> set[str]:
        table, (lookup, _) = self.opened[key], self._lookups[key]
        if set(table.keys_of(lookup.code)) <= set(table.keys_of(lookup.name)):
            return set()  # Each name holds its code, so no other code has it.
        self.db.connection.register("wanted_names", pa.table({"name": pa.array(names, pa.string())}))
        candidates = f"""
            SELECT DISTINCT upper({table.sql(lookup.code)}) AS code, {table.sql(lookup.name)} AS title
            FROM {table.view} WHERE NOT malformed AND code IS NOT NULL AND (
                strlen(title) > length(title)
                OR {_ROUGHLY.format("title")} IN (SELECT {_ROUGHLY.format("name")} FROM wanted_names)
            )"""
        keys = set(map(fold, names))
        return {code for code, title in self.db.run(candidates).fetchall() if fold(title) in keys}
