"""One clause: the finding that it names, and what its own words say of it."""

import re
from typing import NamedTuple

from ...schemas.cues import Cues
from .finding import Part, Status
from .lexicon import any_of, compiled, made_of
from .names import HAN, fold, tidy

_COUNT = r"(?:\d{1,3}(?:[-~.]\d{1,2})?|[一二两三四五六七八九十半数多]{1,3})"
_SPAN = rf"{_COUNT}[余多+]?个?[余多半]?(?:小时|天|日|周|星期|月|年|载)[余多半]?"
_SPAN_IN_ENGLISH = (
    r"(?:\d{1,3}|an?|one|two|three|four|five|six|several|a few) ?(?:hour|day|week|month|year)s?"
)
_WHEN = rf"[近于]?{_SPAN}(?:以?来|前)|近{_SPAN}|{_SPAN_IN_ENGLISH} (?:ago|of)\b"
_HOW_LONG = compiled(
    rf"(?<![\d每第一二两三四五六七八九十/])(?:已有?|约|近|达|持续)?{_SPAN}(?:左右|之久)?$"
    rf"| (?:for|x|over|in) ?(?:the (?:past|last) |about )?{_SPAN_IN_ENGLISH}$"
)
_NO_CAUSE = compiled(
    r"^.{0,20}?(?:无|没有|未见)(?:明显|明确|任何)?(?:诱因|原因)(?:下|地)?"
    r"| ?\b(?:with no|without|for no) (?:any )?(?:obvious|apparent|clear) (?:cause|reason|trigger)"
)
_AND_SO_ON = compiled(r"(?:等(?:症状?|不适|表现|病史|疾病史?|病)?|之[感症征]| etc)$")
_HISTORY = compiled(r"(?<=..)(?:(?<=[炎压癌疡核])病)?史$")
_CIRCUMSTANCE = compiled(r"(?:[后时则即可能]|夜间|夜晚|晨起|空腹|受凉|遇[冷寒热]|劳累|逐年|进行性|偶|时有)$")
_SAID_TO_BE_THERE = compiled(
    r" ?:? ?\(?(?:(?<![a-z+])\+{1,4}|\+ve|阳性|\bpositive|\bpresent|(?<=:)有|\byes)\)?$"
)
_NOT_QUITE = r"(?:未见|未能|未|无|没有|没|不能|不见|不|(?<![a-z])(?:not|no|never|without|partly|partially|almost|nearly))"
# Words that merely begin with a one-character affirmation
_WHOLE_WORDS = "有[时力神形如关]|感[冒染受觉]|常[规年]|现病|见[效于]|患[者侧肢处]|并发|觉醒|伴侣|示指|偶发"
_EDGES = " :-\"'“”‘’*·"


class Clause(NamedTuple):
    name: str
    status: Status | None = None
    """None where the clause says nothing of itself, and so takes the status of the list it is in."""
    opens_list: bool = False
    """Its status holds for what is listed after it."""
    ends_list: bool = False
    """Its status holds for what is listed before it."""
    part: Part | None = None


class ClauseReader:
    """With `whole_names`, as for diagnoses, only a cue at either end counts: 溃疡不伴出血 is one name."""

    def __init__(self, cues: Cues, *, whole_names: bool = False, keep_results: bool = False) -> None:
        self._whole_names = whole_names
        self._keep_results = keep_results
        self._empty = set(cues.empty)
        self._complaints = set(cues.complaints)
        adverbs = f"(?:{any_of(cues.adverbs)} ?){{0,4}}"
        lexical = any_of(cues.not_negations)
        self.sites = compiled(any_of(cues.sites))
        self._function = compiled(f"(?:{any_of(cues.sites)} ?){{0,4}}{any_of(cues.functions)}")
        self._lead_in = compiled(
            rf"(?:(?:{any_of(cues.headings)}) ?:|{_WHEN}|(?P<affirmed>(?!{_WHOLE_WORDS}){any_of(cues.affirmations)})"
            rf"|(?P<plain>{any_of(cues.lead_ins, ['感觉'])}))(?![-/])[ :]*"
        )
        self._course_before = compiled(
            f"{any_of(cues.course_before)} (?!(?:with|after|by|on|at|when|since) )"
        )
        self._suspected_before = compiled(f"(?!疑[病难虑心]){any_of(cues.suspected_before)}[ :]*")
        self._suspected_after = compiled(_ending(adverbs, any_of(cues.suspected_after) + r"\?{0,3}"))
        self._absent_after = compiled(_ending(adverbs, any_of(cues.absent_after)))
        self._resolved = compiled(_ending(adverbs, any_of(cues.resolved)))
        self._unresolved = compiled(
            _ending(adverbs, f"{_NOT_QUITE} ?(?:yet )?{adverbs}{any_of(cues.resolved)}")
        )
        self._course = compiled(_ending(adverbs, f"(?:{_NOT_QUITE} ?{adverbs})?{any_of(cues.course)}"))
        self._ends_lexically = compiled(f"{lexical}$")
        self._negation = compiled(
            f"(?P<lexical>{lexical})(?!菌生长)|(?:{any_of(cues.absent_before)}(?!-)"
            f"|(?P<bare>[不未])(?={any_of(cues.complaints)}(?:$|[不未无])))[ :]*{adverbs}"
        )
        kin, history = any_of(cues.relatives), any_of(cues.family_history)
        self.family_history = compiled(history)
        self._family_before = compiled(
            rf"(?:其|(?:his|her|their|my|patient's|maternal|paternal|older|younger) ){{0,2}}"
            rf"(?:{kin}(?:'s)?|{history})(?: of| for| positive for)?[ :]*(?:死于|因)?"
        )
        self._family_after = compiled(rf" ?(?:\({kin}\)|\bin (?:(?:his|her|a|the) )?{kin}|\(?{history}\)?)$")
        self._statement = compiled(
            f"(?<![不欠失]){any_of(word for word in cues.statements if not word.isascii())}$"
            f"|{any_of(word for word in cues.statements if word.isascii())}"
        )

    def read(self, text: str) -> list[Clause]:
        written = tidy(text).strip(_EDGES)
        if not any(letter.isalnum() for letter in written) or fold(written) in self._empty:
            return []
        text, affirmed = self._without_lead_ins(_NO_CAUSE.sub("", written))
        if not text:
            return []
        clauses = self._of_family(text) or self._hedged(text) or self._by_ending(text) or self._negated(text)
        return clauses or [self._plain(text, affirmed)]

    def _without_lead_ins(self, text: str) -> tuple[str, bool]:
        start, affirmed = 0, False
        while (match := self._lead_in.match(text, start)) and not self._suspected_before.match(text, start):
            if self._function.match(text, start) and self._function.fullmatch(text[start:-2]):
                break
            if len(text) - match.end() == 1 and text[-1] not in self._complaints:
                break
            start, affirmed = match.end(), affirmed or bool(match["affirmed"])
        return text[start:], affirmed

    def _of_family(self, text: str) -> list[Clause]:
        cue = self._family_before.match(text) or self._family_after.search(text)
        if not cue and not self.family_history.search(text):
            return []
        name = self._without_lead_ins(_without(text, cue))[0] if cue else ""
        if not name or self._negated(name) or self._absent_after.search(name):
            # That a relative lacks something says nothing of the patient either, so it stays whole
            return [Clause(text, "family", opens_list=True)]
        leads = bool(cue and cue.start() == 0)
        return [Clause(_HISTORY.sub("", name), "family", opens_list=leads, ends_list=not leads)]

    def _hedged(self, text: str) -> list[Clause]:
        before = self._suspected_before.match(text)
        name = _without(text, before)
        after = self._suspected_after.search(name)
        name = _without(name, after)
        if not name or not (before or after):
            return []
        if after and "待查" in after[0] and name in self._complaints:
            return [Clause(name, "present")]  # 腹痛待查: the pain is certain, and its cause is not
        return [Clause(name, "suspected", opens_list=bool(before))]

    def _by_ending(self, text: str) -> list[Clause]:
        if self._ends_lexically.search(text):
            return []
        if before := self._course_before.match(text):
            name = text[before.end() :]
            keep_whole = self._whole_names and not text.lower().startswith("no")
            return [Clause(text if keep_whole or self._is_function(name) else name, "present")]
        endings: list[tuple[re.Pattern[str], Status]] = [
            (self._unresolved, "present"),
            (self._resolved, "absent"),
            (self._absent_after, "absent"),
            (self._course, "present"),
        ]
        timeless = _HOW_LONG.sub("", text)
        for pattern, status in endings:
            if ending := pattern.search(timeless):
                name = _without(timeless, ending)
                if pattern is self._course and name and self._negated(name):
                    return []
                if self._is_no_finding(name):
                    return [Clause(text, "present")]
                if self._whole_names and pattern is self._course:
                    return []
                for_all = pattern is self._resolved or any(word in ending[0] for word in ("均", "皆", "all "))
                *others, last = self._negated(name) or [Clause(name)]
                return [*others, Clause(last.name, status, ends_list=for_all)]
        return []

    def _negated(self, text: str) -> list[Clause]:
        cues = [cue for cue in self._negation.finditer(text) if not cue["lexical"]]
        if not cues or (self._whole_names and cues[0].start()):
            return []
        head = text[: cues[0].start()].strip(_EDGES + "(").removesuffix("而").removesuffix(" with")
        is_site = made_of(self.sites, head)
        ends = [cue.start() for cue in cues[1:]] + [len(text)]
        names = [self._denied(text[cue.end() : end]) for cue, end in zip(cues, ends, strict=True)]
        if not all(names) or _CIRCUMSTANCE.search(head) or self._is_function(names[0]):
            return []
        if len(names[0]) == 1 and head and not (is_site and names[0] in self._complaints):
            if cues[0]["bare"] or names[0] not in self._complaints:
                return []
        if is_site and re.match(HAN, head):
            names[0] = head + names[0]
        stated = [self._plain(head, affirmed=True)] if head and not is_site else []
        return stated + [Clause(name, "absent", opens_list=True) for name in names]

    def _denied(self, text: str) -> str:
        text = text.strip(_EDGES)
        text = text.removesuffix(")") if "(" not in text else text
        text = re.sub(
            r"^(?:an?|have|has|history of) | (?:is |was |were )?(?:seen|noted|found|identified|present)$",
            "",
            text,
        )
        return self.listed_name(text)

    def listed_name(self, text: str) -> str:
        """A member of a denied list, without what closes the list: 高血压、糖尿病等病史."""
        return _HISTORY.sub("", _AND_SO_ON.sub("", _HOW_LONG.sub("", text))) or text

    def _plain(self, text: str, affirmed: bool) -> Clause:
        name = text
        if not self._whole_names:
            name = _HOW_LONG.sub("", name)
            name = name if self._keep_results else _SAID_TO_BE_THERE.sub("", name)
        if self._is_no_finding(name):
            name = text
        stands_alone = (
            affirmed or name != text or self._statement.search(text) or _SAID_TO_BE_THERE.search(text)
        )
        return Clause(name, "present" if stands_alone else None)

    def _is_no_finding(self, name: str) -> bool:
        """What is left of 食欲好转, 饭后加重 or 肝脾未触及 once the cue is gone."""
        return (
            not name
            or self._is_function(name)
            or bool(_CIRCUMSTANCE.search(name))
            or made_of(self.sites, name)
        )

    def _is_function(self, name: str) -> bool:
        return bool(self._function.fullmatch(name))


def closes_list(name: str) -> bool:
    return bool(_AND_SO_ON.search(name) or _HISTORY.search(name))


def without_and_so_on(name: str) -> str:
    return _AND_SO_ON.sub("", name) if len(name) > 2 and not name.endswith("中等") else name


def _ending(adverbs: str, cue: str) -> str:
    return rf"\(?{adverbs}{cue}\)?$"


def _without(text: str, cue: re.Match[str] | None) -> str:
    return (text[: cue.start()] + text[cue.end() :]).strip(_EDGES) if cue else text
