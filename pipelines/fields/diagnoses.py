"""A list of diagnoses. Each name is one, whether or not a list holds it, and cues count only at its ends."""

import re
from functools import lru_cache

from ...schemas.cues import Cues
from .allergens import MENTIONS_ALLERGY, without_allergens
from .finding import Finding, Reading, Status
from .glossary import Glossary
from .lexicon import REMEMBERED, any_of, compiled
from .names import HAN, fold
from .notes import NoteReader
from .shapes import is_chinese_name
from .trimming import EDGES, without_duration
from .words import Word

_CODE = re.compile(
    r"^[A-Z]\d\d\.[\dx]{1,6}[+*†]? ?(?=[A-Za-z]{3}|[\u3400-\u9fff]{2})|\([A-Z]\d\d\.[\dx]{1,6}\)$"
)
_EXCLUDED = ("排除", "除外")
_COUNTED_IN_WEEKS = ("孕", "妊娠", "后", "停经", "胎龄")
_ABOUT_CARE = compiled(
    r"^(?:建议|嘱|若|如有|如果|必要时|return (?:if|in|to|for) |if |(?:follow[ -]?up|f/u) (?:in|with) )"
    r"|(?:随[诊访]|就诊|入院|不详)$|\b(?:by|with|per|see) dr\b"
)
_ENDS_A_NAME = re.compile(rf"(?<=待查)[:：]|(?<={HAN}) (?=[A-Z]{{2,6}}术后)")
_OF_ANY_DISEASE = re.compile("其[他它]|并发症|合并症|[急慢]性病?|基础|复发|疾病")


class DiagnosisReader:
    def __init__(self, glossary: Glossary, cues: Cues) -> None:
        self._glossary = glossary
        changes = {
            "absent_before": [*cues.absent_before, *_EXCLUDED, "不支持", "不考虑"],
            "suspected_before": [word for word in cues.suspected_before if word not in _EXCLUDED],
            "not_negations": [*cues.not_negations, *glossary.own_terms(("无", "没", "未见", "no "))],
            "resolved": [*cues.resolved, "已根除", "eradicated"],
            "adverbs": [word for word in cues.adverbs if word != "并"],  # 无并发症
        }
        self._denies_a_history = re.compile(
            rf"(?=无)(?<!{HAN})(?!{any_of(changes['not_negations'])}|无.{{1,2}}症)无(?=[^\s,，;；。性型]{{2,40}}[史等])"
        )
        self._listed = NoteReader(cues.model_copy(update=changes), "diagnoses", self._may_be_name)
        self._read_name = lru_cache(REMEMBERED)(self._name)

    def read(self, text: str) -> Reading:
        whole = Reading([], [], [])
        if "无" in text:
            text = self._denies_a_history.sub("否认", text)
        if "待查" in text or "术后" in text:
            text = _ENDS_A_NAME.sub(";", text)
        for listed in self._listed.read(text):
            findings, unread, by_shape = self._read_name(listed)
            whole.findings.extend(findings)
            whole.unread.extend(unread)
            whole.by_shape.extend(by_shape)
        return whole

    def _may_be_name(self, text: str) -> bool:
        """无 opens many a name, such as 无乳链球菌感染. So it denies only what the lists know."""
        if not text.startswith("无") or text.startswith(("无明显", "无明确", "无任何")):
            return False
        words = self._glossary.words(_OF_ANY_DISEASE.sub("", text[1:]))
        return any(word.roles & {"unknown", "care"} or word.text == "性" for word in words)

    def _name(self, listed: Finding) -> Reading:
        name, status = listed.name, listed.status
        if term := self._glossary.term(name):
            return self._kept(term.name, status, name)
        if (
            status == "present"
            and MENTIONS_ALLERGY.search(name)
            and (allergens := without_allergens(name)[1])
        ):
            kept = [Finding(one, "allergy") for one in allergens if not self._glossary.is_rejected(one)]
            return Reading(kept, [], [])
        name = _CODE.sub("", name).strip() or name
        if not without_duration(name).endswith(_COUNTED_IN_WEEKS):
            name = without_duration(name)
        words = self._glossary.words(name)
        if not words or _is_only_feared(words) or (status == "family" and _is_denied(words)):
            return Reading([], [], [])
        if _ABOUT_CARE.search(name) or _is_a_person(words):
            return Reading([], [] if self._glossary.is_rejected(name) else [fold(name)], [])
        if past := _without_past(name, words):
            name, status = past, "past" if status == "present" else status
        return self._kept(name, status, listed.name)

    def _kept(self, name: str, status: Status, written: str) -> Reading:
        term = self._glossary.term(name)
        names = (term.name if term else name, name, written)
        if any(map(self._glossary.is_rejected, names)):
            return Reading([], [], [])
        is_listed = term or self._glossary.term(written)
        return Reading([Finding(names[0], status)], [], [] if is_listed else [name])


def _is_only_feared(words: list[Word]) -> bool:
    """`screening for colon cancer`, but not the procedure `screening colonoscopy` nor 预防接种."""
    return "hypothetical_before" in words[0].roles and len(words) > 1 and "term" in words[-1].roles


def _is_denied(words: list[Word]) -> bool:
    return any(word.roles & {"absent_before", "absent_after"} for word in words)


def _is_a_person(words: list[Word]) -> bool:
    titles = [place for place, word in enumerate(words) if "people" in word.roles and len(word.text) > 1]
    if not titles or any("term" in word.roles for word in words):
        return False
    if words[0].text in ("dr", "dr.", "mr", "mr.", "mrs", "mrs."):
        return True
    name = "".join(word.text for word in words if "people" not in word.roles and word.text != ":")
    return bool(name) and is_chinese_name(name)


def _without_past(name: str, words: list[Word]) -> str | None:
    """The name without `h/o`, 术后 or their like, if it has one at either end."""
    words = [word for word in words if word.text not in "()"]
    if len(words) < 2:
        return None
    first, last = words[0], words[-1]
    # An old infarct and a previous caesarean are diagnoses of today
    if "past_before" in first.roles or first.text in ("s/p", "status post"):
        return name[first.end :].strip(EDGES)
    if "past_after" in last.roles:
        stem = name[: last.start].strip(EDGES + "(,")
        is_of_a_disease = "term" in words[-2].roles
        if (
            last.text == "病史"
            and not is_of_a_disease
            and not stem.endswith(("炎", "癌", "瘤", "症", "征", "病"))
        ):
            return stem + "病"
        # 胆囊切除术后 is past as an operation, and 胃癌切除术后 as a disease
        return stem + last.text[:-1] if last.text.endswith("术后") and not is_of_a_disease else stem
    return None
