"""SACN (Shang et al., 2019): a graph convolution with a weight per relation, decoded by ConvTransE."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ...schemas.study.models.static import SACNSettings
from ..batches import Batch
from ..history import History
from ..interface import Mode, Model
from ..vocabulary import Vocabulary
from .convtranse import BatchNorm, ConvTransE
from .dropout import ByteDropout
from .embeddings import facts_to_learn
from .rgcn import Neighbours


class WeightedConvolution(nn.Module):
    """One WGCN layer: equations 4 and 5. The graph is undirected, so a relation's inverse has its weight."""

    def __init__(self, relations: int, inputs: int, outputs: int, dropout: float) -> None:
        super().__init__()
        self.alpha = nn.Parameter(torch.randn(relations))
        self.project = nn.Linear(inputs, outputs)
        nn.init.xavier_normal_(self.project.weight)
        self.activate = nn.Sequential(BatchNorm(outputs), nn.Tanh(), ByteDropout(dropout))

    def forward(self, nodes: Tensor, edges: Neighbours) -> Tensor:
        alpha = self.alpha.repeat(2).index_select(0, edges.relation)
        neighbours = F.embedding_bag(edges.sender, nodes, edges.starts, mode="sum", per_sample_weights=alpha)
        updated: Tensor = self.activate(self.project(neighbours + nodes))
        return updated


class SACN(Model[SACNSettings]):
    def __init__(self, vocabulary: Vocabulary, settings: SACNSettings) -> None:
        super().__init__(vocabulary, settings)
        relations, width = vocabulary.relation_count, settings.dimension
        first, second = (width + 1) // 2, (3 * width + 3) // 4
        self.nodes = nn.Parameter(nn.init.xavier_normal_(torch.empty(vocabulary.node_count, first)))
        self.relations = nn.Parameter(nn.init.xavier_normal_(torch.empty(2 * relations, width)))
        self.layers = nn.ModuleList(
            WeightedConvolution(relations, *widths, settings.dropout)
            for widths in ((first, second), (second, width))
        )
        self.decoder = ConvTransE(settings, gain=1 / width**0.5)

    def attach(self, history: History) -> None:
        self._edges = Neighbours.of(history)

    def loss(self, batch: Batch) -> Tensor:
        losses = [
            F.cross_entropy(logits, facts_to_learn(batch, part), reduction="sum")
            for part, logits in zip(batch.parts, self._logits(batch), strict=True)
        ]
        return torch.stack(losses).sum() / len(batch)

    def score(self, batch: Batch, mode: Mode = "full") -> Tensor:
        return self._logits(batch)[0].log_softmax(1)

    def _logits(self, batch: Batch) -> list[Tensor]:
        nodes: Tensor = self.nodes
        for layer in self.layers:
            nodes = layer(nodes, self._edges)
        subject, relation, _ = batch.queries
        decoded = self.decoder(nodes.index_select(0, subject), self.relations.index_select(0, relation))
        return [decoded[part.rows] @ nodes[part.candidates].T for part in batch.parts]  # Equation 7
