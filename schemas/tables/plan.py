"""The runs that a study wants on a cohort. The plan lies in the split folder, and travels with it."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Self

from pydantic import BaseModel, JsonValue

from ..study.experiment import Experiment
from ..study.models import CATALOGUE, is_pooled
from ..study.models.entry import Entry
from .remarks import Remark
from .runs import RunKey
from .splits import Cohort, cohort_title, kind_of, pool_of

_FILE = "plan.json"


class PlannedRun(BaseModel):
    key: RunKey
    hyperparameters: dict[str, JsonValue]

    @property
    def needs_pool(self) -> bool:
        """Whether it only scores a cohort, with a model that is trained on the pool."""
        return is_pooled(self.key.model) and kind_of(self.key.cohort) == "numbered"

    def on_pool(self) -> "PlannedRun":
        return self.model_copy(update={"key": self.key._replace(cohort=pool_of(self.key.cohort))})


class Plan(BaseModel):
    runs: list[PlannedRun]
    left_out: list[Remark]
    """What the study names and this cohort cannot give."""

    @classmethod
    def of(
        cls,
        experiment: Experiment,
        cohort: Cohort,
        pool: Cohort | None = None,
        entries: Mapping[str, Entry] = CATALOGUE,
    ) -> Self:
        """A plugin that is not among `entries` is planned on every cohort, since its limits are unknown."""
        if because := cohort.not_trained_because:
            untrained = Remark.of("cohort_not_trained", cohort=cohort.title, because=because)
            return cls(runs=[], left_out=[untrained])
        keys = experiment.run_keys(cohort.name)
        obstacles = {key: _obstacle(key, entries.get(key.model), cohort, pool) for key in keys}
        runs = [
            PlannedRun(key=key, hyperparameters=experiment.planned_hyperparameters(key.model))
            for key in keys
            if not obstacles[key]
        ]
        distinct = {str(obstacle): obstacle for obstacle in obstacles.values() if obstacle}
        left_out = list(distinct.values())
        if because := cohort.not_scored_because:
            left_out.insert(0, Remark.of("cohort_not_scored", cohort=cohort.title, because=because))
        return cls(runs=runs, left_out=left_out)

    @classmethod
    def of_pool(cls, pool: str, cohorts: Iterable["Plan"]) -> Self:
        """The trainings that the pooled runs in the plans of `cohorts` rest on, each once."""
        runs = (run.on_pool() for plan in cohorts for run in plan.runs if run.needs_pool)
        return cls(runs=list({run.key: run for run in runs if run.key.cohort == pool}.values()), left_out=[])

    @classmethod
    def read(cls, split: Path) -> Self:
        return cls.model_validate_json((split / _FILE).read_bytes())

    def write(self, split: Path) -> None:
        split.mkdir(parents=True, exist_ok=True)
        (split / _FILE).write_text(self.model_dump_json(indent=2), encoding="utf-8")


def _obstacle(key: RunKey, entry: Entry | None, cohort: Cohort, pool: Cohort | None) -> Remark | None:
    title = cohort_title(cohort.base_name)
    pool_lacks_task = is_pooled(key.model) and cohort.today and pool and not pool.today
    if key.setting == "today" and (pool_lacks_task or not cohort.in_setting("today").known_today):
        return Remark.of("nothing_known_today", cohort=title)
    if entry and (because := entry.cannot_train_on(cohort.kind)):
        return Remark.of("model_not_trained", model=key.model, cohort=title, because=because)
    if is_pooled(key.model) and pool and (because := pool.not_trained_because):
        return Remark.of("model_not_trained", model=key.model, cohort=cohort.title, because=because)
    return None
