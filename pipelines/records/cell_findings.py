"""The cells' meanings as tables: `cells`, `findings`, `cell_findings`, `cell_phrases` and others."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain

import numpy as np

from ...schemas.tables.graph import ABSENT_PREFIX, ALLERGY
from ..database import Database
from ..fields import Finding, Prescription, entity_key
from .meanings import Interpreter, Meaning
from .scripts import insert, insert_columns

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

    def add(self, source: int, meanings: Sequence[Meaning]) -> None:
        kept = [m for m in meanings if m.findings or m.said or m.repeats or m.rule]
        cells = ((m.cell, source, m.column, m.text, m.relation, m.repeats, m.rule) for m in kept)
        insert(self.db, "cells", cells)
        insert(
            self.db, "text_cells", ((m.cell, None if m.said == m.text else m.said) for m in kept if m.said)
        )
        insert(self.db, "cell_notices", ((m.cell, *notice) for m in meanings for notice in m.notices.items()))
        self._add_contents(kept)

    def replace(self, meanings: Sequence[Meaning]) -> None:
        """Store a second reading of some texts."""
        if meanings:
            for table in ("cell_findings", "cell_phrases"):
                gone = f"DELETE FROM {table} WHERE cell IN (SELECT unnest($cells::INTEGER[]))"
                self.db.run(gone, cells=[meaning.cell for meaning in meanings])
            self._add_contents(meanings)

    def finish(self) -> None:
        insert(self.db, "findings", self._findings())

    def _add_contents(self, meanings: Sequence[Meaning]) -> None:
        self.edits.update((m.cell, m.edits) for m in meanings if m.edits)
        self._pair("cell_findings", meanings, [self._numbered(meaning) for meaning in meanings])
        if unread := [meaning for meaning in meanings if meaning.unread]:
            phrases = self.phrases
            numbers = [{phrases.setdefault(phrase, len(phrases)) for phrase in m.unread} for m in unread]
            self._pair("cell_phrases", unread, numbers)
        self.by_shape.update((m.relation, name) for m in meanings for name in m.by_shape)

    def _pair(self, table: str, meanings: Sequence[Meaning], numbers: Sequence[set[int]]) -> None:
        cells = np.fromiter((meaning.cell for meaning in meanings), np.int32)
        insert_columns(
            self.db,
            table,
            cell=np.repeat(cells, np.fromiter(map(len, numbers), int)),
            number=np.fromiter(chain.from_iterable(numbers), np.int32),
        )

    def _numbered(self, meaning: Meaning) -> set[int]:
        numbers, stated = self.numbers, meaning.relation
        findings = meaning.findings
        if meaning.said and stated.startswith((ABSENT_PREFIX, _FAMILY)):
            findings = [found for found in findings if self._relation(stated, found)]
        return {numbers.setdefault((stated, found), len(numbers)) for found in findings}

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
