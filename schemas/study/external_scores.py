"""The study key that hands back the scores of a model that was run elsewhere."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field, NonNegativeInt

from ..tables.runs import RunKey, Setting
from .cohorts import CohortName
from .models import CATALOGUE
from .section import AnyCase, Many, Section, StudyPath


def _own_name(name: str) -> str:
    """It names a model folder, which must not be another run's."""
    if not re.fullmatch(r"[a-z0-9][a-z0-9._+-]{0,39}", name):
        raise ValueError("a model's name has up to 40 letters, digits, '-', '_', '+' and '.', such as re-gcn")
    if name in CATALOGUE or name.endswith("-today"):
        raise ValueError(
            f"'{name}' is kept for cgtkg's own runs. Choose another name, such as {name}-authors"
        )
    return name


class ScoreFile(Section):
    model: Annotated[AnyCase[str], AfterValidator(_own_name)]
    cohort: CohortName
    file: StudyPath
    """A table of subject_id, relation_id, visit_index, object_id and score, in the text export's ids."""
    setting: AnyCase[Setting] = "forecast"
    seed: NonNegativeInt = 0

    @property
    def key(self) -> RunKey:
        return RunKey(self.cohort, self.model, self.setting, self.seed)


def _one_per_run(files: list[ScoreFile]) -> list[ScoreFile]:
    keys = [file.key for file in files]
    if repeated := [key for key in keys if keys.count(key) > 1]:
        raise ValueError(f"{repeated[0]} is given twice. Give each file a seed of its own")
    return files


class ExternalScores(Section):
    external_scores: Annotated[Many[ScoreFile], AfterValidator(_one_per_run)] = Field(default=[])
