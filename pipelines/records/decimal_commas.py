"""Results and ranges such as `1.250` and `1,005-1,030`, whose meaning only other numbers can tell."""

from collections.abc import Sequence
from dataclasses import replace

from .columns import Columns, constant

_DECIMALS = r"(0{0}\d+|\d+{0}(\d\d?|\d{{4,}}))"
"""A number in which this mark cannot stand between thousands."""
_DASH, _UNIT = " *(--?|[~–—]|to|bis) *", r"( *[a-zA-Zµμ%/×*]\S*)?"
_TELLING_CELL = rf"^[<>=≤≥ -]*([\d.]+{_DASH})?{_DECIMALS}({_DASH}[\d.,]+)?{_UNIT} *$"
_THOUSANDS = r"'(^|[^\d.,])([1-9]\d{0,2})\.(\d{3})(?:\.(\d{3}))?(?:\.(\d{3}))?([^\d.]|$)', '\1\2\3\4\5\6'"
_THREE_DECIMALS = r"'(^|[^\d.,])([1-9]\d{0,2}),(\d{3})([^\d.,]|$)', '\1\2.\3\4'"


def with_decimal_points(
    columns: Columns, numbers: Sequence[str | None], ranges: Sequence[str | None]
) -> Columns:
    """The table with 1250 and 1.020 in place of such numbers, where the others have decimal commas.

    Ranges are judged apart from the numbers, since a workbook keeps them as typed.
    """
    kinds = [columns.keys_of(*numbers), columns.keys_of(*ranges)]
    commas = [_parts_with(",", columns, keys) for keys in kinds]
    if not any(commas):
        return columns
    points = [_parts_with(".", columns, keys) for keys in kinds]
    of_numbers, of_ranges = commas[0] - points[0], (commas[1] | commas[0] - points[0]) - points[1]
    # Cells that tell nothing go with the source's others, unless something speaks for points.
    untold = set(columns.db.run(f"SELECT list(DISTINCT part) FROM {columns.view}").fetchall()[0][0])
    untold -= points[0] | points[1]
    if not points[0]:
        of_numbers |= untold
    if not points[1]:
        of_ranges |= untold
    evened: dict[str, str] = {}
    for keys, parts in zip(kinds, (of_numbers, of_ranges), strict=True):
        has_commas = f"list_contains({constant(columns.db, sorted(parts))}::INTEGER[], part)"
        evened |= {key: f"if({has_commas}, {_pointed(key)}, {key}) AS {key}" for key in keys}
    view = f"{columns.view}_pointed"
    columns.db.run(f"""
        CREATE VIEW {view} AS SELECT * REPLACE ({", ".join(evened.values())}) FROM {columns.view};
        CREATE VIEW {view}_malformed AS FROM {columns.view}_malformed;
    """)
    return replace(columns, view=view)


def _parts_with(mark: str, columns: Columns, keys: Sequence[str]) -> set[int]:
    """The parts in which one of these columns has this mark before decimals."""
    if not keys:
        return set()
    pattern = _TELLING_CELL.format(f"[{mark}]")
    tests = " OR ".join(f"(contains({key}, '{mark}') AND regexp_matches({key}, '{pattern}'))" for key in keys)
    query = f"SELECT DISTINCT part FROM {columns.view} WHERE NOT malformed AND ({tests})"
    return {part for (part,) in columns.db.run(query).fetchall()}


def _pointed(cell: str) -> str:
    # Each twice, because a match takes the dash with which the range's other end would begin.
    for rewriting in (_THOUSANDS, _THOUSANDS, _THREE_DECIMALS, _THREE_DECIMALS):
        cell = f"regexp_replace({cell}, {rewriting}, 'g')"
    return cell
