"""Which of a file's tables hold a source's records, which are passed over, and which are a mistake."""

from collections.abc import Iterator, Sequence

from ...schemas.errors import UserError
from ...schemas.messages import lazy_gettext
from ...schemas.tables.forecast import FORECAST
from .grid import Grid, table_name
from .header import Header, Wanted, find_header, fold
from .limits import COLUMNS
from .passed_over import PassedOver, Reason
from .sheet import Sheet

_FORECAST_COLUMNS = set(map(fold, FORECAST.schema.names))


def choose_tables(
    grids: Iterator[Grid | PassedOver], file: str, wanted: Sequence[Wanted], are_named: bool, is_alone: bool
) -> Iterator[tuple[Grid, Header] | PassedOver]:
    """A file's tables. Sheets about something else are passed over, unless the study names them."""
    widths: set[int] = set()
    others: list[tuple[Header, PassedOver]] = []
    for grid in grids:
        if isinstance(grid, PassedOver):
            yield grid
            continue
        header = find_header(grid.head, wanted)
        if len(header.names) > COLUMNS:
            where = table_name(file, grid.sheet)
            raise UserError(f"{where} has over {COLUMNS:,} columns, the limit. Export only those needed.")
        if not (widths or others or is_alone) and is_forecast(header):
            yield PassedOver(file, None, Reason.FORECAST)
            return
        if reason := _why_not_read(grid, header, wanted, are_named):
            rows = grid.rows_below(header) if isinstance(grid, Sheet) else None
            others.append((header, PassedOver(file, grid.sheet, reason, rows)))
        else:
            _refuse_unsaved_formulas(grid, header, table_name(file, grid.sheet))
            widths.add(len(header.names))
            yield grid, header
    _refuse_mistakes(file, wanted, widths, others, is_alone)
    yield from (item for _, item in others)


def is_forecast(header: Header) -> bool:
    return set(map(fold, header.names)) >= _FORECAST_COLUMNS


def _why_not_read(grid: Grid, header: Header, wanted: Sequence[Wanted], is_named: bool) -> Reason | None:
    if not any(name.strip() for name in header.names):
        return Reason.EMPTY
    if is_named:
        return None
    is_hidden = isinstance(grid, Sheet) and grid.is_hidden
    if not header.places or (is_hidden and header.missing(wanted)):
        return Reason.OTHER_COLUMNS
    return Reason.HIDDEN_SHEET if is_hidden else Reason.LACKS_COLUMNS if header.missing(wanted) else None


def _refuse_unsaved_formulas(grid: Grid, header: Header, where: str) -> None:
    unsaved = grid.unsaved_formulas if isinstance(grid, Sheet) else {}
    for place, *_ in header.places.values():
        if rows := [row for row in unsaved.get(place, ()) if row > header.index + 1]:
            raise UserError(
                lazy_gettext(
                    "{where}: column '{column}' has formulas without a saved value ({cells:,}, from row "
                    "{row:,}). Open the workbook in Excel and save it again.",
                    where=where,
                    column=header.label(place),
                    cells=len(rows),
                    row=rows[0],
                )
            )


def _refuse_mistakes(
    file: str,
    wanted: Sequence[Wanted],
    widths: set[int],
    others: list[tuple[Header, PassedOver]],
    is_alone: bool,
) -> None:
    filled = [(header, item) for header, item in others if item.reason != Reason.EMPTY]
    empty = lazy_gettext("{file} is empty.", file=file)
    if not (widths or is_alone or any(header.places for header, _ in filled)):
        problem = (
            lazy_gettext("{file} has none of the columns that are read.", file=file) if filled else empty
        )
        raise UserError(
            lazy_gettext(
                "{problem} If it should hold records, export it again, with a header; if not, move it out "
                "of the input.",
                problem=problem,
            )
        )
    for header, item in sorted(filled, key=lambda other: -len(other[0].places)):
        # A sheet shaped like the others, but for one name, is a month that would go missing.
        is_alike = item.reason == Reason.LACKS_COLUMNS and len(header.names) in widths
        if not widths or (is_alike and len(header.missing(wanted)) == 1 < len(header.places)):
            header.positions(wanted, table_name(file, item.sheet))
    if not widths:
        if hidden := [item.sheet for _, item in filled if item.reason == Reason.HIDDEN_SHEET]:
            raise UserError(
                lazy_gettext(
                    "{table} is hidden. Show it, or name it under 'sheet'.", table=table_name(file, hidden[0])
                )
            )
        problem = lazy_gettext("{file} has none of the study's columns.", file=file) if filled else empty
        raise UserError(
            lazy_gettext("{problem} Export it again, with a header and the records.", problem=problem)
        )
