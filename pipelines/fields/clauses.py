"""One clause: the finding that it names, and what its own words say of it."""

import re
from collections.abc import Callable
from typing import NamedTuple

from ...schemas.cues import Cues
from .finding import ExamSite, Status
from .lexicon import any_of, compiled, made_of
from .names import HAN, fold, tidy
from .trimming import EDGES, Trimmer, listed_name, without_duration, without_no_cause

_CIRCUMSTANCE = compiled(
    r"(?:[后时则即可能]|自行|夜间|夜晚|晨起|空腹|受凉|遇[冷寒热]|劳累|逐年|进行性|偶|时有)$"
)
_SAID_TO_BE_THERE = compiled(
    r" ?:? ?\(?(?:(?<![a-z+])\+{1,4}|\+ve|阳性|\bpositive|(?:\b(?:is|are) )?\bpresent|(?<=[:(])有|\byes)\)?$"
)
_MINUS = compiled(rf"(?:(?<={HAN})|(?<=[ :]))-$")
_NOT_QUITE = any_of(
    ["未见", "未能", "未", "无", "没有", "没", "不能", "不见", "不"],
    ["not", "no", "never", "without", "partly", "partially", "almost", "nearly"],
)
_HARDLY = r"(?:不明显|不显著?|不大|不佳|不理想)"
_AROUND_DENIED = compiled(
    r"^(?:an?|in|have|has|having|c/o|history of) "
    r"| (?:(?:is|was|were) )?(?:seen|noted|found|identified|present)$"
)
_OF_ALL = ("均", "皆", "all ", "both ", "are ", "were ", "denied")
_NAME_OF_A_LACK = compiled(r"无(?:.{1,4}(?<![急慢恶良])[性型].|.{1,2}症$|.+术$)")
_GONE = "止除退消愈"
_SINCE_AN_EVENT = compiled("(?<!术)后..")


class Clause(NamedTuple):
    name: str
    status: Status | None = None
    """The status that its own cue gives. Without one, it takes that of the list it is in."""
    opens_list: bool = False
    """Whether its status holds for what is listed after it."""
    ends_list: bool = False
    """Whether its status holds for what is listed before it."""
    is_statement: bool = False
    """Whether it is a remark of its own, such as 纳可, rather than a member of a list."""
    part: ExamSite | None = None


class ClauseReader:
    """Finds a clause's status. With `whole_names` only a cue at either end counts: 溃疡不伴出血 is a name."""

    def __init__(
        self, cues: Cues, *, whole_names: bool, keep_results: bool, may_be_name: Callable[[str], bool]
    ) -> None:
        self._may_be_name = may_be_name
        self._whole_names = whole_names
        self._keep_results = keep_results
        self._trimmer = Trimmer(cues)
        self._empty = set(cues.empty)
        self._complaints = set(cues.complaints)
        self._not_negations = {*cues.not_negations, *cues.lacks}
        self._subjects = compiled(any_of(cues.sites, cues.functions, ["、", "及", "和", "与", "and", "or"]))
        self._function = compiled(f"(?:{any_of(cues.sites)} ?){{0,4}}{any_of(cues.functions)}")
        self._statement = compiled(
            f"(?<![不欠失]){any_of(word for word in cues.statements if not word.isascii())}$"
            f"|{any_of(word for word in cues.statements if word.isascii())}"
        )

        adverbs = f"(?:{any_of(cues.adverbs)} ?){{0,4}}"
        self._last_adverbs = compiled(rf"{adverbs}(?:而|\bwith|\band)?$")
        lack = f"(?:(?<=.)|(?={any_of(cues.lacks)}(?:[感症]|(?!{HAN})))){any_of(cues.lacks)}"
        self._negation = compiled(
            f"(?:(?P<word>{lack}|{any_of(cues.absent_before, cues.not_negations)})(?!-)"
            f"|[不未](?={any_of(cues.complaints)}(?:$|[不未无])))[ :]*{adverbs}"
        )
        self._course_before = compiled(
            f"{any_of(cues.course_before)} ?(?!发作| |(?:with|after|by|on|at|when|since) )"
        )
        self._suspected_before = compiled(f"(?!疑[病难虑心]){any_of(cues.suspected_before)}[ :]*")
        self._suspected_after = _Ending(cues.suspected_after, adverbs, after=r"\?{0,3}")
        self._unresolved = _Ending(cues.resolved, f"{adverbs}{_NOT_QUITE} ?(?:yet )?{adverbs}")
        self._resolved = _Ending(cues.resolved, adverbs)
        self._absent_after = _Ending(cues.absent_after, adverbs)
        self._course = _Ending(
            cues.course, f"{adverbs}(?:{_NOT_QUITE} ?{adverbs})?", after=f"(?:{_HARDLY}|明显)?"
        )
        self._ends_lexically = _Ending(cues.not_negations, "")

        kin, history = any_of(cues.relatives), any_of(cues.family_history)
        self._family_history = compiled(history)
        self._family_before = compiled(
            rf"(?:其|(?:his|her|their|my|patient's|maternal|paternal|older|younger) ){{0,2}}"
            rf"(?:{kin}(?:'s)?|{history})(?: of\b| for\b| positive for\b)?[ :]*(?:死于|因)?"
        )
        self._family_after = compiled(rf"(?:\({kin}\)|\bin (?:(?:his|her|a|the) )?{kin}|\(?{history}\)?)$")

    def read(self, text: str) -> list[Clause]:
        written = _MINUS.sub("(-)", tidy(text).replace("’", "'")).lstrip(EDGES)
        text, affirmed = self._trimmer.without_lead_ins(without_no_cause(written))
        text = text.strip(EDGES)
        if not any(letter.isalnum() for letter in text) or fold(text) in self._empty:
            return []
        clauses = self._of_family(text) or self._hedged(text) or self._by_course(text)
        return clauses or self._by_ending(text) or self._negated(text) or [self._plain(text, affirmed)]

    def is_subject(self, text: str) -> bool:
        """Whether the text names a place or a function, and says nothing of it yet."""
        return made_of(self._subjects, text)

    def is_no_denial(self, text: str) -> bool:
        """Whether a name that opens with 无 is surely one: 无菌性脑膜炎, 无汗症, 无张力疝修补术."""
        return not self._denials(text) or bool(_NAME_OF_A_LACK.match(text))

    def _of_family(self, text: str) -> list[Clause]:
        cue = self._family_before.match(text) or self._family_after.search(text)
        if not self._family_history.search(text) and (not cue or _SINCE_AN_EVENT.search(text)):
            return []
        name = self._trimmer.without_lead_ins(_without(text, cue))[0] if cue else ""
        if not name or self._negated(name) or self._absent_after.search(name):
            # That a relative lacks something says nothing of the patient either, so it stays whole
            return [Clause(text, "family", opens_list=True)]
        leads = bool(cue and cue.start() == 0)
        return [Clause(listed_name(name), "family", opens_list=leads, ends_list=not leads)]

    def _hedged(self, text: str) -> list[Clause]:
        before = self._suspected_before.match(text)
        name = _without(text, before)
        after = self._suspected_after.search(name)
        name = _without(name, after)
        if not name or not (before or after):
            return []
        if after and "待查" in after[0] and (complaint := name.removesuffix("原因")) in self._complaints:
            return [Clause(complaint, "present")]  # 腹痛待查: the pain is certain, and its cause is not
        return [Clause(name, "suspected", opens_list=bool(before))]

    def _by_course(self, text: str) -> list[Clause]:
        """The findings that are said to be better, worse or no different, and so are still there."""
        timeless = without_duration(text)
        cue = self._course_before.match(timeless) or self._unresolved.search(timeless)
        if not cue and not self._resolved.search(timeless):
            cue = self._course.search(timeless)
        if not cue:
            return []
        name = self._trimmer.without_lead_ins(_without(timeless, cue))[0]
        if self._denials(name):
            return []  # 无体重减轻 denies the change itself
        keep_whole = self._is_no_finding(name) or (self._whole_names and not self._negation.search(cue[0]))
        return [Clause(text if keep_whole else name, "present")]

    def _by_ending(self, text: str) -> list[Clause]:
        timeless = without_duration(text)
        if timeless[-1] in _GONE and timeless[:-1] in self._complaints:
            return [Clause(timeless[:-1], "absent")]
        resolved = self._resolved.search(timeless)
        cue = resolved or self._absent_after.search(timeless)
        if not cue or self._ends_lexically.search(text):
            return []
        name = _without(timeless, cue)
        if self._is_no_finding(name):
            return [Clause(text, "present")]
        for_all = bool(resolved) or any(word in cue[0] for word in _OF_ALL)
        *others, last = self._negated(name) or [Clause(name)]
        return [*others, Clause(last.name, "absent", ends_list=for_all)]

    def _denials(self, text: str) -> list[re.Match[str]]:
        cues = self._negation.finditer(text)
        return [cue for cue in cues if (cue["word"] or "").casefold() not in self._not_negations]

    def _negated(self, text: str) -> list[Clause]:
        cues = self._denials(text)
        if not cues or self._may_be_name(text):
            return []
        head = self._last_adverbs.sub("", text[: cues[0].start()].strip(EDGES + "(")).strip()
        ends = [cue.start() for cue in cues[1:]] + [len(text)]
        names = [_denied(text[cue.end() : end]) for cue, end in zip(cues, ends, strict=True)]
        if (self._whole_names and head) or not all(names):
            return []
        if self._function.match(names[0]) and self.is_subject(names[0]):
            return []
        only_places = self.is_subject(head) or bool(_CIRCUMSTANCE.search(head))
        # One character is too little to go by (舌淡无津, 恶心未吐), unless it is a plain complaint
        if (
            len(names[0]) == 1
            and head
            and not (names[0] in self._complaints and (only_places or cues[0]["word"]))
        ):
            return []
        if only_places and re.match(HAN, head):
            names[0] = head + names[0]
        stated = [self._plain(head, affirmed=True)] if head and not only_places else []
        return stated + [Clause(name, "absent", opens_list=True) for name in names]

    def _plain(self, text: str, affirmed: bool) -> Clause:
        name = text if self._whole_names else without_duration(text)
        said_to_be_there = _SAID_TO_BE_THERE.search(name)
        if not self._keep_results:
            name = _without(name, said_to_be_there)
        if self._is_no_finding(name):
            name = text
        if affirmed or said_to_be_there or self._denials(text):  # such as `no appetite`
            return Clause(name, "present")
        return Clause(name, is_statement=name != text or bool(self._statement.search(text)))

    def _is_no_finding(self, name: str) -> bool:
        """What is left of 食欲好转, 饭后加重 or 肝脾未触及 once the cue is gone."""
        return (
            not name
            or bool(self._function.fullmatch(name) or _CIRCUMSTANCE.search(name))
            or self.is_subject(name)
        )


class _Ending:
    """A cue that ends a clause, perhaps in brackets, with what may stand just before and after it."""

    _LONGEST = 150

    def __init__(self, words: list[str], before: str, after: str = "") -> None:
        self._cue = compiled(rf"{any_of(words)}{after}\)?$")
        self._whole = compiled(rf"\(?{before}{self._cue.pattern}")

    def search(self, text: str) -> re.Match[str] | None:
        start = max(len(text) - self._LONGEST, 0)
        return self._cue.search(text, start) and self._whole.search(text, start)


def _denied(text: str) -> str:
    text = text.strip(EDGES)
    return listed_name(_AROUND_DENIED.sub("", text if "(" in text else text.removesuffix(")")))


def _without(text: str, cue: re.Match[str] | None) -> str:
    return (text[: cue.start()] + text[cue.end() :]).strip(EDGES) if cue else text
