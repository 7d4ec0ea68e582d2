"""The words around a finding that are no part of its name: 患者3天前无明显诱因出现胃痛 is 胃痛."""

from ...schemas.cues import Cues
from .lexicon import any_of, compiled

EDGES = " :-\"'“”‘’*·"

_COUNT = r"(?:\d{1,3}(?:[-~.]\d{1,2})?|[一二两三四五六七八九十半数多]{1,3})"
_SPAN = rf"{_COUNT}[余多+]?个?[余多半]?(?:小时|天|日|周|星期|月|年|载)[余多半]?"
_ENGLISH_SPAN = r"(?:\d{1,3}|an?|one|two|three|four|five|six|several|a few) ?(?:hour|day|week|month|year)s?"
_WHEN = rf"[近于]?{_SPAN}(?:以?来|前)|近{_SPAN}|{_ENGLISH_SPAN} (?:ago|of)\b"
_HOW_LONG = compiled(
    rf"(?<![\d每第一二两三四五六七八九十/~-])(?:已有?|约|近|持续)?{_SPAN}(?:左右|之久)?$"
    rf"| (?:for|x|over|in) ?(?:the (?:past|last) |about )?{_ENGLISH_SPAN}$"
)
_NO_CAUSE = compiled(
    r"(?:在|因)?(?:无|没有|未见)(?:明显|明确|任何)?(?:诱因|原因)(?:的?情况)?[下地]?"
    r"| ?\b(?:with no|without|for no) (?:any )?(?:obvious|apparent|clear) (?:cause|reason|trigger)"
)
_AND_SO_ON = compiled(r"(?<![中相不均])等(?:.{0,6}(?:[症病史]|症状|不适|表现))?$|(?<=.) etc$")
_HISTORY = compiled(r"(?<=..)(?:(?<=[炎压癌疡核病])病)?史$")
_ONLY_BEGIN_ALIKE = (
    "有[时力神形如关]|感[冒染受]|感觉[异减障消过迟]|常[规年]"
    "|现病(?!史)|见[效于]|患[侧肢处]|并[发非]|觉醒|伴侣|示指|偶发"
)


class Trimmer:
    def __init__(self, cues: Cues) -> None:
        self._affirmations = set(cues.affirmations)
        self._complaints = set(cues.complaints)
        self._lead_in = compiled(
            rf"(?:{any_of(cues.headings)} ?:|{_WHEN}|(?-i:a )"
            rf"|(?!{_ONLY_BEGIN_ALIKE})(?P<word>{any_of(cues.lead_ins, cues.affirmations)})(?![-/']))[ :]*"
        )

    def without_lead_ins(self, text: str) -> tuple[str, bool]:
        """The text without its lead-ins, and whether they said that the finding is there."""
        start, affirmed = 0, False
        while match := self._lead_in.match(text, start):
            if len(text) - match.end() == 1 and match["word"] and text[-1] not in self._complaints:
                break
            start, affirmed = match.end(), affirmed or (match["word"] or "").casefold() in self._affirmations
        return text[start:], affirmed


def without_no_cause(text: str) -> str:
    """The text without 无明显诱因 and its like, which deny a cause and not the finding."""
    return _NO_CAUSE.sub("", text)


def without_duration(text: str) -> str:
    return _HOW_LONG.sub("", text) or text


def without_and_so_on(name: str) -> str:
    return _AND_SO_ON.sub("", name) or name


def listed_name(text: str) -> str:
    """A member of a list, without what closes the list: 高血压、糖尿病等病史."""
    return _HISTORY.sub("", without_and_so_on(without_duration(text)))


def closes_list(name: str) -> bool:
    return bool(_AND_SO_ON.search(name) or _HISTORY.search(name))
