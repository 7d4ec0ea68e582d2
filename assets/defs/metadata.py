"""What the Dagster UI shows of a stage: its columns, counts, pages, learning curves and checks."""

import os
from pathlib import PurePosixPath
from typing import Any

import dagster as dg

from ...pipelines.audit.check import Check, CheckResult
from ...pipelines.reports.curves import learning_curves
from ...schemas.store.hashes import hash_json
from ..stages.runner import Status
from ..stages.stage import Stage
from ..workspace import Workspace

REPORTS_URL = "CGTKG_REPORTS_URL"
"""The variable in which `cgtkg ui` says where it serves the reports. No link is stored, as it changes."""
VERSION_LENGTH = 16
GROUP = "cgtkg"
"""One for all assets: the UI folds several groups, and a folded group looks green even when it is stale."""


def description(stage: Stage) -> str:
    link = _link(stage)
    return f"[Open the report]({link}). {stage.description}" if link else stage.description


def definition_metadata(stage: Stage) -> dict[str, Any]:
    metadata: dict[str, Any] = {"open": dg.MetadataValue.url(link)} if (link := _link(stage)) else {}
    if table := stage.table:
        columns = [dg.TableColumn(name, str(kind), meaning) for name, kind, meaning in table.columns]
        metadata |= {"dagster/column_schema": dg.TableSchema(columns), "file": table.path}
    return metadata


def _link(stage: Stage) -> str | None:
    served_at = os.environ.get(REPORTS_URL)
    return f"{served_at}/{PurePosixPath(stage.page).name}" if served_at and stage.page else None


def data_version(status: Status) -> dg.DataVersion:
    """A lone artifact's content hash, as the lineage has it; of several, a hash of theirs."""
    hashes = [manifest.content_hash for manifest in status.current.values()]
    return dg.DataVersion((hashes[0] if len(hashes) == 1 else hash_json(hashes))[:VERSION_LENGTH])


def materialization_metadata(stage: Stage, status: Status, workspace: Workspace) -> dict[str, Any]:
    state = "made" if status.made else "up to date" if status.current else "nothing to do in this study"
    metadata: dict[str, Any] = {**naming(workspace), "state": state, "outputs": len(status.current)}
    rows = []
    for artifact, manifest in status.current.items():
        details = stage.details(artifact, manifest)
        if artifact.name == stage.name:
            metadata |= details
        else:
            rows.append({"folder": artifact.name, **details, "version": manifest.content_hash[:8]})
        if stage.page:
            metadata["summary"] = dg.MetadataValue.md(str(manifest.summary["markdown"]))
            metadata["report"] = dg.MetadataValue.path(workspace.output / stage.page)
    if rows:
        columns = [dg.TableColumn(name, type(value).__name__) for name, value in rows[0].items()]
        metadata["parts"] = dg.MetadataValue.table(list(map(dg.TableRecord, rows)), dg.TableSchema(columns))
    if stage.run_tasks and (curves := learning_curves([run.folder for run in status.current])):
        metadata["learning curves"] = dg.MetadataValue.md(curves)
    if idle := [result.check for result in status.results if not result.total]:
        metadata["checks with nothing to look at"] = ", ".join(idle)
    return metadata


def check_result(check: Check, result: CheckResult, workspace: Workspace) -> dg.AssetCheckResult:
    listed = (
        check.listed_in and f"The sheet '{check.listed_in}' of the worklist that the quality report names"
    )
    return dg.AssetCheckResult(
        check_name=check.name,
        passed=result.status == "pass",
        severity=dg.AssetCheckSeverity.ERROR if check.blocking else dg.AssetCheckSeverity.WARN,
        metadata={
            **naming(workspace),
            **{name: value for name, value in result._asdict().items() if value is not None},
            "unit": check.unit,
            "listed in": listed or "Nowhere: they are only counted",
            "remedy": check.remedy,
        },
    )


def naming(workspace: Workspace) -> dict[str, str]:
    """What tells one study's runs, materialisations and checks from another's."""
    return {"study": workspace.study.name, "output": str(workspace.output)}
