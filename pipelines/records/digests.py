"""The meanings of many cells as plain rows and integers, which are quick to hand over and to store."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain, count
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ...schemas.tables.records import Notice, Rule
from ..fields import Finding, Prescription
from .meanings import Meaning

Value = TypeVar("Value", bound=Hashable)


class Pairs(NamedTuple, Generic[Value]):
    """Which cells hold which values."""

    values: list[tuple[str, Value]]
    """The distinct ones in the order in which they were met, each after its column's relation."""
    cells: NDArray[np.int32]
    places: NDArray[np.int32]
    """For each of `cells`, a place in `values`."""


class Digest(NamedTuple):
    cells: list[tuple[int, str, str | None, str, bool, Rule | None]]
    """The rows of `cells`, without their source."""
    text_cells: list[tuple[int, str | None]]
    notices: list[tuple[int, Notice, bool]]
    findings: Pairs[Finding]
    phrases: Pairs[str]
    edits: dict[int, Prescription]
    by_shape: set[tuple[str, str]]
    ungraded: dict[int, str | None]
    """The text of each cell with a result that has no level."""


def digest(meanings: Sequence[Meaning]) -> Digest:
    kept = [m for m in meanings if m.findings or m.said or m.repeats or m.rule]
    return Digest(
        cells=[(m.cell, m.column, m.text, m.relation, m.repeats, m.rule) for m in kept],
        text_cells=[(m.cell, None if m.said == m.text else m.said) for m in kept if m.said],
        notices=[(m.cell, *notice) for m in meanings for notice in m.notices.items()],
        findings=_pairs([(m, m.findings) for m in kept]),
        phrases=_pairs([(m, m.unread) for m in kept if m.unread]),
        edits={m.cell: m.edits for m in kept if m.edits},
        by_shape={(m.relation, name) for m in kept for name in m.by_shape},
        ungraded={m.cell: m.text for m in meanings if m.notices.get(Notice.UNGRADED_RESULT)},
    )


def _pairs(held: Sequence[tuple[Meaning, Iterable[Value]]]) -> Pairs[Value]:
    # A value gets the next place when it is first looked up, so no line of Python runs for each pair.
    next_place = count().__next__
    known: dict[str, dict[Value, int]] = defaultdict(lambda: defaultdict(next_place))
    places = [set(map(known[meaning.relation].__getitem__, values)) for meaning, values in held]
    by_place = {place: (relation, value) for relation, own in known.items() for value, place in own.items()}
    cells = np.fromiter((meaning.cell for meaning, _ in held), np.int32)
    return Pairs(
        values=[by_place[place] for place in range(len(by_place))],
        cells=np.repeat(cells, np.fromiter(map(len, places), int)),
        places=np.fromiter(chain.from_iterable(places), np.int32),
    )
