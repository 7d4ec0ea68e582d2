"""Results such as `1.250` and `1,020`, whose meaning only the other numbers of their file can tell."""

from collections.abc import Sequence
from dataclasses import replace

from .columns import Columns, constant

_DECIMALS = r"'^[<>=≤≥ -]*(0{0}\d+|\d+{0}(\d\d?|\d{{4,}})) *$'"
"""A number in which this mark cannot stand between thousands."""
_IN_DOUBT = r"'^[<>=≤≥ -]*[1-9]\d{0,2}((\.\d{3})+(,\d+)?|,\d{3}) *$'"


def with_decimal_points(columns: Columns, values: Sequence[str | None]) -> Columns:
    """The table with such results as 1250 and 1.020, in the files whose other results have decimal commas."""
    if not (keys := columns.keys_of(*values)):
        return columns

    def parts_with(mark: str) -> set[int]:
        pattern = _DECIMALS.format(f"[{mark}]")
        tests = " OR ".join(
            f"(contains({key}, '{mark}') AND regexp_matches({key}, {pattern}))" for key in keys
        )
        query = f"SELECT DISTINCT part FROM {columns.view} WHERE NOT malformed AND ({tests})"
        return {part for (part,) in columns.db.run(query).fetchall()}

    if not (parts := parts_with(",")) or not (parts := parts - parts_with(".")):
        return columns
    view, is_theirs = f"{columns.view}_pointed", f"list_contains({constant(columns.db, sorted(parts))}, part)"
    evened = ", ".join(
        f"if({is_theirs} AND regexp_matches({key}, {_IN_DOUBT}), translate({key}, ',.', '.'), {key}) AS {key}"
        for key in keys
    )
    columns.db.run(f"""
        CREATE VIEW {view} AS SELECT * REPLACE ({evened}) FROM {columns.view};
        CREATE VIEW {view}_malformed AS FROM {columns.view}_malformed;
    """)
    return replace(columns, view=view)
