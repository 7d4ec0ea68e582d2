"""The words of a phrase, and the groups of roles that the reader tells apart."""

from typing import NamedTuple

Roles = frozenset[str]
"""The lists that a word stands in, by their keys, and `term`, `unknown`, `number`, `span` or `mark`."""

STATES = frozenset({"states", "changes", "healthy"})
JOINTS = frozenset({"joints", "ands", "ors"})
GRADES = frozenset({"grades", "score"})
CHANGE = frozenset({"course", "resolved"})
LIGHT = GRADES | {"adverbs", "degrees", "copulas"}
"""What may stand between a cue and its finding, or a subject and its state."""
SOFT = LIGHT | {"fillers", "lead_ins", "times", "span", "course", "not_cues", "seen", "positive", "mark"}
"""What is no part of a name."""
NOT_CLINICAL = frozenset({"care", "people", "names", "number", "rejected"})

_LOOKS_AHEAD = 5


class Word(NamedTuple):
    start: int
    end: int
    text: str
    """As it is written, in lower case."""
    name: str
    roles: Roles


EDGE = Word(0, 0, "", "", frozenset({"edge"}))
"""What stands before a phrase's first word and after its last."""


class Words(list[Word]):
    def at(self, place: int) -> Word:
        return self[place] if 0 <= place < len(self) else EDGE

    def after(self, place: int, passing: Roles = LIGHT) -> int:
        """The place of the next word of weight."""
        for ahead in range(place + 1, place + _LOOKS_AHEAD):
            word = self.at(ahead)
            if "term" in word.roles or not (word.roles & passing or word.text in (":", "(")):
                return ahead
        return place + _LOOKS_AHEAD
