"""Whose each row is, and when: the distinct combinations of its key cells, and what they spell."""

import re
from collections.abc import Callable, Sequence

import pyarrow as pa

from ...schemas.cues import DateOrder
from ...schemas.errors import UserError
from ..database import Database
from ..fields import read_age, read_dates, read_sex, settle_date_order, tidy
from .privacy import identifiers_among_patients
from .scripts import insert, insert_columns
from .sources import DATE_ROLES, KEY_ROLES, ROLES, OpenSource

MISSING_IN_KEYS = ("na", "n/a", "nan", "nat", "none", "<na>", "-", "--", "?", "/", "无", "不详", "未知")
ROUNDED_BY_A_SPREADSHEET = r"^-?\d([.,]\d+E\+?|E\+)\d+$"
NUMBER = re.compile(r"(?:第|v|visit)? ?(-?\d{1,30}(?:[.,]\d{1,2})?) ?[次诊年]?", re.IGNORECASE)
YEAR_AND_MONTH = re.compile(r"^(\d{4})(?:\.0|年|[-/.年](\d\d?)月?)?$")


def gather_places(db: Database, source: OpenSource) -> None:
    """Make the table `places_<n>` of a source's raw key cells, and add their values to `written`."""
    columns, roles = source.columns, source.roles
    table = f"places_{source.number}"
    db.run(f"""
        CREATE TABLE {table} AS
        SELECT ((SELECT count(*) FROM written) + row_number() OVER ())::INTEGER AS place, *
        FROM (SELECT kept, {", ".join(columns.keys_of(*roles.values()))}, count(*) AS rows FROM {source.rows} GROUP BY ALL)
    """)
    values = {role: columns.sql(roles.get(role), (*source.missing, *MISSING_IN_KEYS)) for role in ROLES}
    values |= {role: f"as_key({values[role]})" for role in KEY_ROLES}
    db.run(
        f"INSERT INTO written SELECT place, {source.number}, kept, rows, {', '.join(values.values())} FROM {table}"
    )
    for role, value in roles.items():
        db.run(
            f"""INSERT INTO fields
            SELECT $source, $header, $role, true, coalesce(sum(rows), 0), coalesce(sum(rows) FILTER ({role} IS NULL), 0)
            FROM written WHERE kept AND source = $source""",
            source=source.number,
            header=columns.headers(value),
            role=role,
        )
        if role in KEY_ROLES:
            _refuse_rounded_ids(db, source, role)
    insert(db, "withheld_patients", ([code] for code in identifiers_among_patients(db, source)))


def read_places(db: Database, sources: Sequence[OpenSource], order: DateOrder | None) -> DateOrder | None:
    """Fill `readings`. Returns the order of day and month, if the study or its dates settle one."""
    dates = [
        (source, role, _spellings(db, source, role))
        for source in sources
        for role in source.roles
        if role in DATE_ROLES
    ]
    proven = [order or settle_date_order(spellings) for _, _, spellings in dates]
    orders = set(filter(None, proven))
    common = orders.pop() if len(orders) == 1 else None
    for (source, role, spellings), own in zip(dates, proven, strict=True):
        complete = _with_month_and_day(spellings) if role == "birth" else spellings
        _add_readings(
            db, source, role, spellings, moment=read_dates(complete, own or common, source.place(role))
        )
    readers: dict[str, tuple[str, Callable[[str], object]]] = {
        "visit_number": ("number", _read_number),
        "age_in": ("number", _read_number),
        "age": ("number", _read_age),
        "sex": ("sex", read_sex),
    }
    for source in sources:
        for role in source.roles.keys() & readers.keys():
            column, read = readers[role]
            spellings = _spellings(db, source, role)
            values = pa.array(map(read, spellings.to_pylist()), pa.string())
            _add_readings(db, source, role, spellings, **{column: values})
    return common


def _refuse_rounded_ids(db: Database, source: OpenSource, role: str) -> None:
    rounded = f"SELECT count(*) FROM written WHERE source = $source AND regexp_matches({role}, $pattern, 'i')"
    if db.count(rounded, source=source.number, pattern=ROUNDED_BY_A_SPREADSHEET):
        merged = "patients" if role == "patient_id" else "visits"
        raise UserError(
            f"A spreadsheet has rounded the ids in {source.place(role)} to scientific notation, so different "
            f"{merged} would merge. Export the records again, with that column as text."
        )


def _spellings(db: Database, source: OpenSource, role: str) -> pa.Array:
    distinct = (
        f"SELECT DISTINCT {role} FROM written WHERE kept AND source = {source.number} AND {role} IS NOT NULL"
    )
    return db.connection.sql(distinct).to_arrow_table().column(0).combine_chunks()


def _add_readings(db: Database, source: OpenSource, role: str, spellings: pa.Array, **read: pa.Array) -> None:
    size = len(spellings)
    unread = {column: pa.nulls(size) for column in ("moment", "number", "sex")}
    labels = {"source": pa.repeat(source.number, size), "role": pa.repeat(role, size)}
    insert_columns(db, "readings", **labels, spelling=spellings, **(unread | read))


def _with_month_and_day(births: pa.Array) -> pa.Array:
    """De-identified records often keep only the year of birth, or its month."""
    return pa.array(
        [
            YEAR_AND_MONTH.sub(lambda born: f"{born[1]}-{born[2] or 1}-1", birth)
            for birth in births.to_pylist()
        ],
        pa.string(),
    )


def _read_number(text: str) -> str | None:
    """As text: a float would round a long encounter number."""
    found = NUMBER.fullmatch(text) or NUMBER.fullmatch(tidy(text))
    return found[1].replace(",", ".") if found and found[1].isascii() else None


def _read_age(text: str) -> str | None:
    years = read_age(text)
    return f"{years:f}" if years is not None and 0 <= years < 10_000 else None
