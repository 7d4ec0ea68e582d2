"""The decisions as the audit tells of them: counted for the report, and listed in the worklist."""

from collections import Counter
from typing import get_args

from ...schemas.fact_words import entity_label
from ...schemas.tables.decisions import SUBJECTS, DecisionKind, Fact, Spelling, Subject, key_of
from ..database import Database
from ..review.answers import ROUND
from ..review.decisions import Decisions, Step
from ..review.labels import code_label
from ..review.sealing import Seal
from ..spreadsheets import Heading, Sheet
from .summary import Decided, DecisionCounts

_HEADINGS = (
    *(
        Heading("kind", 9, holds_codes=True),
        Heading("relation", 16),
        Heading("about", 36),
        Heading("decided", 24),
    ),
    *(Heading("change_to", 24, choices=()), Heading("state", 18, holds_codes=True), Heading("in_round", 11)),
    *(Heading("patient_id", 14), Heading("visit", 20), Heading("decision_key", 16), Heading(ROUND, 8)),
)
_STATES = """
    SELECT key, CASE
        WHEN NOT applies THEN 'matches no fact' WHEN NOT holds THEN 'outweighed'
        WHEN followed THEN 'followed its visit'
    END FROM judged
"""


def count_decisions(db: Database, decisions: Decisions) -> Decided:
    counts: dict[DecisionKind, Counter[str]] = {kind: Counter() for kind in get_args(DecisionKind)}
    for step in decisions.in_force:
        counts[step.decision.kind]["in_force"] += 1
    for step in decisions.steps:
        own, effect = counts[step.decision.kind], _effect(step)
        own["withdrawn_in_all"] += effect == "withdrawn"
        own[effect] += step.round == len(decisions.rounds)
    return Decided(
        rounds=len(decisions.rounds),
        lacks_rounds=any(step.decision.drawn_for > step.round for step in decisions.steps),
        kinds={kind: DecisionCounts(**own) for kind, own in counts.items() if own},
        followed=db.count("SELECT count(*) FROM judged WHERE followed"),
        unopened=sum(workbook.unopened for last in decisions.rounds[-1:] for workbook in last.workbooks),
    )


def _effect(step: Step) -> str:
    return "withdrawn" if step.decision.choice == "withdraw" else "replaced" if step.undoes else "new"


def decisions_sheet(db: Database, decisions: Decisions, seal: Seal) -> Sheet:
    """The facts that are held back, then the last decision on each subject, the latest first."""
    states = dict(db.run(_STATES).fetchall())
    rows = []
    for (held,) in db.run("SELECT key FROM held_back ORDER BY key").fetchall():
        about = SUBJECTS.validate_json(held)
        (relation, name, *whose), key = _subject(about), seal.key(about)
        rows.append(
            ("verdict", relation, name, None, None, "held back", None, *whose, key, decisions.next_round)
        )
    for step in reversed({step.decision.about: step for step in decisions.steps}.values()):
        is_withdrawn, key = step.decision.choice == "withdraw", seal.key(step.decision.about)
        shown = (is_withdrawn and step.undoes) or step.decision
        in_force = "left the graph" if shown.choice == "wrong" else "in force"
        state = "withdrawn" if is_withdrawn else states.get(key_of(step.decision.about)) or in_force
        relation, name, *whose = _subject(shown.about)
        decided = shown.into if shown.choice == "merge" else code_label(shown.choice)
        rows.append(
            (shown.kind, relation, name, decided, None, state, step.round, *whose, key, decisions.next_round)
        )
    return Sheet("decisions", _HEADINGS, rows)


def _subject(about: Subject) -> tuple[str | None, str, str | None, str | None]:
    """The relation, the name, and for a fact its patient and visit."""
    if isinstance(about, Fact):
        visit = str(about.start).removesuffix(" 00:00:00") if about.start else f"{about.number or 0:.15g}"
        return about.relation, entity_label(about.name), about.code, visit
    if isinstance(about, Spelling):
        return about.relation, about.spelling, None, None
    return about.read_as and code_label(about.read_as), about.phrase, None, None
