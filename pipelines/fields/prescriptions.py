"""A prescription as its medicines, without doses or directions, and how it leans on the one before."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from ...schemas.cues import Cues
from .lexicon import REMEMBERED, any_of, compiled
from .names import HAN, fold, tidy
from .splitting import BRACKETED, COMMA, FULL_STOP, Splitter, prose

Role = Literal["name", "dose", "repeat", "add", "remove", "replace", "swap", "to", "instead", "joint"]
Token = tuple[Role, str]

_ROLES: tuple[Role, ...] = ("dose", "repeat", "replace", "swap", "instead", "add", "remove", "to", "joint")
_sentences = Splitter(FULL_STOP)
_phrases = Splitter(rf"{COMMA}|(?<=[^\x00-\x7f])、|(?<=[a-z\d])、|(?<=\dg) (?={HAN})")

_NUMBER = r"(?:\d{1,7}(?:[.,]\d{1,4})?|\.\d{1,4})"
_AMOUNT = rf"(?<![a-z\d.])(?<![a-z]-){_NUMBER}(?: ?[-~/:] ?{_NUMBER}){{0,2}}"
_NUMERAL = "(?:[一二三四五六七八九]?十[一二三四五六七八九]?|[一二两三四五六七八九半])"
_IN_CHINESE = rf"(?:(?<![一二三四五六七八九])|(?<=三七)){_NUMERAL}(?:[钱两克片枚粒袋丸支包次剂付帖天日周]|分(?!散)|小时)半?"
# A number without a unit, unless a dose follows (omega 3 1000 mg) or a name goes on (胃炎1号)
_BARE = rf"(?:(?<= )|(?<={HAN}))(?:\d{{1,3}}\.\d{{1,3}}|\d{{1,3}}(?! \d))(?=$|[ (、]|(?![号味型金注]){HAN})"
_HOW_TO_TAKE = (
    r"\bq ?\d{1,2}(?:-\d{1,2})? ?h\b|\b(?:for|(?<!but )with|before|after|at|as (?:needed|directed|required)|if|when"
    r"|until|by|every|per|via|in|on)\b(?:(?! (?:and|plus|add|but|stop) )[^(+]){0,80}"
)


class Prescription(NamedTuple):
    medicines: tuple[str, ...] = ()
    repeats: bool = False
    """The previous visit's medicines are prescribed too, but for those removed."""
    removed: tuple[str, ...] = ()


class PrescriptionReader:
    def __init__(self, cues: Cues) -> None:
        self._empty = set(cues.empty)
        self._not_changes = compiled(any_of(cues.not_changes))
        unit = any_of(cues.dose_units).replace("(?<![a-z])", "").replace("%", "%(?![a-z])")
        english = [word for word in cues.directions if word.isascii()]
        chinese = any_of(word for word in cues.directions if not word.isascii())
        self._trailing_directions = compiled(f"{chinese}{{1,8}}$")
        self._heading = compiled(f"{any_of(cues.headings)} ?:")
        dose = rf"(?:(?:(?<![a-z])x|[×*]) ?{_NUMBER}|{_AMOUNT}|(?<=[a-z]{{4}}){_NUMBER}) ?{unit}(?:/ ?{_NUMBER}?{unit}){{0,2}}"
        self._token = compiled(
            rf"(?P<kept>\({any_of(cues.preparations)}\))"
            rf"|(?P<repeat>[守宗遵按照用服予以]?{any_of(cues.repeat)})"
            rf"|(?P<dose>{BRACKETED}|{dose}|(?:(?<![a-z])x|[×*#]) ?{_NUMBER}|{_IN_CHINESE}|{_BARE}"
            rf"|[加减增](?:至|量|半|倍)|{_HOW_TO_TAKE}|{any_of(english)}(?!-))"
            rf"|(?P<replace>{any_of(cues.replace)})|(?P<swap>\b(?:switch|change|replace)\b(?: from\b)?)"
            rf"|(?P<instead>\b(?:instead|in place) of\b)"
            rf"|(?P<add>{any_of(cues.add)}|\+)|(?P<remove>{any_of(cues.remove)}(?!-))|(?P<to>\bto\b)"
            rf"|(?P<joint>\b(?:and|or|but with|but|then)\b|[&:]|(?<={HAN}) (?={HAN})|(?<={HAN}{{2}})及(?={HAN}{{2}}))"
        )
        self._read_phrase = lru_cache(REMEMBERED)(self._phrase)

    def read(self, text: str) -> Prescription:
        changes = _Changes()
        for sentence in _sentences(prose(text)):
            changes.removing = False
            for phrase in _phrases(sentence):
                changes.follow(self._read_phrase(phrase))
        return changes.result()

    def _phrase(self, phrase: str) -> list[Token]:
        phrase = self._heading.sub(" ", phrase).strip()
        if fold(phrase) in self._empty:
            return []
        phrase = re.sub(r"(?i)(\breplace\b.{1,80}?) with ", r"\1 to ", phrase)
        tokens = list(self._tokens(phrase))
        return [token for place, token in enumerate(tokens) if not _is_aside(tokens, place)]

    def _tokens(self, phrase: str) -> Iterator[Token]:
        in_names = {place for word in self._not_changes.finditer(phrase) for place in range(*word.span())}
        start = 0
        for match in self._token.finditer(phrase):
            role = next((role for role in _ROLES if match[role]), None)
            if role and (role == "dose" or match.start() not in in_names):
                yield from self._name(phrase[start : match.start()])
                yield role, match[0]
                start = match.end()
        yield from self._name(phrase[start:])

    def _name(self, text: str) -> Iterator[Token]:
        name = self._trailing_directions.sub("", tidy(text).strip(" .-/*"))
        if any(letter.isalpha() for letter in name):
            yield "name", name


def _is_aside(tokens: list[Token], place: int) -> bool:
    """English after a dose is more of the directions, unless a dose of its own follows."""
    role, text = tokens[place]
    if role != "name" or not text.isascii() or not place or tokens[place - 1][0] != "dose":
        return False
    follows_a_name = any(role == "name" for role, _ in tokens[max(place - 6, 0) : place])
    has_own_dose = any(role == "dose" and text[0].isdigit() for role, text in tokens[place + 1 : place + 2])
    return follows_a_name and not has_own_dose


class _Changes:
    """Follows a prescription's words from left to right."""

    def __init__(self) -> None:
        self.removing = False
        self._repeats = False
        self._kept: dict[str, bool] = {}

    def follow(self, tokens: list[Token]) -> None:
        last = replaced = ""
        swapping = False
        for place, (role, text) in enumerate(tokens):
            following = tokens[place + 1][0] if place + 1 < len(tokens) else None
            if role == "name":
                if replaced:
                    self._kept[replaced] = False
                self._kept[text] = not self.removing
                last, replaced = text, ""
            elif role == "repeat":
                # `continue omeprazole` and `奥美拉唑同前` name their medicine, and repeat no other
                names_its_own = following == "name" and _is_verb(text)
                self._repeats |= not names_its_own and not (last and following is None and place == 1)
                self.removing = False
            elif (
                role == "remove"
                and last
                and all(later == "dose" for later, _ in tokens[place + 1 : place + 4])
            ):
                self._kept[last] = False
            elif role in ("remove", "instead", "add"):
                self.removing = role != "add"
            elif role == "swap":
                swapping, self.removing = True, False
            elif role == "replace" or (role == "to" and swapping):
                replaced, self.removing = last if following == "name" else "", False

    def result(self) -> Prescription:
        medicines = tuple(name for name, kept in self._kept.items() if kept)
        return Prescription(
            medicines, self._repeats, tuple(name for name, kept in self._kept.items() if not kept)
        )


def _is_verb(cue: str) -> bool:
    return fold(cue).startswith(("cont", "ct", "repeat", "refill", "继服", "续服", "继续"))
