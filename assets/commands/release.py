"""`release`: signing off an output folder's results, as a copy that is never changed."""

import getpass
from datetime import datetime
from pathlib import Path

from ...pipelines.builds import latest_build
from ...pipelines.records.withdrawn import withdrawal_files
from ...pipelines.review.keeping import decision_settings
from ...schemas.errors import UserError
from ...schemas.messages import clauses, lazy_gettext, paragraph
from ...schemas.store.artifact import Artifact
from ...schemas.store.files import atomic_folder, copy_file
from ...schemas.store.folder import lock_output, mark_as_output, require_output
from ...schemas.store.lineage import LINEAGE, find_faults
from ...schemas.store.manifest import Recipe
from ...schemas.store.memory import Memory
from ...schemas.store.parts import BESIDE_GRAPH, Parts, carry, intact, run_names, whole_graph
from ...schemas.store.release import LAST_TRAINED, Release, ReleaseCard, new_release_folder, seal
from ...schemas.tables.audit import CHECKS
from ..stages import declared
from ..stages.runner import Runner
from ..stages.stage import Stage
from ..workspace import Workspace

_BUILT = (declared.SPLITS, declared.PLANS, declared.QUALITY_REPORT)
_TRAINED = (
    *declared.MODELS,
    declared.EXTERNAL_RANKS,
    declared.EVALUATION,
    declared.INTERPRETATION,
    declared.EVALUATION_REPORT,
)
_LONGEST_SIGNER = 100


def sign_off(output: Path, name: str, signed_by: str | None = None, *, as_built: bool = False) -> Release:
    """Freeze the graph, terms, splits, models, reports and lineage. A folder without models gives none.

    With `as_built`, the records may have moved on since the build, as those of a live database always have.
    """
    require_output(output)
    signer = _signer(signed_by)
    with lock_output(output):
        folder = new_release_folder(output, name)
        runner = _runner(output)
        if as_built:
            _let_records_move_on(runner)
        parts = _sound_parts(runner)
        (records,) = runner.status(declared.VISIT_RECORDS).current.values()
        memory = Memory.of(runner.workspace.request, runner.workspace.study, output)
        card = ReleaseCard(
            name=name,
            signed_by=signer,
            signed_at=datetime.now().astimezone(),
            study=memory.study.name,
            build=latest_build(output),
            built_at=records.written_at,
            patients=records.summary.get("patients", 0),
            runs=sorted(run_names(parts)),
        )
        with atomic_folder(folder) as draft:
            # Copies, and not hard links: a file that someone edits in place must not change the release.
            carry(parts, output, draft, copy_file)
            for file in (LINEAGE, CHECKS.path):
                copy_file(output / file, draft / file)
            memory.freeze(draft)
            mark_as_output(draft)
            seal(draft, card)
    return Release(folder, card)


def _signer(given: str | None) -> str:
    try:
        name = (getpass.getuser() if given is None else given).strip()
    except (KeyError, OSError):  # A container's user may have no name.
        name = ""
    if not (name and name.isprintable() and len(name) <= _LONGEST_SIGNER):
        raise UserError(
            lazy_gettext(
                "Say who signs it off with --by: one line of up to {longest_signer} characters.",
                longest_signer=_LONGEST_SIGNER,
            )
        )
    return name


def _runner(output: Path) -> Runner:
    Workspace.in_service(output)
    try:
        return Runner(Workspace.open(None, None, output))
    except UserError as error:
        raise UserError(
            lazy_gettext(
                "Nothing was released, since the outputs cannot be held against their study. {error}",
                error=error,
            )
        ) from None


def _let_records_move_on(runner: Runner) -> None:
    """Take the record tables as current if only the input has changed: no setting, decision or withdrawal."""
    study, output, stage = runner.workspace.study, runner.workspace.output, declared.VISIT_RECORDS
    (task,) = runner.plan(stage)
    keys, lists = [*stage.settings, *decision_settings(study, output)], withdrawal_files(study)

    def beside_input(recipe: Recipe) -> Recipe:
        sources = {
            path: version
            for path, version in recipe.sources.items()
            if not (isinstance(study.input, Path) and Path(path).is_relative_to(study.input))
            or any(file.path == Path(path) for file in lists)
        }
        settings = {key: recipe.settings.get(key) for key in keys}
        return recipe.model_copy(update={"sources": sources, "settings": settings})

    for artifact, built in intact([task.artifact]).items():
        if changes := beside_input(task.recipe).changes_since(beside_input(built.recipe)):
            raise UserError(
                lazy_gettext(
                    "Nothing was released, since more than the records has changed: {reasons}. Run the "
                    "study again.",
                    reasons=clauses(*changes[:3]),
                )
            )
        runner.take_as_current(stage, {artifact: built})


def _sound_parts(runner: Runner) -> Parts:
    """All that goes into the release. Each must be what its stage would make today."""
    output = runner.workspace.output
    study = runner.workspace.study
    has_models = (output / LAST_TRAINED).exists() or any(
        Artifact.run(output, key).folder.exists() for cohort in study.splits for key in study.run_keys(cohort)
    )
    stages = (*_BUILT, *(_TRAINED if has_models else ()))
    needed = set(stages).union(*(stage.ancestors for stage in stages))
    for stage in declared.STAGES:
        if stage in needed or stage.name in BESIDE_GRAPH:
            _require_sound(runner, stage, "run" if has_models else "build")
    if find_faults(output, {})[LINEAGE]:
        raise UserError(
            lazy_gettext(
                "Nothing was released: {lineage} does not agree with the outputs. Build again.",
                lineage=LINEAGE,
            )
        )
    current = (runner.status(stage).current for stage in stages)
    return whole_graph(output) | {
        artifact: manifest for made in current for artifact, manifest in made.items()
    }


def _require_sound(runner: Runner, stage: Stage, job: str) -> None:
    if not (obstacle := runner.status(stage).obstacle):
        return
    if obstacle.has_failed:
        raise UserError(
            lazy_gettext(
                "Nothing was released, since {stage} has failed. {reasons}",
                stage=obstacle.stage.name,
                reasons=paragraph(*obstacle.reasons),
            )
        )
    as_built = lazy_gettext("If only the records have moved on, --as-built signs off the last build.")
    hint = as_built if obstacle.stage is declared.VISIT_RECORDS else ""
    raise UserError(
        paragraph(
            lazy_gettext(
                "Nothing was released, since {stage} is stale: {reasons}. Run `cgtkg {job}`, and read the "
                "reports before you sign them off.",
                stage=obstacle.stage.name,
                reasons=clauses(*obstacle.reasons[:3]),
                job=job,
            ),
            hint,
        )
    )
