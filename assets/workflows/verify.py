"""Every output, held against its lineage and against the study as it stands today."""

from pathlib import Path

from ...schemas.errors import UserError
from ...schemas.store.artifact import Artifact
from ...schemas.store.lineage import find_artifacts, find_faults
from .build import source_files
from .workspace import Workspace


def verify(output: Path) -> dict[str, list[str]]:
    """What is altered or stale, for each part of the output; an empty list means that it is sound."""
    built = Workspace.remembered(output)
    try:
        outdated = _outdated_by(Workspace.open(None, None, output))
    except UserError as error:
        outdated = {"visit_records": f"cannot be compared with its study: {error}"}
    return find_faults(built.output, outdated)


def _outdated_by(today: Workspace) -> dict[str, str]:
    study = today.study
    keys = study.model_dump(mode="json")
    wanted = {
        Artifact.run(today.output, key).name: {
            "hyperparameters": study.hyperparameters(key.model).model_dump(mode="json")
        }
        for cohort in study.cohorts
        for key in study.run_keys(cohort)
    }
    outdated = {}
    for artifact in find_artifacts(today.output):
        if manifest := artifact.manifest():
            now = keys | wanted.get(artifact.name, {})
            if changed := [
                key for key, then in manifest.recipe.settings.items() if now.get(key, then) != then
            ]:
                outdated[artifact.name] = f"stale: the study's {', '.join(changed)} changed"
    read = today.stage("visit_records").manifest()
    if read and set(map(str, source_files(study))) - set(read.recipe.sources):
        outdated[read.name] = "stale: the input has new files"
    return outdated
