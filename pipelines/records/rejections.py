"""The facts that a reviewer rejected, on their way to being withheld."""

from collections.abc import Iterable
from functools import cache

from ...schemas.study.study import Study
from ...schemas.tables.decisions import Fact
from ..coded_names import code_alone
from ..database import Database
from ..fields import entity_key
from ..review.decisions import read_decisions
from .meanings import Interpreter
from .scripts import insert


def add_verdicts(db: Database, study: Study, interpreter: Interpreter) -> None:
    rejected = (fact for fact, verdict in read_decisions(study).verdicts.items() if verdict == "wrong")
    keyed = entity_keys(rejected, interpreter)
    insert(db, "verdicts", ((*fact, key) for fact, keys in keyed.items() for key in keys))


def entity_keys(facts: Iterable[Fact], interpreter: Interpreter) -> dict[Fact, list[str]]:
    """The keys that each reviewed entity may have today.

    It may since have been merged, have become a term's variant or, as a code, have lost its words. A clause
    is not followed to a term inside it: the verdict may have been that it is no finding as a whole.
    """
    by_spelling = cache(interpreter.vocabularies.by_spelling)
    keys = {}
    for fact in facts:
        term = by_spelling(fact.relation).get(fact.name)
        names = [
            interpreter.merged(fact.relation, name) for name in (fact.name, *([term.name] if term else []))
        ]
        names.append(code_alone(interpreter.relations.object_type(fact.relation), names[0]))
        keys[fact] = list(dict.fromkeys(map(entity_key, names)))
    return keys
