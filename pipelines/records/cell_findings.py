"""The cells' meanings as tables: `cells`, `findings`, `cell_findings`, `cell_phrases` and others."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import chain, starmap

import numpy as np

from ...schemas.tables.graph import ABSENT_PREFIX, ALLERGY
from ..database import Database
from ..fields import Finding, Prescription, entity_key
from .digests import Digest, Pairs, Value
from .meanings import Interpreter
from .scripts import insert, insert_columns

_NO_FACT = -1
_FAMILY = "family_"


class CellFindings:
    """Numbers each distinct finding, and stores which cells state it."""

    def __init__(self, db: Database, interpreter: Interpreter) -> None:
        self.db, self.interpreter = db, interpreter
        self.numbers: dict[tuple[str, Finding], int] = {}
        """Each finding's number, by the finding and the relation of the column that it stood in."""
        self.phrases: dict[str, int] = {}
        """Each unread phrase's number."""
        self.edits: dict[int, Prescription] = {}
        """The prescriptions that repeat or change an earlier one, by their cell."""
        self.by_shape: set[tuple[str, str]] = set()
        """The names that were kept for their shape, each after its column's relation."""

    def add(self, source: int, digests: Sequence[Digest]) -> None:
        insert(self.db, "cells", ((cell, source, *rest) for one in digests for cell, *rest in one.cells))
        insert(self.db, "text_cells", chain.from_iterable(one.text_cells for one in digests))
        insert(self.db, "cell_notices", chain.from_iterable(one.notices for one in digests))
        self._add_contents(digests)

    def replace(self, cells: Sequence[int], digests: Sequence[Digest]) -> None:
        """Store a second reading of these cells."""
        for table in ("cell_findings", "cell_phrases"):
            self.db.run(f"DELETE FROM {table} WHERE cell IN (SELECT unnest($cells::INTEGER[]))", cells=cells)
        self._add_contents(digests)

    def finish(self) -> None:
        insert(self.db, "findings", self._findings())

    def _add_contents(self, digests: Sequence[Digest]) -> None:
        self._add_pairs("cell_findings", [one.findings for one in digests], self._finding_number)
        self._add_pairs("cell_phrases", [one.phrases for one in digests], self._phrase_number)
        for one in digests:
            self.edits |= one.edits
            self.by_shape |= one.by_shape

    def _add_pairs(self, table: str, held: list[Pairs[Value]], number: Callable[[str, Value], int]) -> None:
        if held := [pairs for pairs in held if pairs.values]:
            cells = np.concatenate([pairs.cells for pairs in held])
            numbers = np.concatenate(
                [np.fromiter(starmap(number, pairs.values), np.int32)[pairs.places] for pairs in held]
            )
            kept = numbers != _NO_FACT
            insert_columns(self.db, table, cell=cells[kept], number=numbers[kept])

    def _finding_number(self, stated: str, finding: Finding) -> int:
        if stated.startswith((ABSENT_PREFIX, _FAMILY)) and not self._relation(stated, finding):
            return _NO_FACT
        return self.numbers.setdefault((stated, finding), len(self.numbers))

    def _phrase_number(self, _: str, phrase: str) -> int:
        return self.phrases.setdefault(phrase, len(self.phrases))

    def _relation(self, stated: str, finding: Finding) -> str:
        """The relation of a finding in a column of `stated`, which may be a twin; empty if it is no fact."""
        base = self.interpreter.relations.base(stated)
        twin, status = stated.removesuffix(base), finding.status
        if base == ALLERGY and status in ("allergy", "past", "suspected"):
            status = "present"  # A prescriber must heed all three.
        # A relative's lack of an illness says nothing of the patient, and has no relation of its own.
        if (twin, status) in ((_FAMILY, "absent"), (ABSENT_PREFIX, "family")):
            return ""
        if status == "allergy":
            return twin + ALLERGY if twin in (_FAMILY, ABSENT_PREFIX) else ALLERGY
        # What a column says of whose it is, or of its absence, outweighs a word about time or doubt.
        if status == "present" or twin in (_FAMILY, ABSENT_PREFIX):
            return twin + (finding.part or base)
        return finding.relation(base)

    def _findings(self) -> Iterator[tuple[int, str, str, str, str, bool | None]]:
        relations, keeps_case = self.interpreter.relations, cache(self._keeps_case)
        for (stated, finding), number in self.numbers.items():
            relation = self._relation(stated, finding)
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
