"""Scores handed back from outside, ranked into model folders that the evaluation reads like any other."""

from functools import partial
from pathlib import Path

from ...pipelines.results.external import read_scores
from ...schemas.errors import UserError
from ...schemas.store.artifact import Artifact
from ...schemas.store.hashes import hash_file, hash_json
from ...schemas.store.manifest import Recipe, Summary
from ...schemas.study.external_scores import ScoreFile
from ...schemas.study.study import Study
from ...schemas.tables.runs import RunKey
from ...schemas.tables.splits import SPLIT_ENTITIES, SPLIT_FACTS, SPLIT_RELATIONS, Cohort, cohort_title

_EXPORTED = (SPLIT_ENTITIES, SPLIT_RELATIONS, *SPLIT_FACTS.values())


def rank_external_scores(study: Study, output: Path) -> list[RunKey]:
    """Rank each file that is not yet ranked on its cohort as it now is, and give the runs of all."""
    for entry in study.external_scores:
        split = _split_of(entry, study, output)
        cut, run = split.verified_manifest(), Artifact.run(output, entry.key)
        recipe = Recipe.of(
            "assets.workflows.external",
            inputs=[cut],
            sources={str(entry.file): hash_file(entry.file)},
            settings=entry.key._asdict()
            | {"scored_on": hash_json([cut.files[table.path] for table in _EXPORTED])},
        )
        _refuse_old_scores(entry, run, recipe)
        run.produce(recipe, partial(_write, study, entry, split.folder))
    return [entry.key for entry in study.external_scores]


def _split_of(entry: ScoreFile, study: Study, output: Path) -> Artifact:
    about = f"'external_scores' of {entry.model}"
    if not entry.file.is_file():
        raise UserError(f"{about}: there is no file {entry.file}. Correct the path, or remove the entry.")
    if entry.cohort not in study.cohorts:
        raise UserError(f"{about}: the study has no {cohort_title(entry.cohort)}. Add it to 'cohorts'.")
    split = Artifact.split(output, entry.cohort)
    split.verified_manifest()
    if reason := Cohort.read(split.folder).not_trained_because:
        raise UserError(
            f"{about}: {cohort_title(entry.cohort)} is not scored, as {reason}. Remove the entry."
        )
    return split


def _refuse_old_scores(entry: ScoreFile, run: Artifact, recipe: Recipe) -> None:
    """New records renumber the export, so the same file would then score other entities, unnoticed."""
    if earlier := run.manifest():
        is_same_file = [*earlier.recipe.sources.values()] == [*recipe.sources.values()]
        if is_same_file and earlier.recipe.settings.get("scored_on") != recipe.settings["scored_on"]:
            raise UserError(
                f"{entry.file.name} was scored on an earlier export of {cohort_title(entry.cohort)}, whose "
                "facts or ids have since changed. Score the new export, or remove the entry from "
                f"'external_scores'. If the scores truly came out the same, delete {run.name}."
            )


def _write(study: Study, entry: ScoreFile, split: Path, staging: Path) -> Summary:
    scores = read_scores(study, entry.file, split, staging)

    from ...model.external import write_ranks  # Only now, since it imports torch.

    write_ranks(split, staging, entry.setting, scores.rows, scores.covered)
    return {"scores": len(scores.rows), "ignored": scores.ignored, "covered": list(scores.covered)}
