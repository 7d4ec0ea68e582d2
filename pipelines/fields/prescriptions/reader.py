"""A prescription as its medicines, without doses or directions, and how it leans on the one before."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple, get_args

from ....schemas.cues import Cues
from ...terms.vocabulary import Vocabulary
from ..lexicon import REMEMBERED, any_of, compiled
from ..names import HAN, fold, tidy
from ..splitting import BRACKETED, COMMA, FULL_STOP, Splitter, prose
from .prescription import Prescription

Role = Literal["repeat", "dose", "replace", "swap", "instead", "add", "remove", "to", "joint"]
Action = Literal["name", "repeat", "add", "remove", "drop"]
"""What a token does. `add` and `remove` apply to the names that follow, `drop` to the one it names."""

_sentences = Splitter(FULL_STOP)
_phrases = Splitter(rf"{COMMA}|、| (?:(?<=\d[g克] )|(?<={HAN}\) ))(?={HAN})")

_NUMBER = r"(?:\d{1,7}(?:[.,]\d{1,4})?|\.\d{1,4})"
_AMOUNT = rf"(?<![a-z\d.])(?<![a-z]-){_NUMBER}(?: ?[-~/:] ?{_NUMBER}){{0,2}}|(?<=[a-z]{{4}}){_NUMBER}"
_TIMES = rf"(?:(?<![a-z])x|[×*#]) ?{_NUMBER}"
_NUMERAL = "(?:[一二三四五六七八九]?十[一二三四五六七八九]?|[一二两三四五六七八九半])"
_AFTER_NUMERAL = "(?:[钱两克片枚粒袋丸支包次剂付帖天日周]|分(?!散)|小时)半?"
_IN_CHINESE = f"(?:(?<![一二三四五六七八九])|(?<=三七)){_NUMERAL}{_AFTER_NUMERAL}"  # but 三七片 is a name
# A number without a unit, unless a dose follows (omega 3 1000 mg) or a name goes on (胃炎1号)
_BARE = rf"(?:(?<= )|(?<={HAN}))(?:\d{{1,3}}\.\d{{1,3}}|\d{{1,3}}(?! \d))(?=$|[ (]|(?![号味型金注]){HAN})"
_HOW_TO_TAKE = (
    r"\bq ?\d{1,2}(?:-\d{1,2})? ?h\b"
    r"|\b(?:for|(?<!but )with|before|after|at|as (?:needed|directed|required)|if|when|until|by|every|per|via"
    r"|in|on|max|maximum|up to|do not|avoid)\b(?:(?! (?:and|plus|add|but|stop) )[^(+]){0,80}"
)
_EARLIER_FORMULA = r"(?:[守宗遵按照][\d年月日号./-]{3,11}|[初首一二三四五六七八九十上前][诊次])处?方"
_CITES_VISIT = compiled(r"(?:[守宗遵按照][\d年月日号./-]{3,11}|[初首一二三四五六七八九十][诊次])处?方")
_FORMULA_ENDINGS = "汤散丸饮方"
_NAME_START = compiled(f"{HAN}{{2}}")
_STRENGTH = compiled(r"\d ?(?:[mμ]?g|ml|[克片粒袋支])")
# Rarer ways to say a change, each with the usual one
_REWORDINGS = [
    (compiled(r"(\breplace\b.{1,80}?) with "), r"\1 to "),
    (compiled(f"[改易换]({HAN}{{2,12}})为"), r" \1改为"),
    (compiled(f"以({HAN}{{2,12}})(?:易|代替?)({HAN}{{2,12}})"), r" \2改为\1"),
    (compiled(f"(?<=方) ?- ?(?={HAN})"), "去"),
]


class _Token(NamedTuple):
    role: Role | Literal["name"]
    text: str


class PrescriptionReader:
    def __init__(self, cues: Cues, vocabulary: Vocabulary) -> None:
        self._empty = set(cues.empty)
        self._in_names = compiled(any_of(cues.in_medicine_names))
        self._advice = compiled(any_of(cues.advice))
        self._heading = compiled(f"{any_of(cues.headings)} ?:")
        english = [word for word in cues.directions if word.isascii()]
        chinese = [word for word in cues.directions if not word.isascii()]
        self._directions_around = compiled(
            f"^(?:(?!{self._in_names.pattern}){any_of(word for word in chinese if len(word) > 1)})+"
            f"|{any_of(chinese)}{{1,8}}$"
        )
        unit = any_of(cues.dose_units, ["#"])
        dose = rf"(?:{_TIMES}|{_AMOUNT}) ?{unit}(?:/ ?{_NUMBER}?{unit}){{0,2}}"
        self._token = compiled(
            rf"\({any_of(cues.preparations)}\)"
            rf"|(?P<repeat>[守宗遵按照用服予以]?(?:{any_of(cues.repeat)}|{_EARLIER_FORMULA}))"
            rf"|(?P<dose>{BRACKETED}|{dose}|{_TIMES}|{_IN_CHINESE}|{_BARE}|[加减增](?:至|量|半|倍)"
            rf"|(?!in place of){_HOW_TO_TAKE}|{any_of(english)}(?!-))"
            rf"|(?P<replace>{any_of(cues.replace)})|(?P<swap>\b(?:switch|change|replace)\b(?: from\b)?)"
            rf"|(?P<instead>\b(?:instead|in place) of\b)"
            rf"|(?P<add>{any_of(cues.add)}|\+)|(?P<remove>{any_of(cues.remove)}(?!-))|(?P<to>\bto\b)"
            rf"|(?P<joint>\b(?:and|or|but with|but|then)\b|[&:]|(?<={HAN}) (?={HAN})"
            rf"|(?<={HAN}{{2}})(?:(?<!白)及|(?<=[{_FORMULA_ENDINGS}])合(?!剂))(?={HAN}{{2}}))"
        )
        self._read_phrase = lru_cache(REMEMBERED)(self._phrase)

    def read(self, text: str, *, as_written: bool = False) -> Prescription:
        kept: dict[str, bool] = {}
        repeats = False
        for sentence in _sentences(prose(text)):
            keeping = True
            for phrase in _phrases(sentence):
                for action, name in self._read_phrase(phrase, repeats or not keeping):
                    if name:
                        kept[name] = keeping and action == "name"
                    else:
                        keeping, repeats = action != "remove", repeats or action == "repeat"
        medicines = tuple(name for name in kept if kept[name])
        removed = tuple(name for name in kept if not kept[name])
        # A cell that opens with 去黄芪 has nothing but the previous formula to take it from
        return Prescription(medicines, repeats or (bool(removed) and text.lstrip()[:1] == "去"), removed)

    def _phrase(self, phrase: str, amid_changes: bool) -> list[tuple[Action, str]]:
        phrase = self._heading.sub(" ", phrase).strip()
        if fold(phrase) in self._empty:
            return []
        for wording, usual in _REWORDINGS:
            phrase = wording.sub(usual, phrase)
        tokens = list(self._tokens(phrase, amid_changes))
        if self._advice.search(phrase) and not any(map(_is_strength, tokens)):
            tokens = [token for token in tokens if token.role == "repeat"]
        return list(_actions([token for place, token in enumerate(tokens) if not _is_aside(tokens, place)]))

    def _tokens(self, phrase: str, amid_changes: bool) -> Iterator[_Token]:
        in_names = {place for word in self._in_names.finditer(phrase) for place in range(*word.span())}
        start, is_changing = 0, False
        for match in self._token.finditer(phrase):
            role: Role | None = next((role for role in get_args(Role) if match[role]), None)
            if not role or (role != "dose" and match.start() in in_names):
                continue
            # A list of changes may turn in mid-phrase: 上方去黄芪、甘草加党参
            turns = is_changing or (amid_changes and _NAME_START.match(phrase, match.end()))
            if role in ("add", "remove", "replace") and not turns and _is_inside_name(match, start):
                continue
            yield from self._name(phrase[start : match.start()])
            yield _Token(role, match[0])
            start, is_changing = match.end(), is_changing or role in ("repeat", "add", "remove")
        yield from self._name(phrase[start:])

    def _name(self, text: str) -> Iterator[_Token]:
        name = self._directions_around.sub("", tidy(text).strip(" .-/*"))
        if any(letter.isalpha() for letter in name) or re.fullmatch(
            r"\d{3}-\d", name
        ):  # 654-2 is anisodamine
            yield _Token("name", name)


def cites_visit(text: str) -> bool:
    """Whether a prescription names a formula by its date or visit, which need not be the previous one."""
    return bool(_CITES_VISIT.search(text))


def _is_strength(token: _Token) -> bool:
    return token.role == "dose" and bool(_STRENGTH.search(token.text))


def _is_inside_name(cue: re.Match[str], name_start: int) -> bool:
    """Whether a cue is one character amid a name, as in 泻痢停, with no formula or dose beside it."""
    before, after = cue.string[max(cue.start() - 1, name_start) : cue.start()], cue.string[cue.end() :][:1]
    is_one_character = bool(re.fullmatch(HAN, cue[0]))
    changes_dose = cue.lastgroup != "remove" and after.isdigit()
    return is_one_character and before.strip() not in _FORMULA_ENDINGS and not changes_dose


def _is_aside(tokens: list[_Token], place: int) -> bool:
    """Whether a token is English after a dose, with no dose of its own: more of the directions."""
    role, text = tokens[place]
    if role != "name" or not text.isascii() or not place or tokens[place - 1].role != "dose":
        return False
    before = next(
        (one.role for one in reversed(tokens[max(place - 9, 0) : place]) if one.role != "dose"), None
    )
    has_own_dose = any(one.role == "dose" and one.text[0].isdigit() for one in tokens[place + 1 : place + 2])
    return before == "name" and not has_own_dose


def _actions(tokens: list[_Token]) -> Iterator[tuple[Action, str]]:
    roles = [token.role for token in tokens]
    if roles[:2] == ["name", "dose"] and not tokens[1].text.startswith("("):
        yield "add", ""  # A dose ends a list of medicines to remove
    words = [token for token in tokens if token.role != "dose"]
    last, is_swap = "", "swap" in roles
    for place, (role, text) in enumerate(words):
        name_follows = any(later.role == "name" for later in words[place + 1 : place + 2])
        closes_name = bool(last) and place == len(words) - 1 and words[place - 1].role == "name"
        if role == "name":
            last = text
            yield "name", text
        elif role == "repeat":
            # `continue omeprazole` and 奥美拉唑同前 name their medicine, and repeat no other
            yield ("add" if closes_name or (name_follows and _is_verb(text)) else "repeat"), ""
        elif role == "remove" and closes_name:
            yield "drop", last
        elif role in ("remove", "instead", "add", "swap"):
            yield ("remove" if role in ("remove", "instead") else "add"), ""
        elif role == "replace" or (role == "to" and is_swap):
            if last and name_follows:
                yield "drop", last
            yield "add", ""


def _is_verb(cue: str) -> bool:
    return fold(cue).startswith(("cont", "ct", "repeat", "refill", "继服", "续服", "继续"))
