"""Which of a source's files is the latest. Their names say so: a copy or a download changes their times."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import pairwise
from pathlib import Path

from ...schemas.study.input import Input
from ..read.files import TABLE_SUFFIX, find_files

_YEAR = r"(?:19|20)\d\d"
_YEAR_LAST = re.compile(rf"(?<!\d)(?:\d\d?[-_. ]\d\d?[-_. ]{_YEAR}|(?!{_YEAR}[01])\d{{4}}{_YEAR})(?!\d)")


def in_order(
    names: Sequence[str], root: Input | None, patterns: Sequence[str]
) -> tuple[list[str], list[str]]:
    """The names from the earliest to the latest, and two whose order is only a guess, if there are any.

    Numbers decide, so week-9 comes before week-10. Where they cannot, the order of `patterns` does.
    """
    ordered = sorted(set(names), key=lambda name: (_pieces(name), name))
    listed = dict.fromkeys(ordered, 0)
    if len(patterns) > 1 and not all(_precedes(*pair) for pair in pairwise(ordered)):
        for place, pattern in enumerate(patterns):
            listed |= dict.fromkeys(_named_by(pattern, root, ordered), place)
        ordered.sort(key=listed.__getitem__)
    for earlier, later in pairwise(ordered):
        if listed[earlier] == listed[later] and not _precedes(earlier, later):
            return ordered, [earlier, later]
    return ordered, []


def _named_by(pattern: str, root: Input | None, names: Sequence[str]) -> list[str]:
    if isinstance(root, Path):
        return [file.name for file in find_files(root, [pattern], required=False)]
    return [table for table in names if fnmatchcase(table.casefold(), pattern.casefold())]


def _pieces(name: str) -> list[str | int]:
    """A name's words and numbers in turn, without its suffix, its letter case and its punctuation."""
    pieces = re.split(r"(\d+)", TABLE_SUFFIX.sub("", name).casefold())
    return [int(piece) if place % 2 else re.sub(r"[\W_]", "", piece) for place, piece in enumerate(pieces)]


def _precedes(earlier: str, later: str) -> bool:
    """Whether two names that sort in this order also say so: by a number, or as `week-1` and `week-1 (2)`."""
    years = [re.findall(rf"(?<!\d){_YEAR}(?!\d)", name)[:1] for name in (earlier, later)]
    if _YEAR_LAST.search(earlier) or _YEAR_LAST.search(later) or (all(years) and years[0] > years[1]):
        return False
    first, second = _pieces(earlier), _pieces(later)
    for place, (one, other) in enumerate(zip(first, second, strict=False)):
        if one != other:
            return isinstance(one, int) or (place > 0 and place == len(first) - 1 and not one)
    return len(first) < len(second)
