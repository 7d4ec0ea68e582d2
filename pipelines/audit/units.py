"""What the checks count. Each unit has its own wording, since Chinese counts each with another word."""

from collections.abc import Callable

from ...schemas.language import ngettext

COUNTED: dict[str, Callable[[int, int], str]] = {
    "ambiguous synonym": lambda part, total: ngettext(
        "{part:,} of {number:,} ambiguous synonym",
        "{part:,} of {number:,} ambiguous synonyms",
        total,
        part=part,
    ),
    "cell": lambda part, total: ngettext(
        "{part:,} of {number:,} cell", "{part:,} of {number:,} cells", total, part=part
    ),
    "code": lambda part, total: ngettext(
        "{part:,} of {number:,} code", "{part:,} of {number:,} codes", total, part=part
    ),
    "column": lambda part, total: ngettext(
        "{part:,} of {number:,} column", "{part:,} of {number:,} columns", total, part=part
    ),
    "fact": lambda part, total: ngettext(
        "{part:,} of {number:,} fact", "{part:,} of {number:,} facts", total, part=part
    ),
    "file": lambda part, total: ngettext(
        "{part:,} of {number:,} file", "{part:,} of {number:,} files", total, part=part
    ),
    "gap": lambda part, total: ngettext(
        "{part:,} of {number:,} gap", "{part:,} of {number:,} gaps", total, part=part
    ),
    "held-out patient": lambda part, total: ngettext(
        "{part:,} of {number:,} held-out patient",
        "{part:,} of {number:,} held-out patients",
        total,
        part=part,
    ),
    "held-out visit": lambda part, total: ngettext(
        "{part:,} of {number:,} held-out visit", "{part:,} of {number:,} held-out visits", total, part=part
    ),
    "id": lambda part, total: ngettext(
        "{part:,} of {number:,} id", "{part:,} of {number:,} ids", total, part=part
    ),
    "name": lambda part, total: ngettext(
        "{part:,} of {number:,} name", "{part:,} of {number:,} names", total, part=part
    ),
    "patient": lambda part, total: ngettext(
        "{part:,} of {number:,} patient", "{part:,} of {number:,} patients", total, part=part
    ),
    "patient id": lambda part, total: ngettext(
        "{part:,} of {number:,} patient id", "{part:,} of {number:,} patient ids", total, part=part
    ),
    "phrase": lambda part, total: ngettext(
        "{part:,} of {number:,} phrase", "{part:,} of {number:,} phrases", total, part=part
    ),
    "reviewed fact": lambda part, total: ngettext(
        "{part:,} of {number:,} reviewed fact", "{part:,} of {number:,} reviewed facts", total, part=part
    ),
    "row": lambda part, total: ngettext(
        "{part:,} of {number:,} row", "{part:,} of {number:,} rows", total, part=part
    ),
    "source": lambda part, total: ngettext(
        "{part:,} of {number:,} source", "{part:,} of {number:,} sources", total, part=part
    ),
    "table": lambda part, total: ngettext(
        "{part:,} of {number:,} table", "{part:,} of {number:,} tables", total, part=part
    ),
    "verdict": lambda part, total: ngettext(
        "{part:,} of {number:,} verdict", "{part:,} of {number:,} verdicts", total, part=part
    ),
    "visit": lambda part, total: ngettext(
        "{part:,} of {number:,} visit", "{part:,} of {number:,} visits", total, part=part
    ),
}
