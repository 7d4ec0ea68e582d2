"""RETAIN (Choi et al., 2016): a weight per visit and a gate per dimension, each from a GRU run backwards."""

import numpy as np
import torch
from torch import Tensor, nn

from ...schemas.study.models.trans import SequenceSettings
from ..batches import Batch
from ..vocabulary import Vocabulary
from .base import VisitModel
from .packing import segment_attention, take


class RETAIN(VisitModel[SequenceSettings]):
    def __init__(self, vocabulary: Vocabulary, settings: SequenceSettings) -> None:
        super().__init__(vocabulary, settings)
        width = settings.dimension
        self.alpha_reader, self.alpha = nn.GRUCell(width, width), nn.Linear(width, 1)
        self.beta_reader, self.gate = nn.GRUCell(width, width), nn.Linear(width, width)

    def state(self, batch: Batch) -> Tensor:
        records = self.reader.read(batch)
        # Every record's last visit, the longest record first; then the visits before those, and so on.
        order = np.lexsort((records.owner, -records.length[records.owner], records.back))
        visits, owner = take(self.bags(records, self.embed(records)), order), records.owner[order]
        steps = visits.split(np.bincount(records.back).tolist())
        alpha_scores = self.alpha(_states(self.alpha_reader, steps))
        beta = self.gate(_states(self.beta_reader, steps)).tanh()
        return segment_attention(alpha_scores, (beta * visits)[:, None], owner, len(records.length))


def _states(reader: nn.GRUCell, steps: tuple[Tensor, ...]) -> Tensor:
    states = [torch.zeros_like(steps[0])]
    for visits in steps:
        states.append(reader(visits, states[-1][: len(visits)]))
    return torch.cat(states[1:])
