"""A note or a report as the terms in it: first they are found, and then each is given its status."""

import re
from functools import lru_cache
from typing import NamedTuple

from ...schemas.cues import Cues
from .allergens import MENTIONS_ALLERGY, without_allergens
from .finding import Finding, Reading, Status
from .glossary import Glossary
from .lexicon import REMEMBERED
from .mentions import Item, Mention, Phrase, read_phrase
from .names import tidy
from .splitting import COMMA, FULL_STOP, SPACE_IN_CHINESE, prose
from .status import statuses
from .tongue import TongueAndPulse

_SENTENCE_END = re.compile(f"({FULL_STOP})")
_PHRASE_END = re.compile(f"{COMMA}|{SPACE_IN_CHINESE}")
_WRAPPED_LINE = re.compile(
    r"(?<=[a-z,]) ?\n ?(?=(?:and|or|of|with) )|(?:(?<=,)|(?<= or)|(?<= and)|(?<= of)) ?\n"
)
_COMMA = Item("comma")
_SECTIONS = ("past_before", "family_history")
_LISTED = frozenset({"mention", "other", "comma", "joints", "ands", "past_adjectives", "past_after", "with"})
_LONGEST_SUBJECT = 30


class _Sentence(NamedTuple):
    reading: Reading
    section: str | None
    """The kind of history that its last heading opens; empty after any other heading, None without one."""
    is_list: bool


class TermReader:
    def __init__(self, glossary: Glossary, cues: Cues, *, is_report: bool) -> None:
        self._glossary = glossary
        self._is_report = is_report
        self._tongue_and_pulse = None if is_report else TongueAndPulse(cues)
        self._read_phrase = lru_cache(REMEMBERED)(self._phrase)
        self._read_sentence = lru_cache(REMEMBERED)(self._sentence)

    def read(self, text: str) -> Reading:
        whole = Reading([], [], [])
        text = prose(text)
        pieces = _SENTENCE_END.split(_WRAPPED_LINE.sub(" ", text) if "\n" in text[1:] else text)
        section = ""
        for place in range(0, len(pieces), 2):
            if not (piece := pieces[place].strip()):
                continue
            sentence = self._read_sentence(piece, "")
            if sentence.section is not None:
                section = sentence.section
            elif section and sentence.is_list and pieces[place - 1] != "。":
                sentence = self._read_sentence(piece, section)
            else:
                section = ""
            for found, more in zip(whole, sentence.reading, strict=True):
                found += more
        return whole

    def _sentence(self, sentence: str, section: str) -> _Sentence:
        reading = Reading([], [], [])
        allergens: list[str] = []
        if MENTIONS_ALLERGY.search(sentence):
            sentence, allergens = without_allergens(sentence)
        items = [Item(section)] if section else []
        for phrase in self._phrases(sentence):
            items += phrase.items
            items.append(_COMMA)
            reading.unread.extend(phrase.unread)
        for mention, status in statuses(items):
            if not mention.is_rejected:
                self._state(mention, status, reading)
        reading.findings.extend(
            Finding(name, "allergy") for name in allergens if not self._glossary.is_rejected(name)
        )
        kinds = [item.kind for item in items]
        is_list = _LISTED.issuperset(kinds) and all(one.is_bare for _, one in items if one)
        return _Sentence(reading, _section(kinds), is_list)

    def _state(self, mention: Mention, status: Status, reading: Reading) -> None:
        for name in (mention.described if status == "present" else ()) or (mention.name,):
            reading.findings.append(Finding(name, status, mention.part))
            if mention.by_shape:
                reading.by_shape.append(name)

    def _phrases(self, sentence: str) -> list[Phrase]:
        """A sentence's phrases, each with the subject that it leaves unsaid: 胃胀，不痛 and 脉沉，尺弱."""
        phrases: list[Phrase] = []
        waiting = ""
        for text in filter(None, map(str.strip, _PHRASE_END.split(sentence))):
            phrase = self._read_phrase(text)
            before = phrases[-1] if phrases else None
            if waiting:
                joint = "、" if phrase.subject else " "
                phrases.pop()
                phrase = self._read_phrase(text := waiting + joint + text)
            elif before and (went_on := self._tongue_or_pulse_goes_on(before, text)):
                phrase = self._read_phrase(went_on)
            elif before and phrase.lacks_subject and before.subject:
                phrase = self._read_phrase(f"{before.subject} {text}")
            waiting = text if phrase.is_subject and len(text) < _LONGEST_SUBJECT else ""
            phrases.append(phrase)
        return phrases

    def _tongue_or_pulse_goes_on(self, before: Phrase, text: str) -> str | None:
        last = before.items[-1].mention if before.items else None
        if last and last.part and self._tongue_and_pulse:
            return self._tongue_and_pulse.in_full(last.part, text)
        return None

    def _phrase(self, text: str) -> Phrase:
        stretches = self._tongue_and_pulse.split(text) if self._tongue_and_pulse else []
        if not self._tongue_and_pulse or not any(part for _, part in stretches):
            return read_phrase(tidy(text), self._glossary, is_report=self._is_report)
        whole = Phrase([], [])
        for stretch, part in stretches:
            if part:
                name, stretch = self._tongue_and_pulse.named(tidy(stretch), part)
                term = self._glossary.term(name)
                name = term.name if term else name
                mention = Mention(
                    name, is_remark=True, is_rejected=self._glossary.is_rejected(name), part=part
                )
                whole.items.append(Item("mention", mention))
            if stretch:
                rest = read_phrase(tidy(stretch), self._glossary, is_report=False)
                whole.items.extend(rest.items)
                whole.unread.extend(rest.unread)
        return whole


def _section(kinds: list[str]) -> str | None:
    if "headings" not in kinds:
        return None
    after_last = kinds[len(kinds) - kinds[::-1].index("headings")]
    return after_last if after_last in _SECTIONS else ""
