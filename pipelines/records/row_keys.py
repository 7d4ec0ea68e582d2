"""Whose each row is, and when: the distinct combinations of a source's key cells."""

from ...schemas.errors import UserError
from ..database import Database
from .columns import ROUNDED_BY_A_SPREADSHEET
from .privacy import identifiers_among_patients
from .scripts import insert
from .sources import DATE_ROLES, KEY_ROLES, ROLES, OpenSource

MISSING_IN_KEYS = ("na", "n/a", "nan", "nat", "none", "<na>", "-", "--", "?", "/", "无", "不详", "未知")


def gather_row_keys(db: Database, source: OpenSource) -> None:
    """Make the table `row_keys_<n>` of a source's raw key cells, and add their values to `written`."""
    table = f"row_keys_{source.number}"
    keys = ", ".join(source.columns.keys_of(*source.roles.values()))
    db.run(f"""
        CREATE TABLE {table} AS
        SELECT ((SELECT count(*) FROM written) + row_number() OVER ())::INTEGER AS row_key, *
        FROM (SELECT kept, {keys}, count(*) AS rows FROM {source.rows} GROUP BY ALL)
    """)
    values = ", ".join(_value(source, role) for role in ROLES)
    db.run(f"INSERT INTO written SELECT row_key, {source.number}, kept, rows, {values} FROM {table}")
    for role in source.roles:
        _count_missing(db, source, role)
        if role in KEY_ROLES:
            _refuse_rounded_ids(db, source, role)
    insert(db, "withheld_patients", ([code] for code in identifiers_among_patients(db, source)))


def _value(source: OpenSource, role: str) -> str:
    if role not in source.roles:
        return "NULL"
    is_key = role in KEY_ROLES
    # Where 999 stands for a missing result, there is still a patient 999.
    words = [word for word in source.missing if not (is_key and word.isdecimal())]
    value = source.columns.sql(source.roles[role], (*words, *MISSING_IN_KEYS))
    if is_key:
        return f"as_key({value})"
    return f"as_date({value})" if role in DATE_ROLES and role != "birth" else value


def _count_missing(db: Database, source: OpenSource, role: str) -> None:
    db.run(
        f"""INSERT INTO fields
        SELECT $source, $header, $role, true, total(rows), total(if({role} IS NULL, rows, 0))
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
            f"A spreadsheet has rounded the ids in {source.where(source.roles[role])} to scientific "
            f"notation, so different {merged} would merge. Export them again, with that column as text."
        )
