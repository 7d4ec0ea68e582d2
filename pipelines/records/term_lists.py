"""The user's own term lists, as terms. A synonym that may mean several terms is merged into none."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

from ...schemas.errors import UserError
from ...schemas.study.relations import Relations
from ...schemas.study.study import Study
from ..fields import fold
from ..terms.built_in import built_in_vocabulary
from ..terms.formulary import built_in_formulary
from ..terms.medicine_list import medicine_list
from ..terms.vocabulary import Kind, Term
from .list_entries import Entry, list_entries

MOST_SPELLINGS = 500_000
FEWEST_TO_TELL_KIND = 10

Ambiguities = dict[Entry, str]
"""The entries that were not followed, each with the name that its spelling gives instead."""


class ScopedTerm(NamedTuple):
    term: Term
    relation: str | None = None
    """The one relation that it is looked for in."""


def read_term_lists(study: Study, scratch: Path) -> tuple[list[ScopedTerm], Ambiguities]:
    entries = _all_entries(study, scratch)
    ambiguous = dict(_other_herbs(entries))
    by_spelling: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        if entry not in ambiguous:
            by_spelling[entry.spelling].append(entry)
    terms = []
    for spelling in sorted(by_spelling):
        for scoped, rivals in _settled(by_spelling[spelling]):
            terms.append(scoped)
            ambiguous |= dict.fromkeys(rivals, scoped.term.name)
    return terms, ambiguous


def _all_entries(study: Study, scratch: Path) -> list[Entry]:
    every: list[Entry] = []
    for listed in study.terms:
        room = MOST_SPELLINGS - len(every)
        entries = list(islice(list_entries(listed, Relations(study.relations), scratch), room + 1))
        if len(entries) > room:
            raise UserError(
                f"With {listed.file.name}, the term lists have over {MOST_SPELLINGS:,} names and synonyms, "
                "the limit. Keep those that the notes may use."
            )
        if not entries:
            raise UserError(f"{listed.file.name} lists no term. Fill it in, or remove it from 'terms'.")
        kind = _likely_kind(entries)
        every += [entry if entry.kind else entry._replace(kind=kind) for entry in entries]
    return every


def _other_herbs(entries: Sequence[Entry]) -> Iterator[tuple[Entry, str]]:
    """The synonyms that are herbs or preparations of their own, as 赤芍 and 白芍 are in a list's 芍药."""
    medicines = sorted((one for one in entries if one.kind != "finding"), key=lambda one: one.name)
    for name, alike in groupby(medicines, lambda one: one.name):
        known = {one: built_in_formulary().identify(one.spelling) for one in alike}
        herbs = {
            one: herb
            for one, herb in known.items()
            if herb and (herb.parent or herb.name) in medicine_list().herbs
        }
        named = {herb for one, herb in herbs.items() if one.spelling == fold(name)}
        meant = named or {herb for herb in herbs.values() if not herb.parent} or set(herbs.values())
        yield from ((one, herb.name) for one, herb in herbs.items() if meant != {herb})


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
