"""A Transformer (Vaswani et al., 2017) whose tokens are visits."""

import math

import numpy as np
import torch
from torch import Tensor, nn

from ...schemas.study.models.trans import TransformerSettings
from ..batches import Batch
from ..vocabulary import Vocabulary
from .base import VisitModel
from .records import Records, attend, places_within, take


class VisitEncoder(nn.Module):
    """One layer, normalised before each block. torch's own would pad every record to the batch's longest."""

    def __init__(self, settings: TransformerSettings) -> None:
        super().__init__()
        width, self.heads = settings.dimension, settings.heads
        self.positions = nn.Parameter(0.1 * torch.randn(settings.most_visits, width))
        """By distance from the last visit."""
        self.project = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.merge = nn.Sequential(nn.Linear(width, width), nn.Dropout(settings.dropout))
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, width),
            nn.GELU(),
            nn.Linear(width, width),
            nn.Dropout(settings.dropout),
        )

    def forward(self, records: Records, bags: Tensor) -> Tensor:
        """[S, dimension] Each visit in the light of its whole record."""
        visits = bags + take(self.positions, records.back)
        visits = visits + self.merge(self._attend(records, self.project(visits)))
        encoded: Tensor = visits + self.feed_forward(visits)
        return encoded

    def _attend(self, records: Records, projected: Tensor) -> Tensor:
        seen = records.length[records.owner]
        listener = np.arange(len(seen)).repeat(seen)
        speaker = listener - records.place[listener] + places_within(seen)
        queries, keys, values = projected.unflatten(1, (3, self.heads, -1)).unbind(1)
        scores = (take(queries, listener) * take(keys, speaker)).sum(2) / math.sqrt(keys.shape[2])
        return attend(scores, take(values, speaker), listener, len(seen))


class Transformer(VisitModel[TransformerSettings]):
    def __init__(self, vocabulary: Vocabulary, settings: TransformerSettings) -> None:
        super().__init__(vocabulary, settings)
        self.encoder = VisitEncoder(settings)

    def state(self, batch: Batch) -> Tensor:
        records = self.reader.read(batch)
        return take(self.encoder(records, self.bags(records, self.embed(records))), records.last)
