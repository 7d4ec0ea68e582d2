"""Each entity's parent codes, in a model's dense ids."""

import torch
from torch import Tensor

from .vocabulary import Vocabulary

LEVELS = 2


def code_parents(vocabulary: Vocabulary) -> Tensor:
    """[entities, LEVELS] The first entity of the same category and block; for what is no code, itself."""
    codes, *levels = map(vocabulary.dense_nodes, vocabulary.parents.columns)
    parents = torch.arange(vocabulary.entity_count)[:, None].repeat(1, LEVELS)
    parents[codes] = torch.stack(levels, dim=1)
    return parents
