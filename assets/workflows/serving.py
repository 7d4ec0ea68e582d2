"""What `predict` and `explain` share: choosing a trained run, and setting it to work on patients."""

from pathlib import Path
from typing import TYPE_CHECKING

from ...pipelines.database import Database
from ...pipelines.forecast import Matched, match_to_model
from ...pipelines.reports.formats import listing, points
from ...schemas.errors import UserError, did_you_mean
from ...schemas.store.artifact import Artifact
from ...schemas.study.models import CATALOGUE
from ...schemas.tables.forecast import Patients
from ...schemas.tables.runs import RunCard, RunKey, Setting
from ...schemas.tables.splits import ALL, Cohort, cohort_title
from .experiment import finished_runs
from .workspace import Workspace

if TYPE_CHECKING:
    from ...model.predict import Predictor


def trained_runs(
    workspace: Workspace, model: str | None, cohort: str | int | None, setting: Setting | None
) -> list[RunCard]:
    """Those that fit what was asked for, the best on validation first. There is at least one."""
    if workspace.study.benchmark:
        raise UserError(
            "This output was built from a benchmark graph, which has no patients to forecast for."
        )
    runs = finished_runs(workspace)
    if not runs:
        raise UserError(
            f"{workspace.output} holds no model trained on its current records. `cgtkg run` trains them."
        )
    if model is not None:
        name, trained = model.strip().casefold(), sorted({run.model for run in runs})
        if not (runs := [run for run in runs if run.model == name]):
            hint = (
                " Add it to the study's 'models', and run again."
                if name in CATALOGUE
                else did_you_mean(name, trained)
            )
            raise UserError(f"There is no trained model '{model}', only {listing(trained)}.{hint}")
    if cohort is not None:
        name, titles = str(cohort).strip().casefold().removeprefix("cg-tkg-"), _titles(runs)
        if not (runs := [run for run in runs if run.cohort == name]):
            raise UserError(f"{model or 'A model'} is not trained on {cohort_title(name)}, only on {titles}.")
    if setting and not (runs := [run for run in runs if run.setting == setting]):
        raise UserError(
            f"{model or 'A model'} must be trained in the '{setting}' setting for this. "
            "Put 'settings: [forecast, today]' in the study, and run again."
        )
    cards = [RunCard.read(_whole(Artifact.run(workspace.output, run))) for run in runs]
    return sorted(cards, key=lambda card: -card.valid_mrr)


def choose_run(cards: list[RunCard], *, named: bool) -> tuple[RunCard, str]:
    """The run to forecast with, and why. Scores of different cohorts are not comparable."""
    cohorts = {card.key.cohort for card in cards}
    if ALL not in cohorts and len(cohorts) > 1:
        raise UserError(
            f"{cards[0].key.model if named else 'A model'} is not trained on {cohort_title(ALL)}. "
            f"Choose among {_titles([card.key for card in cards])} with --cohort."
        )
    rivals = [card for card in cards if card.key.cohort == ALL] or cards
    serving = [card for card in rivals if CATALOGUE[card.key.model].serves_new_patients] or rivals
    if len(serving) == 1:
        return serving[0], "as asked" if named else "the only one at hand"
    among = "its seeds" if named else f"{len(serving)} runs on that cohort"
    able = "" if serving == rivals else " that serve new patients"
    return serving[0], f"the best on validation of {among}{able}"


def validation_note(workspace: Workspace, card: RunCard) -> str:
    """On a cohort too small to be scored, the validation MRR only chooses, and is no measure to quote."""
    if reason := Cohort.read(workspace.output / card.key.path).not_scored_because:
        return f"The cohort has {reason}."
    return f"The model's validation MRR is {points(card.valid_mrr)}."


def match_patients(
    db: Database, workspace: Workspace, key: RunKey, graph: Path, only: str | None = None
) -> Matched:
    known_from = None
    if not CATALOGUE[key.model].serves_new_patients:
        require_current_graph(workspace, key)
        known_from = workspace.output
    return match_to_model(db, graph, workspace.output / key.path, known_from=known_from, only=only)


def require_current_graph(workspace: Workspace, key: RunKey) -> None:
    """A patient's id in a model is their id in the graph that its split was cut from."""
    cut_from = Artifact.split(workspace.output, key.cohort).verified_manifest().recipe.inputs
    if any(
        workspace.stage(name).verified_manifest().content_hash != version
        for name, version in cut_from.items()
    ):
        raise UserError("The graph has changed since the models were trained. `cgtkg run` trains them again.")


def load_predictor(workspace: Workspace, key: RunKey, patients: Patients) -> "Predictor":
    from ...model.predict import Predictor
    from ...model.run import choose_device

    split = Artifact.split(workspace.output, key.cohort).folder
    # A study that trains on a GPU is often served without one.
    device = choose_device("cpu" if workspace.study.device == "cpu" else "auto")
    return Predictor(workspace.output / key.path, split, patients, device)


def _whole(artifact: Artifact) -> Path:
    artifact.verified_manifest()
    return artifact.folder


def _titles(runs: list[RunKey]) -> str:
    return listing(list(dict.fromkeys(cohort_title(run.cohort) for run in runs)))
