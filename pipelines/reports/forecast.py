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
from ...schemas.store.files import atomic_write
from ...schemas.store.release import LAST_TRAINED
from ...schemas.tables.forecast import FORECAST, Forecast
from ..spreadsheets import Heading, Sheet, write_workbook
from .escapes import spreadsheet_text

MOST_SHEET_ROWS = 1_048_575
DECIMALS = 4

_WIDTHS = {
    **{"patient_id": 14, "relation": 13, "rank": 7, "entity": 32, "probability": 12, "beta": 8},
    **{"evidence": 70, "last_visit": 12, "set_aside": 30, "model": 30, "release": 14, "forecast_date": 14},
}
_LEFT_OUT = ["patient_id", "reason"]
_ABOUT = (
    "A research aid, and no medical advice. The model ranks what tends to be recorded next in these records, "
    "which need not be what a patient has or should be given.",
    "'probability' is the chance that the fact is recorded at the visit. 'evidence' names the patient's own "
    "facts that carried it, and 'beta' is the weight of their history.",
    "A medicine that matches a recorded allergy is set aside. The match can miss one, so this is no check "
    "that the others are safe.",
    "This workbook holds patients' records. Keep it as you keep the records.",
)

Row = Sequence[str | float | None]


def check_forecast_file(to: Path) -> None:
    """Refuse a name that cannot take a forecast, before the work is done."""
    if (suffix := to.suffix.casefold()) not in (".parquet", ".xlsx", ".csv"):
        raise UserError(f"A forecast's file must end in .xlsx, .csv or .parquet: {to.name}")
    headers = {to: FORECAST.schema.names if suffix == ".parquet" else list(_WIDTHS)}
    if suffix == ".csv":
        headers[_left_out_file(to)] = _LEFT_OUT
    for file, header in headers.items():
        if file.exists() and _header(file) != header:
            raise UserError(f"{file} exists, and is not an earlier forecast. Name another file.")


def save_forecast(forecast: Forecast, to: Path) -> None:
    suffix = to.suffix.casefold()
    with atomic_write(to) as draft:
        if suffix == ".parquet":
            pq.write_table(forecast.table.replace_schema_metadata(_metadata(forecast)), draft)
        elif suffix == ".xlsx":
            write_workbook(draft, _sheets(forecast))
        else:
            _write_csv(draft, list(_WIDTHS), _rows(forecast))
            with atomic_write(_left_out_file(to)) as beside:
                _write_csv(beside, _LEFT_OUT, _cells(forecast.left_out))


def _left_out_file(to: Path) -> Path:
    return to.with_name(f"{to.stem}-not-served{to.suffix}")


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


def _cells(table: pa.Table) -> list[Row]:
    """A table's rows, with days as text and fractions rounded."""

    def values(column: pa.ChunkedArray) -> list[str | float | None]:
        cells = (column.cast(pa.string()) if pa.types.is_date(column.type) else column).to_pylist()
        return [round(cell, DECIMALS) if isinstance(cell, float) else cell for cell in cells]

    return list(zip(*map(values, table.columns), strict=True))


def _sheets(forecast: Forecast) -> list[Sheet]:
    if len(forecast.sheet) > MOST_SHEET_ROWS:
        raise UserError(
            f"The forecast has {len(forecast.sheet):,} rows, and a sheet holds {MOST_SHEET_ROWS:,}. "
            "List fewer patients or candidates, or save it as .csv or .parquet."
        )

    def headings(names: Iterable[str]) -> list[Heading]:
        return [Heading(name, _WIDTHS.get(name, 70), wraps=name == "reason") for name in names]

    return [
        Sheet("Forecast", headings(_WIDTHS), _rows(forecast)),
        Sheet("Not served", headings(_LEFT_OUT), _cells(forecast.left_out)),
        Sheet("Set aside", headings(forecast.set_aside.column_names), _cells(forecast.set_aside)),
        Sheet.of_text("About", "About this forecast", [*_ABOUT, *forecast.summary().splitlines()]),
    ]


def _write_csv(path: Path, header: Sequence[str], rows: Iterable[Row]) -> None:
    def safe(cell: str | float | None) -> str | float | None:
        # A negative code, as OMOP has them, is no formula, and must still match the records.
        return spreadsheet_text(cell) if isinstance(cell, str) and not re.fullmatch(r"-\d+", cell) else cell

    # Excel takes a file without the byte order mark to be in the system's own encoding.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([header, *([*map(safe, row)] for row in rows)])
