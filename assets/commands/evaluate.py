"""`evaluate`: an output folder's trained models, frozen, scored on other records."""

import logging
from datetime import date, datetime
from functools import partial
from pathlib import Path

import pyarrow as pa

from ...pipelines.formats import count, listing
from ...pipelines.read.sql.snapshot import keeping_snapshots
from ...pipelines.records import input_versions, source_files
from ...pipelines.reports.evaluation import PAGE, write_evaluation_report
from ...pipelines.results.destination import check_destination, publish
from ...pipelines.results.evaluation import write_evaluation
from ...pipelines.results.other_records import (
    Coverage,
    OtherRecords,
    add_training_results,
    unread_rows,
    write_test_split,
)
from ...pipelines.results.trained import require_current_graph, trained_runs
from ...schemas.errors import UserError
from ...schemas.language import gettext, gettext_noop, speaking
from ...schemas.messages import lazily, lazy_gettext, lazy_ngettext, paragraph
from ...schemas.store.artifact import Artifact
from ...schemas.store.files import private_scratch
from ...schemas.store.manifest import Recipe
from ...schemas.study.experiment import YARDSTICK
from ...schemas.study.input import Input
from ...schemas.study.models import is_pooled
from ...schemas.study.models.plugins import find_model
from ...schemas.tables.remarks import Remark
from ...schemas.tables.results import EVALUATION, METRICS
from ...schemas.tables.runs import RunCard, RunKey
from ...schemas.tables.splits import Cohort, base_name, cohort_title
from ..edition import Edition
from ..serving.reading import read_records
from ..workspace import Workspace

_FILES = [Path(path).name for path in (PAGE, *(table.path for table in EVALUATION))]
_ON_OTHER_RECORDS = gettext_noop(
    "The study's trained models, frozen, scored on other records. Here “test” means those records, in which "
    "every visit from a patient's second on is asked."
)
_ON_LATER_VISITS = gettext_noop(
    "The study's trained models, frozen, scored on its patients' later visits. Here “test” means the visits "
    "from {since} on, each asked from all the visits before it."
)
_OF_TRAINING = gettext_noop(
    "A cohort's name says what a model was trained on, and validation and training are the study's own."
)

log = logging.getLogger(__name__)


def evaluate(
    output: Path,
    records: Input | None = None,
    *,
    to: Path | None = None,
    model: str | None = None,
    cohort: str | int | None = None,
    since: date | None = None,
    release: str | None = None,
) -> pa.Table:
    """Score the trained models that serve new patients on `records`, and give the rows of metrics.parquet.

    With `since`, the patients are the study's own: they are joined to their history, and their visits from
    that day on are scored. With `to`, that folder gets the evaluation's tables and its page. What is left
    out is logged as warnings.
    """
    if not records and not since:
        raise UserError(
            lazy_gettext("Give --records, or --since to score the later visits that the folder holds.")
        )
    if to:
        to = to.expanduser().resolve()
        places = [place.resolve() for place in (output, records) if isinstance(place, Path)]
        check_destination(to, _FILES, outside=places)

    def work(edition: Edition) -> pa.Table:
        log.info("%s", edition.describe())
        runs, remarks = _choose_runs(edition.trained, model, cohort)
        with private_scratch() as graph, private_scratch() as results, keeping_snapshots(graph):
            other, on_records = _read(edition, records, since, runs, graph)
            runs, coverage = _score(edition.trained, other, runs, [*remarks, *on_records], results)
            if to:
                too_small = {base_name(key.cohort) for key in runs if not coverage[key.cohort].can_be_shown}
                shown = [key for key in runs if base_name(key.cohort) not in too_small]
                _write_page(edition, other, results, shown, [*remarks, *on_records, *_by_cohort(coverage)])
                folders = [(results / path).parent for path in (METRICS.path, PAGE)]
                summary = {name: counted._asdict() for name, counted in coverage.items()}
                publish(folders, to, _recipe(edition, runs, other, records), summary)
            return METRICS.read(results)

    return Edition.use(output, release, work)


def _read(
    edition: Edition, records: Input | None, since: date | None, runs: list[RunKey], scratch: Path
) -> tuple[OtherRecords, list[str]]:
    """Read the records, and remark on them. Without `since`, a code may be another hospital's."""
    if since:
        if not edition.history:
            raise UserError(
                lazy_gettext(
                    "--since needs the patients' history, which {output} does not hold.",
                    output=edition.current.output,
                )
            )
        require_current_graph(edition.trained.output, runs[0])
    reading = read_records(edition, records, scratch, alone=not since, are_ours=bool(since))
    if since:
        known = sum(reading.asked["is_known"].to_pylist())
        log.info("Known patients, joined to their history: %d of %d.", known, len(reading.asked))
    other = OtherRecords(reading.study, reading.graph, reading.asked, reading.withdrawn, since)
    return other, unread_rows(reading.study, reading.graph) if records else []


def _score(
    trained: Workspace, other: OtherRecords, runs: list[RunKey], remarks: list[str], results: Path
) -> tuple[list[RunKey], dict[str, Coverage]]:
    """Write the evaluation's tables. Gives the runs that had a query, and what each cohort's could use."""
    coverage = {
        cohort: write_test_split(other, trained.output, key, Artifact.split(results, cohort).folder)
        for cohort, key in _most_learned(runs).items()
    }
    remarks = [*remarks, *_by_cohort(coverage)]
    if not (runs := [key for key in runs if coverage[key.cohort].queries]):
        nothing = lazy_gettext(
            "Nothing can be scored: no patient has a fact of the models' targets at a visit that is asked."
        )
        raise UserError(paragraph(nothing, *remarks))
    for remark in remarks:
        log.warning("%s", remark)
    _rank(trained, runs, results)
    write_evaluation(other.study, results, results, runs=runs)
    return runs, coverage


def _most_learned(runs: list[RunKey]) -> dict[str, RunKey]:
    """For each cohort, a run that has seen all the visits that any of its runs has."""
    return {key.cohort: key for key in sorted(runs, key=lambda key: is_pooled(key.model))}


def _choose_runs(
    workspace: Workspace, model: str | None, cohort: str | int | None
) -> tuple[list[RunKey], list[str]]:
    """The runs that were asked for and serve new patients, with recurrence; and a remark on the others."""
    asked = sorted(card.key for card in trained_runs(workspace.study, workspace.output, model, cohort, None))
    runs = [key for key in asked if find_model(key.model).serves_new_patients]
    remarks: list[str] = []
    if bound := sorted({key.model for key in asked if key not in runs}):
        remarks.append(
            lazy_ngettext(
                "{models} is not scored: it serves only its own cohort, so it cannot serve new patients.",
                "{models} are not scored: they serve only their own cohort, and no new patients.",
                len(bound),
                models=lazily(partial(listing, bound)),
            )
        )
    # The other records are cut once for each cohort, and so for one set of targets.
    if narrower := [key for key in runs if _has_other_targets(workspace.output, key)]:
        runs = [key for key in runs if key not in narrower]
        remarks.append(
            lazy_gettext("With 'targets: all', the 'today' setting is not scored on other records.")
        )
    if not runs:
        raise UserError(paragraph(*remarks, lazy_gettext("Choose another --model.")))
    compared = {(key.cohort, key.setting) for key in runs}
    for card in trained_runs(workspace.study, workspace.output, None, cohort, None) if model else []:
        if card.key.model == YARDSTICK and (card.key.cohort, card.key.setting) in compared:
            runs.append(card.key)
    return sorted(set(runs)), remarks


def _has_other_targets(output: Path, key: RunKey) -> bool:
    return key.setting == "today" and bool(Cohort.read(Artifact.split(output, key.cohort).folder).today)


def _by_cohort(coverage: dict[str, Coverage]) -> list[str]:
    """Each remark once, naming the cohorts if it does not hold for them all."""
    cohorts: dict[str, list[str]] = {}
    for name, counted in coverage.items():
        for remark in counted.remarks():
            cohorts.setdefault(remark, []).append(cohort_title(name))
    return [
        remark
        if len(titles) == len(coverage)
        else lazy_gettext(
            "For the models of {cohorts}: {remark}", cohorts=lazily(partial(listing, titles)), remark=remark
        )
        for remark, titles in cohorts.items()
    ]


def _rank(workspace: Workspace, runs: list[RunKey], results: Path) -> None:
    from ...model.devices import serving_device  # Only now, since these import torch.
    from ...model.frozen import write_frozen_ranks

    device = serving_device(workspace.study.device)
    log.info("Scoring %s", count(len(runs), "run"))
    for key in runs:
        run, folder = workspace.output / key.path, results / key.path
        write_frozen_ranks(run, Artifact.split(results, key.cohort).folder, folder, device)
        add_training_results(run, folder)
        if unread := RunCard.read(folder).unread_facts:
            log.warning("%s: %s.", key, Remark.of("unread_facts", facts=unread))


def _write_page(
    edition: Edition, other: OtherRecords, results: Path, runs: list[RunKey], remarks: list[str]
) -> None:
    with speaking(edition.language):
        scored = gettext(_ON_LATER_VISITS, since=other.since) if other.since else gettext(_ON_OTHER_RECORDS)
        # Not `describe`, since the page is passed on and names nobody.
        models = (
            gettext("The models are those of release '{release}'.", release=edition.release)
            if edition.release
            else gettext("The models are the last trained ones, and no release.")
        )
        description = paragraph(scored, models, gettext(_OF_TRAINING))
        described = other.study.model_copy(update={"description": description})
        summary = write_evaluation_report(described, results, results, runs=runs, left_out=remarks)
    log.info("%s", summary["headline"])


def _recipe(edition: Edition, runs: list[RunKey], other: OtherRecords, records: Input | None) -> Recipe:
    """What the evaluation was made from. It holds the time, so it is never found up to date and skipped."""
    return Recipe.of(
        "assets.commands.evaluate",
        inputs=[Artifact.run(edition.trained.output, key).verified_manifest() for key in runs],
        sources=source_files(other.study) if records else (),
        settings={
            "evaluated_at": datetime.now().astimezone().isoformat(),
            "release": edition.release,
            "since": other.since.isoformat() if other.since else None,
            **(input_versions(other.study) if records else {}),
        },
    )
