"""TiRGN (Li et al., 2022): RE-GCN with time vectors, and a second decoder for what has happened before.

Its equations 3 and 4, by which the relations evolve, are RE-GCN's 6 and 7.
"""

import math

import torch
from torch import Tensor, nn

from ...schemas.study.models.temporal import EvolutionSettings, TiRGNSettings
from ..batches import Batch
from ..static.convtranse import BatchNorm, ConvTransE
from ..vocabulary import Vocabulary
from .base import at_answers, frequencies, mean_loss, products
from .evolution import SnapshotConvolution
from .regcn import REGCN, Evolved


class ConvolvedMessages(SnapshotConvolution):
    """Equation 1: a message is a convolution of the sender with the relation."""

    def __init__(self, settings: EvolutionSettings) -> None:
        super().__init__(settings)
        self.convolve = nn.Sequential(BatchNorm(2), nn.Conv1d(2, 1, kernel_size=1))

    def message(self, sender: Tensor, relation: Tensor) -> Tensor:
        convolved: Tensor = self.convolve(torch.stack([sender, relation], dim=1))
        return convolved.squeeze(1)


class TimeGuidedDecoders(nn.Module):
    """The local and the global Time-ConvTransE: equations 8 and 9."""

    def __init__(self, settings: TiRGNSettings) -> None:
        super().__init__()
        self.local, self.historical = ConvTransE(settings, vectors=4), ConvTransE(settings, vectors=4)

    def forward(self, first: Tensor, second: Tensor, times: Tensor) -> tuple[Tensor, Tensor]:
        vectors = first, second, *times[:, None].expand(-1, len(first), -1)
        return self.local(*vectors), self.historical(*vectors)


class TiRGN(REGCN[TiRGNSettings]):
    def __init__(self, vocabulary: Vocabulary, settings: TiRGNSettings) -> None:
        super().__init__(vocabulary, settings)
        self.omega = nn.Parameter(torch.randn(2, settings.dimension))
        self.phi = nn.Parameter(torch.randn(2, settings.dimension))

    def make_layer(self) -> SnapshotConvolution:
        return ConvolvedMessages(self.settings)

    def make_recurrence(self) -> nn.Module:
        return nn.GRUCell(self.settings.dimension, self.settings.dimension)  # Equation 2

    def make_decoder(self) -> nn.Module:
        return TimeGuidedDecoders(self.settings)

    def predict_entities(self, batch: Batch, evolved: Evolved) -> list[Tensor]:
        return list(map(self._blend, *self._decode_entities(batch, evolved)))

    def entity_loss(self, batch: Batch, evolved: Evolved) -> Tensor:
        local, historical = (at_answers(batch, logs) for logs in self._decode_entities(batch, evolved))
        return mean_loss(self._blend(local, historical))

    def predict_relations(self, batch: Batch, evolved: Evolved) -> Tensor:
        decoded = self.relation_decoder(*evolved.pairs(batch), self._times(batch))
        local, historical = ((vectors @ evolved.relations.T).float() for vectors in decoded)
        return self._blend(local.log_softmax(1), _among(historical, earlier_relations(batch)))

    def _decode_entities(self, batch: Batch, evolved: Evolved) -> tuple[list[Tensor], list[Tensor]]:
        """The local and the global decoder's log-probabilities, for each part."""
        decoded = self.entity_decoder(evolved.subject, evolved.relation, self._times(batch))
        local, historical = (products(batch, vectors, evolved.nodes) for vectors in decoded)
        seen = [counts.sign_() for counts in frequencies(batch)]  # Equation 5
        return [logits.log_softmax(1) for logits in local], list(map(_among, historical, seen))

    def _times(self, batch: Batch) -> Tensor:
        """[2, dimension] The non-periodic and the periodic time vector: equations 7 and 6."""
        linear, angle = self.omega * batch.last_visit + self.phi
        return torch.stack([linear, angle.sin()])

    def _blend(self, local: Tensor, historical: Tensor) -> Tensor:
        """Equation 11, in logs."""
        alpha = self.settings.history_rate
        return torch.logaddexp(local + math.log(1 - alpha), historical + math.log(alpha))


def _among(logits: Tensor, seen: Tensor) -> Tensor:
    """Equation 10, in logs. As in the authors' code, the mask sets a score to 0 and not to -inf."""
    return (logits * seen).log_softmax(1)


def earlier_relations(batch: Batch) -> Tensor:
    """[answers, relations] Which relations have joined each answer's subject to its object before."""
    vocabulary, seen = batch.history.vocabulary, batch.timelines
    asked = batch.timeline_of[batch.answers.row] * vocabulary.entity_count + batch.answers.entity
    pairs = torch.cat([asked.sort().values, asked.new_full([1], torch.iinfo(torch.int64).max)])
    pair = seen.row * vocabulary.entity_count + seen.object
    row = torch.searchsorted(pairs, pair)
    row = row.masked_fill(pairs[row] != pair, len(asked))
    joined = pairs.new_zeros(len(pairs), 2 * vocabulary.relation_count, dtype=torch.bool)
    joined.view(-1).index_fill_(0, row * joined.shape[1] + seen.relation, True)
    return joined[torch.searchsorted(pairs, asked)]
