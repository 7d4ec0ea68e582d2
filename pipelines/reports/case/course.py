"""The course as a picture: a row per finding, with a mark at each visit that has it."""

import re
from collections import defaultdict
from math import ceil
from typing import Literal, NamedTuple

from ....schemas.fact_words import FAMILY, PAST, SUSPECTED
from ....schemas.language import gettext, pgettext
from ....schemas.tables.graph import ABSENT_PREFIX, ALLERGY
from ...fields import entity_key
from ...results.wording import Label, Wording
from .record import Record

Mark = Literal["recorded", "high", "low", "abnormal", "suspected", "absent", "normal", "measured"]

ROWS_SHOWN = 10
"""Of each kind of fact. All that stands out at the last visit is shown besides."""
_MOST_TICKS = 10
_ORDER = (
    *("diagnosis", "syndrome", "symptom", "sign", "tongue", "coating", "pulse"),
    *("lab_result", "endoscopy", "pathology", "procedure", "medication"),
)
_QUIET: set[Mark] = {"absent", "normal", "measured"}
_LEVELS: dict[str, Mark] = {
    "high": "high",
    "low": "low",
    "measured": "measured",
    "negative": "normal",
    **dict.fromkeys(
        ("abnormal", "positive", "±", "++", "+++", "++++", "弱阳性", "强阳性", "异常"), "abnormal"
    ),
}
# Only what is normal wherever it is said. A word that is missing here costs a row, and hides nothing.
_NORMAL_LEVELS = {"normal", "unremarkable", "within normal limits", "wnl", "正常", "未见异常"}
_NORMAL_FINDING = re.compile(
    r"(纳|眠|寐|纳眠|精神)可|寐安|体健|腹软|[二大小]便(调|正常)"
    r"|(胃[角窦体底]|食管|十二指肠球?)(黏膜)?: 光滑|幽门: 圆|贲门: 开闭好|蠕动: 良好|黏液湖: 清亮"
)


class Row(NamedTuple):
    label: Label
    marks: dict[int, set[Mark]]
    """By visit. A stay may have a result both low and high."""

    def add(self, visit: int, mark: Mark) -> None:
        """Of a visit's several results, a normal one gives way to the others."""
        marks = self.marks.get(visit, set()) | {mark}
        self.marks[visit] = marks - {"normal", "measured"} or marks

    @property
    def all_marks(self) -> set[Mark]:
        return {mark for marks in self.marks.values() for mark in marks}

    @property
    def standing_out(self) -> list[int]:
        """The visits at which it is more than normal or absent."""
        return [visit for visit, marks in self.marks.items() if marks - _QUIET]

    @property
    def remark(self) -> Mark | None:
        """The one mark of a row that its name alone would misstate."""
        first, *others = self.all_marks
        return None if others or first == "recorded" else first


class Group(NamedTuple):
    """One kind of fact, such as diagnoses."""

    relation: str
    shown: list[Row]
    earlier: list[Row]
    quiet: list[Row]
    """The rows that were only ever normal, absent or not graded."""


class Course(NamedTuple):
    groups: list[Group]
    background: dict[str, list[str]]
    """Past and family history and denied allergies, by relation. They tell nothing of the visit."""
    ticks: list[int]
    """The visits that the axis numbers."""
    legend: dict[Mark, str]


def reading_order(relation: str) -> tuple[int, str]:
    return _ORDER.index(relation) if relation in _ORDER else len(_ORDER), relation


def draw_course(record: Record, wording: Wording) -> Course:
    rows: dict[str, dict[str, Row]] = defaultdict(dict)
    background: dict[str, list[str]] = defaultdict(list)
    for visit in record.visits:
        for relation, entities in visit.facts.items():
            base = wording.relations.base(relation)
            if base == ALLERGY or wording.prefix(relation) in (PAST, FAMILY):
                if relation != ALLERGY:
                    background[relation] += [one for one in entities if one not in background[relation]]
                continue
            for entity in entities:
                item, mark = _marked(relation, entity, wording)
                rows[base].setdefault(item, Row(wording.label(base, item), {})).add(visit.number, mark)
    last = len(record.visits)
    groups = [_group(base, list(rows[base].values()), last) for base in sorted(rows, key=reading_order)]
    used = {mark for group in rows.values() for row in group.values() for mark in row.all_marks}
    legend = {mark: meaning for mark, meaning in _meanings().items() if mark in used}
    return Course(groups, background, list(range(last, 0, -ceil(last / _MOST_TICKS)))[::-1], legend)


def _marked(relation: str, entity: str, wording: Wording) -> tuple[str, Mark]:
    """The row that a fact belongs to, and its mark there. All levels of one test share a row."""
    if prefix := wording.prefix(relation):
        marks: dict[str, Mark] = {ABSENT_PREFIX: "absent", SUSPECTED: "suspected"}
        return entity, marks[prefix]
    item, level = entity.rpartition(": ")[0], entity_key(entity).rpartition(": ")[2]
    if _NORMAL_FINDING.fullmatch(entity):
        return entity, "normal"
    if not item:
        return entity, "recorded"
    if level in _NORMAL_LEVELS:
        return item, "normal"
    mark = _LEVELS.get(level)
    if mark and wording.relations.wording(relation) == "labs":
        return item, mark
    return entity, "abnormal" if mark == "abnormal" else "recorded"


def _group(relation: str, rows: list[Row], last: int) -> Group:
    """The latest first, and of those the most frequent."""
    loud = sorted(
        (row for row in rows if row.standing_out),
        key=lambda row: (-row.standing_out[-1], -len(row.standing_out), row.label),
    )
    shown = max(ROWS_SHOWN, sum(last in row.standing_out for row in loud))
    quiet = sorted((row for row in rows if not row.standing_out), key=lambda row: row.label)
    return Group(relation, loud[:shown], loud[shown:], quiet)


def _meanings() -> dict[Mark, str]:
    return {
        "recorded": pgettext("mark", "recorded"),
        "high": pgettext("result", "high"),
        "low": pgettext("result", "low"),
        "abnormal": gettext("positive or abnormal"),
        "suspected": pgettext("status", "suspected"),
        "absent": gettext("not found, resolved or stopped"),
        "normal": gettext("normal or negative"),
        "measured": gettext("measured, with no range"),
    }
