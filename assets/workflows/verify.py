"""Every output, held against its lineage and against the study as it stands today."""

from pathlib import Path
from typing import NamedTuple

from pydantic import JsonValue

from ...schemas.errors import UserError
from ...schemas.store.artifact import Artifact
from ...schemas.store.lineage import STALE, find_artifacts, find_faults
from ...schemas.tables.plan import Plan
from ...schemas.tables.splits import Cohort
from .build import source_files
from .workspace import Workspace


class Verdict(NamedTuple):
    faults: dict[str, list[str]]
    """For each part of the output, what is altered or stale. An empty list means that it is sound."""
    left_over: list[str]
    """Stale models that the study no longer wants. No run would mend them, so they are no fault."""


def verify(output: Path) -> Verdict:
    built = Workspace.remembered(output)
    try:
        today = Workspace.open(None, None, output)
        wanted = _wanted_runs(today)
        faults = find_faults(built.output, _outdated_by(today, wanted))
    except UserError as error:
        outdated = {"visit_records": f"cannot be compared with its study: {error}"}
        return Verdict(find_faults(built.output, outdated), [])
    left_over = [
        name
        for name, reasons in faults.items()
        if name.startswith("models/") and name not in wanted
        if reasons and all(reason.startswith(STALE) for reason in reasons)
    ]
    return Verdict({name: reasons for name, reasons in faults.items() if name not in left_over}, left_over)


def _wanted_runs(today: Workspace) -> dict[str, dict[str, JsonValue]]:
    """The settings that each should have been trained with, by its folder."""
    wanted: dict[str, dict[str, JsonValue]] = {scores.key.path: {} for scores in today.study.external_scores}
    for cohort, split in zip(today.study.cohorts, today.splits(), strict=True):
        if (manifest := split.manifest()) and not split.altered_files(manifest):
            runs = Plan.of(today.study, Cohort.read(split.folder)).runs
            wanted |= {run.key.path: {"hyperparameters": run.hyperparameters} for run in runs}
        else:
            wanted |= {key.path: {} for key in today.study.run_keys(cohort)}
    return wanted


def _outdated_by(today: Workspace, wanted: dict[str, dict[str, JsonValue]]) -> dict[str, str]:
    keys = today.study.model_dump(mode="json")
    outdated = {}
    for artifact in find_artifacts(today.output):
        if changed := _changed_settings(artifact, keys | wanted.get(artifact.name, {})):
            outdated[artifact.name] = f"{STALE}the study's {', '.join(changed)} changed"
    read = today.stage("visit_records").manifest()
    if read and set(map(str, source_files(today.study))) - set(read.recipe.sources):
        outdated[read.name] = f"{STALE}the input has new files"
    return outdated


def _changed_settings(artifact: Artifact, now: dict[str, JsonValue]) -> list[str]:
    then = manifest.recipe.settings if (manifest := artifact.manifest()) else {}
    return [key for key in then if key in now and now[key] != then[key]]
