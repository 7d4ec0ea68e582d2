"""The stages that end in something to read or hand on: evaluation, reports and exports."""

from functools import partial

from ...pipelines.reports.evaluation import write_evaluation_report
from ...pipelines.results.evaluation import write_evaluation
from ...schemas.runs import RunKey
from ...schemas.store.artifact import Artifact, Produced
from .experiment import left_out, planned_jobs, why_unfinished
from .workspace import Workspace


def evaluate(workspace: Workspace) -> Produced:
    runs = _current_runs(workspace)
    return workspace.produce(
        workspace.stage("evaluation"),
        partial(write_evaluation, workspace.study, workspace.output, runs),
        inputs=_splits_and_runs(workspace, runs),
    )


def report_evaluation(workspace: Workspace) -> Produced:
    runs = _current_runs(workspace)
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


def _current_runs(workspace: Workspace) -> list[RunKey]:
    return [job.key for job, done in planned_jobs(workspace).items() if done]


def _splits_and_runs(workspace: Workspace, runs: list[RunKey]) -> list[Artifact]:
    return [*workspace.splits(), *(Artifact.run(workspace.output, key) for key in runs)]
