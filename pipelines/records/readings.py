"""What the key cells spell: dates, numbers, ages and sex. Fills the table `readings`."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple, cast

import pyarrow as pa

from ...schemas.cues import DateOrder
from ...schemas.errors import UserError
from ...schemas.messages import lazy_gettext
from ...schemas.study.study import Study
from ..database import Database
from ..fields import are_foreign_day_numbers, fold, read_age, read_dates, read_sex, settle_date_order, tidy
from .date_orders import only_order
from .scripts import insert_columns
from .sources import DATE_ROLES, OpenSource

NUMBER = re.compile(
    r"(?:第|v|visit)? ?(-?[0-9]{1,30}(?:\.[0-9]{1,30}|,[0-9]{1,2}|,[0-9]{4,30})?) ?[次诊年]?", re.IGNORECASE
)
IS_PLAIN_TIME = r"regexp_full_match(spelling, '(19|2[0-3])\d\d-\d\d-\d\d[ T]\d\d:\d\d:\d\d')"
YEAR_AND_MONTH = re.compile(r"^(\d{4})(?:\.0|年|[-/.年](\d\d?)月?)?$")
YEAR = re.compile(r"(18|19|2[0-3])\d\d(\.0)?")

Reader = Callable[[str], str | None]


class KeyColumn(NamedTuple):
    """One key column of a source; where its files differ in their order of day and month, those of one."""

    source: OpenSource
    role: str
    date_order: str

    @property
    def distinct(self) -> str:
        return f"""SELECT DISTINCT {self.role} AS spelling FROM written
            WHERE kept AND source = {self.source.number} AND date_order = '{self.date_order}'"""

    def spellings(self, db: Database) -> pa.Array:
        """Its distinct cells, but for the times that SQL reads."""
        wanted = f"NOT {IS_PLAIN_TIME}" if self.role in DATE_ROLES else "spelling IS NOT NULL"
        query = f"FROM ({self.distinct}) WHERE {wanted}"
        return db.connection.sql(query).to_arrow_table().column(0).combine_chunks()


def read_spellings(db: Database, table: Sequence[OpenSource], study: Study) -> DateOrder | None:
    """Read the key cells of one source, or of its wide visits. Gives their order of day and month, if one."""
    columns = [column for source in table for column in _key_columns(db, source)]
    for column in columns:
        if column.role in ("visit_number", "age_in", "age", "sex"):
            spellings = column.spellings(db)
            values = _each(_reader(column, spellings), spellings)
            _add(db, column, spellings, **{"sex" if column.role == "sex" else "number": values})
    return _read_dates(db, [column for column in columns if column.role in DATE_ROLES], study)


def _key_columns(db: Database, source: OpenSource) -> list[KeyColumn]:
    orders = db.run(f"SELECT DISTINCT date_order FROM written WHERE source = {source.number}").fetchall()
    numbered = ["visit_number"] if source.wide_visit else []
    roles = dict.fromkeys((*source.roles, *numbered))
    return [KeyColumn(source, role, order) for (order,) in orders for role in roles]


def _reader(column: KeyColumn, spellings: pa.Array) -> Reader:
    if column.role == "sex":
        # Codes 0 and 1 are not ISO 5218's 1 and 2, and nothing says which of them is female.
        codes = {text.removesuffix(".0") for text in spellings.to_pylist()}
        return lambda text: None if codes == {"0", "1"} else read_sex(text)
    if column.role == "visit_number" and (names := column.source.spec.visit_order):
        numbers = {fold(name): str(number) for number, name in enumerate(names, 1)}
        return lambda text: numbers.get(fold(text))
    return _read_age if column.role == "age" else _read_number


def _read_dates(db: Database, columns: Sequence[KeyColumn], study: Study) -> DateOrder | None:
    """Read the columns of dates. One that leaves the order open takes it from the others."""
    spellings = [column.spellings(db) for column in columns]
    orders = [_order_of(column, own, study) for column, own in zip(columns, spellings, strict=True)]
    common = only_order(orders)
    for column, own, order in zip(columns, spellings, orders, strict=True):
        source = column.source
        place, epoch = source.where(source.roles[column.role]), source.spec.date_epoch or study.date_epoch
        dates = own
        if column.role == "birth":
            if not epoch or not _has_day_numbers(own):
                dates = _each(_with_month_and_day, own)
        elif not epoch and are_foreign_day_numbers(own):
            raise UserError(
                lazy_gettext(
                    "The dates in {place} are day numbers, which as a spreadsheet's would lie before 1980. "
                    "Say where they start: 'date_epoch: sas' (also Stata's), 'date_epoch: r' or "
                    "'date_epoch: excel'.",
                    place=place,
                )
            )
        _add(db, column, own, moment=read_dates(dates, order or common, place, epoch))
        _add_plain_times(db, column)
    return common


def _order_of(column: KeyColumn, spellings: pa.Array, study: Study) -> DateOrder | None:
    stated = column.source.spec.date_order or study.date_order
    return cast(DateOrder, column.date_order) or stated or settle_date_order(spellings)


def _has_day_numbers(births: pa.Array) -> bool:
    """Whether a column of births has numbers that are no years."""
    numbers = (text for text in births.to_pylist() if re.fullmatch(r"-?\d{1,5}(\.0)?", text))
    return not all(map(YEAR.fullmatch, numbers))


def _add_plain_times(db: Database, column: KeyColumn) -> None:
    """Read ISO times in SQL. A large table of labs has millions, and there the memory limit holds."""
    db.run(f"""
        INSERT INTO readings (source, role, date_order, spelling, moment)
        SELECT {column.source.number}, '{column.role}', '{column.date_order}', spelling,
            TRY_CAST(spelling AS TIMESTAMP)
        FROM ({column.distinct}) WHERE {IS_PLAIN_TIME}
    """)


def _each(read: Reader, spellings: pa.Array) -> pa.Array:
    return pa.array(map(read, spellings.to_pylist()), pa.string())


def _add(db: Database, column: KeyColumn, spellings: pa.Array, **read: pa.Array) -> None:
    size = len(spellings)
    labels = {"source": column.source.number, "role": column.role, "date_order": column.date_order}
    repeated = {name: pa.repeat(label, size) for name, label in labels.items()}
    unread = dict.fromkeys(("moment", "number", "sex"), pa.nulls(size))
    insert_columns(db, "readings", **repeated, spelling=spellings, **(unread | read))


def _with_month_and_day(birth: str) -> str:
    """A whole date for a year of birth, or its month, which is all that de-identified records keep."""
    return YEAR_AND_MONTH.sub(lambda born: f"{born[1]}-{born[2] or 1}-1", birth)


def _read_number(text: str) -> str | None:
    """The number, as text: a float would round a long encounter number. Six decimals of it are kept."""
    found = NUMBER.fullmatch(text) or NUMBER.fullmatch(tidy(text))
    return found[1].replace(",", ".") if found else None


def _read_age(text: str) -> str | None:
    years = read_age(text)
    return f"{years:f}" if years is not None and years < 10_000 else None
