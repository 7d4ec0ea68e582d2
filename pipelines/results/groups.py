"""The groups that an asked visit falls in: by the length of its history, and the patient's sex and age."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from ...schemas.store.artifact import Artifact
from ...schemas.tables.runs import RANKS, RunKey
from ...schemas.tables.splits import SPLIT_VISITS

GROUPINGS = ("history", "sex", "age")
UNKNOWN = "unknown"
SEX_OR_UNKNOWN = "sex_or_unknown"
"""The aspect whose subsets are each one sex together with the visits of unknown sex."""
OTHER_SEX = {"F": "M", "M": "F"}
_HISTORY_FROM = (1, 2, 3, 5, 9)
_AGE_FROM = (0, 18, 40, 60, 80)
_VISIT = ["subject_id", "visit_index"]


def visit_groups(output: Path, runs: list[RunKey]) -> pd.DataFrame:
    """A row per visit that these runs of one cohort were asked about, with a column for each grouping."""
    parts = []
    for key in {key.cohort: key for key in runs}.values():
        asked = RANKS.read(output / key.path).select(_VISIT).to_pandas().drop_duplicates()
        visits = SPLIT_VISITS.read(Artifact.split(output, key.cohort).folder).to_pandas()
        parts.append(asked.merge(visits, how="left", on=_VISIT))
    every: pd.DataFrame = pd.concat(parts).drop_duplicates(_VISIT).reset_index(drop=True)
    return every[_VISIT].assign(
        history=_bands(every["visit_index"] - 1, _HISTORY_FROM),
        sex=every["sex"].fillna(UNKNOWN).astype(str),
        age=_bands(every["age"], _AGE_FROM),
    )


def or_unknown(sex: str) -> str:
    return f"{sex} or {UNKNOWN}"


def _bands(values: "pd.Series[int]", starts: tuple[int, ...]) -> "pd.Series[str]":
    """Each value's band, named like `2`, `3–4` or `9+`."""
    names = [str(start) if end == start + 1 else f"{start}–{end - 1}" for start, end in pairwise(starts)]
    bands = pd.cut(values, [*starts, np.inf], right=False, labels=[*names, f"{starts[-1]}+"])
    return bands.cat.add_categories(UNKNOWN).fillna(UNKNOWN).astype(str)
