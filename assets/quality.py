"""The quality report. The quarantine gate is one of its checks, so a run that is stopped still leaves it."""

import dagster as dg

from ..pipelines.reports.quality import PAGE
from ..schemas.tables.audit import CHECKS
from .console import say
from .metadata import code_version, columns_of, materialized
from .resources import StudyResource
from .workflows import audit


@dg.asset(
    group_name="graph",
    deps=["cgtkg_splits"],
    metadata=columns_of(CHECKS),
    code_version=code_version("pipelines.audit.stage", "pipelines.reports.quality"),
)
def quality_report(study: StudyResource) -> dg.MaterializeResult[None]:
    """One page of aggregates that says whether the cohorts can be trusted. A row of its table is a check."""
    produced = study.do(audit.report_quality)
    page = study.do(lambda workspace: workspace.output / PAGE)
    summary = produced.manifest.summary
    result = materialized(
        produced, summary=dg.MetadataValue.md(str(summary["markdown"])), report=dg.MetadataValue.path(page)
    )
    say(f"{summary['verdict']}\nRead {page}")
    return result
