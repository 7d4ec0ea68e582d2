"""A note or a report as the terms in it: first they are found, and then each is given its status."""

import re
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from ...schemas.cues import Cues
from .allergens import MENTIONS_ALLERGY, without_allergens
from .finding import Finding, Reading
from .glossary import Glossary
from .items import Item, Phrase
from .lexicon import REMEMBERED
from .phrases import Phrases
from .splitting import COMMA, FULL_STOP, SPACE_IN_CHINESE, prose
from .status import reaches_out, statuses

_SENTENCE_END = re.compile(f"({FULL_STOP})")
_PHRASE_END = re.compile(f"(?:{COMMA}) ?|{SPACE_IN_CHINESE}")
_WRAPPED_LINE = re.compile(r"\n(?:(?<=,\n)|(?<= o[rf]\n)|(?<= and\n)|(?<=[a-z]\n)(?=(?:and|or|of|with) ))")
_COMMA = Item("comma")
_SECTIONS = ("past_before", "family_history")
_LISTED = frozenset({"mention", "other", "comma", "joints", "ands", "past_adjectives", "past_after", "with"})


class _Sentence(NamedTuple):
    reading: Reading
    section: str | None = None
    """The kind of history that its last heading opens; empty after any other heading, None without one."""
    is_list: bool = False
    """Whether it only lists findings, as the lines under `Past medical history:` do."""


class TermReader:
    def __init__(self, glossary: Glossary, cues: Cues, *, is_report: bool) -> None:
        self._glossary = glossary
        self._phrases = Phrases(glossary, cues, is_report=is_report)
        self._read_alone = lru_cache(REMEMBERED)(self._alone)
        self._read_sentence = lru_cache(REMEMBERED)(self._sentence)

    def read(self, text: str) -> Reading:
        readings: list[Reading] = []
        pieces = _SENTENCE_END.split(_WRAPPED_LINE.sub(" ", prose(text)))
        section = ""
        for place in range(0, len(pieces), 2):
            if not (piece := pieces[place].strip()):
                continue
            if (
                section
                and pieces[place - 1] != "。"
                and (under := self._read_sentence(piece, section)).is_list
            ):
                readings.append(under.reading)
            elif all(alone := list(map(self._read_alone, _PHRASE_END.split(piece)))):
                readings += filter(None, alone)
                section = ""
            else:
                sentence = self._read_sentence(piece, "")
                readings.append(sentence.reading)
                section = sentence.section or ""
        findings, unread, by_shape = zip(*readings, strict=True) if readings else ((), (), ())
        return Reading([*chain(*findings)], [*chain(*unread)], [*chain(*by_shape)])

    def _sentence(self, sentence: str, section: str) -> _Sentence:
        allergens: list[str] = []
        if MENTIONS_ALLERGY.search(sentence):
            sentence, allergens = without_allergens(sentence)
        texts = list(filter(None, map(str.strip, _PHRASE_END.split(sentence))))
        phrases = self._phrases.read(texts)
        items = [Item(section)] * bool(section) + [
            item for phrase in phrases for item in (*phrase.items, _COMMA)
        ]
        reading = _reading(items, phrases)
        kept = (name for name in allergens if not self._glossary.is_rejected(name))
        reading.findings.extend(Finding(name, "allergy") for name in kept)
        kinds = [item.kind for item in items]
        is_list = section and _LISTED.issuperset(kinds[1:]) and all(one.is_bare for _, one in items if one)
        return _Sentence(reading, _section(kinds), bool(is_list))

    def _alone(self, text: str) -> Reading | None:
        """The reading of a phrase that bears on none of its neighbours, as most do not."""
        phrase = None if MENTIONS_ALLERGY.search(text) else self._phrases.alone(text.strip())
        return _reading(phrase.items, [phrase]) if phrase and not reaches_out(phrase.items) else None


def _reading(items: list[Item], phrases: list[Phrase]) -> Reading:
    reading = Reading([], [text for phrase in phrases for text in phrase.unread], [])
    for mention, status in statuses(items):
        if mention.is_rejected:
            continue
        for name in (mention.described if status == "present" else ()) or (mention.name,):
            reading.findings.append(Finding(name, status, mention.part))
            if mention.by_shape:
                reading.by_shape.append(name)
    return reading


def _section(kinds: list[str]) -> str | None:
    if "headings" not in kinds:
        return None
    after_last = kinds[len(kinds) - kinds[::-1].index("headings")]
    return after_last if after_last in _SECTIONS else ""
