"""R-GCN (Schlichtkrull et al., 2018) with the basis decomposition, and DistMult as its decoder."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ...schemas.study.models.static import RGCNSettings
from ..history import History
from ..tensors import order_by, run_starts
from ..vocabulary import Vocabulary
from .embeddings import DistMult


class Neighbours(NamedTuple):
    """The distinct training edges in both directions, by the node that receives their message."""

    sender: Tensor
    relation: Tensor
    share: Tensor
    """One over the receiver's edges of that relation."""
    starts: Tensor
    """[nodes] Each receiver's first edge."""

    @classmethod
    def of(cls, history: History) -> "Neighbours":
        facts, vocabulary = history.training_facts(), history.vocabulary
        if not vocabulary.is_benchmark:
            facts = facts.with_inverses(vocabulary.relation_count)
        facts = facts.take(order_by(facts.object, facts.relation, facts.subject))
        sender, relation, receiver, _ = facts.take(run_starts(facts.object, facts.relation, facts.subject))
        group = run_starts(receiver, relation).cumsum(0) - 1
        starts = torch.searchsorted(receiver, torch.arange(vocabulary.node_count, device=history.device))
        return cls(sender, relation, 1 / group.bincount()[group], starts)


class Convolution(nn.Module):
    """One R-GCN layer: the paper's equations 2 and 3, before the activation."""

    def __init__(self, relations: int, bases: int, dimension: int) -> None:
        super().__init__()
        self.own = nn.Linear(dimension, dimension)
        """The self-loop: what a node keeps of its own vector."""
        nn.init.eye_(self.own.weight)
        self.bases = nn.Linear(bases * dimension, dimension, bias=False)
        self.coefficients = nn.Parameter(torch.randn(bases, relations))

    def forward(self, nodes: Tensor, edges: Neighbours) -> Tensor:
        # Summing the senders first, once per basis, needs no vector per edge.
        sums = [
            F.embedding_bag(edges.sender, nodes, edges.starts, mode="sum", per_sample_weights=weights)
            for weights in self.coefficients.index_select(1, edges.relation) * edges.share
        ]
        updated: Tensor = self.own(nodes) + self.bases(torch.cat(sums, dim=1))
        return updated


class RGCN(DistMult[RGCNSettings]):
    def __init__(self, vocabulary: Vocabulary, settings: RGCNSettings) -> None:
        super().__init__(vocabulary, settings)
        self.layers = nn.ModuleList(
            Convolution(2 * vocabulary.relation_count, settings.bases, settings.dimension)
            for _ in range(settings.layers)
        )

    def attach(self, history: History) -> None:
        self._edges = Neighbours.of(history)

    def encode(self) -> Tensor:
        share = F.dropout(self._edges.share, self.settings.edge_dropout, self.training)
        nodes: Tensor = self.nodes
        for depth, layer in enumerate(self.layers):
            nodes = layer(nodes.relu() if depth else nodes, self._edges._replace(share=share))
        return nodes
