"""The two sequence models that read the days between visits. They are trained as `retain` is."""

from pydantic import PositiveInt

from .entry import Entry
from .trans import SequenceSettings, TransformerSettings


class StageNetSettings(SequenceSettings):
    """The settings of `stagenet`."""

    levels: PositiveInt = 3
    """The levels of the LSTM's memory, each of the size `dimension`."""
    window: PositiveInt = 10
    """How many of the latest visits the convolution reads."""


class HiTANetSettings(TransformerSettings):
    """The settings of `hitanet`."""

    heads: PositiveInt = 4


ENTRIES = (
    Entry(
        "stagenet",
        "A recurrent network that reads the gaps between visits, and weighs those of the current stage",
        "trans",
        "model.sequence.stagenet:StageNet",
        StageNetSettings(dropout=0.5),
    ),
    Entry(
        "hitanet",
        "Self-attention over the patient's visits, weighed by content and by how long ago they were",
        "trans",
        "model.sequence.hitanet:HiTANet",
        HiTANetSettings(dropout=0.5),
    ),
)
