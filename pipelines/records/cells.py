"""A column of facts as its distinct cells, each interpreted once."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from ...schemas.errors import UserError
from ...schemas.study.relations import BUILT_IN_RELATIONS
from ...schemas.study.study import Study
from ...schemas.tables.history import INPUTS
from ..database import Database
from ..fields import by_sex, fold
from ..workers import Share, Workers, read_the_rest
from .aids import Aids
from .cell_findings import CellFindings
from .columns import RawTable
from .dictionaries import Dictionaries, Dictionary
from .digests import Digest, digest
from .meanings import Cell, Column, Interpreter
from .privacy import cells_with_identifiers
from .scripts import insert
from .sources import Field, OpenSource

MOST_RELATIONS = 1_000
BATCH = 50_000
NEW_CHARACTERS_A_TEXT = 5
"""A low guess, since many cells are empty or repeat another."""
CHARACTERS_AHEAD = 20_000_000
"""So much text may wait to be stored. The workers then read some fields while this process reads others."""
# The laboratory's verdict is a result even where its number is missing.
_FILLED = "coalesce(value, grade) IS NOT NULL"


class CellReader:
    """Reads one field after another, and numbers their cells."""

    def __init__(self, db: Database, study: Study) -> None:
        self.db = db
        self.interpreter = Interpreter(study, Aids.of(db, study))
        self.workers = Workers(self.interpreter, study.threads)
        self.dictionaries = Dictionaries(db, study)
        self.findings = CellFindings(db, self.interpreter)
        self.missing: dict[int, frozenset[str]] = {}
        """Each source's words for missing, folded."""
        self.table_count = 0
        self.cell_count = 0
        self._shares: list[Share[Digest]] = []
        self._characters = 0
        self._to_do: list[Callable[[], None]] = []
        """What waits for those shares, in order."""

    def expect(self, sources: Sequence[OpenSource]) -> None:
        """Let the workers get ready early, if the sources have many cells of text."""
        texts = sum(
            part.rows
            for source in sources
            for field in source.fields
            if field.kind == "text"
            for part in source.columns.parts
        )
        self.workers.expect(texts * NEW_CHARACTERS_A_TEXT)

    def read(self, source: OpenSource, fields: Sequence[Field]) -> list[RawTable]:
        """Store what the fields' cells say. Gives for each the raw text of those that say something."""
        tables = [self._begin(source, field) for field in fields]
        self._catch_up()
        return tables

    def _begin(self, source: OpenSource, field: Field) -> RawTable:
        table = self._gather(source, field)
        values = self._trim(source, field, table)
        if field.facts.relation:
            self._refuse_endless_relations(source, field, values)
        column = Column(
            field,
            headers={name: source.columns.headers(value) for name, value in field.inputs.items()},
            dictionary=self._dictionary(source, field, values),
            withheld=cells_with_identifiers(source, field, table.name, self.interpreter.relations),
            missing=self.missing.setdefault(source.number, frozenset(map(fold, source.missing))),
        )
        query = f"SELECT cell, {', '.join(INPUTS)} FROM {values} WHERE {_FILLED}"
        for batch in self.db.connection.sql(query).to_arrow_table().to_batches(BATCH):
            self._queue(source, column, list(map(Cell, *(one.to_pylist() for one in batch.columns))))
            if self._characters > CHARACTERS_AHEAD or not self.workers.are_started:
                self._catch_up()
        self._to_do.append(partial(self._finish, source, field, table, values))
        return table

    def _queue(self, source: OpenSource, column: Column, cells: Sequence[Cell]) -> None:
        work, characters = partial(_read_cells, column), sum(len(cell.value or "") for cell in cells)
        if column.field.holds_codes:  # A code is read sooner than it is handed over.
            shares = [self.workers.keep(work, cells)]
        else:
            shares = self.workers.share_out(work, cells, characters)
        variants = []
        if self._may_hold_results(column.field):  # At once, since the variants are numbered next.
            read_the_rest(shares)
            variants.append(self._read_by_sex(cells, [share.result() for share in shares], column))
        self._shares += shares
        self._characters += characters
        self._to_do.append(
            lambda: self.findings.add(source.number, [*(share.result() for share in shares), *variants])
        )

    def _may_hold_results(self, field: Field) -> bool:
        wording = self.interpreter.wording(self.interpreter.relation_named(field.relation))
        return wording == "labs" or field.kind == "measurement" or bool(field.facts.relation)

    def _catch_up(self) -> None:
        read_the_rest(self._shares)
        for step in self._to_do:
            step()
        self._shares, self._characters, self._to_do = [], 0, []

    def _finish(self, source: OpenSource, field: Field, table: RawTable, values: str) -> None:
        self._count(source, field, values)
        self._keep_inputs(source, field, values)
        self.db.run(f"DELETE FROM {table.name} WHERE cell NOT IN (SELECT cell FROM cells)")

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

    def _trim(self, source: OpenSource, field: Field, table: RawTable) -> str:
        """Make and name a table of each cell's values. R's `NA` is missing, unless it may name sodium."""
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
        trimmed = f"{table.name}_values"
        self.db.run(f"CREATE TABLE {trimmed} AS SELECT cell, rows, first_at, {values} FROM {table.name}")
        return trimmed

    def _read_by_sex(self, cells: Sequence[Cell], digests: Sequence[Digest], column: Column) -> Digest:
        """Two more cells for each ungraded one with a range per sex, to take its place once that is known."""
        ungraded = {cell: text for one in digests for cell, text in one.ungraded.items()}
        variants, links = [], []
        for cell in (cell for cell in cells if cell.number in ungraded):
            ranges, values = by_sex(cell.range or ""), by_sex(cell.value or "")
            for sex in ranges or values:
                self.cell_count += 1
                own = cell._replace(
                    number=self.cell_count,
                    range=ranges.get(sex, cell.range),
                    value=values.get(sex, cell.value),
                )
                variants.append(replace(self.interpreter.read(own, column), text=ungraded[cell.number]))
                links.append((cell.number, sex, own.number))
        insert(self.db, "cells_by_sex", links)
        return digest(variants)

    def _count(self, source: OpenSource, field: Field, values: str) -> None:
        """Count the field's missing cells, and note where each cell of a notice first stands."""
        header = source.columns.headers(field.value)
        # A flag that only ever says no was read all the same, as was an entity whose text gives the fact.
        gave = (
            _FILLED if field.kind == "flag" or field.inputs["partner"] else "cell IN (SELECT cell FROM cells)"
        )
        self.db.run(
            f"""INSERT INTO fields
            SELECT $source, $header, $role, false, total(rows), total(if({_FILLED}, 0, rows)), bool_or({gave})
            FROM {values}""",
            source=source.number,
            header=header,
            role=self.interpreter.relation_named(field.relation),
        )
        self.db.run(
            f"""INSERT INTO noted_cells SELECT cell, $source, $header, first_at, rows FROM {values}
            SEMI JOIN (FROM cell_notices WHERE is_met) USING (cell)""",
            source=source.number,
            header=header,
        )

    def _keep_inputs(self, source: OpenSource, field: Field, values: str) -> None:
        """Move the values of the cells that say something to `cell_inputs`, for the history."""
        self.db.run(
            f"""INSERT INTO cell_inputs SELECT cell, $source, $field, {", ".join(INPUTS)}
            FROM {values} SEMI JOIN cells USING (cell)""",
            source=source.name,
            field=field.label,
        )
        self.db.run(f"DROP TABLE {values}")

    def _refuse_endless_relations(self, source: OpenSource, field: Field, values: str) -> None:
        if self.db.count(f"SELECT count(DISTINCT lower(relation)) FROM {values}") > MOST_RELATIONS:
            raise UserError(
                f"There are over {MOST_RELATIONS:,} relations, the limit, in "
                f"{source.where(field.facts.relation)}. It should hold a few words, such as diagnosis."
            )

    def _dictionary(self, source: OpenSource, field: Field, values: str) -> Dictionary | None:
        if not field.facts.lookup:
            return None
        coded = "value" if field.holds_codes else "name"
        distinct = self.db.run(f"SELECT DISTINCT {coded} FROM {values}").fetchall()
        codes = (code for (value,) in distinct if value for code in field.codes_in(value))
        return self.dictionaries.names(field.facts.lookup, codes, source.spec.patient_id)


def _read_cells(column: Column, interpreter: Interpreter, cells: Sequence[Cell]) -> Digest:
    return digest([interpreter.read(cell, column) for cell in cells])
