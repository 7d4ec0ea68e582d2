"""Cutting a prescription into sentences and phrases, and reading each distinct one once."""

import re
from functools import lru_cache
from itertools import chain

from ....schemas.cues import Cues
from ...terms.formulary import Formulary
from ...terms.vocabulary import Vocabulary
from ..lexicon import REMEMBERED, any_of, compiled
from ..names import HAN, fold
from ..splitting import COMMA, FULL_STOP, Splitter, prose
from .draft import Draft, Sentence
from .naming import NameReader
from .phrases import Fate, Phrase, PhraseWalk
from .prescription import Prescription
from .tokens import Tokenizer

_sentences = Splitter(FULL_STOP)
_phrases = Splitter(rf"{COMMA}|、| (?:(?<=\d[g克] )|(?<={HAN}\) ))(?={HAN})")
# Herbs with nothing between them are cut too, so that each is read once. A change stays with its herb.
_RUN_ON = re.compile(rf"[g克](?<=\d.)(?![改易换停减加过已暂拉])(?={HAN})")
# Slips in typed or scanned doses: `1. 5克`, and a letter l for 1
_SLIP = re.compile(rf"[.l](?:(?<={HAN}\d\.) (?=\d[g克])|(?<={HAN}l)(?=\.?\d?[g克]))")
_WEIGHED = re.compile(rf"({HAN}+) ?(\d{{1,3}}(?:\.\d)? ?[g克])")
_BARE_WEIGHTS = re.compile(rf"{HAN}+\d{{1,3}}(?: {HAN}+\d{{1,3}})+")
_ENDS_A_SENTENCE = compiled(r"。|\.(?: |$)")
_STRENGTH = compiled(r"\d ?(?:[mμ]?g|ml|[克片粒袋支])")
_IF = compiled(r"if\b(?! (?:needed|necessary|required))")
_LISTED_ALLERGENS = compiled(f"(?<![^,。;\n ])((?:{HAN}{{2,10}}、){{1,12}}{HAN}{{2,10}})(?=过敏(?!性))")
_FOODS_TO_AVOID = re.compile(f"忌(?:{HAN}{{1,8}}、){{1,12}}{HAN}{{1,8}}(?=[,;。\n]|$)")
_SHORT_SENTENCE = 40
_NAME_AND_DOSE = {"name", "dose"}


class PrescriptionReader:
    def __init__(self, cues: Cues, vocabulary: Vocabulary, formulary: Formulary) -> None:
        self._tokens = Tokenizer(cues, formulary)
        self._names = NameReader(cues, vocabulary, formulary)
        self._empty = set(cues.empty)
        self._advice = compiled(any_of(cues.advice))
        self._heading = compiled(f"{any_of(cues.headings)} ?:")
        self._opens_with_unit = compiled(f" {any_of(cues.dose_units)}")
        self._read_name = lru_cache(REMEMBERED)(self._names)
        self._read_sentence = lru_cache(REMEMBERED)(self._sentence)
        self._read_phrase = lru_cache(REMEMBERED)(self._phrase)

    def read(self, text: str, *, as_written: bool = False) -> Prescription:
        text = prose(_SLIP.sub(lambda slip: "1" if slip[0] == "l" else ".", text))
        text = text.replace("過敏", "过敏")
        if "过敏" in text:
            text = _LISTED_ALLERGENS.sub(lambda listed: listed[1].replace("、", "过敏、"), text)
        if "忌" in text:  # One phrase, so that the ginger in 忌辛辣、生姜 is no medicine
            text = _FOODS_TO_AVOID.sub(lambda foods: foods[0].replace("、", "及"), text)
        sentences = _sentences(_RUN_ON.sub("g ", text))
        draft = Draft(may_be_list=len(sentences) == 1 or not _ENDS_A_SENTENCE.search(text))
        for sentence in sentences:
            # Short sentences recur from cell to cell, and long ones do not.
            read = self._read_sentence if len(sentence) < _SHORT_SENTENCE else self._sentence
            draft.add(read(sentence, draft.repeats, as_written))
        return draft.finish(text, as_written)

    def _sentence(self, sentence: str, repeats: bool, as_written: bool) -> Sentence:
        steps: Sentence = []
        fate: Fate = "take"
        pieces = iter(_phrases(sentence))
        for words in pieces:
            phrase = self._read_phrase(words, repeats or fate != "take", as_written)
            if phrase.dosed:
                steps += phrase.dosed
                fate = "take"
            elif phrase.is_condition:
                steps.append((Phrase(unread=(fold(",".join([words, *pieces])),)), fate))
            elif phrase.has_words:
                steps.append((phrase, fate))
                fate, repeats = phrase.leaves or fate, repeats or phrase.repeats
        return steps

    def _phrase(self, words: str, amid_changes: bool, as_written: bool) -> Phrase:
        if (weighed := _WEIGHED.fullmatch(words)) and weighed[2] != "1g":
            # The weight changes nothing, so a herb is read once for all of its weights.
            phrase = self._read_phrase(weighed[1] + "1g", amid_changes, as_written)
            if not phrase.unread:
                return phrase
        if _BARE_WEIGHTS.fullmatch(words) and not self._opens_with_unit.search(words):
            # 党参6 干姜9 is seldom written twice, but its herbs are.
            herbs = [self._read_phrase(herb, amid_changes, as_written).dosed for herb in words.split()]
            if all(herbs):
                return Phrase(dosed=tuple(chain(*herbs)))
        words = self._heading.sub(" ", words).strip()
        if fold(words) in self._empty:
            return Phrase(has_words=False)
        tokens = list(self._tokens(words, amid_changes))
        roles = {token.role for token in tokens}
        if roles <= {"dose"} or not any(map(str.isalnum, words)):
            return Phrase(has_words=False)
        if "condition" in roles:
            return Phrase(is_condition=True)
        read = self._names.as_written if as_written else self._read_name
        named = {token.text: read(token.text) for token in tokens if token.role == "name"}
        tokens = [token for token in tokens if token.role != "name" or named[token.text]]
        has_strength = any(token.role == "dose" and _STRENGTH.search(token.text) for token in tokens)
        changes = roles & {"add", "remove", "stop", "swap", "adjust", "repeat"}
        is_advice = not has_strength and bool(self._advice.search(words))
        has_if = any(token.role == "dose" and _IF.match(token.text) for token in tokens)
        if (is_advice and not changes) or (has_if and (changes - {"repeat"} or not has_strength)):
            return Phrase(unread=(fold(words),))
        phrase = PhraseWalk(tokens, named, only_listed=is_advice, as_written=as_written).phrase()
        takes_listed = all(one.fate == "take" and one.is_listed for one in phrase.mentions)
        if roles == _NAME_AND_DOSE and phrase.mentions and takes_listed and not phrase.unread:
            return Phrase(dosed=tuple(one.name for one in phrase.mentions))
        return phrase
