"""The vocabulary of each relation, and the rules that read against it."""

from collections.abc import Iterable
from functools import cache, cached_property

from ...schemas.study.relations import Relations
from ...schemas.study.study import Study
from ...schemas.tables.terms import TermOrigin
from ..fields import FieldRules, fold
from ..terms.vocabulary import Kind, Term, Vocabulary
from .aids import Aids
from .term_lists import ScopedTerm

PRECEDENCE = [TermOrigin.USER, TermOrigin.BUILT_IN, TermOrigin.LEARNED]


class Vocabularies:
    """Relations share one vocabulary, except those that a list of the user's is meant for."""

    def __init__(self, study: Study, aids: Aids) -> None:
        self._study, self._aids, self._relations = study, aids, Relations(study.relations)
        self._with_own_terms = {relation for _, relation in aids.terms}
        self._rules = cache(lambda scope: FieldRules(study, self._vocabulary(scope)))
        self._by_name = cache(self._terms_by_name)

    def rules(self, relation: str) -> FieldRules:
        return self._rules(self._scope(relation))

    @cached_property
    def bare_rules(self) -> FieldRules:
        """The rules with no term at all."""
        return FieldRules(self._study, Vocabulary([]))

    def term_named(self, name: str, relation: str) -> Term | None:
        return self._by_name(self._scope(relation), self._kind(relation)).get(fold(name))

    def by_spelling(self, relation: str) -> dict[str, Term]:
        return self._vocabulary(self._scope(relation)).of_kind(self._kind(relation))

    def add(self, terms: Iterable[Term]) -> None:
        self._aids.terms += map(ScopedTerm, terms)
        self._rules.cache_clear()
        self._by_name.cache_clear()

    def _kind(self, relation: str) -> Kind:
        return "medicine" if self._relations.wording(relation) == "prescription" else "finding"

    def _scope(self, relation: str) -> str | None:
        base = self._relations.base(relation)
        return base if base in self._with_own_terms else None

    def _vocabulary(self, scope: str | None) -> Vocabulary:
        shared = [term for term, relation in self._aids.terms if relation is None]
        own = [term for term, relation in self._aids.terms if scope and relation == scope]
        return Vocabulary(_reconciled([*shared, *own]), self._aids.rejected)

    def _terms_by_name(self, scope: str | None, kind: Kind) -> dict[str, Term]:
        terms = self._vocabulary(scope).of_kind(kind).values()
        ranked = sorted(terms, key=lambda term: PRECEDENCE.index(TermOrigin(term.origin)), reverse=True)
        return {fold(term.name): term for term in ranked}


def _reconciled(terms: list[Term]) -> list[Term]:
    """Built-in variants and parents follow the name that a user gives to their term; a parent is kept."""
    users = {(term.spelling, term.kind): term for term in terms if term.origin == "user"}
    if not users:
        return terms

    def users_term(name: str, kind: Kind | None) -> Term | None:
        return users.get((fold(name), kind)) or users.get((fold(name), None))

    parents: dict[str, str] = {}
    for term in terms:
        if term.origin == "built_in" and term.parent:
            own, parent = (users_term(name, term.kind) for name in (term.name, term.parent))
            parents[own.name if own else term.name] = parent.name if parent else term.parent

    def reconciled(term: Term) -> Term:
        if term.origin == "built_in" and (own := users_term(term.name, term.kind)):
            term = term._replace(name=own.name, code=own.code, parent=own.parent)
        parent = term.parent if term.origin == "user" and term.parent else parents.get(term.name, term.parent)
        return term._replace(parent=None if parent == term.name else parent)

    return list(map(reconciled, terms))
