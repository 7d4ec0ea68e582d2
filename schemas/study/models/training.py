"""The settings of the one training loop."""

from typing import Annotated, ClassVar

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from .entry import Hyperparameters
from .search import Between, SearchSpace


class Training(Hyperparameters):
    """The settings of the training loop. A model that learns by gradient subclasses this."""

    epochs: PositiveInt = 50
    """The most epochs to train. The weights of the one with the best validation MRR are kept."""
    patience: PositiveInt = 5
    """Stop after this many validations in a row without a better MRR."""
    validate_every: PositiveInt = 1
    """Epochs between validations. The last epoch is always validated."""
    batch_size: PositiveInt = 512
    """The size of a batch, in the model's unit: visits, or queries for a model that walks."""
    fewest_steps: PositiveInt = 1
    """The fewest steps in an epoch. A small cohort is cut into smaller batches to make them."""
    learning_rate: PositiveFloat = 0.001
    """The optimiser's step size."""
    learning_rate_decay: Annotated[float, Field(gt=0, le=1)] = 1.0
    """Each epoch's step size, as a share of the one before."""
    weight_decay: NonNegativeFloat = 0.0
    """AdamW's weight decay. At 0 it is plain Adam."""
    max_gradient_norm: PositiveFloat = 10.0
    """The norm at which a step's gradient is clipped."""
    average_weights: bool = False
    """End each epoch on the mean of the weights that its steps went through, which evens out their noise."""

    search_space: ClassVar[SearchSpace] = {"learning_rate": Between(1e-4, 0.03, log=True)}
