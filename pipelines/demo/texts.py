"""Putting words together for all visits at once. Each function gives one text per visit."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .course import Flags, Numbers

Text: TypeAlias = str | pa.Array
"""One for all visits, or one for each."""


def picked(terms: Sequence[str], places: Numbers) -> pa.Array:
    return pa.array(terms).take(places)


def any_of(terms: Sequence[str], size: int, random: np.random.Generator) -> pa.Array:
    return picked(terms, random.integers(len(terms), size=size))


def where(holds: Flags | np.bool_, text: Text) -> pa.Array:
    return pc.if_else(holds, text, "")


def glued(*texts: Text) -> pa.Array:
    return pc.binary_join_element_wise(*texts, "")


def joined(separator: Text, *texts: pa.Array) -> pa.Array:
    """Each row's texts that are not empty."""
    result = texts[0]
    for text in texts[1:]:
        both = pc.and_(pc.not_equal(result, ""), pc.not_equal(text, ""))
        result = pc.binary_join_element_wise(result, text, pc.if_else(both, separator, ""))
    return result


def listed(
    terms: Sequence[str], flags: Flags, separator: Text, opening: Text = "", closing: Text = ""
) -> pa.Array:
    """Each row's flagged terms, between `opening` and `closing`; empty where there are none."""
    return gathered(picked(terms, np.nonzero(flags)[1]), flags, separator, opening, closing)


def gathered(
    words: pa.Array, flags: Flags, separator: Text, opening: Text = "", closing: Text = ""
) -> pa.Array:
    """As `listed`, with words of its own for each flag that is set."""
    lists = pa.ListArray.from_arrays(np.concatenate([[0], np.cumsum(flags.sum(axis=1))]), words)
    return where(flags.any(axis=1), glued(opening, pc.binary_join(lists, separator), closing))
