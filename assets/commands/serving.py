"""What the commands that use a model share: choosing a trained run, and setting it to work on patients."""

from pathlib import Path
from typing import TYPE_CHECKING

from ...pipelines.database import Database
from ...pipelines.forecast import Matched, match_to_model
from ...pipelines.formats import listing, points
from ...schemas.errors import UnsettledDateOrderError, UserError, did_you_mean
from ...schemas.store.artifact import Artifact
from ...schemas.store.memory import Memory
from ...schemas.study.models import CATALOGUE
from ...schemas.study.study import Study
from ...schemas.tables.forecast import Patients
from ...schemas.tables.runs import RunCard, RunKey, Setting
from ...schemas.tables.splits import ALL, Cohort, cohort_title
from ..stages.declared import QUADRUPLES, STAGES
from ..stages.runner import Runner
from ..workspace import Workspace

if TYPE_CHECKING:
    from ...model.predict import Predictor


def read_records(workspace: Workspace, records: Path, scratch: Path) -> Study:
    """Make a graph of other records in `scratch`, as the study reads its own. Gives the study as applied."""

    def build(study: Study) -> Study:
        runner = Runner(Workspace(study, scratch, workspace.request))
        for stage in STAGES:
            if stage is QUADRUPLES or stage in QUADRUPLES.ancestors:
                runner.run(stage)
        return study

    # `as_of` and the gate are for the training records. Here every row that can be read is used.
    changes = {"input": records.expanduser().resolve(), "as_of": None, "quarantine_limit": 1}
    study = workspace.study.model_copy(update=changes)
    try:
        return build(study)
    except UnsettledDateOrderError:
        # A few new rows may not prove which of day and month comes first, where the training records did.
        memory = Memory.read(workspace.output)
        if not (memory and memory.date_order):
            raise
        return build(study.model_copy(update={"date_order": memory.date_order}))


def finished_runs(workspace: Workspace) -> list[RunKey]:
    """The study's runs that were trained on the splits as they now are, by this release or an earlier one."""
    runs = []
    for cohort in workspace.study.cohorts:
        split = Artifact.split(workspace.output, cohort)
        current = {split.name: split.verified_manifest().content_hash}
        for key in workspace.study.run_keys(cohort):
            manifest = Artifact.run(workspace.output, key).manifest()
            if manifest and manifest.recipe.inputs == current:
                runs.append(key)
    return runs


def trained_runs(
    workspace: Workspace, model: str | None, cohort: str | int | None, setting: Setting | None
) -> list[RunCard]:
    """The runs that fit what was asked for, the best on validation first. There is at least one."""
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
    """Quote the run's validation MRR, unless its cohort is too small for that to be a measure."""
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
    """Refuse any graph but the one that the run's split was cut from, since patients' ids would differ."""
    cut_from = Artifact.split(workspace.output, key.cohort).verified_manifest().recipe.inputs
    if any(
        Artifact.stage(workspace.output, name).verified_manifest().content_hash != version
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
