"""The facts that a reviewer rejected, on their way to being withheld."""

from ...schemas.study.study import Study
from ..database import Database
from ..fields import entity_key
from ..review.verdicts import rejected_facts
from .meanings import Interpreter
from .scripts import insert


def add_verdicts(db: Database, study: Study, interpreter: Interpreter) -> None:
    """Fill `verdicts`. A verdict follows its entity through a synonym that was added after the review."""
    facts = rejected_facts(db, study)
    keyed = ((*fact, entity_key(interpreter.merged(fact.relation, fact.name))) for fact in facts)
    insert(db, "verdicts", keyed)
