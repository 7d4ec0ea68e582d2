"""A column of facts as its distinct cells, each interpreted once."""

from typing import NamedTuple

from ...schemas.errors import UserError
from ...schemas.study.study import Study
from ..database import Database
from .cell_findings import CellFindings
from .meanings import Cell, Column, Interpreter
from .names import Dictionaries
from .privacy import cells_with_identifiers
from .sources import Field, OpenSource

MOST_RELATIONS = 1_000
BATCH = 50_000


class CellTable(NamedTuple):
    """The cells of one field that say something, by their raw text."""

    name: str
    keys: list[str]


class CellReader:
    def __init__(self, db: Database, study: Study) -> None:
        self.db = db
        self.interpreter = Interpreter(db, study)
        self.dictionaries = Dictionaries(db, study)
        self.findings = CellFindings(db, self.interpreter)
        self.table_count = 0
        self.cell_count = 0

    def read(self, source: OpenSource, field: Field) -> CellTable:
        table = self._gather(source, field)
        inputs = _inputs(source, field)
        # The laboratory's verdict is a result even where its number is missing.
        filled = f"coalesce({inputs['value']}, {inputs['grade']}) IS NOT NULL"
        self._count_missing(source, field, table, filled)
        if field.facts.relation:
            self._refuse_endless_relations(source, field, table, inputs["relation"])
        column = Column(
            field,
            headers={name: source.columns.headers(value) for name, value in field.inputs.items()},
            dictionary=self._dictionary(field, table, inputs),
            withheld=cells_with_identifiers(source, field, table.name, self.interpreter.relations),
        )
        query = f"SELECT cell, {', '.join(inputs.values())} FROM {table.name} WHERE {filled}"
        for batch in self.db.connection.sql(query).to_arrow_table().to_batches(BATCH):
            cells = map(Cell, *(values.to_pylist() for values in batch.columns))
            self.findings.add(source.number, [self.interpreter.read(cell, column) for cell in cells])
        self.db.run(f"DELETE FROM {table.name} WHERE cell NOT IN (SELECT cell FROM cells)")
        return table

    def _gather(self, source: OpenSource, field: Field) -> CellTable:
        table = CellTable(f"cells_{self.table_count}", source.columns.keys_of(*field.inputs.values()))
        keys = ", ".join(table.keys)
        self.table_count += 1
        self.cell_count += self.db.count(f"""
            CREATE TABLE {table.name} AS
            SELECT ({self.cell_count} + row_number() OVER (ORDER BY {keys}))::INTEGER AS cell, *
            FROM (SELECT {keys}, count(*) AS rows FROM {source.rows} WHERE kept GROUP BY ALL)
        """)
        return table

    def _count_missing(self, source: OpenSource, field: Field, table: CellTable, filled: str) -> None:
        self.db.run(
            f"""INSERT INTO fields
            SELECT $source, $header, $role, false, total(rows), total(if({filled}, 0, rows))
            FROM {table.name}""",
            source=source.number,
            header=source.columns.headers(field.value),
            role=self.interpreter.relation_named(field.relation),
        )

    def _refuse_endless_relations(self, source: OpenSource, field: Field, table: CellTable, sql: str) -> None:
        if self.db.count(f"SELECT count(DISTINCT lower({sql})) FROM {table.name}") > MOST_RELATIONS:
            raise UserError(
                f"There are over {MOST_RELATIONS:,} relations, the limit, in "
                f"{source.where(field.facts.relation)}. It should hold a few words, such as diagnosis."
            )

    def _dictionary(self, field: Field, table: CellTable, inputs: dict[str, str]) -> dict[str, str] | None:
        if not field.facts.lookup:
            return None
        coded = inputs["value" if field.holds_codes else "name"]
        values = self.db.run(f"SELECT DISTINCT {coded} FROM {table.name}").fetchall()
        codes = (code for (value,) in values if value for code in field.codes_in(value))
        return self.dictionaries.names(field.facts.lookup, codes)


def _inputs(source: OpenSource, field: Field) -> dict[str, str]:
    """An item's name is spared the general words for missing: a lab named NA is sodium."""
    return {
        name: source.columns.sql(value, () if name == "name" else source.missing)
        for name, value in field.inputs.items()
    }
