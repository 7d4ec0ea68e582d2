"""MRR with its interval on subsets of the test queries."""

import numpy as np
import pandas as pd

from ...schemas.tables.results import EVERY_TARGET, NEW
from ...schemas.tables.splits import GIVEN
from ..database import Database
from .bootstrap import Score, resample
from .groups import GROUPINGS, OTHER_SEX, SEX_OR_UNKNOWN, UNKNOWN, or_unknown
from .statistics import bootstrap_interval, degrees_of_freedom

_SUBSETS = {"all": f"'{EVERY_TARGET}'", "relation": "relation", "answer": "if(repeated, 'repeated', 'new')"}
_MEANS = """
    SELECT model, {subset} AS subset,
        weighted_avg(1 / rank_without_history, if(split = 'test', weight, NULL)) AS mrr_without_history,
        weighted_avg(1 / rank, if(split = 'valid', weight, NULL)) AS valid_mrr,
        weighted_avg(1 / rank_new_without_history, if(split = 'test', weight_new, NULL))
            AS mrr_without_history_new,
        weighted_avg(1 / rank_new, if(split = 'valid', weight_new, NULL)) AS valid_mrr_new,
        avg((rank = rank_without_history)::INT) FILTER (split = 'test') AS same_without_history
    FROM weighted JOIN runs USING (run) GROUP BY ALL
"""
_SCORE = ["patients", "queries", "mrr", "ci_low", "ci_high"]
_KEY = ["model", "subset"]


def breakdown(database: Database, cohort: str) -> pd.DataFrame:
    # A benchmark has no patients, and its time is a day, not a count of visits.
    aspects = _SUBSETS | {grouping: grouping for grouping in GROUPINGS if cohort != GIVEN}
    rows = pd.concat(_by(database, subset).assign(aspect=name) for name, subset in aspects.items())
    if set(rows.loc[rows["aspect"] == "sex", "subset"]) == {*OTHER_SEX, UNKNOWN}:
        rows = pd.concat([rows, *(_with_unknown_sex(database, sex) for sex in OTHER_SEX)])
    # Beside the patient's own old codes, a new answer would rank best for the model that ignores history.
    is_new = (rows["aspect"] == "answer") & (rows["subset"] == "new")
    for column in ("mrr", "ci_low", "ci_high", "mrr_without_history", "valid_mrr"):
        rows[column] = rows[column].mask(is_new, rows[column + NEW])
    return rows


def _with_unknown_sex(database: Database, sex: str) -> pd.DataFrame:
    """All but the other sex, which a page can show where a few of unknown sex would hide this one."""
    subset = f"CASE WHEN sex <> '{OTHER_SEX[sex]}' THEN '{or_unknown(sex)}' END"
    return _by(database, subset).assign(aspect=SEX_OR_UNKNOWN)


def _by(database: Database, subset: str) -> pd.DataFrame:
    every, new = (
        pd.DataFrame(
            [
                (model, name, *_with_interval(resampled.score(model, folders)))
                for name, resampled in resample(database, subset, of)
                for model, folders in resampled.folders.items()
            ],
            columns=[*_KEY, *(column + of for column in _SCORE)],
        )
        for of in ("", NEW)
    )
    means = database.run(_MEANS.format(subset=subset)).df()
    return every.merge(new, how="left", on=_KEY).merge(means, on=_KEY)


def _with_interval(score: Score) -> tuple[float, ...]:
    draws = score.draws[~np.isnan(score.draws)]
    freedom = degrees_of_freedom(float(draws.var()), score.patients, score.seed_noise)
    return score.patients, score.queries, score.mrr, *bootstrap_interval(draws, score.patients, freedom)
