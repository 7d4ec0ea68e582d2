"""What a laboratory writes in place of a result: the specimen was spoiled, or the test is not yet done."""

from .lexicon import compiled
from .names import tidy

_SPECIMEN = "(?:标本|样本|样品|血样)"
_DEGREE = "(?:已|有|严重|[轻中重]度|轻微)?"
_SPOILED = (
    "(?:溶血|凝血|凝固|凝块|脂血|乳糜血?|污染|量?不足|量少|不合格|不符|丢失|未收到|拒收|退回|退检|取消)"
)
_NOT_DONE = "待(?:复查|测|查|报|回报)|(?:结果)?未[出回]|无法(?:检测|测定)"
_IN_ENGLISH = (
    r"(?:(?:specimen|sample) )?(?:(?:grossly|slightly) )?"
    r"(?:ha?emoly[sz](?:ed|is)|clotted|lipa?emic|contaminated|insufficient|rejected|not received)"
    r"(?: (?:specimen|sample|quantity))?"
    r"|qns|quantity not sufficient|cancell?ed|pending|tnp|(?:test )?not performed|unable to report|error"
)
_NO_RESULT = f"(?:{_SPECIMEN}?{_DEGREE}{_SPOILED}{_SPECIMEN}?|{_NOT_DONE}|{_IN_ENGLISH})"
_ASKS_AGAIN = r"(?:(?:请|建议|需)(?:重|复).{1,6}|重[抽采送新].{0,4}|(?:please )?(?:recollect|redraw).{0,9})"

_VALUE = compiled(rf"\(?{_NO_RESULT}(?:[ ,;.-]{{0,3}}(?:{_ASKS_AGAIN}|{_NOT_DONE}))?[).。]?")
# After a Chinese name only the word "specimen" tells a failure from a finding, such as 血管内凝血.
_PHRASE_END = compiled(
    rf"(?:{_SPECIMEN}{_DEGREE}{_SPOILED}|(?:^|[ :(]|(?<=[a-z])(?![a-z])){_NO_RESULT})\)?$|^{_ASKS_AGAIN}$"
)
_ANYWHERE = compiled(f"{_SPOILED}|{_NOT_DONE}|{_IN_ENGLISH}|{_ASKS_AGAIN}")
_DIVIDED_BY_ZERO = compiled(r"[-+]?(?:inf|infinity|∞)")
_OF_THE_SPECIMEN = compiled(r"溶血|脂血|乳糜|性状|外观|ha?emoly|lipa?emi|appearance")
"""Indicators of which "haemolysed" is a result."""


def has_failed(indicator: str, value: str) -> bool:
    """Whether the value only says why there is no result, as `标本溶血` or `pending` does."""
    if _DIVIDED_BY_ZERO.fullmatch(value):
        return True
    return bool(_VALUE.fullmatch(tidy(value))) and not _OF_THE_SPECIMEN.search(indicator)


def is_failed_phrase(phrase: str) -> bool:
    """Whether a phrase of running text ends in such words, as `K hemolyzed` does."""
    ending = _PHRASE_END.search(phrase)
    return ending is not None and not _OF_THE_SPECIMEN.search(phrase, 0, ending.start())


def may_have_failed(text: str) -> bool:
    """A quick test that is true wherever one of the text's phrases could be such."""
    return bool(_ANYWHERE.search(text))
