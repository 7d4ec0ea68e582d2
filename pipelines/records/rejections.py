"""The facts that a reviewer rejected, on their way to being withheld."""

from collections.abc import Container, Iterable
from functools import cache

from ...schemas.study.study import Study
from ...schemas.tables.decisions import Fact
from ..coded_names import code_alone
from ..database import Database
from ..fields import entity_key
from ..review.decisions import read_decisions
from ..terms.vocabulary import Term
from .meanings import Interpreter, Meaning
from .scripts import insert


def add_verdicts(db: Database, study: Study, interpreter: Interpreter) -> None:
    rejected = [fact for fact, verdict in read_decisions(study).verdicts.items() if verdict == "wrong"]
    stated = set(db.run("SELECT relation, folded FROM findings").fetchall()) if rejected else set()
    keyed = entity_keys(rejected, interpreter, stated)
    insert(db, "verdicts", ((*fact, key) for fact, keys in keyed.items() for key in keys))


def entity_keys(
    facts: Iterable[Fact], interpreter: Interpreter, stated: Container[tuple[str, str]]
) -> dict[Fact, list[str]]:
    """The keys that each reviewed entity may have today. `stated` has the relations and keys in use.

    It may since have been merged, have become a term's variant or, as a code, have lost its words.
    """
    by_spelling = cache(interpreter.vocabularies.by_spelling)
    keys = {}
    for fact in facts:
        name = interpreter.merged(fact.relation, fact.name)
        names = [name, code_alone(interpreter.relations.object_type(fact.relation), name)]
        is_gone = (fact.relation, entity_key(name)) not in stated
        if is_gone and (usual := _usual_name(fact, by_spelling(fact.relation), interpreter)):
            names.append(interpreter.merged(fact.relation, usual))
        keys[fact] = list(dict.fromkeys(map(entity_key, names)))
    return keys


def _usual_name(fact: Fact, terms: dict[str, Term], interpreter: Interpreter) -> str | None:
    """The term that a name is a variant of: by a list, or by a rule, as 杭白芍 is of 白芍.

    A clause is not followed to a term inside it. Its verdict may have been that it is no name as a whole.
    """
    if term := terms.get(fact.name):
        return term.name
    interpreter.read_text(fact.name, meaning := Meaning(0, interpreter.relations.base(fact.relation), ""))
    names = [finding.name for finding in meaning.findings]
    return names[0] if len(names) == 1 and len(fact.name) <= len(names[0]) + 1 else None
