"""From the study's models, settings and seeds to finished runs."""

from collections.abc import Callable
from pathlib import Path

from ...model.job import Job
from ...schemas.store.artifact import Artifact
from ...schemas.store.files import atomic_write
from ...schemas.store.manifest import Summary
from ...schemas.study.models import CATALOGUE
from ...schemas.study.models.entry import Family
from ...schemas.study.study import Study
from ...schemas.tables.plan import Plan
from ...schemas.tables.runs import RunCard, RunKey
from ...schemas.tables.splits import Cohort
from .executor import run_jobs
from .workspace import Workspace

_FAILURE_NOTE = "failed.txt"


def write_plans(workspace: Workspace) -> None:
    """Put beside each split what is to be trained on it, for a host that has only that folder."""
    keys = {"models", "seeds", "seeds_by_model", "settings", "training"}
    settings = workspace.study.model_dump(mode="json", include=keys)
    workspace.run_stage("plans", _write_plans, after=workspace.splits(), settings=settings)


def _write_plans(study: Study, output: Path, staging: Path) -> Summary:
    for cohort in study.cohorts:
        split = Artifact.split(output, cohort)
        Plan.of(study, Cohort.read(split.folder)).write(staging / split.name)
    return {}


def planned_jobs(workspace: Workspace) -> dict[Job, bool]:
    """Every job of the study, and whether its result stands for today's split, settings and code."""
    study = workspace.study
    jobs = {}
    for split in workspace.splits():
        manifest = split.verified_manifest()
        for run in Plan.of(study, Cohort.read(split.folder)).runs:
            job = Job(run, split, workspace.output, study.device, study.threads)
            jobs[job] = job.artifact.current(job.recipe(manifest)) is not None
    return jobs


def train_family(workspace: Workspace, family: Family, say: Callable[[str], None]) -> list[RunKey]:
    """Train what is not yet done, and give the runs that stand. One run's failure does not stop the rest."""
    jobs = {
        job: done
        for job, done in planned_jobs(workspace).items()
        if CATALOGUE[job.key.model].family == family
    }
    waiting = [job for job, done in jobs.items() if not done]
    if jobs:
        say(f"{family}_models: runs to train {len(waiting)}, up to date {len(jobs) - len(waiting)}")
    for number, (job, failure) in enumerate(run_jobs(waiting, workspace.study.scheduler), start=1):
        jobs[job] = not failure
        note = job.artifact.folder / _FAILURE_NOTE
        if failure:
            with atomic_write(note) as draft:
                draft.write_text(failure, encoding="utf-8")
            say(f"  [{number}/{len(waiting)}] {job.key} failed: {failure}")
        else:
            note.unlink(missing_ok=True)
            card = RunCard.read(job.artifact.folder)
            say(
                f"  [{number}/{len(waiting)}] {job.key}: validation MRR {100 * card.valid_mrr:.1f}, "
                f"{card.training_seconds + card.ranking_seconds:.0f} s"
                + (f"; {card.remark}" if card.remark else "")
            )
    return [job.key for job, done in jobs.items() if done]


def finished_runs(workspace: Workspace) -> list[RunKey]:
    """The study's runs that were trained on the splits as they now are, by this release or an earlier one."""
    runs = []
    for split in workspace.splits():
        current = {split.name: split.verified_manifest().content_hash}
        for key in workspace.study.run_keys(Cohort.read(split.folder).name):
            manifest = Artifact.run(workspace.output, key).manifest()
            if manifest and manifest.recipe.inputs == current:
                runs.append(key)
    return runs


def left_out(workspace: Workspace) -> list[str]:
    """Sentences on what the study names and its cohorts cannot give."""
    plans = [Plan.of(workspace.study, Cohort.read(split.folder)) for split in workspace.splits()]
    return [sentence for plan in plans for sentence in plan.left_out]


def why_unfinished(job: Job) -> str:
    note = job.artifact.folder / _FAILURE_NOTE
    if note.is_file():
        return f"{job.key} failed: {note.read_text(encoding='utf-8')}."
    return f"{job.key} is not yet trained on the current split, settings and code."
