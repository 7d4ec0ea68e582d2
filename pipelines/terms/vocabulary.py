"""A vocabulary: the spellings to look for in text, and the entity that each one means."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

Origin = Literal["built_in", "user", "learned"]
Kind = Literal["finding", "medicine"]


class Term(NamedTuple):
    spelling: str
    """As it is looked for: folded."""
    name: str
    """The entity that it means."""
    kind: Kind | None = None
    """The text that it is looked for in: prescriptions, or any other. None for both."""
    origin: Origin = "built_in"
    code: str | None = None
    parent: str | None = None
    """The herb that a preparation is made from: 甘草 for 炙甘草."""


class Vocabulary:
    """Terms by their spelling. A user's term overrules a built-in one, and that a learned one."""

    def __init__(self, terms: Iterable[Term], rejected: Iterable[str] = ()) -> None:
        self.terms = tuple(terms)
        self.rejected = frozenset(rejected)
        """Folded spellings that give no fact, whatever list or rule would take them."""

    def of_kind(self, kind: Kind) -> dict[str, Term]:
        precedence = ("learned", "built_in", "user")
        terms = sorted(self.terms, key=lambda term: precedence.index(term.origin))
        return {
            term.spelling: term
            for term in terms
            if term.kind in (kind, None) and term.spelling not in self.rejected
        }
