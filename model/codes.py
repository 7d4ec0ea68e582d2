"""A code's parents, read from its name: 250.13 lies in the category 250, and that in the block 25."""

import re

import torch
from torch import Tensor

from .vocabulary import Vocabulary

LEVELS = 2
_CODE = re.compile(r"(ICD\w*:)?([A-Z]\d\d|\d{1,3})[\w.]{0,5}(?:\s|$)", re.ASCII)


def code_parents(vocabulary: Vocabulary) -> Tensor:
    """[entities, LEVELS] The first entity with the same parent; for a name that is no code, itself."""
    firsts: dict[tuple[str, str | None, str], int] = {}
    parents = []
    named = zip(*(vocabulary.entities[column].to_pylist() for column in ("entity_type", "name")), strict=True)
    for entity, (kind, name) in enumerate(named):
        if code := _CODE.match(name.upper()):
            # A spreadsheet drops the zeros of 038.
            category = code[2].zfill(3)
            parents.append(
                [firsts.setdefault((kind, code[1], key), entity) for key in (category, category[:2])]
            )
        else:
            parents.append([entity] * LEVELS)
    return torch.tensor(parents)
