"""The study keys that decide what is trained."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, NonNegativeInt

from ..errors import did_you_mean
from ..tables.runs import RunKey, Setting
from .models import CATALOGUE
from .models.entry import Hyperparameters
from .section import AnyCase, Many, Section

Device = Literal["auto", "cpu", "cuda"]
YARDSTICK = "recurrence"
"""Always scored: a model that loses to "the same as last time" should never look good for want of it."""


def _in_catalogue(name: str) -> str:
    if name not in CATALOGUE:
        hint = did_you_mean(name, CATALOGUE) or f" The models are {', '.join(CATALOGUE)}."
        raise ValueError(f"there is no model '{name}'.{hint}")
    return name


ModelName = Annotated[AnyCase[str], AfterValidator(_in_catalogue)]


class Experiment(Section):
    models: Many[ModelName] = Field(default=["rl4tkgr", "pathsum", "recurrence", "popularity"], min_length=1)
    seeds: Many[NonNegativeInt] = Field(default=[0], min_length=1)
    seeds_by_model: dict[ModelName, Many[NonNegativeInt]] = Field(default={})
    """Replaces `seeds` for the models that it names."""
    settings: Many[AnyCase[Setting]] = Field(default=["forecast"], min_length=1)
    training: dict[ModelName, dict[str, Any]] = Field(default={})
    """Per model, the hyperparameters that differ from its defaults."""
    device: AnyCase[Device] = "auto"
    scheduler: str | None = None
    """The address of a Dask scheduler, whose workers then do the training."""

    def run_keys(self, cohort: str) -> list[RunKey]:
        keys = [
            RunKey(cohort, model, setting, seed)
            for setting in self.settings
            for model in (*self.models, YARDSTICK)
            for seed in self.seeds_by_model.get(model, self.seeds)
        ]
        return list(dict.fromkeys(keys))

    def hyperparameters(self, model: str) -> Hyperparameters:
        entry = CATALOGUE[model]
        inherited = self.training.get(entry.variant_of or model, {})
        ablated = entry.defaults.model_dump(exclude_unset=True) if entry.variant_of else {}
        chosen = entry.defaults.model_dump() | inherited | ablated | self.training.get(model, {})
        return type(entry.defaults).model_validate(chosen)
