"""What the Dagster UI shows of an asset: its columns, counts and data version."""

from typing import Any

import dagster as dg

from ..schemas.store.artifact import Produced
from ..schemas.store.hashes import hash_code
from ..schemas.tables.table import Table
from .console import say

_VERSION_LENGTH = 16


def columns_of(table: Table) -> dict[str, Any]:
    columns = [dg.TableColumn(name, str(kind), description) for name, kind, description in table.columns]
    return {"dagster/column_schema": dg.TableSchema(columns), "file": table.path}


def table(rows: list[dict[str, Any]]) -> dg.TableMetadataValue:
    columns = [dg.TableColumn(name, type(value).__name__) for name, value in rows[0].items()]
    return dg.MetadataValue.table([dg.TableRecord(row) for row in rows], dg.TableSchema(columns))


def code_version(*modules: str) -> str:
    return hash_code(modules)[:_VERSION_LENGTH]


def data_version(content_hash: str) -> dg.DataVersion:
    return dg.DataVersion(content_hash[:_VERSION_LENGTH])


def materialized(produced: Produced, **metadata: Any) -> dg.MaterializeResult[None]:
    """Log the stage's one line, and hand its counts to the UI."""
    manifest = produced.manifest
    counts = {name: count for name, count in manifest.summary.items() if isinstance(count, int)}
    told = ", ".join(f"{name.replace('_', ' ')} {count:,}" for name, count in counts.items())
    line = "up to date" if produced.skipped else told or "done"
    say(f"{manifest.name}: {line}")
    return dg.MaterializeResult(
        value=None,
        data_version=data_version(manifest.content_hash),
        metadata=counts | {"skipped": produced.skipped} | metadata,
    )
