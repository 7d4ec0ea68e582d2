"""pathsum's settings. The defaults were chosen on Diabetes-130's validation patients."""

from pydantic import Field, PositiveFloat, PositiveInt

from .entry import Entry
from .training import Training


class PathsumSettings(Training):
    epochs: PositiveInt = 40
    patience: PositiveInt = 4
    batch_size: PositiveInt = 256
    """Visits."""
    learning_rate: PositiveFloat = 0.01
    average_weights: bool = True
    dimensions: PositiveInt = 32
    dropout: float = Field(default=0.2, ge=0, lt=1)
    embedded: PositiveInt = 4096
    """This many findings and parent codes, the commonest, have an embedding. The rest are only counted."""
    shrinkage: PositiveFloat = 25.0
    """The precision of a normal prior around the start, which is recurrence. It weighs the less, the more
    training facts there are, so one value serves small cohorts and large."""


ENTRIES = (
    Entry(
        name="pathsum",
        description="A history channel and a channel for new findings, mixed by beta and summed exactly",
        family="pathsum",
        implementation="model.pathsum.model:Pathsum",
        defaults=PathsumSettings(),
    ),
)
