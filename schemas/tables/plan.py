"""The runs that a study wants on a cohort. The plan lies in the split folder, and travels with it."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel, JsonValue

from ..study.experiment import Experiment
from ..study.models import CATALOGUE
from .runs import RunKey
from .splits import Cohort

_FILE = "plan.json"


class PlannedRun(BaseModel):
    key: RunKey
    hyperparameters: dict[str, JsonValue]


class Plan(BaseModel):
    runs: list[PlannedRun]
    left_out: list[str]
    """A sentence for each thing that the study names and this cohort cannot give."""

    @classmethod
    def of(cls, experiment: Experiment, cohort: Cohort) -> Self:
        if cohort.not_trained_because:
            return cls(runs=[], left_out=[f"{cohort.title} is not trained: {cohort.not_trained_because}."])
        keys = experiment.run_keys(cohort.name)
        obstacles = {key: _obstacle(key, cohort) for key in keys}
        runs = [
            PlannedRun(key=key, hyperparameters=experiment.hyperparameters(key.model).model_dump(mode="json"))
            for key in keys
            if not obstacles[key]
        ]
        unscored = (
            cohort.not_scored_because and f"{cohort.title} is trained, but has {cohort.not_scored_because}."
        )
        return cls(runs=runs, left_out=list(dict.fromkeys(filter(None, [unscored, *obstacles.values()]))))

    @classmethod
    def read(cls, split: Path) -> Self:
        return cls.model_validate_json((split / _FILE).read_bytes())

    def write(self, split: Path) -> None:
        split.mkdir(parents=True, exist_ok=True)
        (split / _FILE).write_text(self.model_dump_json(indent=2), encoding="utf-8")


def _obstacle(key: RunKey, cohort: Cohort) -> str | None:
    if key.setting == "today" and not cohort.known_today:
        return (
            f"{cohort.title} has no 'today' setting: no relation is both in 'known_today' and not a target."
        )
    reason = CATALOGUE[key.model].cannot_train_on(cohort.kind)
    return f"{key.model} is not trained on {cohort.title}: {reason}." if reason else None
