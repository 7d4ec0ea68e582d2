"""What RE-GCN, CEN and TiRGN share: a vector per node, which evolves from snapshot to snapshot.

The equations are RE-GCN's (Li et al., 2021).
"""

from typing import TypeVar

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ...schemas.study.models.temporal import EvolutionSettings
from ..batches import Batch
from ..history import History
from ..static.dropout import ByteDropout
from ..vocabulary import Vocabulary
from .base import SoftmaxModel
from .snapshots import Snapshot, Snapshots
from .static_graph import StaticGraph

Settings = TypeVar("Settings", bound=EvolutionSettings)

_SLOPE = (1 / 8 + 1 / 3) / 2
"""RReLU's mean slope, which the authors use in training too."""


def square_layer(width: int, *, bias: bool = False) -> nn.Linear:
    layer = nn.Linear(width, width, bias=bias)
    nn.init.xavier_uniform_(layer.weight, gain=nn.init.calculate_gain("relu"))
    return layer


class SnapshotConvolution(nn.Module):
    """One layer of the relation-aware GCN: equation 3."""

    def __init__(self, settings: EvolutionSettings) -> None:
        super().__init__()
        self.neighbours, self.own, self.isolated = (square_layer(settings.dimension) for _ in range(3))
        self.drop = ByteDropout(settings.dropout)

    def message(self, sender: Tensor, relation: Tensor) -> Tensor:
        return sender + relation

    def forward(self, nodes: Tensor, relations: Tensor, snapshot: Snapshot) -> Tensor:
        # A message is linear, so the mean of a node's messages needs no vector per edge.
        message = self.message(
            F.embedding_bag(snapshot.sender, nodes, snapshot.starts, mode="mean"),
            F.embedding_bag(snapshot.relation, relations, snapshot.starts, mode="mean"),
        )
        linked = self.neighbours(message) + self.own(nodes.index_select(0, snapshot.receivers))
        summed = self.isolated(nodes).index_copy_(0, snapshot.receivers, linked)
        updated: Tensor = self.drop(F.leaky_relu(summed, _SLOPE, inplace=True))
        return updated


class TimeGate(nn.Module):
    """Blends the nodes' new vectors with their last: equations 4 and 5."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gate = square_layer(width, bias=True)

    def forward(self, new: Tensor, last: Tensor) -> Tensor:
        return torch.lerp(last.to(new.dtype), new, self.gate(last).sigmoid())


class EvolvingModel(SoftmaxModel[Settings]):
    """The base of the three. A step evolves the graph once, for a batch of one time."""

    unit = "time"
    scoring_batch_size = 2048

    def __init__(self, vocabulary: Vocabulary, settings: Settings) -> None:
        super().__init__(vocabulary, settings)
        width = settings.dimension
        self.static_graph = None
        if settings.static_graph and vocabulary.is_benchmark:
            self.static_graph = StaticGraph(vocabulary.entities["name"].to_pylist(), width)
        rows = self.static_graph.part_count if self.static_graph else vocabulary.node_count
        # Only a vector's direction is read, and Adam turns a short one sooner than the authors' long ones.
        self.nodes = nn.Parameter(unit_length(torch.randn(rows, width)))
        """A vector for each node or, with a static graph, for each part of a name."""
        self.relations = nn.Parameter(
            nn.init.xavier_normal_(torch.empty(2 * vocabulary.relation_count, width))
        )
        self.layers = nn.ModuleList(self.make_layer() for _ in range(settings.layers))
        self.recurrence = self.make_recurrence()

    def make_layer(self) -> SnapshotConvolution:
        return SnapshotConvolution(self.settings)

    def make_recurrence(self) -> nn.Module:
        return TimeGate(self.settings.dimension)

    def attach(self, history: History) -> None:
        self.snapshots = Snapshots(history, self.settings.history_length)

    def loss(self, batch: Batch) -> Tensor:
        if not self.settings.mixed_precision:
            return self.objective(batch)
        with torch.autocast(self.nodes.device.type, torch.bfloat16):
            return self.objective(batch)

    def objective(self, batch: Batch) -> Tensor:
        """The paper's loss."""
        raise NotImplementedError

    def first_nodes(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The vectors before any snapshot, with the patients' second nodes, and each query's subject."""
        if self.vocabulary.is_benchmark:
            nodes = self.static_graph(self.nodes) if self.static_graph else self.nodes
            return unit_length(nodes), batch.queries.subject
        patients = batch.on_host[0].to(self.nodes.device, non_blocking=True)
        nodes = torch.cat([self.nodes, self.nodes.index_select(0, patients)])
        return unit_length(nodes), len(self.nodes) + batch.timeline_of

    def next_nodes(self, nodes: Tensor, relations: Tensor, snapshot: Snapshot) -> Tensor:
        """The nodes' vectors after one more snapshot."""
        convolved = nodes
        for layer in self.layers:
            convolved = layer(convolved, relations, snapshot)
        return unit_length(self.recurrence(unit_length(convolved), nodes))


def unit_length(vectors: Tensor) -> Tensor:
    """Each row at length 1. The gradient of `F.normalize` takes more passes over the nodes."""
    return vectors * torch.rsqrt(torch.linalg.vecdot(vectors, vectors)[:, None] + 1e-24).to(vectors.dtype)
