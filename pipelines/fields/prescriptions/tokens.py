"""A phrase of a prescription as its doses, its cue words, and the names between them."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple, cast

from ....schemas.cues import Cues
from ...terms.formulary import Formulary
from ...terms.medicine_list import medicine_list
from ..lexicon import any_of, compiled
from ..names import HAN
from ..splitting import BRACKETED
from .citations import CITATION

Role = Literal[
    "name", "dose", "adjust", "joint", "repeat", "add", "remove", "stop", "replace", "swap", "instead", "to",
    "exchange", "not_prescribed", "past", "allergy", "allergic_to", "condition",
]  # fmt: skip

_NUMBER = r"(?:\d{1,7}(?:[.,]\d{1,4})?|\.\d{1,4})"
_AMOUNT = rf"(?<![a-z\d.])(?<![a-z]-){_NUMBER}(?: ?[-~/:] ?{_NUMBER}){{0,2}}|(?<=[a-z]{{4}}){_NUMBER}"
_TIMES = rf"(?:(?<![a-z])x|[×*#]) ?{_NUMBER}"
_COUNTED = r"(?<!^)\bno\.? ?\d{1,3}(?![\w.-])"  # № 25 counts the tablets, and is folded to "no 25"
_NUMERAL = "(?:[一二三四五六七八九]?十[一二三四五六七八九]?|[一二两三四五六七八九半])"
_AFTER_NUMERAL = "(?:[钱两克片枚粒袋丸支包次剂付帖天日周个条对只具张匙扎撮]|分(?!散)|小时)(?:半(?![夏枝边]))?"
_IN_CHINESE = f"(?:(?<![一二三四五六七八九])|(?<=[三田]七)){_NUMERAL}{_AFTER_NUMERAL}"  # but 三七片 is a name
# A number without a unit, unless a dose follows (omega 3 1000 mg) or a name goes on (胃炎1号)
_BARE = rf"(?:(?<= )|(?<={HAN}))(?:\d{{1,3}}\.\d{{1,3}}|\d{{1,3}}(?! \d))(?=$|[ (]|(?![号味型金注]){HAN})"
_HOW_TO_TAKE = (
    r"\b(?:for|(?<!but )with|before|after|at|as (?:needed|directed|required)|if|when|until|by|every|per|via"
    r"|in|on|max|maximum|up to|do not|due to|because|since|hold (?:if|for|when))\b"
)
_ITS_END = compiled(r" (?:and|plus|add|but|stop) |[(+]|$")
_LONGEST_HOW = 80
_ADJUST = (
    "[加减增改](?:至(?!宝)|到|量|半(?![夏枝边])|倍(?!他))|[加减增改]量?[为成用]?(?= ?\\d)|重用"
    r"|\b(?:increased?|decreased?|reduced?|taper(?:ed)?|titrated?|doubled?|halved?)\b"
)
_TRIMMED = "去(?:皮尖|头足|[心核皮毛壳油节芦刺沫渣])"
_DENIED_ALLERGY = (
    r"(?:无|否认|未见|未发现|没有)[^,、]{0,12}过敏史?|不过敏|皮试 ?(?:阴性|\(-\))"
    r"|\b(?:no|not|denies|without)\b[\w ]{0,30} allerg\w+(?: to\b)?|\bnkd?a\b"
)
_ALLERGIC_TO = (
    r"过敏(?:史|药物|原)? ?:"
    r"|\ballerg(?:y|ies|ic) ?(?::|(?:reaction )?to\b)|\b(?:anaphylaxis|hives) (?:to|with)\b"
)
_ALLERGY = (
    r"(?<![抗防])过敏史?(?![性原药])|皮试 ?(?:阳性|\(\+\))|\b(?:allergy|allergic)\b(?! (?:relief|rhinitis))"
)
_CONDITION = (
    "(?<![要同暂及小按临现])时(?=[停加去改减])|如果|假如|倘若|一旦|^若|^如(?!意|前|上|常)"
    r"|^(?:if|should|in case|unless)\b(?! (?:needed|necessary|required))"
)
_FORMULA_ENDINGS = "汤散丸饮方"
_IS_NO_UNIT = compiled(rf"\d(?: {HAN}|[天月两条])$")
_FORMULA = compiled(f"{HAN}{{2,12}}[汤散丸饮]")
_NAME_START = compiled(f"{HAN}{{2}}")
_ONE_CHARACTER = compiled(HAN)
# Rarer ways to say a change, each with the usual one
_REWORDINGS = [
    (compiled(r"(\breplace\b.{1,80}?) with "), r"\1 to "),
    (compiled(rf"[减增加改]((?:(?![减增加改去]){HAN}){{2,8}}?)(?:[为至到](?=\d)|用?量$)"), r" \1加至"),
    (compiled(f"(?:改|(?<![^方 ])[易换])(?![用成])({HAN}{{2,12}})为"), r" \1改为"),
    (
        compiled(f"[以用]({HAN}{{2,12}}?)(?:易|代替|替代|(?<!代)代(?![赭代茶煎]))({HAN}{{2,12}})"),
        r" \2改为\1",
    ),
    (compiled(f"(?<=方) ?- ?(?={HAN})"), "去"),
]


class Token(NamedTuple):
    role: Role
    text: str


class Tokenizer:
    def __init__(self, cues: Cues, formulary: Formulary) -> None:
        self._formulary = formulary
        self._in_names = compiled(any_of(cues.in_medicine_names))
        self._roles: dict[str, Role] = {}
        for role in ("add", "remove", "replace", "stop", "not_prescribed"):
            self._roles |= dict.fromkeys(getattr(cues, role), role)
        self._roles |= dict.fromkeys(cues.taken_before, "past")
        unit = any_of(cues.dose_units, ["#"])
        dose = rf"(?:{_TIMES}|{_AMOUNT}) ?{unit}(?:/ ?{_NUMBER}?{unit}){{0,2}}"
        english = any_of(word for word in cues.directions if word.isascii())
        prepared = rf"\({any_of(cues.preparations, medicine_list().preparations)}\)"
        self._rewordings = [
            *_REWORDINGS,
            (compiled(rf"(?<={HAN})( ?{_NUMBER} ?[g克]) ?({prepared})"), r"\2\1"),
        ]
        longer_cues = any_of(word for word in self._roles if " " in word)
        self._token = _skipping_other_characters(
            rf"{prepared}"
            rf"|(?P<not_prescribed>{_DENIED_ALLERGY})|(?P<allergic_to>{_ALLERGIC_TO})|(?P<allergy>{_ALLERGY})"
            rf"|(?P<repeat>[守宗遵按照用服予以]?(?:{CITATION}|[上前][诊次]处?方|{any_of(cues.repeat)}))"
            rf"|(?P<condition>{_CONDITION})|(?P<adjust>{_ADJUST})|(?P<trimmed>{_TRIMMED})"
            rf"|(?P<instead>\b(?:instead|in place) of\b)|(?P<words>{longer_cues})|(?P<how>{_HOW_TO_TAKE})"
            rf"|(?P<dose>{BRACKETED}|{dose}|{_TIMES}|{_COUNTED}(?! {unit})|{_IN_CHINESE}|{_BARE}"
            rf"|\bq ?\d{{1,2}}(?:-\d{{1,2}})? ?h\b|{english}(?!-))"
            rf"|(?P<swap>\b(?:switch(?:ed)?|changed?|replaced?)\b(?: from\b)?)"
            rf"|(?P<word>{any_of(self._roles)}(?!-)|\+)|(?P<to>\bto\b)|(?P<exchange>易[为以]?(?={HAN}{{2}}|[a-z]))"
            rf"|(?P<joint>\b(?:and|or|but with|but|then)\b|[&:]|(?<={HAN}) (?={HAN})"
            rf"|(?<={HAN}{{2}})(?:(?<!白)及|(?<=[{_FORMULA_ENDINGS}])合(?!剂))(?={HAN}{{2}}))"
        )

    def __call__(self, phrase: str, amid_changes: bool) -> Iterator[Token]:
        for wording, usual in self._rewordings:
            phrase = wording.sub(usual, phrase)
        listed = dict(self._formulary.spans(phrase.lower()))
        # 去甲 opens many a name, but not 去甲硝唑
        lookalikes = (
            word.span() for word in self._in_names.finditer(phrase) if word.start() + 1 not in listed
        )
        spans = [*listed.items(), *lookalikes]
        in_names = {place for span in spans for place in range(*span)}
        start, place, is_changing, has_name = 0, 0, False, False
        while match := self._token.search(phrase, place):
            role, place = self._role(match), match.end()
            if match.lastgroup == "trimmed" and match.start() + 1 in listed:
                role, place = "remove", match.start() + 1  # 去芦根 takes out 芦根, and no 芦
            elif match.lastgroup == "how":
                has_name = has_name or match.start() in in_names or match.start() - 2 in in_names
                place = _end_of_how(match, {} if has_name else listed)
            elif not role or match.start() in in_names:
                place = match.end() if role != "dose" else match.start() + 1
                continue
            elif role == "dose" and place - 1 in listed and _IS_NO_UNIT.search(match[0]):
                place -= 1  # 甘草15 天麻15 is no fifteen days
            elif role == "exchange" and match.start() - 1 not in in_names and match.start() != start > 0:
                continue
            # A list of changes may turn in mid-phrase: 上方去黄芪、甘草加党参
            elif role in ("add", "remove", "stop", "replace") and _is_inside_name(match, start, role):
                beside_listed = place in listed and not _FORMULA.match(phrase, place)
                if not (is_changing or beside_listed or (amid_changes and _NAME_START.match(phrase, place))):
                    continue
            if name := phrase[start : match.start()].strip():
                has_name = has_name or not in_names.isdisjoint(range(start, match.start()))
                yield Token("name", name)
            yield Token(role or "dose", phrase[match.start() : place])
            start, is_changing = place, is_changing or role in ("repeat", "add", "remove", "stop")
        if name := phrase[start:].strip():
            yield Token("name", name)

    def _role(self, match: re.Match[str]) -> Role | None:
        if match.lastgroup in ("word", "words"):
            return self._roles.get(match[0].casefold(), "add")
        return "dose" if match.lastgroup in ("how", "trimmed") else cast("Role | None", match.lastgroup)


def _skipping_other_characters(pattern: str) -> re.Pattern[str]:
    """The pattern, not tried at a Chinese character that it never spells. No choice may open with `HAN`."""
    spelled = "".join(sorted(set(re.findall(HAN, pattern))))
    return compiled(f"(?!(?![{spelled}]){HAN})(?:{pattern})")


def _end_of_how(opening: re.Match[str], listed: dict[int, int]) -> int:
    """Where English directions end. Before any medicine they end at one: for pain take ibuprofen."""
    end = _ITS_END.search(opening.string, opening.end(), opening.end() + _LONGEST_HOW)
    last = end.start() if end else opening.end()
    return next((place for place in range(opening.end(), last) if place in listed), last)


def _is_inside_name(cue: re.Match[str], name_start: int, role: Role) -> bool:
    """Whether a cue is one character amid a name, as in 泻痢停, with no formula or dose beside it."""
    before, after = cue.string[max(cue.start() - 1, name_start) : cue.start()], cue.string[cue.end() :][:1]
    changes_dose = role in ("add", "replace") and after.isdigit()
    return (
        bool(_ONE_CHARACTER.fullmatch(cue[0])) and before.strip() not in _FORMULA_ENDINGS and not changes_dose
    )
