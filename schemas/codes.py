"""A code's parents, read from its name: 250.13 lies in the category 250, and that in the block 25.

A medicine's parent, such as the herb of a preparation, serves as both.
"""

import re
from collections.abc import Callable

import pyarrow as pa

from .tables.graph import PATIENT
from .tables.splits import SPLIT_PARENTS

_CODE = re.compile(r"(ICD\w*:)?([A-Z]\d\d|\d{1,3})[\w.]{0,5}(?:\s|$)", re.ASCII)


def find_parents(entities: pa.Table, family_of: Callable[[str, str], str | None] | None = None) -> pa.Table:
    """Give `SPLIT_PARENTS` for entities that are in a model's order within each type.

    `family_of` gives, for a type and a name, what a medicine shares with its parent and its siblings.
    """
    firsts: dict[tuple[str, str | None, str], int] = {}
    rows = []
    columns = (entities[column].to_pylist() for column in ("entity_id", "entity_type", "name"))
    for entity_id, entity_type, name in zip(*columns, strict=True):
        if entity_type == PATIENT or not name:
            continue
        if family_of and (family := family_of(entity_type, name)):
            first = firsts.setdefault((entity_type, "medicine", family), entity_id)
            rows.append({"entity_id": entity_id, "category_id": first, "block_id": first})
        elif code := _CODE.match(name.upper()):
            category = code[2].zfill(3)  # A spreadsheet drops the zeros of 038.
            category_id, block_id = (
                firsts.setdefault((entity_type, code[1], parent), entity_id)
                for parent in (category, category[:2])
            )
            rows.append({"entity_id": entity_id, "category_id": category_id, "block_id": block_id})
    return pa.Table.from_pylist(rows, SPLIT_PARENTS.schema)
