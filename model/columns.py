"""The columns of a table of scores, where candidates that nothing tells apart share one."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor

from .vocabulary import Vocabulary


@dataclass(frozen=True)
class Columns:
    """K columns for the entities. They lie in the order of their first entities, and so type by type."""

    of_entity: Tensor
    """[entities] Each entity's column."""
    entity: Tensor
    """[K] Each column's first entity."""
    size: Tensor
    """[K] How many entities share it."""
    members: Tensor
    """[entities] The entities, column by column."""
    type_ranges: list[slice]
    """The range of columns that each type has."""
    _sizes_on_host: NDArray[np.int64]

    @classmethod
    def one_each(cls, vocabulary: Vocabulary, device: torch.device) -> Self:
        every = torch.arange(vocabulary.entity_count, device=device)
        return cls(
            every, every, torch.ones_like(every), every, vocabulary.type_ranges, np.ones(len(every), np.int64)
        )

    @classmethod
    def shared(cls, vocabulary: Vocabulary, likeness: Tensor, device: torch.device) -> Self:
        """A column for the entities of one type and `likeness`, which is a natural number. On the CPU."""
        first = torch.arange(vocabulary.entity_count)
        for span in vocabulary.type_ranges:
            firsts = first.new_empty(int(likeness.max()) + 1)
            firsts.scatter_reduce_(0, likeness[span], first[span], "amin", include_self=False)
            first[span] = firsts[likeness[span]]
        is_first = first == torch.arange(len(first))
        before = F.pad(is_first.cumsum(0), (1, 0))
        of_entity = before[first]
        size = of_entity.bincount()
        tensors = (of_entity, is_first.nonzero()[:, 0], size, of_entity.argsort(stable=True))
        of_entity, entity, sizes, members = (tensor.to(device, non_blocking=True) for tensor in tensors)
        ranges = [slice(int(before[span.start]), int(before[span.stop])) for span in vocabulary.type_ranges]
        return cls(of_entity, entity, sizes, members, ranges, size.numpy())

    def are_shared(self, candidates: slice) -> bool:
        return bool((self._sizes_on_host[candidates] > 1).any())

    def best_entities(
        self, column: Tensor, score: Tensor, candidates: slice, count: int
    ) -> tuple[Tensor, Tensor]:
        """Each row's `count` best entities and their scores, from as many of its best columns, or from all.

        Both come best first, with ties in the order of the entities, so tied columns' members interleave.
        """
        column, entities = column + candidates.start, len(self.of_entity)
        if not self.are_shared(candidates):
            return self.entity[column], score
        sizes = self._sizes_on_host[candidates]
        count, largest = min(count, int(sizes.sum())), min(count, int(sizes.max()))
        # A member ranks behind the earlier ones of its column, and the first one of each earlier column.
        may_rank = torch.arange(largest)[:, None] + torch.arange(column.shape[1]) < count
        turn, place = may_rank.nonzero().T.to(column.device, non_blocking=True)
        first, size = (self.size.cumsum(0) - self.size)[column], self.size[column]
        level = F.pad((score[:, 1:] != score[:, :-1]).cumsum(1), (1, 0))
        places = place.expand(len(column), -1)  # `gather` is several times quicker than `[:, place]`.
        member = self.members.take(first.gather(1, places).add_(turn).clamp_(max=entities - 1))
        order = (level * entities).gather(1, places).add_(member)
        order.masked_fill_(turn >= size.gather(1, places), count * entities)
        best = order.topk(count, largest=False).indices
        return member.gather(1, best), score.gather(1, place[best])
