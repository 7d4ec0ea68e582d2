"""The LSTM that encodes a walk's path: RL4TKGR's equations 5 and 6, and TITer's history."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from .embedding import LastActions
from .products import linear


class Memory(NamedTuple):
    """The LSTM's state. Walks that have just parted still share one, so it is multiplied once for all."""

    path: Tensor
    """The hidden state, which encodes the path so far."""
    cell: Tensor
    row: Tensor
    """Each walk's row in those two."""

    @classmethod
    def blank(cls, lstm: nn.LSTMCell, walks: int) -> "Memory":
        zeros = lstm.weight_hh.new_zeros(1, lstm.hidden_size)
        return cls(zeros, zeros, zeros.new_zeros(walks, dtype=torch.long))

    def index_select(self, dimension: int, walks: Tensor) -> "Memory":
        return self._replace(row=self.row.index_select(dimension, walks))

    def of_walks(self) -> tuple[Tensor, Tensor]:
        return self.path.index_select(0, self.row), self.cell.index_select(0, self.row)

    def after(self, lstm: nn.LSTMCell, action: LastActions) -> "Memory":
        """`lstm(E(a), self.of_walks())`, with a row for each walk."""
        recurrent = linear(self.path, lstm.weight_hh, lstm.bias_ih + lstm.bias_hh)
        gates = action.times(lstm.weight_ih, plus=(recurrent, self.row))
        write, keep, news, show = gates.chunk(4, dim=1)
        cell = (keep.sigmoid() * self.cell.index_select(0, self.row)).addcmul_(write.sigmoid(), _tanh(news))
        return Memory(show.sigmoid() * _tanh(cell), cell, torch.arange(len(cell), device=cell.device))


def _tanh(values: Tensor) -> Tensor:
    """On a CPU, `torch.tanh` takes several times as long."""
    return torch.add(-1, (2 * values).sigmoid_(), alpha=2)
