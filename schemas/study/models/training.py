"""The settings of the one training loop."""

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from .entry import Hyperparameters


class Training(Hyperparameters):
    """A model that learns by gradient subclasses this, and changes the defaults that it needs to."""

    epochs: PositiveInt = 50
    """At most. The weights of the epoch with the best validation MRR are kept."""
    patience: PositiveInt = 5
    """Stop after this many validations in a row without a better MRR."""
    validate_every: PositiveInt = 1
    """Epochs between validations. The last epoch is always validated."""
    batch_size: PositiveInt = 512
    """In the model's own unit: facts, queries or visits."""
    fewest_steps: PositiveInt = 1
    """In an epoch. A small cohort is cut into smaller batches to make them."""
    learning_rate: PositiveFloat = 0.001
    weight_decay: NonNegativeFloat = 0.0
    """AdamW's; at 0 that is plain Adam."""
    max_gradient_norm: PositiveFloat = 10.0
    average_weights: bool = False
    """End each epoch on the mean of the weights that its steps went through, which evens out their noise."""
