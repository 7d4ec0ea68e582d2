"""What a phrase does with each medicine that it names: takes it, removes it, or only speaks of it."""

from typing import Literal, NamedTuple

from ..lexicon import compiled
from ..names import fold
from .naming import Named
from .tokens import Token

Fate = Literal["take", "adjust", "remove", "stop", "past", "allergy", "ignore"]

_AMOUNT = compiled(
    r"(?!.*[剂付帖副天日周])\(?[\d一二两三四五六七八九十半]|\b(?:[qbt]\.?i?\.?d|daily|nightly|prn|po)\b"
)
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
    dosed: tuple[str, ...] = ()
    """The listed medicines that it prescribes, if it does nothing else. Most phrases are such."""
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


class PhraseWalk:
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
            leaves="take" if self._fate == "adjust" else self._fate,
            repeats=self._repeats,
            opens_with_edit=self._opens_with_edit and bool(self._mentions),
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
        if self._fate == "ignore" and has_dose and self._follows_advice(place):
            self._fate = "take"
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

    def _follows_advice(self, place: int) -> bool:
        """Whether a space parts this name from advice that names no medicine: 避免劳累 奥美拉唑20mg."""
        if place < 2 or self._tokens[place - 1].text != " " or self._tokens[place - 2].role != "name":
            return False
        return all(one.known_by not in ("list", "form") for one in self._named[self._tokens[place - 2].text])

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
            if not (role == "add" and self._fate == "past" and not self._mentions):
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


def _is_verb(cue: str) -> bool:
    return fold(cue).startswith(("cont", "ct", "repeat", "refill", "继服", "续服", "继续"))
