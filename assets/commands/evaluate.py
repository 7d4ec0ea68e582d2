"""`evaluate`: an output folder's trained models, frozen, scored on other records."""

import logging
import tempfile
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import pyarrow as pa

from ...pipelines.formats import count, listing
from ...pipelines.reports.evaluation import PAGE, write_evaluation_report
from ...pipelines.results.destination import check_destination, publish
from ...pipelines.results.evaluation import write_evaluation
from ...pipelines.results.other_records import Coverage, add_training_results, unread_rows, write_test_split
from ...pipelines.results.trained import trained_runs
from ...schemas.errors import UserError
from ...schemas.store.artifact import Artifact
from ...schemas.store.manifest import Recipe
from ...schemas.study.experiment import YARDSTICK
from ...schemas.study.models import CATALOGUE
from ...schemas.study.study import Study
from ...schemas.tables.results import EVALUATION, METRICS
from ...schemas.tables.runs import RunKey
from ...schemas.tables.splits import cohort_title
from ..stages.declared import VISIT_RECORDS
from ..workspace import Workspace
from .serving import read_records

_FILES = [Path(path).name for path in (PAGE, *(table.path for table in EVALUATION))]
_DESCRIPTION = (
    "The study's trained models, frozen, scored on other records. Here “test” means those records, in which "
    "every visit from a patient's second on is asked. A cohort's name says what a model was trained on, and "
    "validation and training are the study's own."
)

log = logging.getLogger(__name__)


def evaluate(
    output: Path,
    records: Path,
    *,
    to: Path | None = None,
    model: str | None = None,
    cohort: str | int | None = None,
) -> pa.Table:
    """Score the trained models that serve new patients on `records`, and give the rows of metrics.parquet.

    With `to`, that folder gets the evaluation's tables and its page. What is left out is logged as warnings.
    """
    workspace = Workspace.in_service(output)
    if to:
        to = to.expanduser().resolve()
        check_destination(to, _FILES, outside=[workspace.output, records.expanduser().resolve()])
    runs, remarks = _choose_runs(workspace, model, cohort)
    with tempfile.TemporaryDirectory(prefix=".scratch-", dir=workspace.output) as scratch:
        graph, results = Path(scratch, "graph"), Path(scratch, "results")
        graph.mkdir()
        # A reviewer's verdict names a patient of the study, whose code may be another's here.
        unreviewed = replace(workspace, study=workspace.study.model_copy(update={"review": []}))
        study = read_records(unreviewed, records, graph)
        coverage = {
            key.cohort: write_test_split(
                study, graph, workspace.output / key.path, Artifact.split(results, key.cohort).folder
            )
            for key in {key.cohort: key for key in runs}.values()
        }
        remarks += [*unread_rows(study, graph), *_by_cohort(coverage)]
        if not (runs := [key for key in runs if coverage[key.cohort].queries]):
            nothing = (
                "Nothing can be scored: no patient has a fact of the models' targets after a first visit."
            )
            raise UserError(" ".join([nothing, *remarks]))
        for remark in remarks:
            log.warning("%s", remark)
        _rank(workspace, runs, results)
        write_evaluation(study, results, results, runs=runs)
        if to:
            shown = [key for key in runs if coverage[key.cohort].can_be_shown]
            _write_page(study, results, shown, remarks)
            folders = [(results / path).parent for path in (METRICS.path, PAGE)]
            summary = {name: counted._asdict() for name, counted in coverage.items()}
            publish(folders, to, _recipe(workspace, runs, graph), summary)
        return METRICS.read(results)


def _choose_runs(
    workspace: Workspace, model: str | None, cohort: str | int | None
) -> tuple[list[RunKey], list[str]]:
    """The runs that were asked for and serve new patients, with recurrence; and a remark on the others."""
    asked = sorted(card.key for card in trained_runs(workspace.study, workspace.output, model, cohort, None))
    runs = [key for key in asked if CATALOGUE[key.model].serves_new_patients]
    remarks = [
        f"{name} is not scored: it learns an embedding per patient, so it cannot serve new patients."
        for name in sorted({key.model for key in asked if key not in runs})
    ]
    if not runs:
        raise UserError(" ".join([*remarks, "Choose another --model."]))
    compared = {(key.cohort, key.setting) for key in runs}
    for card in trained_runs(workspace.study, workspace.output, None, cohort, None) if model else []:
        if card.key.model == YARDSTICK and (card.key.cohort, card.key.setting) in compared:
            runs.append(card.key)
    return sorted(set(runs)), remarks


def _by_cohort(coverage: dict[str, Coverage]) -> list[str]:
    """Each remark once, naming the cohorts if it does not hold for them all."""
    cohorts: dict[str, list[str]] = {}
    for name, counted in coverage.items():
        for remark in counted.remarks():
            cohorts.setdefault(remark, []).append(cohort_title(name))
    return [
        remark if len(titles) == len(coverage) else f"For the models of {listing(titles)}: {remark}"
        for remark, titles in cohorts.items()
    ]


def _rank(workspace: Workspace, runs: list[RunKey], results: Path) -> None:
    from ...model.frozen import write_frozen_ranks  # Only now, since these import torch.
    from ...model.run import serving_device

    device = serving_device(workspace.study.device)
    log.info("Scoring %s", count(len(runs), "run"))
    for key in runs:
        run, folder = workspace.output / key.path, results / key.path
        write_frozen_ranks(run, Artifact.split(results, key.cohort).folder, folder, device)
        add_training_results(run, folder)


def _write_page(study: Study, results: Path, runs: list[RunKey], remarks: list[str]) -> None:
    described = study.model_copy(update={"description": _DESCRIPTION})
    summary = write_evaluation_report(described, results, results, runs=runs, left_out=remarks)
    log.info("%s", summary["headline"])


def _recipe(workspace: Workspace, runs: list[RunKey], graph: Path) -> Recipe:
    """What the evaluation was made from. It holds the time, so it is never found up to date and skipped."""
    recipe = Recipe.of(
        "assets.commands.evaluate",
        inputs=[Artifact.run(workspace.output, key).verified_manifest() for key in runs],
        settings={"evaluated_at": datetime.now().astimezone().isoformat()},
    )
    read = Artifact.stage(graph, VISIT_RECORDS.name).verified_manifest().recipe.sources
    return recipe.model_copy(update={"sources": read})
