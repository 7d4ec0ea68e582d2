"""The rules that any learned model has to beat."""

from pydantic import Field

from .entry import Entry, Hyperparameters


class RecurrenceSettings(Hyperparameters):
    decay: float = Field(default=0.8, gt=0, le=1)
    """What a fact's weight is multiplied by with each visit, or each day of a benchmark, since."""


ENTRIES = (
    Entry(
        name="recurrence",
        description="The patient's own earlier facts, the recent ones first; ties by popularity",
        family="baseline",
        implementation="model.baselines.rules:Recurrence",
        defaults=RecurrenceSettings(),
        runs_on_benchmarks=True,
    ),
    Entry(
        name="popularity",
        description="What is most often recorded in training, the same for every patient",
        family="baseline",
        implementation="model.baselines.rules:Popularity",
        defaults=Hyperparameters(),
        runs_on_benchmarks=True,
    ),
)
