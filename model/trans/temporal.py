"""The temporal embedding: Time2Vec for the visit nodes, and the time factor for the edges."""

import numpy as np
import torch
from torch import Tensor, nn

from ..sequence.packing import Index, PackedRecords, take, to_device_of

_FREQUENCIES = 4
_TIME2VEC_WIDTH = 8


def visit_times(records: PackedRecords, days_since_previous: Tensor) -> Tensor:
    """[S] Each visit's time, from 0 at its record's first to 1 at its last: by days, else visit numbers."""
    owner, place = records.owner, records.place
    cell = records.timeline[owner] * days_since_previous.shape[1] + records.start[owner] + place
    gaps = take(days_since_previous.flatten(), cell)
    padded = gaps.new_zeros(len(records.length), int(records.length.max()))
    slots = to_device_of(gaps, owner), to_device_of(gaps, place)
    elapsed = padded.index_put_(slots, gaps.masked_fill(slots[1] == 0, 0)).cumsum(1)
    span = take(elapsed[:, -1], owner)
    by_number = 1 - records.back / np.maximum(records.length[owner] - 1, 1)
    return torch.where(span > 0, elapsed[slots] / span, to_device_of(gaps, by_number.astype(np.float32)))


class Time2Vec(nn.Module):
    """Time2Vec (Kazemi et al., 2019): a linear term and some sines, projected to a node's dimension."""

    def __init__(self, dimension: int) -> None:
        super().__init__()
        self.angles = nn.Linear(1, _TIME2VEC_WIDTH)
        self.project = nn.Linear(_TIME2VEC_WIDTH, dimension, bias=False)
        nn.init.zeros_(self.project.weight)

    def forward(self, times: Tensor) -> Tensor:
        angles = self.angles(times[:, None])
        projected: Tensor = self.project(torch.cat([angles[:, :1], angles[:, 1:].sin()], dim=1))
        return projected


class TimeFactor(nn.Module):
    """A factor per edge type, linear in cosines and sines of the visit's index. It starts at 1."""

    def __init__(self, edge_types: int, most_visits: int) -> None:
        super().__init__()
        self.most_visits = most_visits
        self.frequencies = nn.Parameter(torch.logspace(0, -2, _FREQUENCIES))
        self.factors = nn.Linear(2 * _FREQUENCIES, edge_types)
        nn.init.zeros_(self.factors.weight)
        nn.init.ones_(self.factors.bias)

    def forward(self, edge_type: Index, time: Index) -> Tensor:
        """[edges, 1] The factor on each edge's attention score."""
        angles = torch.arange(self.most_visits, device=self.frequencies.device)[:, None] * self.frequencies
        table = self.factors(torch.cat([angles.cos(), angles.sin()], dim=1))
        return take(table.view(-1, 1), time * self.factors.out_features + edge_type)
