"""Scores from outside, ranked into model folders that the evaluation reads like any other."""

from pathlib import Path

from ...pipelines.export.snapshot_programs import doubt_about, is_in_doubt, require_scoring_folder
from ...pipelines.results.score_files import read_scores
from ...schemas.errors import UserError
from ...schemas.store.artifact import Artifact
from ...schemas.store.hashes import hash_json
from ...schemas.store.manifest import Summary
from ...schemas.study.external_scores import ScoreFile
from ...schemas.study.study import Study
from ...schemas.tables.runs import RunKey
from ...schemas.tables.splits import SPLIT_ENTITIES, SPLIT_FACTS, SPLIT_RELATIONS, Cohort, cohort_title
from .stage import Planner, Task

_EXPORTED = (SPLIT_ENTITIES, SPLIT_RELATIONS, *SPLIT_FACTS.values())


def plan_files(planner: Planner) -> list[Task]:
    return [_task(planner, entry) for entry in planner.study.external_scores]


def runs_in_doubt(study: Study) -> list[RunKey]:
    return [entry.key for entry in study.external_scores if is_in_doubt(entry)]


def _task(planner: Planner, entry: ScoreFile) -> Task:
    about, title = f"'external_scores' of {entry.model}", cohort_title(entry.cohort)
    if not entry.file.is_file():
        raise UserError(f"{about}: there is no file {entry.file}. Correct the path, or remove the entry.")
    if entry.cohort not in planner.study.cohorts:
        raise UserError(f"{about}: the study has no {title}. Add it to 'cohorts'.")
    split = Artifact.split(planner.output, entry.cohort)
    if reason := Cohort.read(split.folder).not_trained_because:
        raise UserError(f"{about}: {title} is not scored, as {reason}. Remove the entry.")
    require_scoring_folder(entry)
    planner, run = planner.reading(split.name), Artifact.run(planner.output, entry.key)
    export = hash_json([planner.inputs[0].files[table.path] for table in _EXPORTED])
    task = planner.task(
        run, sources=[entry.file], depends_on=entry.key._asdict() | {"scored_on": export}, entry=entry
    )

    # New records renumber the export, so the same file would then score other entities, unnoticed.
    if earlier := run.manifest():
        is_same_file = [*earlier.recipe.sources.values()] == [*task.recipe.sources.values()]
        if is_same_file and earlier.recipe.settings.get("scored_on") != export:
            raise UserError(
                f"{entry.file.name} was scored on an earlier export of {title}, whose facts or ids have "
                "since changed. Score the new export, or remove the entry from 'external_scores'. "
                f"If the scores truly came out the same, delete {run.name}."
            )
    return task


def write_external_ranks(study: Study, output: Path, staging: Path, *, entry: ScoreFile) -> Summary:
    split = Artifact.split(output, entry.cohort).folder
    scores = read_scores(study, entry.file, split, staging, entry.setting)

    from ...model.external_scorer import write_ranks  # Only now, since it imports torch.

    write_ranks(split, staging, entry.setting, scores.rows, scores.covered)
    return {
        "scores": len(scores.rows),
        "ignored": scores.ignored,
        "covered": list(scores.covered),
        "remark": doubt_about(entry.key) if is_in_doubt(entry) else "",
    }
