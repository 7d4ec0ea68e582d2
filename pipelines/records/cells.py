"""A column of facts as its distinct cells, each interpreted once."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...schemas.errors import UserError
from ...schemas.records import Rule
from ...schemas.study import Study
from ..database import Database
from ..fields import Finding, fold
from .meanings import Cell, Column, Interpreter, Meaning, codes_in
from .names import Dictionaries
from .privacy import cells_with_identifiers
from .scripts import insert, insert_columns
from .sources import Field, OpenSource

MOST_RELATIONS = 1_000
BATCH = 100_000


class CellTable(NamedTuple):
    """The cells of one field that say something, by their raw text."""

    name: str
    keys: list[str]


class CellReader:
    """Fills the tables `cells`, `findings`, `sayings`, `removals` and `cell_notices`."""

    def __init__(self, db: Database, study: Study) -> None:
        self.db = db
        self.interpreter = Interpreter(db, study)
        self.dictionaries = Dictionaries(db, study)
        self.tables = 0
        self.cell_count = 0
        self.numbers: dict[tuple[str, Finding], int] = {}

    def read(self, source: OpenSource, field: Field) -> CellTable:
        table = self._gather(source, field)
        inputs = _inputs(source, field)
        # The laboratory's verdict is a result even where its number is missing.
        filled = f"coalesce({inputs['value']}, {inputs['grade']}) IS NOT NULL"
        self._count_missing(source, field, table, filled)
        self._refuse_endless_relations(source, field, table, inputs["relation"])
        withheld = cells_with_identifiers(self.db, source, field, table.name)
        cells = self.db.connection.sql(
            f"SELECT cell, {', '.join(inputs.values())} FROM {table.name} WHERE {filled}"
        ).to_arrow_table()
        column = Column(field, source.columns.headers(field.value), self._dictionary(field, table, inputs))
        for batch in cells.to_batches(BATCH):
            rows = zip(*(values.to_pylist() for values in batch.columns), strict=True)
            self._store(source, column, {number: Cell(*texts) for number, *texts in rows}, withheld)
        self.db.run(f"DELETE FROM {table.name} WHERE cell NOT IN (SELECT cell FROM cells)")
        return table

    def store_findings(self) -> None:
        insert(self.db, "findings", self._findings())

    def _gather(self, source: OpenSource, field: Field) -> CellTable:
        table = CellTable(f"cells_{self.tables}", source.columns.keys_of(*field.inputs.values()))
        keys = ", ".join(table.keys)
        self.tables += 1
        self.cell_count += self.db.count(f"""
            CREATE TABLE {table.name} AS
            SELECT ({self.cell_count} + row_number() OVER (ORDER BY {keys}))::INTEGER AS cell, *
            FROM (SELECT {keys}, count(*) AS rows FROM {source.rows} WHERE kept GROUP BY ALL)
        """)
        return table

    def _count_missing(self, source: OpenSource, field: Field, table: CellTable, filled: str) -> None:
        self.db.run(
            f"""INSERT INTO fields
            SELECT $source, $header, $role, false, coalesce(sum(rows), 0), coalesce(sum(rows) FILTER (NOT ({filled})), 0)
            FROM {table.name}""",
            source=source.number,
            header=source.columns.headers(field.value),
            role=self.interpreter.relation_named(field.relation),
        )

    def _refuse_endless_relations(
        self, source: OpenSource, field: Field, table: CellTable, relation: str
    ) -> None:
        if self.db.count(f"SELECT count(DISTINCT lower({relation})) FROM {table.name}") > MOST_RELATIONS:
            raise UserError(
                f"Column '{source.columns.headers(field.facts.relation)}' of {source.columns.parts[0]} names over "
                f"{MOST_RELATIONS:,} relations, the limit. It should hold a few words, such as diagnosis."
            )

    def _dictionary(self, field: Field, table: CellTable, inputs: dict[str, str]) -> dict[str, str] | None:
        if not field.facts.lookup:
            return None
        coded = inputs["value" if field.kind in ("code", "list") else "name"]
        values = self.db.run(f"SELECT DISTINCT {coded} FROM {table.name}").fetchall()
        codes = (code for (value,) in values if value for code in codes_in(value, field))
        return self.dictionaries.names(field.facts.lookup, codes)

    def _store(
        self, source: OpenSource, column: Column, cells: dict[int, Cell], withheld: dict[int, str]
    ) -> None:
        read = {number: self._meaning(cell, column, number in withheld) for number, cell in cells.items()}
        meanings = {
            number: said for number, said in read.items() if said.findings or said.repeats or said.rule
        }
        insert(
            self.db,
            "cells",
            (
                (
                    number,
                    source.number,
                    withheld.get(number, column.header),
                    None if said.rule else _text(cells[number]),
                    said.relation,
                    said.repeats,
                    said.rule,
                )
                for number, said in meanings.items()
            ),
        )
        insert(
            self.db,
            "removals",
            ((number, name) for number, said in meanings.items() for name in said.removed),
        )
        notices = ((number, *notice) for number, said in meanings.items() for notice in said.notices.items())
        insert(self.db, "cell_notices", notices)
        found = [self._numbers(said) for said in meanings.values()]
        insert_columns(
            self.db,
            "sayings",
            cell=np.repeat(np.fromiter(meanings, np.int32), np.fromiter(map(len, found), np.int32)),
            finding=np.fromiter((number for numbers in found for number in numbers), np.int32),
        )

    def _meaning(self, cell: Cell, column: Column, is_withheld: bool) -> Meaning:
        if not is_withheld:
            return self.interpreter.read(cell, column)
        # Its relation is kept so that "as last time" does not reach past it. No output has that column.
        return Meaning(
            self.interpreter.relation_named(cell.relation or column.field.relation), rule=Rule.IDENTIFIER
        )

    def _numbers(self, meaning: Meaning) -> set[int]:
        relation, numbers = meaning.relation or "", self.numbers
        return {numbers.setdefault((relation, finding), len(numbers)) for finding in meaning.findings}

    def _findings(self) -> Iterator[tuple[int, str, str, str, str]]:
        relations = self.interpreter.relations
        for (stated, finding), number in self.numbers.items():
            # In a column that is itself `no_symptom`, a plain finding is an absent one.
            is_plain = finding.status == "present"
            base = relations.base(stated)
            twin = stated.removesuffix(base) if is_plain else ""
            relation = twin + finding.relation(base)
            name = self.interpreter.merged(relation, finding.name)
            yield number, relation, relations.object_type(relation), name, fold(name)


def _inputs(source: OpenSource, field: Field) -> dict[str, str]:
    """An item's name is spared the general words for missing: a lab named NA is sodium."""
    return {
        name: source.columns.sql(value, () if name == "name" else source.missing)
        for name, value in field.inputs.items()
    }


def _text(cell: Cell) -> str:
    return " | ".join(filter(None, (cell.name, cell.value, cell.range, cell.low, cell.high, cell.grade)))
