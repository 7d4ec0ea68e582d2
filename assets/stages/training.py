"""Training a family's runs: here, one after another, or on the workers of a Dask scheduler."""

import logging
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import filterfalse

from ...model.job import Job, attempt
from ...model.plugin_job import PluginJob
from ...model.workers import attempt_on_workers
from ...schemas.store.artifact import Artifact
from ...schemas.store.manifest import Manifest
from ...schemas.study.models import CATALOGUE
from ...schemas.study.models.entry import Family
from ...schemas.study.study import Study
from ...schemas.tables.runs import RunCard
from ...schemas.tables.splits import Cohort
from .stage import Details, Planner

log = logging.getLogger(__name__)


def plan_jobs(planner: Planner, family: Family) -> list[Job]:
    study, output = planner.study, planner.output
    jobs = [
        Job(run, Artifact.split(output, name), output, study.device, study.threads)
        for name, plan in planner.plans().items()
        for run in plan.runs
    ]
    if family == "plugin":
        return [PluginJob.of(job) for job in jobs if job.key.model not in CATALOGUE]
    members = {name for name, entry in CATALOGUE.items() if entry.family == family}
    return [job for job in jobs if job.key.model in members]


def run_details(run: Artifact, manifest: Manifest) -> Details:
    card = RunCard.read(run.folder)
    split_version = next(iter(manifest.recipe.inputs.values()))
    return {
        "epochs": card.epochs,
        "validation MRR": _validation_mrr(run),
        "split version": split_version[:8],
        "remark": "; ".join(map(str, card.remarks)),
    }


def _validation_mrr(run: Artifact) -> str:
    """The score in points, unless it is that of too few patients to be shown."""
    is_scored = not Cohort.read(run.folder).not_scored_because
    return f"{100 * RunCard.read(run.folder).valid_mrr:.1f}" if is_scored else "withheld"


def train(study: Study, jobs: Sequence[Job]) -> None:
    """Train each run. One that fails keeps a note of why, and does not stop the rest."""
    with closing(_attempts(study, jobs)) as attempts:
        for number, (job, failure) in enumerate(attempts, start=1):
            _report(f"  [{number}/{len(jobs)}] {job.key}", job, failure)


def _report(progress: str, job: Job, failure: str | None) -> None:
    if failure:
        job.note_failure(failure)
        log.warning("%s failed: %s", progress, failure)
    else:
        card = RunCard.read(job.artifact.folder)
        seconds = card.ranking_seconds + (0 if job.training else card.training_seconds)
        remark = "".join(f"; {remark}" for remark in card.remarks)
        log.info("%s: validation MRR %s, %.0f s%s", progress, _validation_mrr(job.artifact), seconds, remark)


def _attempts(study: Study, jobs: Sequence[Job]) -> Generator[tuple[Job, str | None], None, None]:
    """Each job with the cause of its failure, if any. Those that score a pool's model wait for all others."""
    for wave in ([job for job in jobs if not job.training], [job for job in jobs if job.training]):
        here = wave
        if study.scheduler:
            here = list(filter(_is_local, wave))
            if away := list(filterfalse(_is_local, wave)):
                yield from _attempts_on_workers(away, study.scheduler)
        yield from ((job, attempt(job)) for job in here)


def _is_local(job: Job) -> bool:
    return isinstance(job, PluginJob) and job.is_local


def _attempts_on_workers(jobs: Sequence[Job], scheduler: str) -> Iterator[tuple[Job, str | None]]:
    with closing(attempt_on_workers(attempt, partial(next, iter(jobs), None), scheduler)) as attempts:
        for job, failure in attempts:
            if not failure and not job.is_current:
                failure = "its worker runs another version of cgtkg, or does not share the output folder"
            yield job, failure
