"""Choosing one of an edition's runs, and setting it to work."""

from pathlib import Path
from typing import TYPE_CHECKING

from ...pipelines.database import Database
from ...pipelines.forecast import Matched, match_to_model
from ...pipelines.results.trained import choose_run, require_current_graph, trained_runs
from ...schemas.messages import any_of, lazy_gettext
from ...schemas.store.artifact import Artifact
from ...schemas.study.models.plugins import find_model
from ...schemas.tables.forecast import Patients
from ...schemas.tables.runs import RunCard, RunKey
from ..workspace import Workspace
from .reading import Reading

if TYPE_CHECKING:
    from ...model.predict import Predictor


def run_to_serve(
    trained: Workspace, model: str | None, cohort: str | int | None, *, today: bool = False
) -> tuple[RunCard, str]:
    """The run to forecast with, and why."""
    runs = trained_runs(trained.study, trained.output, model, cohort, "today" if today else "forecast")
    return choose_run(runs, named=model is not None)


def other_models(trained: Workspace, key: RunKey) -> str:
    """A sentence that names the trained models which serve new patients; empty if there are none."""
    runs = trained_runs(trained.study, trained.output, None, None, key.setting)
    names = sorted({card.key.model for card in runs if find_model(card.key.model).serves_new_patients})
    if not names:
        return ""
    return lazy_gettext("For new patients, choose another --model: {models}.", models=any_of(names))


def match_patients(db: Database, trained: Workspace, key: RunKey, reading: Reading) -> Matched:
    known_from: Path | None = None
    if not find_model(key.model).serves_new_patients:
        require_current_graph(trained.output, key)
        known_from = trained.output
    return match_to_model(
        db, reading.study, reading.graph, reading.asked, trained.output / key.path, known_from=known_from
    )


def load_predictor(trained: Workspace, key: RunKey, patients: Patients) -> "Predictor":
    from ...model.devices import serving_device
    from ...model.predict import Predictor

    split = Artifact.split(trained.output, key.cohort).folder
    return Predictor(trained.output / key.path, split, patients, serving_device(trained.study.device))
