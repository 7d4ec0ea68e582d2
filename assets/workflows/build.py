"""The stages from records to splits: what each reads, and so when it has to be done again."""

import tempfile
from functools import partial
from pathlib import Path

from ...pipelines import benchmark, graph, records, splits
from ...pipelines.audit.structure import write_graph_checks, write_split_checks
from ...pipelines.demo import write_export
from ...schemas.store.artifact import Artifact, Produced
from ...schemas.store.lineage import find_artifacts
from ...schemas.study.cohorts import CohortDesign
from ...schemas.study.sources import RecordMapping
from ...schemas.study.study import Study
from .experiment import write_plans
from .workspace import Workspace, demo_export

GRAPH_STAGES = ("entities", "relations", "quadruples")


def source_files(study: Study) -> list[Path]:
    return benchmark.source_files(study) if study.benchmark else records.source_files(study)


def build_records(workspace: Workspace) -> Produced:
    study = workspace.study
    _simulate_on_first_use(workspace)
    reader = benchmark if study.benchmark else records
    produced = workspace.produce(
        workspace.stage("visit_records"),
        partial(reader.write_records, study),
        sources=source_files(study),
        settings=study.part(RecordMapping),
    )
    workspace.remember()
    return produced


def build_entities(workspace: Workspace) -> Produced:
    builder = benchmark if workspace.study.benchmark else graph
    return workspace.run_stage("entities", builder.write_entities, after=["visit_records"])


def build_relations(workspace: Workspace) -> Produced:
    builder = benchmark if workspace.study.benchmark else graph
    return workspace.run_stage("relations", builder.write_relations, after=["visit_records"])


def build_quadruples(workspace: Workspace) -> Produced:
    builder = benchmark if workspace.study.benchmark else graph
    after = ["visit_records", "entities", "relations"]
    return workspace.run_stage("quadruples", builder.write_quadruples, after=after)


def check_graph(workspace: Workspace) -> Produced:
    return workspace.run_stage("graph_checks", write_graph_checks, after=GRAPH_STAGES)


def build_splits(workspace: Workspace) -> list[Produced]:
    study = workspace.study
    cutter = benchmark if study.benchmark else splits
    # The list of cohorts is left out, so that adding one leaves the others as they are.
    design = {key: value for key, value in study.part(CohortDesign).items() if key != "cohorts"}
    produced = [
        workspace.produce(
            Artifact.split(workspace.output, cohort),
            partial(cutter.write_split, study, cohort, workspace.output),
            inputs=map(
                workspace.stage, ("visit_records", *GRAPH_STAGES) if study.benchmark else GRAPH_STAGES
            ),
            settings=design,
        )
        for cohort in study.cohorts
    ]
    write_plans(workspace)
    _remove_what_the_splits_outdate(
        workspace, {manifest.name: manifest.content_hash for manifest, _ in produced}
    )
    return produced


def _remove_what_the_splits_outdate(workspace: Workspace, splits: dict[str, str]) -> None:
    """Dropped cohorts, and scores of earlier splits, which would be passed on as if they were new."""
    for artifact in find_artifacts(workspace.output):
        if artifact.name.startswith("splits/") and artifact.name not in splits:
            artifact.remove()
    for scores in map(workspace.stage, ("evaluation", "evaluation_report")):
        inputs = manifest.recipe.inputs if (manifest := scores.manifest()) else {}
        if any(splits.get(name) != version for name, version in inputs.items() if name.startswith("splits/")):
            scores.remove()


def check_splits(workspace: Workspace) -> Produced:
    return workspace.run_stage("split_checks", write_split_checks, after=workspace.splits())


def build_graph(study: Study, folder: Path) -> None:
    """Records to graph in one go, in a private folder."""
    workspace = Workspace(study, folder)
    for build in (build_records, build_entities, build_relations, build_quadruples):
        build(workspace)


def _simulate_on_first_use(workspace: Workspace) -> None:
    """From then on the export is the user's, to edit like any other."""
    export, scale = demo_export(workspace.study, workspace.output), workspace.study.demo_scale
    if scale and workspace.study.input == export and not export.exists():
        with tempfile.TemporaryDirectory(prefix=".writing-", dir=workspace.output) as scratch:
            draft = Path(scratch) / export.name
            draft.mkdir(mode=0o700)
            write_export(draft, scale)
            for file in draft.iterdir():
                file.chmod(0o600)
            draft.rename(export)
