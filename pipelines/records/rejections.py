"""The facts that a reviewer rejected, on their way to being withheld."""

from ...schemas.study.study import Study
from ...schemas.tables.decisions import Fact
from ..coded_names import code_alone
from ..database import Database
from ..fields import entity_key
from ..review.decisions import read_decisions
from .meanings import Interpreter
from .scripts import insert


def add_verdicts(db: Database, study: Study, interpreter: Interpreter) -> None:
    """Fill `verdicts`. A verdict follows its entity through a synonym that was added after the review."""
    rejected = (fact for fact, verdict in read_decisions(study).verdicts.items() if verdict == "wrong")
    keyed = ((*fact, key) for fact in rejected for key in _keys(fact, interpreter))
    insert(db, "verdicts", keyed)


def _keys(fact: Fact, interpreter: Interpreter) -> set[str]:
    """The keys of a verdict's entity: as it was named, and as its code if that has since lost its words."""
    name = interpreter.merged(fact.relation, fact.name)
    return {entity_key(name), entity_key(code_alone(interpreter.relations.object_type(fact.relation), name))}
