"""cgtkg from Python. `import cgtkg` gives these functions."""

from pathlib import Path
from typing import Literal

import pandas as pd

from ..pipelines.frames import Output
from ..schemas.errors import guarded
from ..schemas.store.release import Release
from ..schemas.study.study import Study
from ..schemas.tables.forecast import Forecast
from .commands import evaluate as evaluating
from .commands import predict as forecasting
from .commands.list_releases import list_releases
from .commands.release import sign_off
from .console import console, logging_to
from .edition import locate_edition
from .workspace import Location, Workspace

__all__ = [
    "Forecast",
    "Output",
    "Study",
    "build",
    "evaluate",
    "open",
    "predict",
    "release",
    "releases",
    "run",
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
    saved_to = None if to is None else Path(to).expanduser()
    return guarded(
        lambda: forecasting.predict(
            Path(output).expanduser(),
            Path(records).expanduser(),
            to=saved_to,
            top=top,
            model=model,
            cohort=cohort,
            today=today,
        )
    )


def evaluate(
    output: str | Path | Output,
    records: str | Path,
    *,
    to: str | Path | None = None,
    model: str | None = None,
    cohort: str | None = None,
) -> pd.DataFrame:
    """Score the trained models of the folder `output` on other `records`, beside recurrence.

    It gives the rows of metrics.parquet. With `to`, that folder gets the evaluation's tables and its page.
    """
    saved_to = None if to is None else Path(to).expanduser()
    with logging_to([console()]):
        metrics = guarded(
            lambda: evaluating.evaluate(
                Path(output).expanduser(), Path(records).expanduser(), to=saved_to, model=model, cohort=cohort
            )
        )
    frame: pd.DataFrame = metrics.to_pandas()
    return frame


def _launch(
    job: Literal["run", "build"], study: Location, input: Location, output: Location, replace: bool
) -> Output:
    from .defs.launch import launch  # Only now, since it imports Dagster.

    workspace = guarded(lambda: Workspace.open(study, input, output, replace=replace))
    guarded(lambda: launch(job, workspace))
    return Output(workspace.output)
