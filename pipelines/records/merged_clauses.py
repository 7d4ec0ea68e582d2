"""Merges that a steward made of whole clauses, when every clause was an entity."""

from collections.abc import Iterable, Iterator

from ...schemas.study.relations import Relations
from ...schemas.study.study import Study
from ..fields import FieldRules, fold
from ..review.decisions import Merge
from ..terms.vocabulary import Kind, Term
from .term_lists import ScopedTerm

_KINDS: dict[str, Kind] = {"findings": "finding", "prescription": "medicine"}


def merged_clauses(study: Study, merges: Iterable[Merge]) -> Iterator[ScopedTerm]:
    """A term for each merged spelling that the rules would now read otherwise, so that its merge applies."""
    relations, rules = Relations(study.relations), FieldRules(study)
    for typed, spelling, target in merges:
        relation = relations.base(relations.named(typed))
        wording = relations.wording(relation)
        if wording not in _KINDS or not any(map(str.isalpha, spelling)):
            continue
        if wording == "prescription":
            names = list(rules.prescription(spelling).medicines)
        else:
            names = [finding.name for finding in rules.read(spelling, "findings").findings]
        if list(map(fold, names)) not in ([fold(spelling)], [fold(target)]):
            yield ScopedTerm(Term(fold(spelling), spelling, _KINDS[wording], "user"), relation or None)
