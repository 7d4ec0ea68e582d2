"""Dagster's asset checks, derived from the checks that the pipeline defines."""

from collections.abc import Callable, Iterator, Sequence

import dagster as dg

from ..pipelines.audit.check import Check, read_outcomes
from ..pipelines.audit.structure import GRAPH_CHECKS, GRAPH_OUTCOMES, SPLIT_CHECKS, SPLIT_OUTCOMES
from ..schemas.store.artifact import Produced
from ..schemas.tables import Table
from .console import say
from .resources import StudyResource
from .workflows import build
from .workflows.workspace import Workspace


def _asset_checks(
    asset: str, checks: Sequence[Check], outcomes: Table, run: Callable[[Workspace], Produced]
) -> dg.AssetChecksDefinition:
    specs = [
        dg.AssetCheckSpec(check.name, asset=asset, description=check.description, blocking=check.blocking)
        for check in checks
    ]

    @dg.multi_asset_check(name=f"{asset}_checks", specs=specs, can_subset=True)
    def report(context: dg.AssetCheckExecutionContext, study: StudyResource) -> Iterator[dg.AssetCheckResult]:
        study.do(run)
        found = {
            outcome.check: outcome for outcome in study.do(lambda at: read_outcomes(outcomes, at.output))
        }
        selected = {key.name for key in context.selected_asset_check_keys}
        for check in checks:
            if check.name not in selected:
                continue
            _, status, failed, total = found[check.name]
            if status == "fail":
                say(f"Error: check {check.name} fails for {failed:,} of {total:,}. {check.remedy}")
            yield dg.AssetCheckResult(
                asset_key=asset,
                check_name=check.name,
                passed=status == "pass",
                severity=dg.AssetCheckSeverity.WARN if status == "warn" else dg.AssetCheckSeverity.ERROR,
                metadata={
                    "failed": failed,
                    "total": total,
                    "category": check.category,
                    "remedy": check.remedy,
                },
            )

    return report


graph_checks = _asset_checks("quadruples", GRAPH_CHECKS, GRAPH_OUTCOMES, build.check_graph)
split_checks = _asset_checks("cgtkg_splits", SPLIT_CHECKS, SPLIT_OUTCOMES, build.check_splits)
