"""cgtkg from Python: `from cgtkg.assets.api import predict`."""

from pathlib import Path

import pyarrow.parquet as pq

from ..schemas.errors import UserError
from ..schemas.store.files import atomic_write
from ..schemas.tables.forecast import FORECAST, Forecast
from .workflows import forecast


def predict(
    output: str | Path,
    records: str | Path,
    *,
    to: str | Path | None = None,
    top: int = 10,
    model: str | None = None,
    cohort: str | None = None,
    today: bool = False,
) -> Forecast:
    """Rank candidates for the patients in `records`, with a model of the folder `output`.

    The result's `table` has a row per patient, target and rank. With `to`, it is also saved as Parquet.
    """
    if to is not None:
        _refuse_as_destination(Path(to))
    result = forecast.predict(Path(output), Path(records), top=top, model=model, cohort=cohort, today=today)
    if to is not None:
        with atomic_write(Path(to)) as draft:
            pq.write_table(result.table, draft)
    return result


def _refuse_as_destination(to: Path) -> None:
    if to.suffix.casefold() != ".parquet":
        raise UserError(f"A forecast is saved as Parquet, so its file's name must end in .parquet: {to.name}")
    if to.exists() and not _is_forecast(to):
        raise UserError(f"{to} exists, and is not an earlier forecast. Name another file.")


def _is_forecast(file: Path) -> bool:
    try:
        return bool(pq.read_schema(file).names == FORECAST.schema.names)
    except (OSError, ValueError):
        return False
