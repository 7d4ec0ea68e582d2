"""Whose each row is, and when: the distinct combinations of a source's key cells."""

from collections.abc import Sequence

from ...schemas.cues import DateOrder
from ...schemas.errors import UserError
from ..database import Database
from .columns import ROUNDED_BY_A_SPREADSHEET, RawTable, constant
from .privacy import identifiers_among_patients
from .scripts import insert
from .sources import DATE_ROLES, KEY_ROLES, ROLES, OpenSource

MISSING_IN_KEYS = ("na", "n/a", "nan", "nat", "none", "<na>", "-", "--", "?", "/", "无", "不详", "未知")
UNKNOWN_SEX = (
    *("u", "unk", "unknown", "o", "x", "other", "undifferentiated", "indeterminate", "not stated", "9"),
    *("其他", "未说明", "未知的性别", "未说明的性别", "8521", "8551", "8570"),
)
"""What ISO 5218, GB/T 2261.1, HL7 and OMOP write where the sex is neither female nor male, or not known."""


def gather_row_keys(db: Database, source: OpenSource, orders: Sequence[DateOrder | None]) -> RawTable:
    """Gather a source's raw key cells, and add their values to `written`.

    `orders` has each part's order of day and month, if they differ: equal cells then name different days.
    """
    keys = {key: key for key in ("kept", *source.columns.keys_of(*source.roles.values()))}
    if orders:
        keys["date_order"] = f"{constant(db, list(orders))}[part + 1]"
    if source.sites:
        keys["site"] = source.site
    table = RawTable(f"row_keys_{source.number}", keys)
    db.run(f"""
        CREATE TABLE {table.name} AS
        SELECT ((SELECT count(*) FROM written) + row_number() OVER ())::INTEGER AS row_key, *
        FROM (
            SELECT {table.selection}, count(*) AS rows, {source.first_part} + min(part) AS first_part
            FROM {source.rows} GROUP BY ALL
        )
    """)
    values = ", ".join(role_value(source, role) for role in ROLES)
    db.run(f"""
        INSERT INTO written
        SELECT row_key, {source.number}, kept, rows, first_part, {"date_order" if orders else "''"}, {values}
        FROM {table.name}
    """)
    for role in source.roles:
        _count_missing(db, source, role)
        if role in KEY_ROLES:
            _refuse_rounded_ids(db, source, role)
    insert(db, "withheld_patients", ([code] for code in identifiers_among_patients(db, source)))
    if source.sites:
        db.run(f"""
            UPDATE written SET visit_id = at_site(site, visit_id), part_of = at_site(site, part_of),
                patient_id = if(patient_id IN (FROM withheld_patients), patient_id, at_site(site, patient_id))
            FROM {table.name} AS own WHERE own.row_key = written.row_key
        """)
    return table


def role_value(source: OpenSource, role: str) -> str:
    """SQL for what a row holds under one of ROLES."""
    if role not in source.roles:
        return "NULL"
    is_key = role in KEY_ROLES
    # Where 999 stands for a missing result, there is still a patient 999.
    words = [word for word in source.missing if not (is_key and word.isdecimal())]
    words += [*MISSING_IN_KEYS, *(UNKNOWN_SEX if role == "sex" else ())]
    macro = "as_key" if is_key else "as_date" if role in DATE_ROLES and role != "birth" else ""
    value = source.columns.sql(source.roles[role], words, "as_death" if role == "death" else macro)
    return f"as_id({value})" if is_key and role != "visit_number" else value


def _count_missing(db: Database, source: OpenSource, role: str) -> None:
    db.run(
        f"""INSERT INTO fields
        SELECT $source, $header, $role, true, total(rows), total(if({role} IS NULL, rows, 0)), NULL
        FROM written WHERE kept AND source = $source""",
        source=source.number,
        header=source.columns.headers(source.roles[role]),
        role=role,
    )


def _refuse_rounded_ids(db: Database, source: OpenSource, role: str) -> None:
    rounded = f"SELECT count(*) FROM written WHERE source = $source AND regexp_matches({role}, $pattern)"
    if db.count(rounded, source=source.number, pattern=ROUNDED_BY_A_SPREADSHEET.pattern):
        merged = "patients" if role == "patient_id" else "visits"
        raise UserError(
            f"The ids in {source.where(source.roles[role])} have lost digits, to a spreadsheet's scientific "
            f"notation or to a column of type float, so different {merged} would merge. Export them again "
            "from where they are whole, with that column as text."
        )
