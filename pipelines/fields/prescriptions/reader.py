"""What a prescription does with each medicine that it names: takes it, removes it, or only speaks of it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from ....schemas.cues import Cues
from ...terms.formulary import Formulary
from ...terms.vocabulary import Vocabulary
from ..lexicon import REMEMBERED, any_of, compiled
from ..names import HAN, fold
from ..splitting import COMMA, FULL_STOP, Splitter, prose
from .citations import find_citation
from .naming import Named, NameReader
from .prescription import Prescription
from .tokens import Token, Tokenizer

Fate = Literal["take", "adjust", "remove", "stop", "past", "allergy", "ignore"]

_sentences = Splitter(FULL_STOP)
_phrases = Splitter(rf"{COMMA}|、| (?:(?<=\d[g克] )|(?<={HAN}\) ))(?={HAN})")
# Slips in typed or scanned doses: `1. 5克`, and a letter l for 1
_BROKEN_DECIMAL = re.compile(rf"\.(?<={HAN}\d\.) (?=\d[g克])")
_LETTER_FOR_ONE = re.compile(rf"l(?<={HAN}l)(?=\.?\d?[g克])")
_ENDS_A_SENTENCE = compiled(r"。|\.(?: |$)")
_STRENGTH = compiled(r"\d ?(?:[mμ]?g|ml|[克片粒袋支])")
_AMOUNT = compiled(
    r"(?!.*[剂付帖副天日周])\(?[\d一二两三四五六七八九十半]|\b(?:[qbt]\.?i?\.?d|daily|nightly|prn|po)\b"
)
_IF = compiled(r"if\b(?! (?:needed|necessary|required))")
_LISTED_ALLERGENS = compiled(f"(?<![^,。;\n ])((?:{HAN}{{2,10}}、){{1,12}}{HAN}{{2,10}})(?=过敏(?!性))")
_FATE_AFTER: dict[str, Fate] = {
    "add": "take",
    "swap": "take",
    "remove": "remove",
    "instead": "remove",
    "stop": "stop",
    "past": "past",
    "allergic_to": "allergy",
    "not_prescribed": "ignore",
}


class Mention(NamedTuple):
    name: str
    fate: Fate | None
    """None if the phrase does not say, so that the fate of the list before it goes on."""
    is_listed: bool
    is_doubtful: bool
    """Whether it is a medicine only if it stands among medicines."""


class Phrase(NamedTuple):
    mentions: tuple[Mention, ...] = ()
    leaves: Fate | None = None
    """The fate of a list that goes on after it."""
    repeats: bool = False
    opens_with_edit: bool = False
    opens_with_name: bool = False
    has_words: bool = True
    """Whether it is more than doses and words for nothing."""
    is_condition: bool = False
    exchanged: tuple[tuple[str, str], ...] = ()
    unread: tuple[str, ...] = ()


class PrescriptionReader:
    def __init__(self, cues: Cues, vocabulary: Vocabulary, formulary: Formulary) -> None:
        self._tokens = Tokenizer(cues, formulary)
        self._names = NameReader(cues, vocabulary, formulary)
        self._empty = set(cues.empty)
        self._advice = compiled(any_of(cues.advice))
        self._heading = compiled(f"{any_of(cues.headings)} ?:")
        self._read_name = lru_cache(REMEMBERED)(self._names)
        self._read_phrase = lru_cache(REMEMBERED)(self._phrase)

    def read(self, text: str, *, as_written: bool = False) -> Prescription:
        text = prose(_BROKEN_DECIMAL.sub(".", _LETTER_FOR_ONE.sub("1", text)))
        if "过敏" in text:
            text = _LISTED_ALLERGENS.sub(lambda listed: listed[1].replace("、", "过敏、"), text)
        sentences = _sentences(text)
        may_be_list = len(sentences) == 1 or not _ENDS_A_SENTENCE.search(text)
        draft = _Draft()
        for sentence in sentences:
            phrases = []
            fate: Fate = "take"
            for words in _phrases(sentence):
                phrase = self._read_phrase(words, draft.repeats or fate != "take", as_written)
                draft.has_words |= phrase.has_words
                if phrase.is_condition:
                    draft.unread.append(fold(sentence[sentence.index(words) :]))
                    break
                phrases.append((phrase, fate))
                fate = phrase.leaves or fate
                draft.repeats = draft.repeats or phrase.repeats
            draft.add(phrases, may_be_list=may_be_list)
        return draft.finish(text, as_written)

    def _phrase(self, words: str, amid_changes: bool, as_written: bool) -> Phrase:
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
        return _Walk(tokens, named, only_listed=is_advice, as_written=as_written).phrase()


class _Walk:
    """One pass over a phrase's tokens."""

    def __init__(
        self, tokens: list[Token], named: dict[str, list[Named]], *, only_listed: bool, as_written: bool
    ) -> None:
        self._tokens, self._named = tokens, named
        self._only_listed, self._as_written = only_listed, as_written
        self._mentions: list[Mention] = []
        self._unread: list[str] = []
        self._exchanged: list[tuple[str, str]] = []
        self._last = 0
        """Where the mentions of the latest name begin."""
        self._repeats = self._opens_with_edit = False
        self._is_swap = any(token.role == "swap" for token in tokens)
        self._fate: Fate | None = None
        if [token.role for token in tokens[:2]] == ["name", "dose"] and not tokens[1].text.startswith("("):
            self._fate = "take"  # A dose ends a list of medicines to remove

    def phrase(self) -> Phrase:
        words = [place for place, token in enumerate(self._tokens) if token.role != "dose"]
        roles = ["", *(self._tokens[place].role for place in words), ""]
        for before, place, after in zip(roles, words, roles[2:], strict=False):
            if self._tokens[place].role == "name":
                self._name(place, before)
            elif self._fate != "ignore" or self._tokens[place].text.lower() in ("but", "then"):
                self._cue(self._tokens[place], follows_name=before == "name", after=after)
        return Phrase(
            tuple(self._mentions),
            "take" if self._fate == "adjust" else self._fate,
            self._repeats,
            self._opens_with_edit,
            opens_with_name=roles[1] == "name" and bool(self._mentions),
            exchanged=tuple(self._exchanged),
            unread=tuple(self._unread),
        )

    def _name(self, place: int, before: str) -> None:
        self._last = len(self._mentions)
        has_dose = any(
            one.role == "dose" and _AMOUNT.match(one.text) for one in self._tokens[place + 1 : place + 2]
        )
        text = self._tokens[place].text
        # English after a dose, with no dose of its own, is more of the directions.
        is_aside = before in ("name", "adjust") and bool(self._mentions) and text.isascii() and not has_dose
        for name, known_by in self._named[text]:
            if is_aside and (self._as_written or known_by != "list"):
                continue
            if (
                known_by == "nothing"
                or (known_by == "dose" and not has_dose)
                or (known_by == "place" and self._only_listed)
            ):
                self._unread.append(fold(name))
            else:
                is_cued = (
                    before in ("add", "remove", "stop", "replace", "exchange", "allergic_to")
                    and not name.isascii()
                )
                is_doubtful = known_by == "place" and not (has_dose or is_cued)
                self._mentions.append(Mention(name, self._fate, known_by == "list", is_doubtful))
        if before == "exchange" and 0 < self._last < len(self._mentions):
            self._exchanged.append((self._mentions[self._last - 1].name, self._mentions[self._last].name))

    def _cue(self, cue: Token, *, follows_name: bool, after: str) -> None:
        role, closes_name = cue.role, follows_name and after != "name"
        if role == "repeat":
            # `continue omeprazole` and 奥美拉唑同前 name their medicine, and repeat no other
            names_it = self._last < len(self._mentions) and follows_name and not after
            goes_on = after == "name" and _is_verb(cue.text)
            self._repeats |= not (names_it or goes_on)
            self._fate = "adjust" if goes_on else "take"
            if names_it:
                self._settle_last("adjust")
        elif role == "allergy":
            self._settle_last("allergy", everything=True)
        elif role == "adjust":
            self._fate = "take" if follows_name else "adjust"
            if follows_name:
                self._settle_last("adjust")
        elif role in ("replace", "exchange") or (role == "to" and self._is_swap):
            if after == "name" and self._mentions:
                self._opens_with_edit |= not self._last and role == "exchange"
                self._settle_last("remove")
            elif follows_name:
                self._settle_last("adjust")
            self._fate = "take"
        elif (
            role in ("remove", "stop", "not_prescribed") and closes_name and self._last < len(self._mentions)
        ):
            self._settle_last(_FATE_AFTER[role])
        elif role in _FATE_AFTER:
            self._opens_with_edit |= role == "remove" and not self._mentions and not cue.text.isascii()
            if not (role == "add" and self._fate == "past"):
                self._fate = _FATE_AFTER[role]
        elif self._fate == "ignore":
            self._fate = "take"

    def _settle_last(self, fate: Fate, *, everything: bool = False) -> None:
        """Give a fate to the name before a cue, or to all before it that the phrase has left open."""
        first = self._last
        while everything and first and self._mentions[first - 1].fate is None:
            first -= 1
        self._mentions[first:] = [
            one._replace(fate=fate, is_doubtful=one.is_doubtful and fate != "allergy")
            for one in self._mentions[first:]
        ]


class _Draft:
    """A prescription, sentence by sentence. The last word on a medicine holds."""

    def __init__(self) -> None:
        self.repeats = self.has_words = False
        self.unread: list[str] = []
        self._fates: dict[str, Fate] = {}
        self._remarks: dict[tuple[Fate, str], None] = {}
        self._by_shape: dict[str, None] = {}
        self._exchanged: list[tuple[str, str]] = []
        self._is_written_out = False

    def add(self, phrases: list[tuple[Phrase, Fate]], *, may_be_list: bool) -> None:
        """Add a sentence's phrases, each with the fate of the list that it stands in."""
        is_list = any(not one.is_doubtful for phrase, _ in phrases for one in phrase.mentions) or (
            may_be_list and not any(phrase.unread for phrase, _ in phrases)
        )
        for phrase, running in phrases:
            # A cell that opens with 去黄芪 has nothing but an earlier formula to take it from
            self.repeats |= phrase.opens_with_edit and bool(phrase.mentions) and not self._is_written_out
            for name, fate, is_listed, is_doubtful in phrase.mentions:
                if is_doubtful and not is_list:
                    self.unread.append(fold(name))
                else:
                    # "No driving" and "stop worrying" state no medicine as absent.
                    is_unsure_stop = is_doubtful and (fate or running) == "stop"
                    self._note(name, "remove" if is_unsure_stop else fate or running, is_listed)
            self._is_written_out |= phrase.opens_with_name
            self.unread += phrase.unread
            self._exchanged += phrase.exchanged

    def _note(self, name: str, fate: Fate, is_listed: bool) -> None:
        if fate in ("past", "allergy"):
            self._remarks[fate, name] = None
        elif fate != "ignore":
            self._fates[name] = fate
        if not is_listed and fate not in ("ignore", "remove"):
            self._by_shape[name] = None

    def finish(self, text: str, as_written: bool) -> Prescription:
        return Prescription(
            medicines=tuple(self._with("take", "adjust")),
            repeats=self.repeats,
            removed=tuple(self._with("remove", "stop")),
            absent=() if as_written else tuple(self._with("stop")),
            past=tuple(name for fate, name in self._remarks if fate == "past"),
            allergies=tuple(name for fate, name in self._remarks if fate == "allergy"),
            adjusted=tuple(self._with("adjust")),
            exchanged=tuple(self._exchanged),
            cites=find_citation(text) if self.repeats and not as_written else None,
            unread=() if as_written else tuple(dict.fromkeys(self.unread)),
            by_shape=tuple(self._by_shape),
            says_something=self.repeats
            or (any(self._with("take", "adjust")) or bool(self._remarks) if as_written else self.has_words),
        )

    def _with(self, *fates: Fate) -> Iterator[str]:
        return (name for name, fate in self._fates.items() if fate in fates)


def _is_verb(cue: str) -> bool:
    return fold(cue).startswith(("cont", "ct", "repeat", "refill", "继服", "续服", "继续"))
