"""The phrases of a sentence, each read with what it takes from its neighbours."""

import re
from functools import lru_cache

from ...schemas.cues import Cues
from .finding import described
from .glossary import Glossary
from .items import Item, Mention, Phrase
from .lexicon import REMEMBERED
from .mentions import PhraseReader, Setting
from .names import tidy
from .shapes import has_english_name, is_chinese_name
from .tongue import TongueAndPulse

_LONGEST_TO_JOIN = 40
_LABEL = re.compile(r"\([^():]{1,12}\)|[^():]{1,12}:")
_ITEM_AND_VALUE = re.compile(r"([^():]{1,20}): ?([^:]{1,16})")


class Phrases:
    def __init__(self, glossary: Glossary, cues: Cues, *, is_report: bool) -> None:
        self._glossary = glossary
        self._is_report = is_report
        self._tongue_and_pulse = None if is_report else TongueAndPulse(cues)
        self._read_phrase = lru_cache(REMEMBERED)(self._phrase)

    def read(self, texts: list[str]) -> list[Phrase]:
        """A sentence's phrases, each with the subject that it leaves unsaid: 胃胀，不痛 and 脉沉，尺弱."""
        phrases: list[Phrase] = []
        last, label, is_announced = "", "", False
        for text in texts:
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

    def alone(self, text: str) -> Phrase | None:
        """A phrase that reads the same beside any other of its kind, or None."""
        phrase = self._read_phrase(text, False)
        leans = phrase.is_subject or phrase.lacks_subject or phrase.among_findings or phrase.announces
        if leans or any(one and one.part for _, one in phrase.items):
            return None
        return None if self._is_report and (self._label(text) or self._glossary.is_grade(text)) else phrase

    def _label(self, text: str) -> str:
        """The site that a phrase opens with as `(胃窦)` or `胃窦:`, which holds for its sentence."""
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
        # In the plural they are the arteries' pulses, and not TCM's
        is_tcm = "pulses" not in text.lower()
        stretches = self._tongue_and_pulse.split(text) if self._tongue_and_pulse and is_tcm else []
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
