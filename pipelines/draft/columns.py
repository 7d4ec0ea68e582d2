"""What a table's columns seem to hold. Cells are looked at, to tell codes from text, and never kept."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Literal

import yaml

from ..read.grid import Grid
from ..read.header import Header, fold

WORDS = yaml.safe_load(Path(__file__).with_name("headers.yaml").read_text(encoding="utf-8"))
# Roles that mean something only together: a column named "result" alone says nothing.
OBSERVATION_ROLES = ("relation", "entity", "text")
RESULT_ROLES = ("name", "measurement", "range", "low", "high", "grade")

SAMPLE_ROWS = 5_000
CODE = r"[A-Za-z]{0,3}\d[\w.+*†-]*"
NOTHING = ("", "?", "-", "/", "na", "n/a", "null", "none")
YES_OR_NO = {"0", "1", "y", "n", "yes", "no", "true", "false", "是", "否", "有", "无", "√"}

Kind = Literal["code", "list", "flag", "measurement", "text"]


@dataclass
class Layout:
    """A guess at one table. Every name is a header."""

    roles: dict[str, str] = field(default_factory=dict)
    facts: dict[str, dict[Kind, list[str]]] = field(default_factory=dict)
    private: list[str] = field(default_factory=list)
    unused: dict[str, Kind] = field(default_factory=dict)
    has_question_marks: bool = False
    has_header: bool = True
    id_spans_dates: bool = False
    """What looks like a visit id recurs with other dates, as a clinic's own number for a patient does."""


def guess_layout(grid: Grid, header: Header) -> Layout:
    cells, layout = _sample(grid, header), Layout()
    layout.private = [name for name in cells if _mentions(name, *WORDS["private"])]
    free = [name for name in cells if name not in layout.private]
    layout.roles = _roles(free, cells)
    layout.id_spans_dates = _id_spans_dates(layout.roles, cells)
    for name in free:
        if name in layout.roles.values():
            continue
        kind = _kind(name, [cell for cell in cells[name] if cell.casefold() not in NOTHING])
        if relation := _relation(name, kind):
            layout.facts.setdefault(relation, {}).setdefault(
                "code" if kind == "measurement" else kind, []
            ).append(name)
        else:
            layout.unused[name] = kind
    for kinds in layout.facts.values():
        layout.unused |= dict.fromkeys(_names_beside_codes(kinds), "code")
    layout.has_question_marks = any("?" in cells[name] for name in free)
    # Without a header the first row is a patient's, and the draft may show none of it.
    is_surely_header = "patient_id" in layout.roles or (
        header.is_plausible and (layout.roles or layout.facts)
    )
    return layout if is_surely_header else Layout(has_header=header.is_plausible)


def _sample(grid: Grid, header: Header) -> dict[str, list[str]]:
    """The first rows' cells, for each column that a study could name."""
    times = Counter(map(fold, header.names))
    places = {
        " ".join(re.sub("[|{}]", " ", name).split()): [place]
        for place, name in enumerate(header.names)
        if fold(name) and times[fold(name)] == 1
    }
    blocks = islice(grid.body(Header(header.index, header.names, places)), 2)
    block = max(blocks, key=lambda block: len(block.rows), default=None)
    columns = block.columns if block else {}
    return {
        name: [cell.strip() for cell in columns[place][:SAMPLE_ROWS].fill_null("").to_pylist()]
        if place in columns
        else []
        for name, (place,) in places.items()
    }


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d)", " ", unicodedata.normalize("NFKC", name))
    return " ".join(re.sub(r"[_.\-#*:/]", " ", spaced).casefold().split())


def _mentions(name: str, *patterns: str) -> bool:
    return any(re.search(pattern, _words(name)) for pattern in patterns)


def _named_as(role: str, names: list[str]) -> Iterator[str]:
    for pattern in WORDS["roles"][role]:
        yield from (name for name in names if re.fullmatch(rf"(?:{pattern})( ?\(.*\))?", _words(name)))


def _roles(names: list[str], cells: dict[str, list[str]]) -> dict[str, str]:
    roles = {role: name for role in WORDS["roles"] if (name := next(_named_as(role, names), None))}
    has_results = "name" in roles and "measurement" in roles
    is_long = False
    if "relation" in roles and ("entity" in roles or "text" in roles):
        # A column called "type" may as well say "outpatient", or which panel a lab belongs to.
        named = {_relation(cell, "text") for cell in set(cells[roles["relation"]])} - {None}
        is_sure = _mentions(roles["relation"], WORDS["roles"]["relation"][0])
        is_long = is_sure or bool(named - {"lab_result"} if has_results else named)
    if is_long and _words(roles.get("entity", "")) == "value" and "name" in map(_words, cells):
        del roles["entity"]  # The item is in `name`, unless that is the patient's: the user must say.
    kept = OBSERVATION_ROLES if is_long else RESULT_ROLES if has_results else ()
    dropped = {*OBSERVATION_ROLES, *RESULT_ROLES}.difference(kept)
    return {role: name for role, name in roles.items() if role not in dropped}


def _id_spans_dates(roles: dict[str, str], cells: dict[str, list[str]]) -> bool:
    keys = ("patient_id", "visit_id", "visit_date")
    if not all(key in roles for key in keys):
        return False
    rows = zip(*(cells[roles[key]] for key in keys), strict=True)
    days = {(patient, visit, re.split("[ T]", day)[0]) for patient, visit, day in rows if visit and day}
    ids, patients = {day[:2] for day in days}, {day[0] for day in days}
    # A patient's further days come either under the same id, or under a new one.
    return len(days) - len(ids) > len(ids) - len(patients) and "visit_end" not in roles


def _relation(name: str, kind: Kind) -> str | None:
    if _mentions(name, *WORDS["details"]):
        return None
    relation = next(
        (relation for relation, words in WORDS["relations"].items() if _mentions(name, words)), None
    )
    # "On medication: yes" names no medicine, and a pulse of 72 is no pulse quality.
    is_no_entity = kind == "flag" or (
        kind == "measurement" and relation not in ("diagnosis", "procedure", "medication")
    )
    return None if is_no_entity else relation


def _kind(name: str, cells: list[str]) -> Kind:
    def mostly(pattern: str) -> bool:
        return sum(bool(re.fullmatch(pattern, cell)) for cell in cells) > 0.9 * len(cells)

    if cells and {cell.casefold() for cell in cells} <= YES_OR_NO:
        return "flag"
    if mostly(r"[<>≤≥]?-?\d+(\.\d+)?"):
        return "measurement"
    if mostly(rf"{CODE}([\s,;|，；、]+{CODE})*"):
        return "code" if all(re.fullmatch(CODE, cell) for cell in cells) else "list"
    is_single = _mentions(name, WORDS["single"]) and not any(re.search("[;；、\n]", cell) for cell in cells)
    return "code" if is_single else "text"


def _names_beside_codes(kinds: dict[Kind, list[str]]) -> list[str]:
    """Take out the columns that spell out another's code, which would say each fact twice."""

    def stem(name: str) -> str:
        return re.sub(rf"{WORDS['single']}|icd ?(9|10)?|\s", "", _words(name))

    every = [name for names in kinds.values() for name in names]
    coded = [name for name in every if _mentions(name, r"\bcode\b|\bid\b|\bicd|编码|代码|通用名")]
    stems = set(map(stem, coded))
    twins = [
        name
        for name in every
        if name not in coded and (stem(name) in stems or ("" in stems and len(every) == 2))
    ]
    for kind in list(kinds):
        kinds[kind] = [name for name in kinds[kind] if name not in twins]
        if not kinds[kind]:
            del kinds[kind]
    return twins
