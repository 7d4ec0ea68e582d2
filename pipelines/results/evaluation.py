"""The evaluation stage: every model's saved ranks, scored in one way."""

from itertools import groupby
from pathlib import Path

import pandas as pd
import pyarrow as pa

from ...schemas.store.manifest import Summary
from ...schemas.study.study import Study
from ...schemas.tables import results
from ...schemas.tables.runs import RunKey
from ...schemas.tables.table import Table
from ..database import Database, connect
from .bootstrap import breakdown, contrasts
from .metrics import beta_by_visit, calibration_per_run, compare_over_seeds, metrics_per_run, reliability
from .saved_runs import load_runs


def write_evaluation(study: Study, output: Path, staging: Path, *, runs: list[RunKey]) -> Summary:
    parts = {table: [table.schema.empty_table()] for table in results.EVALUATION}
    ordered = sorted(set(runs), key=lambda key: (key.cohort, key.setting, key))
    for (cohort, setting), comparable in groupby(ordered, lambda key: (key.cohort, key.setting)):
        with connect(study, staging) as database:
            database.run("SET threads = 1")  # A parallel sum differs in its last digit from run to run.
            load_runs(database, output, list(comparable))
            for table, rows in _evaluate(database, cohort).items():
                if len(rows):
                    rows = rows.assign(cohort=cohort, setting=setting)
                    parts[table].append(pa.Table.from_pandas(rows, table.schema).replace_schema_metadata())
    for table, pieces in parts.items():
        table.write(staging, pa.concat_tables(pieces))
    return {"runs": len(ordered), "rows": sum(map(len, parts[results.METRICS]))}


def _evaluate(database: Database, cohort: str) -> dict[Table, pd.DataFrame]:
    metrics = metrics_per_run(database)
    together = metrics[metrics["relation"] == results.EVERY_TARGET]
    return {
        results.METRICS: metrics,
        results.COMPARISON: compare_over_seeds(together),
        results.BREAKDOWN: breakdown(database, cohort),
        results.CONTRASTS: contrasts(database, together),
        results.CALIBRATION: calibration_per_run(database),
        results.RELIABILITY: reliability(database),
        results.BETA_BY_VISIT: beta_by_visit(database),
    }
