"""What records are read with beside the study: from the user's files, or as an earlier build froze it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import pyarrow as pa

from ...schemas.study.relations import Relations
from ...schemas.study.study import Study
from ...schemas.tables.table import Table
from ...schemas.tables.terms import CODE_GROUPS, MERGES, REJECTED_TERMS, TERM_SPELLINGS, as_read
from ..database import Database
from ..fields import fold
from ..review.decisions import read_decisions
from ..review.intake import synonym_tables
from ..terms.built_in import built_in_vocabulary
from ..terms.vocabulary import Term
from .merged_clauses import merged_clauses
from .names import Merges, read_groups, read_merges
from .term_lists import Ambiguities, ScopedTerm, read_term_lists


@dataclass
class Aids:
    """The terms, synonyms and crosswalks. Whatever is in here when the records are read gets frozen."""

    terms: list[ScopedTerm]
    rejected: set[str]
    """Folded spellings that give no fact."""
    merges: Merges
    groups: dict[str, dict[str, list[str]]]
    """For each relation, each code's groups."""
    ambiguous: Ambiguities = field(default_factory=dict)

    @classmethod
    def of(cls, db: Database, study: Study) -> Self:
        return cls._thawed(study.frozen_terms) if study.frozen_terms else cls._gathered(db, study)

    @classmethod
    def _gathered(cls, db: Database, study: Study) -> Self:
        relations, built_in = Relations(study.relations), built_in_vocabulary()
        own_terms, ambiguous = read_term_lists(study, db.scratch)
        listed, decisions = [*map(ScopedTerm, built_in.terms), *own_terms], read_decisions(study)
        merges = read_merges(db, synonym_tables(study), relations, decisions.merges)
        listed += merged_clauses(study, decisions.merges)
        listed += _decided_terms(_settling(ambiguous, decisions.terms), listed)
        return cls(
            terms=listed + _merged_variants(merges, listed),
            rejected={*built_in.rejected, *decisions.rejected_phrases},
            merges=merges,
            groups={
                relations.named(name): read_groups(db, files) for name, files in study.crosswalks.items()
            },
            ambiguous=ambiguous,
        )

    @classmethod
    def _thawed(cls, folder: Path) -> Self:
        groups: dict[str, dict[str, list[str]]] = {}
        for relation, code, group in stored_rows(CODE_GROUPS, folder):
            groups.setdefault(relation, {}).setdefault(code, []).append(group)
        return cls(
            terms=[ScopedTerm(Term(*term), scope) for *term, scope in stored_rows(TERM_SPELLINGS, folder)],
            rejected={spelling for (spelling,) in stored_rows(REJECTED_TERMS, folder)},
            merges={(kind, spelling): name for kind, spelling, name in stored_rows(MERGES, folder)},
            groups=groups,
        )

    def save(self, staging: Path) -> None:
        save_rows(TERM_SPELLINGS, staging, [(*term, relation) for term, relation in self.terms])
        save_rows(REJECTED_TERMS, staging, sorted((spelling,) for spelling in self.rejected))
        save_rows(MERGES, staging, sorted((*merged, name) for merged, name in self.merges.items()))
        grouped = (
            (relation, code, group)
            for relation, codes in self.groups.items()
            for code, groups in codes.items()
            for group in groups
        )
        save_rows(CODE_GROUPS, staging, sorted(grouped))


def _settling(ambiguous: Ambiguities, decided: list[Term]) -> list[Term]:
    """A decision on an ambiguous synonym holds where its list does. To accept it leaves it as it is read."""
    unclear = {entry.spelling: (entry.kind, read_as) for entry, read_as in ambiguous.items()}
    terms = []
    for term in decided:
        kind, read_as = unclear.get(term.spelling, (None, term.name))
        name = read_as if term.name == term.spelling else term.name
        terms.append(term._replace(name=name, kind=term.kind or kind))
    return terms


def _decided_terms(decided: list[Term], listed: list[ScopedTerm]) -> list[ScopedTerm]:
    """A steward's terms. A phrase that is merged into some spelling of a term takes that term's name."""
    if not decided:
        return []
    known = {(term.spelling, term.kind): term for term, relation in listed if not relation}
    known |= {(term.spelling, term.kind): term for term in decided if fold(term.name) != term.spelling}
    terms = []
    for term in sorted(decided, key=str):
        meant = known.get((fold(term.name), term.kind)) or known.get((fold(term.name), None)) or term
        terms.append(ScopedTerm(term._replace(name=meant.name, code=meant.code, parent=meant.parent)))
    # A relation's own terms come last, so a decision has to stand among those too.
    by_spelling = {term.spelling: term for term, _ in terms}
    return terms + [
        ScopedTerm(by_spelling[term.spelling], relation)
        for term, relation in listed
        if relation and term.spelling in by_spelling
    ]


def _merged_variants(merges: Merges, listed: list[ScopedTerm]) -> list[ScopedTerm]:
    """The built-in variants that a synonym merges elsewhere. Each keeps its spelling, to be merged by it."""
    known = {term.spelling: term for term, _ in listed}
    variants = []
    for (entity_type, spelling), target in sorted(merges.items()):
        term = known.get(fold(spelling))
        if term and term.origin == "built_in" and fold(term.name) not in (term.spelling, fold(target)):
            own = Term(term.spelling, term.spelling, term.kind, "user")
            variants.append(ScopedTerm(own, relation=entity_type or None))
    return variants


def stored_rows(table: Table, folder: Path) -> Iterable[tuple[Any, ...]]:
    return zip(*(column.to_pylist() for column in table.read(folder).columns), strict=True)


def save_rows(table: Table, staging: Path, rows: Sequence[Sequence[object]]) -> None:
    """Leave one of the frozen tables for the terms stage."""
    columns = list(zip(*rows, strict=True)) or [()] * len(table.columns)
    as_read(table).write(staging, pa.table(list(map(list, columns)), schema=table.schema))
