"""CEN (Li et al., 2022): the graph evolves through the last 1, 2, ..., K snapshots, each with a vote.

    p(o | s, r) = mean over k of softmax(H_k ConvTransE_k(s_k, r))

All lengths are trained together, without the paper's curriculum, and nothing is learnt online.
"""

import math

import torch
from torch import Tensor, nn

from ...schemas.study.models.temporal import EvolutionSettings
from ..batches import Batch
from ..static.convtranse import ConvTransE
from ..vocabulary import Vocabulary
from .base import cross_entropy, products
from .evolution import EvolvingModel
from .snapshots import Snapshot


class CEN(EvolvingModel[EvolutionSettings]):
    def __init__(self, vocabulary: Vocabulary, settings: EvolutionSettings) -> None:
        super().__init__(vocabulary, settings)
        decoders = [ConvTransE(settings) for _ in range(settings.history_length)]
        for decoder in decoders:
            decoder.project = decoders[0].project
        self.decoders = nn.ModuleList(decoders)
        """The length-aware CNN: kernels for each length, and one fully connected layer for all."""

    def objective(self, batch: Batch) -> Tensor:
        return torch.stack([cross_entropy(batch, vote) for vote in self._votes(batch)]).sum()

    def log_probabilities(self, batch: Batch) -> list[Tensor]:
        by_part = zip(*self._votes(batch), strict=True)
        return [torch.stack(votes).logsumexp(0) - math.log(len(votes)) for votes in by_part]

    def _votes(self, batch: Batch) -> list[list[Tensor]]:
        """Each length's log-probabilities, for each part."""
        snapshots = self.snapshots.seen_by(batch)
        first, subject = self.first_nodes(batch)
        relation = self.relations.index_select(0, batch.queries.relation)
        votes, nodes = [], first.tanh()
        for length, decoder in enumerate(self.decoders, start=1 + self.snapshots.todays):
            # A length past the history's takes all of it, or the last visit would meet untrained kernels.
            if length <= len(snapshots):
                nodes = self._evolve(first, snapshots[-length:])
            decoded = decoder(nodes.index_select(0, subject), relation)
            votes.append([logits.log_softmax(1) for logits in products(batch, decoded, nodes)])
        return votes

    def _evolve(self, nodes: Tensor, snapshots: list[Snapshot]) -> Tensor:
        for snapshot in snapshots:
            nodes = self.next_nodes(nodes, self.relations, snapshot)
        return nodes.tanh()
