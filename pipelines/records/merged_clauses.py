"""Merges that a steward made of whole clauses, when every clause was an entity."""

from collections.abc import Iterable, Iterator

from ...schemas.study.relations import Relations
from ...schemas.study.study import Study
from ..fields import FieldRules, fold
from ..review.decisions import Merge
from ..terms.vocabulary import Term
from .term_lists import ScopedTerm


def merged_clauses(study: Study, merges: Iterable[Merge]) -> Iterator[ScopedTerm]:
    """A term for each merged spelling that the rules would cut up or pass over, so that its merge applies."""
    relations, rules = Relations(study.relations), FieldRules(study)
    for typed, spelling, _ in merges:
        relation = relations.base(relations.named(typed))
        if relations.wording(relation) == "findings" and any(map(str.isalpha, spelling)):
            names = [fold(finding.name) for finding in rules.read(spelling, "findings").findings]
            if names != [fold(spelling)]:
                yield ScopedTerm(Term(fold(spelling), spelling, "finding", "user"), relation or None)
