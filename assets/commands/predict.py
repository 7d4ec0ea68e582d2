"""`predict`: ranked candidates for the patients in some records, or on a list."""

import os
from pathlib import Path

from ...pipelines.reports.forecast import check_forecast_file, save_forecast
from ...schemas.errors import UserError
from ...schemas.language import speaking
from ...schemas.messages import lazy_gettext
from ...schemas.study.input import Input
from ...schemas.tables.forecast import Forecast
from ..edition import Edition
from ..serving.forecasting import make_forecast


def predict(
    output: Path,
    records: Input | None = None,
    *,
    to: Path | None = None,
    patients: Path | None = None,
    top: int = 10,
    model: str | None = None,
    cohort: str | int | None = None,
    today: bool = False,
    alone: bool = False,
    release: str | None = None,
) -> Forecast:
    if top < 1:
        raise UserError(
            lazy_gettext("--top is the number of candidates to list for each patient and target: 1 or more.")
        )
    if not records and (alone or not patients):
        raise UserError(lazy_gettext("Give --records, or without --alone a list of known --patients."))
    if to:
        check_forecast_file(to)
        _check_writable(to)

    def work(edition: Edition) -> Forecast:
        with speaking(edition.language):
            return make_forecast(
                edition,
                records,
                patients=patients,
                top=top,
                model=model,
                cohort=cohort,
                today=today,
                alone=alone,
            )

    forecast = Edition.use(output, release, work)
    if to:
        save_forecast(forecast, to)
    return forecast


def _check_writable(to: Path) -> None:
    folder = next(filter(Path.exists, to.absolute().parents))
    if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
        raise UserError(
            lazy_gettext("{folder} is no folder that you may write in. Give another --to.", folder=folder)
        )
