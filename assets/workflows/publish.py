"""The stages that end in something to read or hand on: evaluation, reports and exports."""

from functools import partial

from ...pipelines.export.meds import write_meds_export
from ...pipelines.export.text import write_text_export
from ...pipelines.reports.evaluation import write_evaluation_report
from ...pipelines.results.evaluation import write_evaluation
from ...schemas.store.artifact import Artifact, Produced
from ...schemas.tables.runs import RunKey
from ...schemas.tables.splits import Cohort
from .build import GRAPH_STAGES
from .experiment import left_out, planned_jobs, why_unfinished
from .external import rank_external_scores
from .workspace import Workspace


def export(workspace: Workspace) -> list[Produced]:
    """The exports that the study asks for. Any other would go stale, so it is removed."""
    study = workspace.study
    ways_out = {
        "text": partial(workspace.run_stage, write=write_text_export, after=workspace.splits()),
        "meds": partial(
            workspace.run_stage,
            write=write_meds_export,
            after=GRAPH_STAGES,
            settings={"name": study.name, "split_seed": study.split_seed},
        ),
    }
    for unwanted in ways_out.keys() - set(study.exports):
        workspace.stage(f"{unwanted}_export").remove()
    return [ways_out[kind](f"{kind}_export") for kind in study.exports]


def evaluate(workspace: Workspace) -> Produced:
    runs = current_runs(workspace)
    return workspace.produce(
        workspace.stage("evaluation"),
        partial(write_evaluation, workspace.study, workspace.output, runs),
        inputs=_splits_and_runs(workspace, runs),
    )


def report_evaluation(workspace: Workspace) -> Produced:
    runs = current_runs(workspace)
    # Materialised alone, the report would otherwise pair today's runs with yesterday's metrics.
    evaluate(workspace)
    remarks = [*unfinished_runs(workspace), *left_out(workspace)]
    return workspace.produce(
        workspace.stage("evaluation_report"),
        partial(write_evaluation_report, workspace.study, workspace.output, runs, remarks),
        inputs=[workspace.stage("evaluation"), *_splits_and_runs(workspace, runs)],
        settings=workspace.study.heading() | {"left_out": list(remarks)},
    )


def unfinished_runs(workspace: Workspace) -> list[str]:
    return [why_unfinished(job) for job, done in planned_jobs(workspace).items() if not done]


def current_runs(workspace: Workspace) -> list[RunKey]:
    """Those of today's splits, settings and code, on a cohort that is large enough to score."""
    jobs = [job for job, done in planned_jobs(workspace).items() if done]
    trained = [job.key for job in jobs if not Cohort.read(job.split.folder).not_scored_because]
    return trained + rank_external_scores(workspace.study, workspace.output)


def _splits_and_runs(workspace: Workspace, runs: list[RunKey]) -> list[Artifact]:
    return [*workspace.splits(), *(Artifact.run(workspace.output, key) for key in runs)]
