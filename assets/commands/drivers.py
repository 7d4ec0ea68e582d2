"""`drivers`: the history that matters most for one answer, over a cohort. Aggregates only."""

import logging
from pathlib import Path

import pyarrow as pa

from ...pipelines.database import connect
from ...pipelines.results.asked import subjects_by_code
from ...pipelines.results.drivers import rank_drivers, visits_to_explain
from ...pipelines.results.trained import choose_run, require_current_graph, trained_runs
from ...schemas.errors import UserError
from ...schemas.store.artifact import Artifact
from ...schemas.store.files import private_scratch
from ..edition import Edition

log = logging.getLogger(__name__)


def history_that_matters(
    output: Path,
    entity: str,
    *,
    model: str | None = None,
    cohort: str | int | None = None,
    top: int = 20,
    release: str | None = None,
) -> pa.Table:
    """Explain each patient's first predicted visit that records `entity`, by default with `trans`.

    A row is a fact that 11 or more of them had by then, and whose name holds no date.
    `importance` is its mean weight among those who had it.
    """
    if top < 1:
        raise UserError("--top is the number of rows to list: 1 or more.")
    return Edition.use(output, release, lambda edition: _rank(edition, entity, model, cohort, top))


def _rank(edition: Edition, entity: str, model: str | None, cohort: str | int | None, top: int) -> pa.Table:
    study, output = edition.trained.study, edition.trained.output
    if edition.signed and edition.signed.card.cut_from:
        raise UserError(f"This copy of release '{edition.release}' has no patients whose history to weigh.")
    runs = trained_runs(study, output, model or "trans", cohort, None)
    card, _ = choose_run([run for run in runs if run.key.setting == "forecast"] or runs, named=True)
    split = Artifact.split(output, card.key.cohort).folder
    log.info("%s", edition.describe())
    with private_scratch() as scratch, connect(study, scratch) as db:
        gone = []
        if withdrawn := edition.withdrawn(scratch):
            require_current_graph(output, card.key)
            patients = subjects_by_code(output)
            gone = [patients[code] for code in withdrawn.among(patients)]
        cases = visits_to_explain(db, split, entity, gone, card.key.setting)

        from ...model.trans.drivers import Explainer, by_fact  # Only now, since it imports torch.

        weights = by_fact(Explainer(output / card.key.path, split).weigh(cases))
        return rank_drivers(db, weights, len(cases), top)
