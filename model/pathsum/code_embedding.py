"""What pathsum learns about each entity: the sum of its own row and its parent codes' rows."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..codes import LEVELS, code_parents
from ..history import Facts
from ..tensors import places_by_count
from ..vocabulary import Vocabulary


class CodeEmbedding(nn.Module):
    """Embeddings of the commonest entities and parent codes.

    Row 0 stands for nothing, and stays zero. A finding stated as absent has a row of its own.
    """

    rows: Tensor
    """[present or absent, entities, itself and its parents] Rows of `embedding`."""
    parents: Tensor
    absences: Tensor

    def __init__(self, vocabulary: Vocabulary, dimensions: int, most: int) -> None:
        super().__init__()
        entities, parents = vocabulary.entity_count, code_parents(vocabulary)
        self.register_buffer("parents", parents, persistent=False)
        self.register_buffer("absences", vocabulary.absences().long(), persistent=False)
        self.register_buffer("rows", torch.zeros(2, entities, 1 + LEVELS, dtype=torch.long))
        size = 1 + min(most, len(self._items().unique()) - entities * int(not self.absences.any()))
        self.embedding = nn.Parameter(0.05 * torch.randn(size, dimensions))
        self.as_answer = nn.Parameter(torch.zeros(size, dimensions))
        """An offset to the embedding, for where the entity is a candidate answer."""
        self.traits = nn.Parameter(torch.zeros(size, 3))
        """Three biases per row: for being a new answer, for recurring, and for recurring after repeats."""
        self.register_load_state_dict_pre_hook(_fit_saved_rows)  # type: ignore[no-untyped-call]

    def choose_rows(self, facts: Facts) -> None:
        items = self._items()
        counts = (
            items[self.absences[facts.relation], facts.object]
            .flatten()
            .bincount(minlength=int(items.max()) + 1)
        )
        counts[0] = 0
        self.rows.copy_(places_by_count(counts, len(self.embedding) - 1)[items])
        # A row that no entity has would still cost its share of each step.
        used = 1 + int(self.rows.max())
        for table in self.parameters():
            table.data = table.data[:used].clone()

    def rows_of(self, relation: Tensor, entity: Tensor) -> Tensor:
        return self.rows[self.absences[relation], entity]

    def answers(self, candidates: Tensor | slice) -> Tensor:
        return look_up(self.embedding + self.as_answer, self.rows[0, candidates])

    def pool(self, rows: Tensor, weights: Tensor, group: Tensor, groups: int) -> Tensor:
        """[pools, groups, dimensions] Sums of facts, given their `rows` and [pools, facts] `weights`."""
        size = len(self.embedding)
        cells = (group[:, None] * size + rows).flatten()
        weights = (weights[..., None] * (rows > 0)).flatten(1)
        bags = weights.new_zeros(len(weights), groups * size).index_add_(1, cells, weights)
        return bags.view(-1, groups, size) @ self.embedding

    def _items(self) -> Tensor:
        """Number all that could have a row, from 1, in the shape of `rows`. A parent of one code gets 0."""
        entities = len(self.parents)
        numbers = 1 + torch.arange(entities, device=self.parents.device)
        present = [numbers]
        for level, parent in enumerate(self.parents.T):
            shared = parent.bincount(minlength=entities)[parent] > 1
            present.append((1 + (2 + level) * entities + parent) * shared)
        return torch.stack([torch.stack(present, dim=1), F.pad(entities + numbers[:, None], (0, LEVELS))])


def _fit_saved_rows(codes: CodeEmbedding, state: dict[str, Tensor], prefix: str, *_: object) -> None:
    for name, table in codes.named_parameters():
        table.data = table.new_empty(len(state[prefix + name]), table.shape[1])


def look_up(table: Tensor, rows: Tensor) -> Tensor:
    """The sum of each entity's `rows`."""
    table = F.pad(table[1:], (0, 0, 1, 0))
    own, *parents = table.index_select(0, rows.flatten()).view(*rows.shape, table.shape[1]).unbind(1)
    return sum(parents, start=own)  # For a narrow table, `Tensor.sum` takes three times as long.
