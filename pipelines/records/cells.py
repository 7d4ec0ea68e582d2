"""A column of facts as its distinct cells, each interpreted once."""

from collections.abc import Sequence
from dataclasses import replace

from ...schemas.errors import UserError
from ...schemas.study.relations import BUILT_IN_RELATIONS
from ...schemas.study.study import Study
from ...schemas.tables.history import INPUTS
from ...schemas.tables.records import Notice
from ..database import Database
from ..fields import by_sex, fold
from .cell_findings import CellFindings
from .columns import RawTable
from .dictionaries import Dictionaries, Dictionary
from .meanings import Cell, Column, Interpreter, Meaning
from .privacy import cells_with_identifiers
from .scripts import insert
from .sources import Field, OpenSource

MOST_RELATIONS = 1_000
BATCH = 50_000
# The laboratory's verdict is a result even where its number is missing.
_FILLED = "coalesce(value, grade) IS NOT NULL"


class CellReader:
    """Reads one field after another, and numbers their cells."""

    def __init__(self, db: Database, study: Study) -> None:
        self.db = db
        self.interpreter = Interpreter(db, study)
        self.dictionaries = Dictionaries(db, study)
        self.findings = CellFindings(db, self.interpreter)
        self.missing: dict[int, frozenset[str]] = {}
        """Each source's words for missing, folded."""
        self.table_count = 0
        self.cell_count = 0

    def read(self, source: OpenSource, field: Field) -> RawTable:
        """Store what the field's cells say. Gives the raw text of those that say something."""
        table = self._gather(source, field)
        self._trim(source, field, table)
        if field.facts.relation:
            self._refuse_endless_relations(source, field)
        column = Column(
            field,
            headers={name: source.columns.headers(value) for name, value in field.inputs.items()},
            dictionary=self._dictionary(source, field),
            withheld=cells_with_identifiers(source, field, table.name, self.interpreter.relations),
            missing=self.missing.setdefault(source.number, frozenset(map(fold, source.missing))),
        )
        query = f"SELECT cell, {', '.join(INPUTS)} FROM field_cells WHERE {_FILLED}"
        for batch in self.db.connection.sql(query).to_arrow_table().to_batches(BATCH):
            cells = list(map(Cell, *(values.to_pylist() for values in batch.columns)))
            meanings = [self.interpreter.read(cell, column) for cell in cells]
            self.findings.add(source.number, [*meanings, *self._read_by_sex(cells, meanings, column)])
        self._count(source, field)
        self._keep_inputs(source, field)
        self.db.run(f"DELETE FROM {table.name} WHERE cell NOT IN (SELECT cell FROM cells)")
        return table

    def _gather(self, source: OpenSource, field: Field) -> RawTable:
        own = source.columns.keys_of(*field.inputs.values())
        table, keys = RawTable(f"cells_{self.table_count}", {key: key for key in own}), ", ".join(own)
        self.table_count += 1
        self.cell_count += self.db.count(f"""
            CREATE TABLE {table.name} AS
            SELECT ({self.cell_count} + row_number() OVER (ORDER BY {keys}))::INTEGER AS cell, *
            FROM (
                SELECT {keys}, count(*) AS rows, min(position_of({source.first_part} + part, row)) AS first_at
                FROM {source.rows} WHERE kept GROUP BY ALL
            )
        """)
        return table

    def _trim(self, source: OpenSource, field: Field, table: RawTable) -> None:
        """Make `field_cells`, with each cell's values. R's `NA` is missing, unless it may name sodium."""
        relations = self.interpreter.relations
        relation = relations.base(relations.named(field.relation))
        is_known = relation in BUILT_IN_RELATIONS and not field.facts.relation
        may_be_lab = not is_known or relations.wording(relation) == "labs"
        names = ("value", "partner") if field.holds_codes else ("partner",)
        missing = dict.fromkeys(field.inputs, (*source.missing, "na"))
        missing |= {"name": ()} | dict.fromkeys(names if may_be_lab else (), source.missing)
        values = ", ".join(
            f"{source.columns.sql(value, missing[name])} AS {name}" for name, value in field.inputs.items()
        )
        self.db.run(f"CREATE TABLE field_cells AS SELECT cell, rows, first_at, {values} FROM {table.name}")

    def _read_by_sex(
        self, cells: Sequence[Cell], meanings: Sequence[Meaning], column: Column
    ) -> list[Meaning]:
        """Two more cells for each ungraded one with a range per sex, to take its place once that is known."""
        variants, links = [], []
        for cell, general in zip(cells, meanings, strict=True):
            if not general.notices.get(Notice.UNGRADED_RESULT):
                continue
            ranges, values = by_sex(cell.range or ""), by_sex(cell.value or "")
            for sex in ranges or values:
                self.cell_count += 1
                own = cell._replace(
                    number=self.cell_count,
                    range=ranges.get(sex, cell.range),
                    value=values.get(sex, cell.value),
                )
                variants.append(replace(self.interpreter.read(own, column), text=general.text))
                links.append((cell.number, sex, own.number))
        insert(self.db, "cells_by_sex", links)
        return variants

    def _count(self, source: OpenSource, field: Field) -> None:
        """Count the field's missing cells, and note where each cell of a notice first stands."""
        header = source.columns.headers(field.value)
        # A flag that only ever says no was read all the same, as was an entity whose text gives the fact.
        gave = (
            _FILLED if field.kind == "flag" or field.inputs["partner"] else "cell IN (SELECT cell FROM cells)"
        )
        self.db.run(
            f"""INSERT INTO fields
            SELECT $source, $header, $role, false, total(rows), total(if({_FILLED}, 0, rows)), bool_or({gave})
            FROM field_cells""",
            source=source.number,
            header=header,
            role=self.interpreter.relation_named(field.relation),
        )
        self.db.run(
            """INSERT INTO noted_cells SELECT cell, $source, $header, first_at, rows FROM field_cells
            SEMI JOIN (FROM cell_notices WHERE is_met) USING (cell)""",
            source=source.number,
            header=header,
        )

    def _keep_inputs(self, source: OpenSource, field: Field) -> None:
        """Move the values of the cells that say something to `cell_inputs`, for the history."""
        self.db.run(
            f"""INSERT INTO cell_inputs SELECT cell, $source, $field, {", ".join(INPUTS)}
            FROM field_cells SEMI JOIN cells USING (cell)""",
            source=source.name,
            field=field.label,
        )
        self.db.run("DROP TABLE field_cells")

    def _refuse_endless_relations(self, source: OpenSource, field: Field) -> None:
        if self.db.count("SELECT count(DISTINCT lower(relation)) FROM field_cells") > MOST_RELATIONS:
            raise UserError(
                f"There are over {MOST_RELATIONS:,} relations, the limit, in "
                f"{source.where(field.facts.relation)}. It should hold a few words, such as diagnosis."
            )

    def _dictionary(self, source: OpenSource, field: Field) -> Dictionary | None:
        if not field.facts.lookup:
            return None
        coded = "value" if field.holds_codes else "name"
        values = self.db.run(f"SELECT DISTINCT {coded} FROM field_cells").fetchall()
        codes = (code for (value,) in values if value for code in field.codes_in(value))
        return self.dictionaries.names(field.facts.lookup, codes, source.spec.patient_id)
