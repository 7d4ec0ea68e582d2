"""The `forecasts` stage. It uses the models that are in service, so it needs no training after a build."""

from pathlib import Path

from ...pipelines.reports.forecast import save_forecast
from ...schemas.store.artifact import Artifact
from ...schemas.store.manifest import Summary
from ...schemas.study.study import Study
from ..edition import Edition
from ..serving.forecasting import make_forecast
from ..serving.models import run_to_serve
from .stage import Planner, Task

FOLDER = "forecasts"


def plan_forecasts(planner: Planner) -> list[Task]:
    if not (asked := planner.study.forecasts):
        return []
    trained = Edition.open(planner.output).trained
    card, _ = run_to_serve(trained, asked.model, asked.cohort)
    # By its hash, and not its release's name: signing off the same model does not outdate the forecast.
    model = Artifact.run(trained.output, card.key).verified_manifest().content_hash
    return [planner.task(sources=filter(None, [asked.patients]), depends_on={"model": model})]


def write_forecasts(study: Study, output: Path, staging: Path) -> Summary:
    asked = study.forecasts
    assert asked
    forecast = make_forecast(
        Edition.open(output),
        None,
        patients=asked.patients,
        top=asked.top,
        model=asked.model,
        cohort=asked.cohort,
    )
    for suffix in asked.formats:
        save_forecast(forecast, staging / FOLDER / f"forecast.{suffix}")
    return {
        "patients_served": forecast.served,
        "not_served": sum(forecast.not_served.values()),
        "medicines_set_aside": len(forecast.set_aside),
        "model": str(forecast.run),
        "release": forecast.release,
    }
