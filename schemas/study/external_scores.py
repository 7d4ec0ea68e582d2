"""The study key that hands back the scores of a model that was run elsewhere."""

from typing import Annotated

from pydantic import AfterValidator, Field, NonNegativeInt

from ..tables.runs import RunKey, Setting
from .cohorts import CohortName
from .models import CATALOGUE
from .models.entry import free_name
from .section import AnyCase, Many, Section, StudyPath


class ScoreFile(Section):
    """One run of a model outside cgtkg, and the file of its scores."""

    model: Annotated[AnyCase[str], AfterValidator(lambda name: free_name(name, taken=CATALOGUE))]
    """The name that the model goes by in the tables, such as re-gcn."""
    cohort: CohortName
    """The cohort whose text export it was run on."""
    file: StudyPath
    """A table of subject_id, relation_id, visit_index, object_id and score, in the text export's ids."""
    setting: AnyCase[Setting] = "forecast"
    """What its queries saw: `forecast` or `today`."""
    seed: NonNegativeInt = 0
    """The run's seed, which tells apart several files of one model."""
    for_scoring: bool = False
    """Whether test was scored in the export's folder for scoring, as a snapshot program must."""

    @property
    def key(self) -> RunKey:
        return RunKey(self.cohort, self.model, self.setting, self.seed)


def _one_per_run(files: list[ScoreFile]) -> list[ScoreFile]:
    keys = [file.key for file in files]
    if repeated := [key for key in keys if keys.count(key) > 1]:
        raise ValueError(f"{repeated[0]} is given twice. Give each file a seed of its own")
    return files


class ExternalScores(Section):
    """The study key for models that were run elsewhere."""

    external_scores: Annotated[Many[ScoreFile], AfterValidator(_one_per_run)] = Field(default=[])
    """Files of scores from other programs, to be ranked and shown beside the trained models."""
