"""cgtkg from Python. `import cgtkg` gives these functions."""

from datetime import date, datetime
from pathlib import Path
from typing import Literal

import pandas as pd

from ..pipelines.frames import Output
from ..pipelines.threads import meanwhile
from ..schemas.errors import UserError, guarded
from ..schemas.messages import lazy_gettext
from ..schemas.store.folder import lock_output
from ..schemas.store.release import Release
from ..schemas.study.input import Input, locate_input
from ..schemas.study.study import Study
from ..schemas.tables.forecast import Forecast
from .commands import evaluate as evaluating
from .commands import predict as forecasting
from .commands import tune as tuning
from .commands.list_releases import list_releases
from .commands.release import sign_off
from .commands.tune import Tuning
from .console import console, logging_to
from .edition import locate_edition
from .plugins import require_models, warn_of_absent_models
from .workspace import Location, Workspace

__all__ = [
    "Forecast",
    "Output",
    "Study",
    "Tuning",
    "build",
    "evaluate",
    "open",
    "predict",
    "release",
    "releases",
    "run",
    "tune",
]


def build(
    study: Location = None, input: Location = None, output: Location = None, *, replace: bool = False
) -> Output:
    """Build the graph, the splits and the quality report, as `cgtkg build` does. Trains nothing.

    `study` is a built-in study's name or a study file, `input` the records, and `output` the folder to write.
    With `replace`, that folder may hold another study's results. A failure raises `cgtkg.UserError`.
    """
    return _launch("build", study, input, output, replace)


def run(
    study: Location = None, input: Location = None, output: Location = None, *, replace: bool = False
) -> Output:
    """Build, train the study's models and score them, as `cgtkg run` does. The arguments are `build`'s."""
    return _launch("run", study, input, output, replace)


def tune(
    study: Location = None,
    input: Location = None,
    output: Location = None,
    *,
    model: str,
    trials: int = 20,
    metric: str = "mrr",
    cohort: str | int | None = None,
    today: bool = False,
) -> Tuning:
    """Search for a model's settings on validation, as `cgtkg tune` does, building first if that is needed.

    `trials` counts those of earlier calls too. `metric` is "mrr" or "mrr_new". The result has the `trials` as
    a data frame, the best `settings`, and the `lines` for the study file.
    """
    from .stages.declared import SPLIT_CHECKS
    from .stages.runner import Runner

    def work() -> Tuning:
        workspace = Workspace.open(study, input, output)
        request = tuning.Request.of(workspace.study, model, trials, metric, cohort, today)
        with lock_output(workspace.output):
            if Runner(workspace).status(SPLIT_CHECKS).obstacle:
                from .defs.launch import launch

                launch("build", workspace)
            with logging_to([console()]):
                return tuning.tune(workspace, request)

    return guarded(work)


def open(folder: str | Path, *, release: str | None = None) -> Output:
    """Open an output folder, to read its facts, cohorts, checks and metrics as data frames.

    With `release`, a release's name or "last-trained", they are those that its models were trained on.
    """
    output = Path(folder).expanduser()
    return Output(output if release is None else guarded(lambda: locate_edition(output, release)))


def release(
    output: str | Path | Output, name: str, *, signed_by: str | None = None, as_built: bool = False
) -> Release:
    """Freeze the results in the folder `output`, as `cgtkg release` does. Stale ones are refused.

    `signed_by` defaults to the login name. With `as_built`, the records may have moved on since the build.
    The result has the release's `folder`, `card` and `fingerprint`.
    """
    return guarded(lambda: sign_off(Path(output).expanduser().resolve(), name, signed_by, as_built=as_built))


def releases(output: str | Path | Output) -> pd.DataFrame:
    """A row per release of the folder `output`, the newest first."""
    return guarded(lambda: list_releases(Path(output).expanduser()))


def predict(
    output: str | Path | Output,
    records: Location = None,
    *,
    to: Location = None,
    patients: Location = None,
    top: int = 10,
    model: str | None = None,
    cohort: str | None = None,
    today: bool = False,
    alone: bool = False,
    release: str | None = None,
) -> Forecast:
    """Rank candidates for the patients in `records`, or in the table `patients`, with a model of `output`.

    Known patients are joined to their history, unless the records are read `alone`. The result's `table` has
    a row per patient, target and rank. With `to`, it is also saved as .xlsx, .csv or .parquet.
    """
    return guarded(
        lambda: forecasting.predict(
            Path(output).expanduser(),
            _records(records),
            to=_path(to),
            patients=_path(patients),
            top=top,
            model=model,
            cohort=cohort,
            today=today,
            alone=alone,
            release=release,
        )
    )


def evaluate(
    output: str | Path | Output,
    records: Location = None,
    *,
    to: Location = None,
    model: str | None = None,
    cohort: str | None = None,
    since: str | date | None = None,
    release: str | None = None,
) -> pd.DataFrame:
    """Score the trained models of the folder `output` on other `records`, beside recurrence.

    With `since`, a day, the patients are the study's own, and their visits from that day on are scored.
    It gives the rows of metrics.parquet. With `to`, that folder gets the evaluation's tables and its page.
    """
    with logging_to([console()]):
        metrics = guarded(
            lambda: evaluating.evaluate(
                Path(output).expanduser(),
                _records(records),
                to=_path(to),
                model=model,
                cohort=cohort,
                since=_day(since),
                release=release,
            )
        )
    frame: pd.DataFrame = metrics.to_pandas()
    return frame


def _path(typed: Location) -> Path | None:
    return None if typed is None else Path(typed).expanduser()


def _records(typed: Location) -> Input | None:
    return None if typed is None else locate_input(typed)


def _day(typed: str | date | None) -> date | None:
    try:
        return None if typed is None else datetime.fromisoformat(str(typed).strip()).date()
    except ValueError:
        raise UserError(lazy_gettext("--since must be a day, written as 2020-03-14.")) from None


def _launch(
    job: Literal["run", "build"], study: Location, input: Location, output: Location, replace: bool
) -> Output:
    workspace = guarded(lambda: Workspace.open(study, input, output, replace=replace))
    with meanwhile(workspace.hash_records):
        from .defs.launch import launch  # Only now, since it imports Dagster.
    if job == "run":
        guarded(lambda: require_models(workspace.study, workspace.output))
    else:
        warn_of_absent_models(workspace.study)
    guarded(lambda: launch(job, workspace))
    return Output(workspace.output)
