"""The evaluation and the reports.

Each lists `cgtkg_splits` as a direct dependency, since on the command line `cgtkg_splits+` reaches one layer.
"""

import dagster as dg

from ..pipelines.reports.evaluation import PAGE
from ..schemas.tables.results import METRICS
from .console import say
from .metadata import code_version, columns_of, materialized
from .models import MODEL_ASSETS
from .resources import StudyResource
from .workflows import publish
from .workflows.experiment import left_out


@dg.asset(
    group_name="results",
    deps=["cgtkg_splits", *MODEL_ASSETS],
    metadata=columns_of(METRICS),
    code_version=code_version("pipelines.results.evaluation"),
)
def evaluation(study: StudyResource) -> dg.MaterializeResult[None]:
    """Test scores from the one evaluator. A row is a cohort, model, setting, seed and relation."""
    return materialized(study.do(publish.evaluate))


@dg.asset(
    group_name="results",
    deps=["cgtkg_splits", evaluation],
    metadata=columns_of(METRICS.moved_to(PAGE)),
    code_version=code_version("pipelines.reports.evaluation"),
)
def evaluation_report(study: StudyResource) -> dg.MaterializeResult[None]:
    """One self-contained page that says which model is best. It holds aggregates only."""
    produced = study.do(publish.report_evaluation)
    page = study.do(lambda workspace: workspace.output / PAGE)
    summary = produced.manifest.summary
    result = materialized(
        produced,
        runs=len(study.do(publish.current_runs)),
        finding=str(summary["finding"]),
        scores=dg.MetadataValue.md(str(summary["markdown"])),
        report=dg.MetadataValue.path(page),
    )
    for sentence in study.do(left_out):
        say(sentence)
    say(f"{summary['finding']}\nRead {page}")
    return result


@dg.asset_check(asset=evaluation_report, blocking=True)
def every_run_finished(study: StudyResource) -> dg.AssetCheckResult:
    """No run that the study names is missing from the report."""
    unfinished = study.do(publish.unfinished_runs)
    for sentence in unfinished:
        say(f"Error: {sentence}")
    return dg.AssetCheckResult(passed=not unfinished, metadata={"unfinished": unfinished})
