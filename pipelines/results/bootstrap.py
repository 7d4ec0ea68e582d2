"""MRR with its uncertainty over patients: on subsets of the queries, and between pairs of models."""

from itertools import permutations

import numpy as np
import pandas as pd

from ...schemas.tables.results import EVERY_TARGET, RANK_METRICS
from ...schemas.tables.splits import GIVEN
from ..database import Database
from .statistics import Floats, bootstrap_interval, pooled_t_test, resample_patients

_SUBSETS = {
    "all": f"'{EVERY_TARGET}'",
    "relation": "relation",
    "answer": "if(repeated, 'repeated', 'new')",
    "history": """CASE WHEN visit_index <= 3 THEN (visit_index - 1)::TEXT WHEN visit_index <= 5 THEN '3–4'
        WHEN visit_index <= 9 THEN '5–8' ELSE '9+' END""",
}
_MEANS = """
    SELECT model, {subset} AS subset, avg(1 / rank) FILTER (split = 'test') AS mrr,
        avg(1 / rank_without_history) FILTER (split = 'test') AS mrr_without_history,
        avg(1 / rank) FILTER (split = 'valid') AS valid_mrr
    FROM ranks GROUP BY ALL
"""
_PER_PATIENT = """
    SELECT {subset} AS subset, model, subject_id, sum(1 / rank) / seeds AS total, count(*) / seeds AS queries
    FROM ranks JOIN (SELECT model, count(*) AS seeds FROM runs GROUP BY ALL) USING (model)
    WHERE split = 'test' GROUP BY subset, model, subject_id, seeds
"""


class _Resampled:
    """Every model's MRR on one subset of the test queries, in each resample of its patients."""

    def __init__(self, per_patient: pd.DataFrame) -> None:
        totals = per_patient.pivot(index="subject_id", columns="model", values="total")
        queries = per_patient.groupby("subject_id")["queries"].first().to_numpy()
        self.models: list[str] = list(totals.columns)
        self.patients, self.queries = len(queries), int(queries.sum())
        self.mrr: Floats = totals.to_numpy().sum(axis=0) / self.queries
        self.draws = resample_patients(totals.to_numpy(), queries)

    def intervals(self) -> pd.DataFrame:
        low, high = bootstrap_interval(self.draws, self.patients)
        sizes = {"patients": self.patients, "queries": self.queries}
        return pd.DataFrame({"model": self.models, "ci_low": low, "ci_high": high, **sizes})

    def difference(self, model: str, reference: str) -> dict[str, float]:
        first, second = self.models.index(model), self.models.index(reference)
        low, high = bootstrap_interval(self.draws[:, first] - self.draws[:, second], self.patients)
        return {"difference": self.mrr[first] - self.mrr[second], "ci_low": low, "ci_high": high}


def breakdown(database: Database, cohort: str) -> pd.DataFrame:
    parts = []
    for aspect, subset in _SUBSETS.items():
        if aspect == "history" and cohort == GIVEN:  # A benchmark's time is a day, not a count of visits.
            continue
        per_patient = database.run(_PER_PATIENT.format(subset=subset)).df()
        intervals = pd.concat(
            _Resampled(rows).intervals().assign(aspect=aspect, subset=str(name))
            for name, rows in per_patient.groupby("subset")
        )
        parts.append(intervals.merge(database.run(_MEANS.format(subset=subset)).df(), on=["model", "subset"]))
    return pd.concat(parts)


def contrasts(database: Database, metrics: pd.DataFrame) -> pd.DataFrame:
    """Compare each ordered pair of models. `metrics` are those of the targets together."""
    resampled = _Resampled(database.run(_PER_PATIENT.format(subset=_SUBSETS["all"])).df())
    by_seed = {
        model: dict(zip(runs["seed"], runs[list(RANK_METRICS)].to_numpy(), strict=True))
        for model, runs in metrics.groupby("model")
    }
    return pd.DataFrame(
        {"model": model, "reference": reference}
        | resampled.difference(model, reference)
        | _seed_by_seed(by_seed[model], by_seed[reference])
        for model, reference in permutations(resampled.models, 2)
    )


def _seed_by_seed(model: dict[int, Floats], reference: dict[int, Floats]) -> dict[str, float]:
    differences = np.array([model[seed] - reference[seed] for seed in model if seed in reference])
    return {
        "shared_seeds": len(differences),
        "seeds_ahead": sum(mrr > 0 for mrr, *_ in differences),
        "pooled_t_p": pooled_t_test(differences),
    }
