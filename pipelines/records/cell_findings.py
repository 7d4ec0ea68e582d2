"""The cells' meanings as tables: `cells`, `cell_findings`, `removals`, `cell_notices` and `findings`."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from ..database import Database
from ..fields import Finding, entity_key
from .meanings import Interpreter, Meaning
from .scripts import insert, insert_columns


class CellFindings:
    """Numbers each distinct finding, and stores which cells state it."""

    def __init__(self, db: Database, interpreter: Interpreter) -> None:
        self.db, self.interpreter = db, interpreter
        self.numbers: dict[tuple[str, Finding], int] = {}
        """Each finding's number, by the finding and the relation of the column that it stood in."""

    def add(self, source: int, meanings: Sequence[Meaning]) -> None:
        kept = [meaning for meaning in meanings if meaning.findings or meaning.repeats or meaning.rule]
        cells = ((m.cell, source, m.column, m.text, m.relation, m.repeats, m.rule) for m in kept)
        insert(self.db, "cells", cells)
        insert(self.db, "removals", ((m.cell, name) for m in kept for name in m.removed))
        insert(self.db, "cell_notices", ((m.cell, *notice) for m in meanings for notice in m.notices.items()))
        found = [self._numbered(meaning) for meaning in kept]
        insert_columns(
            self.db,
            "cell_findings",
            cell=np.repeat(np.fromiter((m.cell for m in kept), np.int32), np.fromiter(map(len, found), int)),
            finding=np.fromiter((number for numbers in found for number in numbers), np.int32),
        )

    def finish(self) -> None:
        insert(self.db, "findings", self._findings())

    def _numbered(self, meaning: Meaning) -> set[int]:
        numbers = self.numbers
        return {numbers.setdefault((meaning.relation, found), len(numbers)) for found in meaning.findings}

    def _findings(self) -> Iterator[tuple[int, str, str, str, str, bool | None]]:
        relations, keeps_case = self.interpreter.relations, cache(self._keeps_case)
        for (stated, finding), number in self.numbers.items():
            base = relations.base(stated)
            # In a column that is itself `no_symptom`, a plain finding is an absent one.
            twin = stated.removesuffix(base) if finding.status == "present" else ""
            relation = twin + finding.relation(base)
            name = self.interpreter.merged(relation, finding.name)
            yield (
                number,
                relation,
                relations.object_type(relation),
                name,
                entity_key(name),
                keeps_case(relation),
            )

    def _keeps_case(self, relation: str) -> bool | None:
        """What the study says. No laboratory tells HbA1c from HBA1C, so there it need not say."""
        relations = self.interpreter.relations
        stated = relations.is_case_sensitive(relation)
        return False if stated is None and relations.wording(relation) == "labs" else stated
