"""The user's tables that rename entities: dictionaries, crosswalks and synonyms."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from ...schemas.errors import UserError
from ...schemas.study.relations import Relations
from ...schemas.study.sources import Crosswalk, Lookup
from ...schemas.study.study import Study
from ..database import Database
from ..fields import fold, tidy
from ..read.files import find_files
from .columns import Columns
from .sources import lookup_files

CCS_LABEL = "CCS CATEGORY DESCRIPTION"
EVERY_RELATION = ""


class Dictionaries:
    """Each is read once, and only the codes in use leave it: OMOP's has millions."""

    def __init__(self, db: Database, study: Study) -> None:
        self.db, self.study = db, study
        self.opened: dict[str, Columns] = {}

    def names(self, lookup: Lookup, codes: Iterable[str]) -> dict[str, str] | None:
        """None if the dictionary is optional, and absent."""
        if (key := lookup.model_dump_json()) not in self.opened:
            if not (files := lookup_files(self.study, lookup)):
                return None
            needed = (lookup.code, lookup.name)
            self.opened[key] = Columns.open(self.db, files, needed, (), lookup.sheet, self.study.encoding)
        table = self.opened[key]
        named = f"""
            SELECT upper({table.sql(lookup.code)}) AS code, min({table.sql(lookup.name)}) AS name
            FROM {table.view} WHERE NOT malformed AND code IN (SELECT unnest($codes::VARCHAR[]))
            GROUP BY ALL HAVING name IS NOT NULL"""
        return dict(self.db.run(named, codes=list({code.upper() for code in codes})).fetchall())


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
                    groups[fold(code)].add(group)
                    labels[group].add(words or "")
        # The files for ICD-9 and ICD-10 abbreviate one group differently.
        names = {group: tidy(f"{group} {max(sorted(words), key=len)}") for group, words in labels.items()}
        self.exact = {code: sorted(names[group] for group in found) for code, found in groups.items()}
        self.loose: dict[str, list[str]] = {}
        for code, found in self.exact.items():
            for spelling in (_bare(code), _bare(code.rpartition(":")[2])):
                if self.loose.setdefault(spelling, found) != found:
                    self.loose[spelling] = []

    def of(self, code: str) -> list[str]:
        return self.exact.get(fold(code)) or self.loose.get(_bare(fold(code)), [])


class Synonyms:
    def __init__(self, db: Database, paths: Sequence[Path], relations: Relations) -> None:
        self.merges: dict[tuple[str, str], str] = {}
        for path in paths:
            table = Columns.open(db, find_files(path), ["spelling", "merge_into"], ["relation"])
            for row, relation, spelling, target in _rows(table, "relation", "spelling", "merge_into"):
                if not (spelling and target):
                    continue
                kind = relations.object_type(relations.named(relation)) if relation else EVERY_RELATION
                if fold(self.merges.setdefault((kind, fold(spelling)), tidy(target))) != fold(target):
                    raise UserError(
                        f"{path.name}, row {row}: that spelling is already merged into another. Keep one."
                    )

    def of(self, entity_type: str, name: str) -> str:
        """Merges are followed to their end. A circle of them ends in its first name."""
        seen: list[str] = []
        while self.merges and (target := self._target(entity_type, name)):
            if target in seen:
                return min(seen[seen.index(target) :])
            seen.append(name := target)
        return name

    def _target(self, entity_type: str, name: str) -> str | None:
        folded = fold(name)
        return self.merges.get((entity_type, folded)) or self.merges.get((EVERY_RELATION, folded))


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
