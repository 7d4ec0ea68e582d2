"""The rows that are no facts: cancelled orders, missed appointments, and items of another kind."""

from typing import Any

from .column import Column
from .source import DraftSource, Question
from .words import STATES, mentions


def add_filters(source: DraftSource) -> None:
    unless: dict[Column, Any] = {}
    for column in source.table.named_as("status"):
        if _cells(column) - _words("void") - _words("done"):
            unless[column] = Question("its words for rows that did not take place, as [a, b]; or [] for none")
        elif _cells(column):
            unless[column] = _lines("void", column) or _lines("void", column, by="done")
    for column in source.table.named_as("void_flag"):
        if column.kind == "flag":
            unless[column] = STATES["yes"][0]
    for column in source.table.named_as("category"):
        if column in source.used:
            continue
        if list(source.facts) == ["medication"] and (others := _lines("no_medicine", column)):
            unless[column] = others
        # Observations may also be vital signs, and a survey's answers in the patient's own words.
        elif mentions(source.table.title, "results_table") and _lines("laboratory", column):
            source.keys["where"] = {column.name: STATES["laboratory"][0]}
            source.other_columns.add(column)
    if unless:
        source.keys["unless"] = {column.name: words for column, words in unless.items()}
        source.other_columns |= set(unless)


def _cells(column: Column) -> set[str]:
    return {cell.lower() for cell in column.values}


def _words(state: str) -> set[str]:
    return {word for line in STATES[state] for word in line}


def _lines(state: str, column: Column, by: str | None = None) -> list[str]:
    """Our own words for a state, in each language in which the column has a word for it, or for `by`."""
    languages = {cell.isascii() for cell in _cells(column) & _words(by or state)}
    return [word for line in STATES[state] if line[0].isascii() in languages for word in line]
