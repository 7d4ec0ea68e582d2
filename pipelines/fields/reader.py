"""A note or a report as the terms in it: first they are found, and then each is given its status."""

import re
from functools import lru_cache
from typing import NamedTuple

from ...schemas.cues import Cues
from .allergens import MENTIONS_ALLERGY, without_allergens
from .finding import Finding, Reading, Status, described
from .glossary import Glossary
from .lexicon import REMEMBERED
from .mentions import Item, Mention, Phrase, PhraseReader, Setting
from .names import tidy
from .shapes import has_english_name, is_chinese_name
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
_LONGEST_TO_JOIN = 40
_LABEL = re.compile(r"\([^():]{1,12}\)|[^():]{1,12}:")
_ITEM_AND_VALUE = re.compile(r"([^():]{1,20}): ?([^:]{1,16})")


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
        last, label, is_announced = "", "", False
        for text in filter(None, map(str.strip, _PHRASE_END.split(sentence))):
            phrase = self._read_phrase(text, is_announced)
            if phrases:
                before = phrases[-1]
                if len(last) < _LONGEST_TO_JOIN and (joint := self._joint(before, phrase, text)):
                    phrases.pop()
                    phrase = self._read_phrase(text := last + joint + text, False)
                elif went_on := self._tongue_or_pulse_goes_on(before, text):
                    phrase = self._read_phrase(went_on, False)
                elif phrase.lacks_subject and before.subject:
                    phrase = self._read_phrase(f"{before.subject} {text}", False)
                elif label and not self._label(text) and phrase.subject in ("", "黏膜"):
                    phrase = self._read_phrase(label + text, False)._replace(unread=phrase.unread)
            if self._is_report:
                label = self._label(text) or label
            last, is_announced = text, phrase.announces
            phrases.append(phrase)
        return _among_findings(phrases)

    def _label(self, text: str) -> str:
        """The site that a phrase opens with as `(胃窦)` or `胃窦:`, which holds for the rest of a sentence."""
        found = _LABEL.match(text)
        return found[0] if found and self._read_phrase(found[0].strip("():"), False).is_subject else ""

    def _joint(self, before: Phrase, phrase: Phrase, text: str) -> str:
        """What joins a phrase to the one before, if they are one: 精神，睡眠可 and 萎缩，轻度."""
        if before.is_subject:
            return "、" if phrase.subject else " "
        return " " if self._is_report and self._glossary.is_grade(text) else ""

    def _tongue_or_pulse_goes_on(self, before: Phrase, text: str) -> str | None:
        last = before.items[-1].mention if before.items else None
        if last and last.part and self._tongue_and_pulse:
            return self._tongue_and_pulse.in_full(last.part, text)
        return None

    def _phrase(self, text: str, is_announced: bool) -> Phrase:
        stretches = self._tongue_and_pulse.split(text) if self._tongue_and_pulse else []
        if not self._tongue_and_pulse or not any(part for _, part in stretches):
            phrase = PhraseReader(tidy(text), self._glossary, Setting(self._is_report, is_announced)).read()
            return self._as_item_and_value(tidy(text), phrase) if self._is_report else phrase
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
                rest = PhraseReader(tidy(stretch), self._glossary, Setting()).read()
                whole.items.extend(rest.items)
                whole.unread.extend(rest.unread)
        return whole

    def _as_item_and_value(self, text: str, phrase: Phrase) -> Phrase:
        """A line of a report such as `色泽: 橘红`, which needs no list."""
        found = _ITEM_AND_VALUE.fullmatch(text)
        if not found or any(kind != "other" and not (one and one.by_shape) for kind, one in phrase.items):
            return phrase
        item, value = found[1].strip(), found[2]
        about_others = any(
            word.roles & {"care", "people", "names", "times"} for word in self._glossary.words(text)
        )
        if about_others or is_chinese_name(value) or has_english_name(value):
            return phrase
        name = described(item, value).name
        is_rejected = self._glossary.is_rejected(name) or self._glossary.is_rejected(item)
        return Phrase([Item("mention", Mention(name, by_shape=True, is_rejected=is_rejected))], [])


def _among_findings(phrases: list[Phrase]) -> list[Phrase]:
    """The phrases, with those of a weak shape read as findings where they stand alone or among others."""
    if len(phrases) == 1 or any(item.mention for phrase in phrases for item in phrase.items):
        return [phrase.among_findings or phrase for phrase in phrases]
    return phrases


def _section(kinds: list[str]) -> str | None:
    if "headings" not in kinds:
        return None
    after_last = kinds[len(kinds) - kinds[::-1].index("headings")]
    return after_last if after_last in _SECTIONS else ""
