"""The rules that any learned model has to beat."""

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from .entry import Entry, Hyperparameters


class RecurrenceSettings(Hyperparameters):
    decay: float = Field(default=0.8, gt=0, le=1)
    """What a fact's weight is multiplied by with each visit, or each day of a benchmark, since."""


class TreeSettings(Hyperparameters):
    trees: PositiveInt = 600
    """At most."""
    patience: PositiveInt = 20
    """Stop after this many trees without a better validation log-loss."""
    learning_rate: PositiveFloat = 0.06
    leaves: int = Field(default=31, ge=2)
    least_leaf_weight: NonNegativeFloat = 5.0
    ridge: NonNegativeFloat = 20.0
    feature_fraction: float = Field(default=0.6, gt=0, le=1)
    shortlist: PositiveInt = 80
    """The candidates that the trees rank, beside the patient's own facts."""
    negative_share: float = Field(default=0.2, gt=0, le=1)
    """Of the new candidates that were not recorded, the share to train on."""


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
    Entry(
        name="trees",
        description="Boosted trees on counts, recency and co-occurrence",
        family="baseline",
        implementation="model.baselines.trees:Trees",
        defaults=TreeSettings(),
    ),
)
