"""`drivers`: the history that matters most for one answer, over a cohort. Aggregates only."""

from pathlib import Path

import pyarrow as pa

from ...pipelines.database import connect
from ...pipelines.results.drivers import rank_drivers, visits_to_explain
from ...pipelines.results.trained import choose_run, trained_runs
from ...schemas.errors import UserError
from ...schemas.store.artifact import Artifact
from ..workspace import Workspace


def history_that_matters(
    output: Path, entity: str, *, model: str | None = None, cohort: str | int | None = None, top: int = 20
) -> pa.Table:
    """Explain each patient's first predicted visit that records `entity`, by default with `trans`.

    A row is a fact that 11 or more of them had by then, and whose name holds no date.
    `importance` is its mean weight among those who had it.
    """
    if top < 1:
        raise UserError("--top is the number of rows to list: 1 or more.")
    workspace = Workspace.in_service(output)
    runs = trained_runs(workspace.study, workspace.output, model or "trans", cohort, None)
    card, _ = choose_run([run for run in runs if run.key.setting == "forecast"] or runs, named=True)
    split = Artifact.split(workspace.output, card.key.cohort).folder
    with connect(workspace.study, workspace.output) as db:
        cases = visits_to_explain(db, split, entity)

        from ...model.trans.drivers import weigh_history  # Only now, since it imports torch.

        weights = weigh_history(workspace.output / card.key.path, split, cases)
        return rank_drivers(db, weights, len(cases), top)
