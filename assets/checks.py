"""Dagster's asset checks, derived from the checks that the pipeline defines."""

from collections.abc import Callable, Iterator, Sequence

import dagster as dg

from ..pipelines.audit.catalogue import RECORD_CHECKS
from ..pipelines.audit.check import CHECKS, Check, Outcome, read_outcomes
from ..pipelines.audit.structure import GRAPH_CHECKS, GRAPH_OUTCOMES, SPLIT_CHECKS, SPLIT_OUTCOMES
from ..schemas.store.artifact import Produced
from ..schemas.tables import Table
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
        found = {outcome.check: outcome for outcome in study.do(lambda at: read_outcomes(table, at.output))}
        selected = {key.name for key in context.selected_asset_check_keys}
        yield from (_result(asset, check, found[check.name]) for check in checks if check.name in selected)

    return report


def _result(asset: str, check: Check, outcome: Outcome) -> dg.AssetCheckResult:
    if outcome.status == "fail":
        scope = f" in '{outcome.scope}'" if outcome.scope else ""
        extent = f"{outcome.failed:,} of {outcome.total:,}{scope}"
        say(f"Error: check {check.name} fails for {extent}. {check.remedy}")
    counts = outcome._asdict()
    return dg.AssetCheckResult(
        asset_key=asset,
        check_name=counts.pop("check"),
        passed=counts.pop("status") == "pass",
        severity=dg.AssetCheckSeverity.ERROR if check.blocking else dg.AssetCheckSeverity.WARN,
        metadata={name: value for name, value in counts.items() if value is not None}
        | {"remedy": check.remedy},
    )


graph_checks = _asset_checks("quadruples", GRAPH_CHECKS, GRAPH_OUTCOMES, build.check_graph)
split_checks = _asset_checks("cgtkg_splits", SPLIT_CHECKS, SPLIT_OUTCOMES, build.check_splits)
quality_checks = _asset_checks("quality_report", RECORD_CHECKS, CHECKS, audit.audit)
