"""What the key cells spell: dates, numbers, ages and sex. Fills the table `readings`."""

import re
from collections.abc import Callable, Iterable, Sequence

import pyarrow as pa

from ...schemas.cues import DateOrder
from ..database import Database
from ..fields import read_age, read_dates, read_sex, settle_date_order, tidy
from .scripts import insert_columns
from .sources import DATE_ROLES, OpenSource

NUMBER = re.compile(r"(?:第|v|visit)? ?(-?[0-9]{1,30}(?:[.,][0-9]{1,2})?) ?[次诊年]?", re.IGNORECASE)
IS_PLAIN_TIME = r"regexp_full_match(spelling, '(19|2[0-3])\d\d-\d\d-\d\d[ T]\d\d:\d\d:\d\d')"
YEAR_AND_MONTH = re.compile(r"^(\d{4})(?:\.0|年|[-/.年](\d\d?)月?)?$")


def read_spellings(db: Database, sources: Sequence[OpenSource], order: DateOrder | None) -> DateOrder | None:
    """Returns the order of day and month, if the study or its dates settle one."""
    readers: dict[str, tuple[str, Callable[[str], str | None]]] = {
        "visit_number": ("number", _read_number),
        "age_in": ("number", _read_number),
        "age": ("number", _read_age),
        "sex": ("sex", read_sex),
    }
    for source in sources:
        for role in source.roles.keys() & readers.keys():
            column, read = readers[role]
            spellings = _spellings(db, source, role)
            _add(db, source, role, spellings, **{column: _each(read, spellings)})
    return _only([_read_dates(db, source, order) for source in sources])


def _read_dates(db: Database, source: OpenSource, order: DateOrder | None) -> DateOrder | None:
    """A column that leaves the order open takes it from the source's other columns."""
    columns = {role: _spellings(db, source, role) for role in source.roles if role in DATE_ROLES}
    orders = {role: order or settle_date_order(spellings) for role, spellings in columns.items()}
    common = _only(orders.values())
    for role, spellings in columns.items():
        dates = _each(_with_month_and_day, spellings) if role == "birth" else spellings
        moments = read_dates(dates, orders[role] or common, source.where(source.roles[role]))
        _add(db, source, role, spellings, moment=moments)
        _add_plain_times(db, source, role)
    return common


def _only(orders: Iterable[DateOrder | None]) -> DateOrder | None:
    settled = set(filter(None, orders))
    return settled.pop() if len(settled) == 1 else None


def _spellings(db: Database, source: OpenSource, role: str) -> pa.Array:
    wanted = f"NOT {IS_PLAIN_TIME}" if role in DATE_ROLES else "spelling IS NOT NULL"
    query = f"FROM ({_distinct(source, role)}) WHERE {wanted}"
    return db.connection.sql(query).to_arrow_table().column(0).combine_chunks()


def _add_plain_times(db: Database, source: OpenSource, role: str) -> None:
    """A large table of labs has millions of these, so they stay where the memory limit holds."""
    db.run(f"""
        INSERT INTO readings (source, role, spelling, moment)
        SELECT {source.number}, '{role}', spelling, TRY_CAST(spelling AS TIMESTAMP)
        FROM ({_distinct(source, role)}) WHERE {IS_PLAIN_TIME}
    """)


def _distinct(source: OpenSource, role: str) -> str:
    return f"SELECT DISTINCT {role} AS spelling FROM written WHERE kept AND source = {source.number}"


def _each(read: Callable[[str], str | None], spellings: pa.Array) -> pa.Array:
    return pa.array(map(read, spellings.to_pylist()), pa.string())


def _add(db: Database, source: OpenSource, role: str, spellings: pa.Array, **read: pa.Array) -> None:
    size = len(spellings)
    labels = {"source": pa.repeat(source.number, size), "role": pa.repeat(role, size)}
    unread = dict.fromkeys(("moment", "number", "sex"), pa.nulls(size))
    insert_columns(db, "readings", **labels, spelling=spellings, **(unread | read))


def _with_month_and_day(birth: str) -> str:
    """De-identified records often keep only the year of birth, or its month."""
    return YEAR_AND_MONTH.sub(lambda born: f"{born[1]}-{born[2] or 1}-1", birth)


def _read_number(text: str) -> str | None:
    """As text: a float would round a long encounter number."""
    found = NUMBER.fullmatch(text) or NUMBER.fullmatch(tidy(text))
    return found[1].replace(",", ".") if found else None


def _read_age(text: str) -> str | None:
    years = read_age(text)
    return f"{years:f}" if years is not None and years < 10_000 else None
