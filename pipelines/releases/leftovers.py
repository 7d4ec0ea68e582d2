"""The files in an output folder that outlast a build, and may name patients who have since withdrawn."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet as pq

from ...schemas.errors import UserError
from ...schemas.store.lineage import find_artifacts
from ...schemas.store.release import LAST_TRAINED, RELEASES
from ..demo.first_use import DEMO_EXPORT
from ..read.choice import is_forecast
from ..read.files import CLUTTER, InputFile
from ..read.header import Wanted, find_header
from ..read.passed_over import PassedOver
from ..read.table import open_grids

_SUFFIXES = (".parquet", ".csv", ".xlsx", ".xls", ".xlsm", ".xlsb", ".et")
_CODE = Wanted("code", ("patient_id",))
_FORECASTS = "forecasts"
_BESIDE_A_FORECAST = "-not-served.csv"


class Leftover(NamedTuple):
    file: Path
    codes: set[str]
    """All that stands under `patient_id`, on any sheet."""
    is_forecast: bool


def find_leftovers(output: Path, scratch: Path) -> Iterator[Leftover]:
    """The forecasts, and the tables that no stage makes, such as the audit's workbooks."""
    made = {
        artifact.folder / file
        for artifact in find_artifacts(output)
        if artifact.name != _FORECASTS and (manifest := artifact.manifest())
        for file in manifest.files
    }
    for folder, inner, names in os.walk(output):
        inner[:] = sorted(
            name
            for name in inner
            if name not in (RELEASES, LAST_TRAINED) and not name.startswith((*CLUTTER, DEMO_EXPORT))
        )
        for name in sorted(names):
            file = Path(folder, name)
            if name.lower().endswith(_SUFFIXES) and not name.startswith(CLUTTER) and file not in made:
                try:
                    yield _read(file, scratch)
                except (UserError, OSError, ValueError):
                    continue  # It is no table of ours.


def _read(file: Path, scratch: Path) -> Leftover:
    codes: set[str] = set()
    forecast = file.name.endswith(_BESIDE_A_FORECAST)
    for grid in open_grids(InputFile(file.name, file), scratch, [_CODE]):
        if isinstance(grid, PassedOver) or not (header := find_header(grid.head, [_CODE])).places:
            continue
        forecast |= is_forecast(header)
        for block in grid.body(header):
            codes.update(block.columns[header.places[_CODE.key][0]].drop_null().unique().to_pylist())
    if file.suffix.lower() == ".parquet" and (noted := (pq.read_schema(file).metadata or {}).get(b"cgtkg")):
        codes.update(row[_CODE.names[0]] for row in json.loads(noted).get("not_served", ()))
    # A CSV puts an apostrophe before a code that a spreadsheet would take for a formula.
    return Leftover(file, codes | {code.removeprefix("'") for code in codes}, forecast)
