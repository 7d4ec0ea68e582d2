"""The runs that a study wants on a cohort. The plan lies in the split folder, and travels with it."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel, JsonValue

from ..study.experiment import Experiment
from ..study.models import CATALOGUE
from .remarks import Remark
from .runs import RunKey
from .splits import Cohort

_FILE = "plan.json"


class PlannedRun(BaseModel):
    key: RunKey
    hyperparameters: dict[str, JsonValue]


class Plan(BaseModel):
    runs: list[PlannedRun]
    left_out: list[Remark]
    """What the study names and this cohort cannot give."""

    @classmethod
    def of(cls, experiment: Experiment, cohort: Cohort) -> Self:
        if because := cohort.not_trained_because:
            untrained = Remark.of("cohort_not_trained", cohort=cohort.title, because=because)
            return cls(runs=[], left_out=[untrained])
        keys = experiment.run_keys(cohort.name)
        obstacles = {key: _obstacle(key, cohort) for key in keys}
        runs = [
            PlannedRun(key=key, hyperparameters=experiment.hyperparameters(key.model).model_dump(mode="json"))
            for key in keys
            if not obstacles[key]
        ]
        distinct = {str(obstacle): obstacle for obstacle in obstacles.values() if obstacle}
        left_out = list(distinct.values())
        if because := cohort.not_scored_because:
            left_out.insert(0, Remark.of("cohort_not_scored", cohort=cohort.title, because=because))
        return cls(runs=runs, left_out=left_out)

    @classmethod
    def read(cls, split: Path) -> Self:
        return cls.model_validate_json((split / _FILE).read_bytes())

    def write(self, split: Path) -> None:
        split.mkdir(parents=True, exist_ok=True)
        (split / _FILE).write_text(self.model_dump_json(indent=2), encoding="utf-8")


def _obstacle(key: RunKey, cohort: Cohort) -> Remark | None:
    if key.setting == "today" and not cohort.known_today:
        return Remark.of("nothing_known_today", cohort=cohort.title)
    if because := CATALOGUE[key.model].cannot_train_on(cohort.kind):
        return Remark.of("model_not_trained", model=key.model, cohort=cohort.title, because=because)
    return None
