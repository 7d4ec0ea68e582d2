"""The decisions in force: for each fact, spelling or phrase, the last one that was handed back."""

from collections.abc import Container, Sequence
from functools import cached_property
from typing import NamedTuple

from ...schemas.store.hashes import hash_json
from ...schemas.study.study import Study
from ...schemas.tables.decisions import (
    Choice,
    Decision,
    DecisionLog,
    Fact,
    Intake,
    Phrase,
    Spelling,
    Subject,
    bare_code,
    key_of,
)
from ..terms.vocabulary import Term
from .intake import next_intake


class Step(NamedTuple):
    """A decision in its place in the log."""

    decision: Decision
    round: int
    undoes: Decision | None
    """The one that it replaces or withdraws."""


class Merge(NamedTuple):
    relation: str
    spelling: str
    merge_into: str


class Decisions:
    def __init__(self, rounds: Sequence[Intake]) -> None:
        self.rounds = rounds
        self.steps: list[Step] = []
        self._in_force: dict[Subject, Step] = {}
        for number, intake in enumerate(self.rounds, start=1):
            for decision in intake.decisions:
                earlier = self._in_force.pop(decision.about, None)
                self.steps.append(step := Step(decision, number, earlier.decision if earlier else None))
                if decision.choice != "withdraw":
                    self._in_force[decision.about] = step

    def without(self, patients: Container[str]) -> "Decisions":
        """These decisions, bar the verdicts on patients who have withdrawn."""

        def is_kept(decision: Decision) -> bool:
            return not (isinstance(decision.about, Fact) and decision.about.code in patients)

        return Decisions(
            [one.model_copy(update={"decisions": [*filter(is_kept, one.decisions)]}) for one in self.rounds]
        )

    @cached_property
    def in_force(self) -> list[Step]:
        """The earliest first."""
        return list(self._in_force.values())

    @property
    def next_round(self) -> int:
        return len(self.rounds) + 1

    @property
    def on_facts(self) -> dict[Fact, Decision]:
        return {one.about: one for one, *_ in self.in_force if isinstance(one.about, Fact)}

    @property
    def on_rejecting(self) -> dict[Fact, Decision]:
        """The verdicts that bear on the graph: all on the patients who have a rejected fact."""
        codes = {bare_code(fact.code) for fact, verdict in self.verdicts.items() if verdict == "wrong"}
        return {fact: one for fact, one in self.on_facts.items() if bare_code(fact.code) in codes}

    @property
    def verdicts(self) -> dict[Fact, Choice]:
        """Each fact's verdict. Its name is folded."""
        return {fact: one.choice for fact, one in self.on_facts.items()}

    @property
    def merges(self) -> list[Merge]:
        """The latest first. A merge gives way to a later one in the other direction."""
        merges: dict[tuple[str, str], Merge] = {}
        for one, *_ in reversed(self.in_force):
            if isinstance(about := one.about, Spelling) and one.into:
                later = merges.get((about.relation, one.into))
                if not (later and later.merge_into == about.spelling):
                    merges[about.relation, about.spelling] = Merge(about.relation, about.spelling, one.into)
        return list(merges.values())

    @property
    def terms(self) -> list[Term]:
        """The phrases that were accepted or merged, as the user's terms."""
        return [
            Term(one.about.phrase, one.into or one.about.phrase, one.about.read_as, "user")
            for one, *_ in self.in_force
            if isinstance(one.about, Phrase) and one.choice != "reject"
        ]

    @property
    def rejected_phrases(self) -> list[str]:
        """For `Vocabulary.rejected`."""
        refused = (one.about for one, *_ in self.in_force if one.choice == "reject")
        return [about.phrase for about in refused if isinstance(about, Phrase)]

    @property
    def version(self) -> str:
        """A hash of those that may change the graph. A second copy of a workbook leaves it alone."""
        verdicts = self.on_rejecting
        bearing = (one for one, *_ in self.in_force if one.kind != "verdict" or one.about in verdicts)
        return hash_json([(key_of(one.about), *one.answer) for one in bearing])


def read_decisions(study: Study) -> Decisions:
    """The study's log, and what its named workbooks would add to that. Nothing is written."""
    log = DecisionLog.read(study.decisions)
    return Decisions(DecisionLog(intakes=[*log.intakes, next_intake(study, log)]).rounds)
