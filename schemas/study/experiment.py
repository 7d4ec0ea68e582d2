"""The study keys that decide what is trained."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, NonNegativeInt, model_validator

from ..tables.runs import RunKey, Setting
from .models import CATALOGUE
from .models.entry import Hyperparameters, free_name
from .models.plugins import find_model
from .models.walk import ALPHA_STEPS, fixed_alphas
from .section import AnyCase, Many, Section

Device = Literal["auto", "cpu", "cuda"]
YARDSTICK = "recurrence"
"""The baseline that is always scored, so that a model which loses to "the same as last time" shows it."""


ModelName = Annotated[AnyCase[str], AfterValidator(free_name)]
"""It need not be known here: a study is also read where its plugins are not installed."""


def _alpha_step(step: float) -> float:
    steps = [1 / number for number in range(ALPHA_STEPS, 0, -1) if not ALPHA_STEPS % number]
    if step not in steps:
        raise ValueError(f"choose one of {', '.join(f'{one:g}' for one in steps)}")
    return step


class Experiment(Section):
    """The study keys that decide which models are trained, and how."""

    models: Many[ModelName] = Field(
        default=["rl4tkgr", "pathsum", "pathsum-pooled", "recurrence", "popularity"], min_length=1
    )
    """The models to train on each cohort. `recurrence` is always scored beside them."""
    alpha_step: Annotated[float, AfterValidator(_alpha_step)] | None = None
    """Also train `rl4tkgr` with its alpha fixed at each multiple of this, such as 0.05, from 0 to 1."""
    seeds: Many[NonNegativeInt] = Field(default=[0], min_length=1)
    """The training seeds. Each model is trained once with each."""
    seeds_by_model: dict[ModelName, Many[NonNegativeInt]] = Field(default={})
    """Other seeds for the models that it names, in place of `seeds`."""
    settings: Many[AnyCase[Setting]] = Field(default=["forecast"], min_length=1)
    """What a query sees: with `forecast`, earlier visits; with `today`, also its visit's `known_today`."""
    also_today: Many[ModelName] = Field(default=[])
    """Those of `models` that are trained in `today` too, whatever `settings` says."""
    interpret: bool = False
    """Whether the report shows what `trans` has learnt: a map of its codes, and which history matters."""
    training: dict[ModelName, dict[str, Any]] = Field(default={})
    """Per model, the hyperparameters that differ from its defaults. Each model's class in
    `cgtkg.schemas.study.models` describes them."""
    device: AnyCase[Device] = "auto"
    """Where to train: `cpu`, `cuda`, or `auto` for a GPU if there is one."""
    scheduler: str | None = None
    """The address of a Dask scheduler, whose workers then do the training."""

    @model_validator(mode="after")
    def _alphas_have_their_model(self) -> Self:
        if self.alpha_step and "rl4tkgr" not in self.models:
            raise ValueError("'alpha_step' varies rl4tkgr, which is not in 'models'. Add it there")
        return self

    @property
    def named_models(self) -> set[str]:
        return {*self.models, *self.also_today, *self.seeds_by_model, *self.training}

    @property
    def plugins(self) -> list[str]:
        """The models to train that are not cgtkg's own."""
        return [model for model in dict.fromkeys(self.models) if model not in CATALOGUE]

    def run_keys(self, cohort: str) -> list[RunKey]:
        models = [*self.models, *(fixed_alphas(round(1 / self.alpha_step)) if self.alpha_step else ())]
        asked: list[tuple[Setting, list[str]]] = [(setting, models) for setting in self.settings]
        if chosen := [model for model in models if model in self.also_today]:
            asked.append(("today", chosen))
        keys = [
            RunKey(cohort, model, setting, seed)
            for setting, named in asked
            for model in (*named, YARDSTICK)
            for seed in self.seeds_by_model.get(model, self.seeds)
        ]
        return list(dict.fromkeys(keys))

    def hyperparameters(self, model: str) -> Hyperparameters:
        """The model's settings in this study. A plugin is imported for them."""
        entry = find_model(model)
        inherited = self.training.get(entry.variant_of or model, {})
        ablated = entry.defaults.model_dump(exclude_unset=True) if entry.variant_of else {}
        return entry.settings(inherited | ablated | self.training.get(model, {}))

    def planned_hyperparameters(self, model: str) -> dict[str, Any]:
        """All settings of a model of ours. Of a plugin just the study's, so that planning imports none."""
        if model in CATALOGUE:
            return self.hyperparameters(model).model_dump(mode="json")
        return self.training.get(model, {})
