"""The user's own term lists, as terms. A synonym that they give to several terms is merged into none."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ...schemas.errors import UserError
from ...schemas.study.relations import Relations
from ...schemas.study.study import Study
from ...schemas.study.terms import TermList
from ..fields import fold, tidy
from ..read.files import InputFile, find_files
from ..read.grid import Grid, table_name
from ..read.passed_over import PassedOver
from ..read.sheet import Sheet
from ..read.table import open_grids
from ..terms.built_in import built_in_vocabulary
from ..terms.vocabulary import Kind, Term
from .columns import ALWAYS_MISSING
from .list_columns import SYNONYMS, is_about_medicines, list_header

MOST_SPELLINGS = 500_000
LONGEST_SPELLING = 300
FEWEST_TO_TELL_KIND = 10
_NOTHING = {*ALWAYS_MISSING, "-", "--", "—", "/", "n/a", "none", "无"}
_SEPARATORS = (re.compile(r"[|;；｜\n]"), re.compile(r"[,，、]"))


class ScopedTerm(NamedTuple):
    term: Term
    relation: str | None = None
    """The one relation that it is looked for in."""


class Entry(NamedTuple):
    """One spelling in a list."""

    spelling: str
    name: str
    relation: str | None
    file: str
    sheet: str | None
    row: int
    kind: Kind | None
    code: str | None
    parent: str | None


def list_files(listed: TermList) -> list[InputFile]:
    if not listed.file.exists():
        raise UserError(
            f"'terms' names {listed.file}, which is not there. Put it back, or correct the study."
        )
    return find_files(listed.file)


def read_term_lists(study: Study, scratch: Path) -> tuple[list[ScopedTerm], list[Entry]]:
    """The lists' terms, and the entries whose spelling is ambiguous."""
    by_spelling: dict[str, list[Entry]] = defaultdict(list)
    room = MOST_SPELLINGS
    for listed in study.terms:
        entries = list(islice(_entries(listed, Relations(study.relations), scratch), room + 1))
        if (room := room - len(entries)) < 0:
            raise UserError(
                f"With {listed.file.name}, the term lists have over {MOST_SPELLINGS:,} names and synonyms, "
                "the limit. Keep those that the notes may use."
            )
        if not entries:
            raise UserError(f"{listed.file.name} lists no term. Fill it in, or remove it from 'terms'.")
        kind = _likely_kind(entries)
        for entry in entries:
            by_spelling[entry.spelling].append(entry._replace(kind=entry.kind or kind))
    terms, ambiguous = [], set()
    for spelling in sorted(by_spelling):
        for scoped, rivals in _settled(by_spelling[spelling]):
            terms.append(scoped)
            ambiguous.update(rivals)
    return terms, list(ambiguous)


def _settled(entries: Sequence[Entry]) -> Iterator[tuple[ScopedTerm, list[Entry]]]:
    """What one spelling means wherever it is looked for, with the entries that disagree on that."""
    for relation, kind in sorted({(entry.relation, entry.kind) for entry in entries}, key=str):
        rivals = [one for one in entries if one.relation in (relation, None) and one.kind in (kind, None)]
        spelling, is_ambiguous = rivals[0].spelling, len({fold(one.name) for one in rivals}) > 1
        # An ambiguous spelling stays a term of its own, lest a shorter term be found inside it.
        meant = [one for one in rivals if not is_ambiguous or fold(one.name) == spelling]
        term = Term(
            spelling,
            name=min((one.name for one in meant), default=spelling),
            kind=kind,
            origin="user",
            code=" | ".join(sorted({one.code for one in meant if one.code})) or None,
            parent=min((one.parent for one in meant if one.parent), default=None),
        )
        yield ScopedTerm(term, relation), rivals if is_ambiguous else []


def _likely_kind(entries: Sequence[Entry]) -> Kind | None:
    """The kind of a list that does not say, if nearly all that the built-in list knows of it is of one."""
    spellings = {entry.spelling for entry in entries if not entry.kind}
    known = Counter(term.kind for term in built_in_vocabulary().terms if term.spelling in spellings)
    likely = (kind for kind, count in known.items() if count >= max(FEWEST_TO_TELL_KIND, 0.9 * known.total()))
    return next(likely, None)


def _entries(listed: TermList, relations: Relations, scratch: Path) -> Iterator[Entry]:
    for file in list_files(listed):
        for grid in open_grids(file, scratch, sheet=listed.sheet):
            if isinstance(grid, PassedOver) or (
                isinstance(grid, Sheet) and grid.is_hidden and not listed.sheet
            ):
                continue
            if any(cell.strip() for row in grid.head for cell in row):
                yield from _entries_of(grid, file.name, listed, relations)


def _entries_of(grid: Grid, file: str, listed: TermList, relations: Relations) -> Iterator[Entry]:
    where = table_name(file, grid.sheet)
    header = list_header(grid.head, listed, where)
    says_medicines = is_about_medicines(header)
    for block in grid.body(header):
        if block.malformed:
            raise UserError(
                f"{where}, row {min(block.malformed):,}: too many or too few fields. "
                "Put quotes round a cell that holds a comma."
            )
        columns = [block.columns[places[0]].to_pylist() for places in header.places.values()]
        for row, *cells in zip(block.rows.tolist(), *columns, strict=True):
            given = {key: cell for key, cell in zip(header.places, cells, strict=True) if _is_given(cell)}
            others = [cell for key, cell in given.items() if key.startswith(SYNONYMS)]
            if "name" not in given:
                if others:
                    raise UserError(f"{where}, row {row:,}: synonyms without a name. Fill in their term.")
                continue
            stated = listed.relation or given.get("relation")
            relation = relations.base(relations.named(stated)) if stated else None
            is_medicine = relations.wording(relation) == "prescription" if relation else says_medicines
            kind: Kind | None = None if is_medicine is None else "medicine" if is_medicine else "finding"
            name, code, parent = (tidy(given.get(key, "")) for key in ("name", "code", "parent"))
            typed = [name, *(one for cell in others for one in _split(cell, listed.separator))]
            if max(map(len, typed)) > LONGEST_SPELLING:
                raise UserError(
                    f"{where}, row {row:,}: a term is over {LONGEST_SPELLING} characters, the limit. "
                    "Shorten it, or name the right columns under 'terms'."
                )
            for spelling in dict.fromkeys(map(fold, typed)):
                yield Entry(
                    spelling, name, relation, file, grid.sheet, row, kind, code or None, parent or None
                )


def _split(cell: str, separator: str | None) -> list[str]:
    """A cell's synonyms. Commas part them only where nothing else does, since a name may hold one."""
    marks = next((marks for marks in _SEPARATORS if marks.search(cell)), _SEPARATORS[0])
    return list(filter(_is_given, cell.split(separator) if separator else marks.split(cell)))


def _is_given(cell: str | None) -> bool:
    return fold(cell or "") not in _NOTHING
