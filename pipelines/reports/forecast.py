"""A forecast as a file: Parquet for programs, and a workbook or CSV for the clinic. All are patient-level."""

import csv
import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError, CalamineWorkbook

from ...schemas.errors import UserError
from ...schemas.language import gettext, gettext_noop, pgettext, speaking
from ...schemas.messages import lazy_gettext
from ...schemas.store.files import atomic_write
from ...schemas.store.release import LAST_TRAINED
from ...schemas.tables.forecast import FORECAST, Forecast
from ..spreadsheets import Heading, Sheet, write_workbook
from .escapes import spreadsheet_text
from .forecast_columns import COLUMNS

MOST_SHEET_ROWS = 1_048_575
DECIMALS = 4

_LEFT_OUT = ["patient_id", "reason"]
_LEGEND = ["column", "meaning"]
_ABOUT = (
    gettext_noop(
        "A research aid, and no medical advice. The model ranks what tends to be recorded next in these "
        "records, which need not be what a patient has or should be given."
    ),
    gettext_noop(
        "A medicine that matches a recorded allergy is set aside. The match can miss one, so this is no "
        "check that the others are safe."
    ),
    gettext_noop("This workbook holds patients' records. Keep it as you keep the records."),
)

Row = Sequence[str | float | None]


def check_forecast_file(to: Path) -> None:
    """Refuse a name that cannot take a forecast, before the work is done."""
    if (suffix := to.suffix.casefold()) not in (".parquet", ".xlsx", ".csv"):
        raise UserError(
            lazy_gettext("A forecast's file must end in .xlsx, .csv or .parquet: {file}", file=to.name)
        )
    headers = {to: FORECAST.schema.names if suffix == ".parquet" else list(COLUMNS)}
    if suffix == ".csv":
        headers |= {_beside(to, "not-served"): _LEFT_OUT, _beside(to, "columns"): _LEGEND}
    for file, header in headers.items():
        if file.exists() and _header(file) != header:
            raise UserError(
                lazy_gettext("{file} exists, and is not an earlier forecast. Name another file.", file=file)
            )


def save_forecast(forecast: Forecast, to: Path) -> None:
    suffix = to.suffix.casefold()
    with speaking(forecast.language), atomic_write(to) as draft:
        if suffix == ".parquet":
            pq.write_table(forecast.table.replace_schema_metadata(_metadata(forecast)), draft)
        elif suffix == ".xlsx":
            write_workbook(draft, _sheets(forecast))
        else:
            _write_csv(draft, list(COLUMNS), _rows(forecast))
            with atomic_write(_beside(to, "not-served")) as beside:
                _write_csv(beside, _LEFT_OUT, _left_out(forecast))
            with atomic_write(_beside(to, "columns")) as beside:
                _write_csv(beside, _LEGEND, _meanings())


def _beside(to: Path, what: str) -> Path:
    return to.with_name(f"{to.stem}-{what}{to.suffix}")


def _header(file: Path) -> list[object] | None:
    with suppress(OSError, ValueError, IndexError, StopIteration, csv.Error, CalamineError):
        if file.suffix.casefold() == ".parquet":
            return list(pq.read_schema(file).names)
        if file.suffix.casefold() == ".xlsx":
            with CalamineWorkbook.from_path(file) as workbook:
                return list(workbook.get_sheet_by_index(0, load_merged_cells=False).to_python(nrows=1)[0])
        with file.open(encoding="utf-8-sig", newline="") as lines:
            return list(next(csv.reader(lines)))
    return None


def _origin(forecast: Forecast) -> dict[str, str]:
    return {
        "model": str(forecast.run),
        "release": forecast.release or LAST_TRAINED,
        "forecast_date": forecast.made_on.isoformat(),
    }


def _metadata(forecast: Forecast) -> dict[str, str]:
    lists = {"not_served": forecast.left_out.to_pylist(), "set_aside": forecast.set_aside.to_pylist()}
    return {"cgtkg": json.dumps({**_origin(forecast), **lists}, ensure_ascii=False)}


def _rows(forecast: Forecast) -> list[Row]:
    origin = _origin(forecast).values()
    return [(*row, *origin) for row in _cells(forecast.sheet)]


def _left_out(forecast: Forecast) -> list[Row]:
    return [(row["patient_id"], gettext(row["reason"])) for row in forecast.left_out.to_pylist()]


def _meanings() -> list[Row]:
    return [(name, gettext(column.meaning)) for name, column in COLUMNS.items()]


def _cells(table: pa.Table) -> list[Row]:
    """A table's rows, with days as text and fractions rounded."""

    def values(column: pa.ChunkedArray) -> list[str | float | None]:
        cells = (column.cast(pa.string()) if pa.types.is_date(column.type) else column).to_pylist()
        return [round(cell, DECIMALS) if isinstance(cell, float) else cell for cell in cells]

    return list(zip(*map(values, table.columns), strict=True))


def _sheets(forecast: Forecast) -> list[Sheet]:
    if len(forecast.sheet) > MOST_SHEET_ROWS:
        raise UserError(
            lazy_gettext(
                "The forecast has {rows:,} rows, and a sheet holds {most:,}. "
                "List fewer patients or candidates, or save it as .csv or .parquet.",
                rows=len(forecast.sheet),
                most=MOST_SHEET_ROWS,
            )
        )

    def headings(names: Iterable[str]) -> list[Heading]:
        return [
            Heading(name, COLUMNS[name].width, note=gettext(COLUMNS[name].meaning))
            if name in COLUMNS
            else Heading(name, 70, wraps=True)
            for name in names
        ]

    about = [*map(gettext, _ABOUT), *forecast.summary().splitlines()]
    if forecast.language != "en":
        about.append(gettext("The translation has not been reviewed by a clinician."))
    legend = [Heading(pgettext("forecast sheet", "Column"), 16), Heading(gettext("What it means"), 100)]
    set_aside = forecast.set_aside
    return [
        Sheet(pgettext("forecast sheet", "Forecast"), headings(COLUMNS), _rows(forecast)),
        Sheet(pgettext("forecast sheet", "Not served"), headings(_LEFT_OUT), _left_out(forecast)),
        Sheet(pgettext("forecast sheet", "Set aside"), headings(set_aside.column_names), _cells(set_aside)),
        Sheet(pgettext("forecast sheet", "Columns"), legend, _meanings()),
        Sheet.of_text(pgettext("forecast sheet", "About"), gettext("About this forecast"), about),
    ]


def _write_csv(path: Path, header: Sequence[str], rows: Iterable[Row]) -> None:
    def safe(cell: str | float | None) -> str | float | None:
        # A negative code, as OMOP has them, is no formula, and must still match the records.
        return spreadsheet_text(cell) if isinstance(cell, str) and not re.fullmatch(r"-\d+", cell) else cell

    # Excel takes a file without the byte order mark to be in the system's own encoding.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([header, *([*map(safe, row)] for row in rows)])
