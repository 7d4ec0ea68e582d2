"""Training a family's runs: here, one after another, or on the workers of a Dask scheduler."""

import logging
from collections.abc import Iterator, Sequence

from ...model.job import Job, attempt
from ...schemas.errors import UserError
from ...schemas.store.artifact import Artifact
from ...schemas.store.manifest import Manifest
from ...schemas.study.models import CATALOGUE
from ...schemas.study.models.entry import Family
from ...schemas.study.study import Study
from ...schemas.tables.plan import Plan
from ...schemas.tables.runs import RunCard
from ...schemas.tables.splits import Cohort
from .stage import Details, Planner

_CONNECT_SECONDS = 20

log = logging.getLogger(__name__)


def plan_jobs(planner: Planner, family: Family) -> list[Job]:
    study, output = planner.study, planner.output
    return [
        Job(run, Artifact.split(output, cohort.name), output, study.device, study.threads)
        for cohort in planner.cohorts()
        for run in Plan.of(study, cohort).runs
        if CATALOGUE[run.key.model].family == family
    ]


def run_details(run: Artifact, manifest: Manifest) -> Details:
    card = RunCard.read(run.folder)
    (split_version,) = manifest.recipe.inputs.values()
    return {
        "epochs": card.epochs,
        "validation MRR": _validation_mrr(run),
        "split version": split_version[:8],
        "remark": str(card.remark or ""),
    }


def _validation_mrr(run: Artifact) -> str:
    """The score in points, unless it is that of too few patients to be shown."""
    is_scored = not Cohort.read(run.folder).not_scored_because
    return f"{100 * RunCard.read(run.folder).valid_mrr:.1f}" if is_scored else "withheld"


def train(study: Study, jobs: Sequence[Job]) -> None:
    """Train each run. One that fails keeps a note of why, and does not stop the rest."""
    attempts = (
        _on_workers(jobs, study.scheduler) if study.scheduler else ((job, attempt(job)) for job in jobs)
    )
    for number, (job, failure) in enumerate(attempts, start=1):
        progress = f"  [{number}/{len(jobs)}] {job.key}"
        if failure:
            job.note_failure(failure)
            log.warning("%s failed: %s", progress, failure)
        else:
            card = RunCard.read(job.artifact.folder)
            seconds = card.training_seconds + card.ranking_seconds
            remark = f"; {card.remark}" if card.remark else ""
            log.info(
                "%s: validation MRR %s, %.0f s%s", progress, _validation_mrr(job.artifact), seconds, remark
            )


def _on_workers(jobs: Sequence[Job], scheduler: str) -> Iterator[tuple[Job, str | None]]:
    """Give each job with the cause of its failure, if any, as soon as it ends."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise UserError(
            "'scheduler' needs Dask. Install cgtkg with its extra: pip install '.[dask]'."
        ) from None
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
        client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError):
        raise UserError(
            f"No Dask scheduler with a worker answers at {scheduler}. Start them first."
        ) from None
    with client:
        # The scheduler hands a lost worker's job to another, which resumes from the checkpoint.
        futures = {client.submit(attempt, job, pure=False): job for job in jobs}
        for future in as_completed(futures, loop=client.loop):
            job = futures[future]
            try:
                failure = future.result()
            except KilledWorker:
                failure = "every worker that took it up died"
            if not failure and not job.artifact.current(job.recipe):
                failure = "its worker runs another version of cgtkg, or does not share the output folder"
            yield job, failure
