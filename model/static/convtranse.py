"""ConvTransE (Shang et al., 2019), the decoder of SACN, RE-GCN, CEN and TiRGN."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ...schemas.study.models.static import ConvTransESettings
from .dropout import ByteDropout


class BatchNorm(nn.BatchNorm1d):
    """Batch normalisation that takes its running statistics for a batch too small to have its own."""

    def forward(self, rows: Tensor) -> Tensor:
        learning = self.training and len(rows) > 1
        return F.batch_norm(rows, self.running_mean, self.running_var, self.weight, self.bias, learning)


class ConvTransE(nn.Module):
    """Turns a query's vectors into one, whose dot product with a candidate's is its score.

    Give it a whole batch at once: normalised apart, each relation's queries would lose what marks them.
    """

    def __init__(self, settings: ConvTransESettings, vectors: int = 2, gain: float = 1.0) -> None:
        """`gain` is the output's first scale: 1 for candidates of length 1, and less for longer ones."""
        super().__init__()
        width, channels = settings.dimension, settings.channels
        self.convolve = nn.Sequential(
            BatchNorm(vectors),
            ByteDropout(settings.input_dropout),
            nn.Conv1d(vectors, channels, settings.kernel_size, padding=settings.kernel_size // 2),
            BatchNorm(channels),
            nn.ReLU(inplace=True),
            ByteDropout(settings.dropout),
        )
        self.project = nn.Linear(channels * width, width)
        normalise = BatchNorm(width)
        nn.init.constant_(normalise.weight, gain)
        self.activate = nn.Sequential(ByteDropout(settings.dropout), normalise, nn.ReLU())

    def forward(self, *vectors: Tensor) -> Tensor:
        feature_maps = self.convolve(torch.stack(vectors, dim=1))  # Equation 6
        decoded: Tensor = self.activate(self.project(feature_maps.flatten(1)))  # Equation 7
        return decoded
