"""Dagster's asset checks, derived from the checks that the pipeline defines."""

from collections.abc import Callable, Iterator, Sequence

import dagster as dg

from ..pipelines.audit.catalogue import RECORD_CHECKS
from ..pipelines.audit.check import Check, CheckResult, read_results
from ..pipelines.audit.structure import GRAPH_CHECKS, SPLIT_CHECKS
from ..schemas.store.artifact import Produced
from ..schemas.tables.audit import CHECKS, GRAPH_CHECK_RESULTS, SPLIT_CHECK_RESULTS
from ..schemas.tables.table import Table
from .console import say
from .resources import StudyResource
from .workflows import audit, build
from .workflows.workspace import Workspace


def _asset_checks(
    asset: str, checks: Sequence[Check], table: Table, run: Callable[[Workspace], Produced]
) -> dg.AssetChecksDefinition:
    specs = [
        dg.AssetCheckSpec(check.name, asset=asset, description=check.description, blocking=check.blocking)
        for check in checks
    ]

    @dg.multi_asset_check(name=f"{asset}_checks", specs=specs, can_subset=True)
    def report(context: dg.AssetCheckExecutionContext, study: StudyResource) -> Iterator[dg.AssetCheckResult]:
        study.do(run)
        found = {result.check: result for result in study.do(lambda at: read_results(table, at.output))}
        selected = {key.name for key in context.selected_asset_check_keys}
        yield from (_result(asset, check, found[check.name]) for check in checks if check.name in selected)

    return report


def _result(asset: str, check: Check, result: CheckResult) -> dg.AssetCheckResult:
    if result.status == "fail":
        scope = f" in '{result.scope}'" if result.scope else ""
        extent = f"{result.failed:,} of {result.total:,}{scope}"
        say(f"Error: check {check.name} fails for {extent}. {check.remedy}")
    counts = result._asdict()
    return dg.AssetCheckResult(
        asset_key=asset,
        check_name=counts.pop("check"),
        passed=counts.pop("status") == "pass",
        severity=dg.AssetCheckSeverity.ERROR if check.blocking else dg.AssetCheckSeverity.WARN,
        metadata={name: value for name, value in counts.items() if value is not None}
        | {"remedy": check.remedy},
    )


graph_checks = _asset_checks("quadruples", GRAPH_CHECKS, GRAPH_CHECK_RESULTS, build.check_graph)
split_checks = _asset_checks("cgtkg_splits", SPLIT_CHECKS, SPLIT_CHECK_RESULTS, build.check_splits)
quality_checks = _asset_checks("quality_report", RECORD_CHECKS, CHECKS, audit.audit)
