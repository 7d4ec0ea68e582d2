"""What one distinct cell says."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from ...schemas.records import Notice, Rule
from ...schemas.relations import Relations
from ...schemas.study import Study
from ..database import Database
from ..fields import UNGRADED, FieldRules, Finding, fold, range_text, split_list, tidy
from .names import Groups, Synonyms
from .sources import Field

YES = {
    "1",
    "1.0",
    "1,0",
    "y",
    "yes",
    "true",
    "t",
    "x",
    "√",
    "✓",
    "+",
    "是",
    "有",
    "阳性",
    "positive",
    "present",
}
NO = {"0", "0.0", "0,0", "n", "no", "false", "f", "×", "-", "否", "无", "阴性", "negative", "absent", "none"}
NO_RESULT = {"na", "n/a", "nan", "/", "?", "未查", "未测", "未做"}
DESCRIBED = ": "
"""Stands between a result's or a report's item and what is said of it."""


class Cell(NamedTuple):
    """A cell, with those beside it that belong to it."""

    value: str | None
    relation: str | None
    name: str | None
    range: str | None
    low: str | None
    high: str | None
    grade: str | None


class Column(NamedTuple):
    """What holds for all of a field's cells."""

    field: Field
    header: str
    dictionary: dict[str, str] | None


@dataclass
class Meaning:
    relation: str | None = None
    findings: list[Finding] = field(default_factory=list)
    repeats: bool = False
    removed: list[str] = field(default_factory=list)
    rule: Rule | None = None
    notices: dict[Notice, bool] = field(default_factory=dict)
    """The notices that the cell counts towards, and whether it is a case of each."""

    def note(self, notice: Notice, is_met: bool) -> None:
        self.notices[notice] = self.notices.get(notice, False) or is_met


class Interpreter:
    def __init__(self, db: Database, study: Study) -> None:
        self.relations = Relations(study.relations)
        self.rules = FieldRules(study)
        self.synonyms = Synonyms(db, study.synonyms, self.relations)
        self.groups = {
            self.relations.named(name): Groups(db, listed) for name, listed in study.crosswalks.items()
        }
        self.relation_named = cache(self.relations.named)

    def read(self, cell: Cell, column: Column) -> Meaning:
        field = column.field
        if not (typed := cell.relation if field.facts.relation else field.relation):
            return Meaning(rule=Rule.MISSING_RELATION)
        meaning = Meaning(relation := self.relation_named(typed))
        value = cell.value or ""
        if field.kind in ("code", "list"):
            codes = codes_in(value, field)
            meaning.findings = [Finding(self._name(code, relation, column, meaning)) for code in codes]
        elif field.kind == "text":
            self._read_text(value, relation, self._item(cell, relation, column, meaning), meaning)
        elif fold(value) in NO_RESULT and not cell.grade:
            pass
        elif field.facts.name and not cell.name:
            meaning.rule = Rule.MISSING_NAME
        else:
            item = self._item(cell, relation, column, meaning) or tidy(column.header)
            if field.kind == "flag":
                self._read_flag(value, item, field, meaning)
            else:
                self._read_result(cell, self.merged(relation, item), meaning)
        return meaning

    def merged(self, relation: str, name: str) -> str:
        """The name after the synonyms, which may also merge just the item of `WBC: high`."""
        entity_type = self.relations.object_type(relation)
        item, mark, described = name.partition(DESCRIBED)
        if mark and self.relations.wording(relation) in ("labs", "report"):
            whole = self.synonyms.of(entity_type, name)
            name = whole if whole != name else self.synonyms.of(entity_type, item) + mark + described
        return self.synonyms.of(entity_type, name)

    def _name(self, code: str, relation: str, column: Column, meaning: Meaning) -> str:
        if groups := self.groups.get(self.relations.base(relation)):
            group = groups.of(code)
            meaning.note(Notice.NOT_IN_CROSSWALK, group is None)
            if group:
                return group
        if column.dictionary is not None:
            meaning.note(Notice.NOT_IN_DICTIONARY, code.upper() not in column.dictionary)
            return tidy(column.dictionary.get(code.upper(), code))
        return tidy(code)

    def _item(self, cell: Cell, relation: str, column: Column, meaning: Meaning) -> str | None:
        return self._name(cell.name, relation, column, meaning) if cell.name else None

    def _read_flag(self, value: str, item: str, field: Field, meaning: Meaning) -> None:
        if (word := fold(value)) in YES or word in map(fold, field.facts.means_yes):
            meaning.findings = [Finding(item)]
        elif word not in NO:
            meaning.rule = Rule.UNREADABLE_VALUE

    def _read_result(self, cell: Cell, indicator: str, meaning: Meaning) -> None:
        reference = cell.range or range_text(cell.low or "", cell.high or "")
        result = self.rules.lab(indicator, cell.value or "", reference, cell.grade or "")
        self._add_results([result] if result else [], meaning)

    def _add_results(self, results: Iterable[Finding], meaning: Meaning) -> None:
        for result in results:
            meaning.findings.append(result)
            meaning.note(Notice.UNGRADED_RESULT, result.name.endswith(UNGRADED))

    def _read_text(self, text: str, relation: str, item: str | None, meaning: Meaning) -> None:
        if item:
            text = item + DESCRIBED + text
        match self.relations.wording(relation):
            case "findings":
                meaning.findings = self.rules.findings(text)
            case "diagnoses":
                meaning.findings = self.rules.diagnoses(text)
            case "report":
                meaning.findings = self.rules.examination(text)
            case "labs":
                self._add_results(self.rules.labs(text), meaning)
            case "prescription":
                prescription = self.rules.prescription(text)
                meaning.findings = [Finding(medicine) for medicine in prescription.medicines]
                meaning.repeats = prescription.repeats
                meaning.removed = [fold(self.merged(relation, name)) for name in prescription.removed]
                meaning.note(Notice.REPEATED_PRESCRIPTION, prescription.repeats)


def codes_in(value: str, field: Field) -> list[str]:
    return split_list(value, field.facts.separator) if field.kind == "list" else [value]
