"""Tables with a row for each patient, and columns for each visit."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ...schemas.study.sources import EACH_VISIT
from .column import Column
from .source import DraftSource, Noted, Question
from .words import rank_as, relation_in

_COUNT = r"(?:\d+|[一二三四五六七八九十]+)"
_WORD = r"(?<![a-z])(?:{})(?![a-z])"
NAMED_VISIT = re.compile(
    _WORD.format(r"baseline|screening|follow[ _-]?up[ _]?\d*|(?:week|month|year|fu|v|t)[ _]?\d+")
    + rf"|第{_COUNT}[次诊]|初诊|首诊|复诊\d*|{_COUNT}诊|基线|{_COUNT}个?[月周]",
    re.IGNORECASE,
)
COUNTED_VISIT = re.compile(r"(?<=visit)[ _]?\d+", re.IGNORECASE)
FIRST_NUMBER = re.compile(_COUNT)
# The first visit's columns may have no number.
LAST_NUMBER = re.compile(r"[ _.]?\d*$")

Series = dict[str, dict[str, Column]]
"""For each name with `<visit>` in it, its column for each visit."""


class Layout(NamedTuple):
    visits: list[str]
    series: Series
    is_sure: bool
    """Numbered facts are visits if their dates are numbered alike, or if the number says that it is one."""


def stack_visits(source: DraftSource, is_alone: bool) -> None:
    """Make a table with columns for each visit one with a row for each, and say so in `wide_visits`."""
    patient = source.table.first("patient_id")
    if patient and not patient.is_unique:
        return
    has_no_order = is_alone and not source.table.first("visit_number", "time")
    layouts = sorted(_wide_readings(source.table.columns), key=lambda layout: not layout.is_sure)
    if not layouts or not (layouts[0].is_sure or has_no_order):
        return
    visits, series, is_sure = layouts[0]
    rows = len(source.table.columns[0].cells)
    stacked = {column for columns in series.values() for column in columns.values()}
    # A diagnosis without a number would be said again at every visit.
    shared = [c for c in source.table.columns if c not in stacked and not relation_in(c.title)]
    columns = [Column(column.name, column.title, column.cells * len(visits)) for column in shared]
    for name, own in series.items():
        cells = [cell for visit in visits for cell in (own[visit].cells if visit in own else [""] * rows)]
        columns.append(Column(name, _title(name), cells))
        if len(own) < len(visits) and relation_in(_title(name)):
            lacking = [name.replace(EACH_VISIT, visit) for visit in visits if visit not in own]
            source.keys.setdefault("optional_columns", []).extend(lacking)
    source.table = replace(source.table, columns=columns)
    noted = Noted(visits, f"what stands for {EACH_VISIT} in the columns' names, in order")
    question = Question(f"[{', '.join(visits)}], if the numbers in the columns' names count visits")
    source.keys["wide_visits"] = noted if is_sure else question


def _wide_readings(columns: list[Column]) -> Iterator[Layout]:
    """Each way in which a part of the columns' names sets apart several columns of one relation."""
    for mark in (LAST_NUMBER, NAMED_VISIT, COUNTED_VISIT, FIRST_NUMBER):
        marked = _series(columns, mark)
        series = {name: own for name, own in marked.items() if len(own) > 1}
        facts = [own for name, own in series.items() if relation_in(_title(name))]
        dates = [own for name, own in series.items() if _names_a_date(_title(name))]
        others = set(columns).difference(*(own.values() for own in series.values()))
        if not facts or any(rank_as("visit_date", column.title) is not None for column in others):
            continue
        fullest = max(dates or facts, key=len)
        visits = _in_order(list(fullest))
        # One visit may have a column that the others lack, such as a second diagnosis.
        series |= {name: own for name, own in marked.items() if "" not in own and relation_in(_title(name))}
        within = {name: own for name, own in series.items() if own.keys() <= set(visits)}
        if all(own.keys() <= set(visits) for own in facts) and (mark is not LAST_NUMBER or "" in visits):
            yield Layout(visits, within, is_sure=bool(dates) or mark in (NAMED_VISIT, COUNTED_VISIT))


def _in_order(visits: list[str]) -> list[str]:
    """By their numbers if they differ in nothing else, or else as their columns stand."""
    are_numbered = len({visit.rstrip("0123456789") for visit in visits}) == 1
    return sorted(visits, key=lambda visit: (len(visit), visit)) if are_numbered else visits


def _series(columns: list[Column], mark: re.Pattern[str]) -> Series:
    series: Series = {}
    for column in columns:
        if visit := mark.search(column.name):
            name = column.name[: visit.start()] + EACH_VISIT + column.name[visit.end() :]
            series.setdefault(name, {})[visit[0]] = column
    return series


def _title(name: str) -> str:
    title = name.replace(EACH_VISIT, " ").replace("()", "").replace("( )", "").strip(" _./-")
    return re.sub(r"^(?i:visit)[ _./-]+(?!(?i:date|day|time))", "", title)


def _names_a_date(title: str) -> bool:
    return any(rank_as(role, title) is not None for role in ("visit_date", "time"))
