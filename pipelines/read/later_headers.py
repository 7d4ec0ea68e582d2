"""Headers below the first, as in files joined end to end, or two tables on one sheet."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...schemas.errors import UserError
from .grid import Block
from .header import LIKE_A_VALUE, NUMBER_OR_DATE, Header, fold

PROBED_COLUMNS = 2
"""Only so many columns are searched in every row. The rest are looked at where these hold a name."""
KEY_NAME = re.compile(
    r"(?!no\W|un|missing|无|未|不).{0,24}(\b(id|no|number|code|date|time|day|visit|patient|mrn)|_id|_no|_date|_time"
    r"|(?-i:[a-z](I[Dd]|No|Date|Time))|号|编码|日期|时间|患者|病人|诊次)\W?|(pid|\w*subjid|(visit|patient)\w+)",
    re.IGNORECASE,
)
"""How the columns of ids and dates are named, in whichever table."""


def repeated_headers(block: Block, header: Header, where: str) -> np.ndarray:
    """The block's rows that repeat the header. One that renames a column in use stops the run."""
    used = sorted({places[0] for places in header.places.values()})
    repeated = set(_exact_copies(block, header).tolist())
    suspects = {*_rows_of_names(block, header, used).tolist(), *_rows_of_other_names(block, header, used)}
    for index in sorted(suspects - repeated):
        row = {place: fold(cells[index].as_py() or "") for place, cells in block.columns.items()}
        if len(set(row.values()) - {""}) < 2 or any(map(NUMBER_OR_DATE.match, row.values())):
            continue
        changed = [place for place in used if row[place] != fold(header.names[place])]
        if not changed and block.rows[index] not in block.malformed:
            repeated.add(index)
        for place in changed:
            # Each row of a header of two rows has only a part of a column's full name.
            if row[place] and not (header.groups and row[place] == fold(header.groups[place])):
                raise UserError(
                    f"{where}, row {block.rows[index]:,}, is a second header, with another name in the place "
                    f"of '{header.label(place)}'. If it only describes the columns, delete it. "
                    "If another table starts there, give each a file or a sheet of its own."
                )
    return np.array(sorted(repeated), np.int64)


def _exact_copies(block: Block, header: Header) -> np.ndarray:
    found = np.arange(len(block.rows))
    for place, name in enumerate(header.names):
        if len(found) and name.strip() and place in block.columns:
            cells = block.columns[place]
            suspects = cells if len(found) == len(cells) else cells.take(found)
            found = found[np.array(pc.equal(suspects, name).fill_null(False))]
    return found


def _rows_of_names(block: Block, header: Header, used: list[int]) -> np.ndarray:
    """The rows that hold two or more of the header's names, in whichever columns."""
    written = [spelling for name in header.names if name.strip() for spelling in (name, name.strip())]
    cases = (str, str.lower, str.upper, str.title)
    names = pa.array({case(name) for name in written for case in cases}, pa.string())
    is_suspect = np.zeros(len(block.rows), bool)
    for place in used[:PROBED_COLUMNS]:
        is_suspect |= np.array(pc.is_in(block.columns[place], names))
    if not len(found := np.flatnonzero(is_suspect)):
        return found
    held = [np.array(pc.is_in(cells.take(found), names)) for cells in block.columns.values()]
    return np.compress(np.sum(held, axis=0) >= 2, found)


def _rows_of_other_names(block: Block, header: Header, used: list[int]) -> list[int]:
    """The rows without any value, two of whose cells are named as this header's columns or as keys are."""
    is_suspect = np.isin(block.rows, list(block.malformed))
    # Whatever starts with a digit sorts before ':', and comparing is much quicker than matching.
    for place in used:
        cells = block.columns[place]
        sample = cells[:: len(cells) // 9 + 1].drop_null().to_pylist()
        if sum(cell[:1].isdigit() for cell in sample) >= len(sample) / 2 > 0:
            is_suspect |= np.array(pc.greater(cells, ":").fill_null(False))
            break
    if not len(found := np.flatnonzero(is_suspect)):
        return []
    for cells in block.columns.values():
        is_value = pc.match_substring_regex(cells.take(found), r"^\s*-?\d|\d{3}").fill_null(False)
        found = found[~np.array(is_value, bool)]
    names = set(map(fold, header.names)) - {""}
    rows = zip(
        *(cells.take(found).fill_null("").to_pylist() for cells in block.columns.values()), strict=True
    )
    return [
        index
        for index, row in zip(found.tolist(), rows, strict=True)
        if not LIKE_A_VALUE.search(row[0])
        and sum(fold(cell) in names or bool(KEY_NAME.fullmatch(cell.strip())) for cell in set(row)) >= 2
    ]
