"""One round of temporal heterogeneous message passing."""

import math

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ...schemas.study.models.trans import TransSettings
from ..sequence.packing import Index, segment_attention, take
from .patient_graph import Block
from .temporal import TimeFactor


class ByType(nn.ModuleList):
    """A module per type, for rows that lie in the order of their types."""

    def forward(self, rows: Tensor, types: Index) -> Tensor:
        pieces = rows.split(np.bincount(types, minlength=1).tolist())
        used = [module(piece) for module, piece in zip(self, pieces, strict=False) if len(piece)]
        return torch.cat(used) if used else self[0](rows)


class EdgeMatrices(nn.Module):
    """An edge type's key matrix, message matrix and scalar, for each head. They start as the identity."""

    def __init__(self, heads: int, size: int) -> None:
        super().__init__()
        self.matrices = nn.Parameter(torch.eye(size).repeat(2 * heads, 1, 1))
        self.importance = nn.Parameter(torch.ones(heads, 1, 1))

    def forward(self, sent: Tensor) -> Tensor:
        """Transform the keys and values that are `sent`, [edges, keys and then values, size]."""
        keys, messages = self.matrices.chunk(2)
        return (sent.transpose(0, 1) @ torch.cat([keys * self.importance, messages])).transpose(0, 1)


class Layer(nn.Module):
    def __init__(self, relations: int, settings: TransSettings) -> None:
        super().__init__()
        width, node_types, edge_types = settings.dimension, relations + 1, 2 * relations + 1
        self.heads, self.size = settings.heads, width // settings.heads
        self.query = ByType(nn.Linear(width, width) for _ in range(node_types))
        self.key_and_value = ByType(nn.Linear(width, 2 * width) for _ in range(node_types))
        self.along_edge = ByType(EdgeMatrices(self.heads, self.size) for _ in range(edge_types))
        self.time_factor = (
            TimeFactor(edge_types, settings.most_visits) if settings.temporal_embedding else None
        )
        self.merge = ByType(nn.Linear(width, width) for _ in range(node_types))
        self.gamma_logit = nn.Parameter(torch.zeros(node_types, 1))

    def forward(self, nodes: Tensor, block: Block) -> Tensor:
        """The new vectors of `block.updated`, from those of `block.nodes`."""
        updated, updated_type = take(nodes, block.updated), block.node_type[block.updated]
        queries = take(self.query(updated, updated_type), block.receiver).unflatten(1, (-1, self.size))
        sent = take(self.key_and_value(nodes, block.node_type), block.sender).unflatten(1, (-1, self.size))
        keys, messages = self.along_edge(sent, block.edge_type).chunk(2, dim=1)
        scores = (queries * keys).sum(2) / math.sqrt(self.size)
        if self.time_factor is not None:
            scores = scores * self.time_factor(block.edge_type, block.time)
        received = segment_attention(scores, messages, block.receiver, len(updated))
        return updated.lerp(
            self.merge(F.gelu(received), updated_type), take(self.gamma_logit.sigmoid(), updated_type)
        )
