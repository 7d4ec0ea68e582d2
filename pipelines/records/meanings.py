"""What one distinct cell says."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import NamedTuple, Self

from ...schemas.errors import UserError
from ...schemas.study.relations import BUILT_IN_RELATIONS, Relations
from ...schemas.study.study import Study
from ...schemas.tables.graph import ALLERGY
from ...schemas.tables.records import Notice, Rule
from ..fields import UNGRADED, Finding, Prescription, fold, range_text, tidy
from ..fields.allergy_list import as_allergens
from ..fields.lexicon import REMEMBERED
from ..fields.rules import Prose
from .aids import Aids
from .columns import ALWAYS_MISSING, ROUNDED_BY_A_SPREADSHEET
from .dictionaries import Dictionary
from .names import Groups, Synonyms
from .sources import Field
from .vocabularies import Vocabularies

YES = {
    *("1", "1.0", "1,0", "y", "yes", "true", "t", "checked"),
    *("x", "√", "✓", "+", "是", "有", "阳性", "positive"),
}
NO = {
    *("0", "0.0", "0,0", "n", "no", "false", "f", "unchecked"),
    *("×", "-", "否", "无", "阴性", "negative", "none"),
}
PLACEHOLDERS = {"", "n/a", "/", "?", "--", *ALWAYS_MISSING}
NO_ENTITY = PLACEHOLDERS | {"-", "—", "none", "无"}
NO_RESULT = PLACEHOLDERS | {"na", "未查", "未测", "未做"}
EVERY_TARGET = "all"
"""What studies and scores call the target relations together."""
DESCRIBED = ": "
"""What stands between a result's or a report's item and what is said of it."""

_folded = lru_cache(REMEMBERED)(fold)


class Cell(NamedTuple):
    """A cell, with those beside it that belong to it."""

    number: int
    value: str | None
    relation: str | None
    name: str | None
    range: str | None
    low: str | None
    high: str | None
    grade: str | None
    partner: str | None


class Column(NamedTuple):
    """What holds for all of a field's cells."""

    field: Field
    headers: dict[str, str]
    dictionary: Dictionary | None
    withheld: dict[int, str]
    """The cells that hold an identifier, with the header above it."""
    missing: frozenset[str]
    """The study's words for missing, folded. They hold for a list's items and a text's findings too."""


@dataclass(slots=True)
class Meaning:
    """What one cell says: its findings, "as last time", or why it goes to quarantine."""

    cell: int
    relation: str
    column: str
    """Where the text stands or, with a `rule`, where the fault does."""
    text: str | None = None
    findings: list[Finding] = field(default_factory=list)
    said: str | None = None
    """The text that was read against the vocabulary, if it says anything, though that may be no fact."""
    unread: list[str] = field(default_factory=list)
    by_shape: list[str] = field(default_factory=list)
    repeats: bool = False
    edits: Prescription | None = None
    rule: Rule | None = None
    notices: dict[Notice, bool] = field(default_factory=dict)
    """The notices that the cell counts towards, and whether it is a case of each."""

    def fault(self, rule: Rule, column: str) -> None:
        self.rule, self.column = rule, column

    def note(self, notice: Notice, is_met: bool) -> None:
        self.notices[notice] = self.notices.get(notice, False) or is_met


class Interpreter:
    """Gives a cell its meaning, by its field's kind and its relation's wording."""

    def __init__(self, study: Study, aids: Aids) -> None:
        self.study, self.aids = study, aids
        self.relations = Relations(study.relations)
        self.vocabularies = Vocabularies(study, self.aids)
        self.rules = self.vocabularies.bare_rules
        self.synonyms = Synonyms(self.aids.merges, self.relations)
        self.groups = {relation: Groups(groups) for relation, groups in self.aids.groups.items()}
        self.is_as_written = cache(lambda name: self.relations.is_as_written(name, study.as_written))
        self.relation_named = cache(self.relations.named)
        self.wording = cache(self.relations.wording)
        self.keeps_case = cache(self.relations.is_case_sensitive)

    def __reduce__(self) -> tuple[type[Self], tuple[Study, Aids]]:
        """A worker's copy is set up anew."""
        return type(self), (self.study, self.aids)

    def read(self, cell: Cell, column: Column) -> Meaning:
        field = column.field
        typed = cell.relation if field.facts.relation else field.relation
        meaning = Meaning(cell.number, self.relation_named(typed or ""), column.headers["value"])
        if cell.number in column.withheld:
            meaning.fault(Rule.IDENTIFIER, column.withheld[cell.number])
        elif not meaning.relation:
            meaning.fault(Rule.MISSING_RELATION, column.headers["relation"])
        elif meaning.relation == EVERY_TARGET:
            raise UserError(
                f"A relation is called '{EVERY_TARGET}', which scores use for all targets together. Rename "
                f"it, or say what it means: 'relations: {{allergy: {{names: {EVERY_TARGET}}}}}'."
            )
        else:
            parts = (cell.name, cell.value, cell.range, cell.low, cell.high, cell.grade)
            meaning.text = " | ".join(filter(None, parts))
            self._read_by_kind(cell, column, meaning)
        return meaning

    def read_text(self, text: str, meaning: Meaning, missing: frozenset[str] = frozenset()) -> None:
        match wording := self.wording(meaning.relation):
            case "labs":
                self._add_results(self.rules.labs(text), meaning)
                meaning.note(Notice.FAILED_TEST, self.rules.names_failed_test(text))
            case "prescription":
                self._read_prescription(text, meaning)
            case "diagnoses" if self.rules.after_repeat(text) == "":
                meaning.repeats = True
            case _:
                self._read_note(text, wording, meaning)
        if missing:
            said = len(meaning.findings) + len(meaning.unread)
            meaning.findings = [one for one in meaning.findings if _folded(one.name) not in missing]
            meaning.unread = [phrase for phrase in meaning.unread if phrase not in missing]
            if said and not (meaning.findings or meaning.unread or meaning.repeats):
                meaning.said = None

    def merged(self, relation: str, name: str) -> str:
        """The name after the synonyms, which may also merge just the item of `WBC: high`."""
        entity_type = self.relations.object_type(relation)
        item, mark, described = name.partition(DESCRIBED)
        if mark and self.wording(relation) in ("labs", "report"):
            whole = self.synonyms.of(entity_type, name)
            name = whole if whole != name else self.synonyms.of(entity_type, item) + mark + described
        return self.synonyms.of(entity_type, name)

    def _read_by_kind(self, cell: Cell, column: Column, meaning: Meaning) -> None:
        field, value = column.field, cell.value or ""
        if field.holds_codes:
            if self._is_as_last_time(value, meaning):
                self.read_text(value, meaning)
            elif not self._is_indicator_and_result(value, cell.partner, meaning):
                self._read_codes(field.codes_in(value), cell.partner, column, meaning)
            return
        if cell.partner and self._is_indicator_and_result(cell.partner, value, meaning):
            meaning.text = f"{cell.partner} | {value}"
            self._read_result(cell, self.merged(meaning.relation, tidy(cell.partner)), meaning)
            return
        item = self._names(cell.name, column, meaning)[0] if cell.name else None
        if field.kind == "text":
            self.read_text(item + DESCRIBED + value if item else value, meaning, column.missing)
        elif fold(value) in NO_RESULT and not cell.grade:
            return
        elif not item and column.headers["name"]:
            meaning.fault(Rule.MISSING_NAME, column.headers["name"])
        elif field.kind == "flag":
            self._read_flag(value, item or field.title, field, meaning)
        else:
            self._read_result(cell, self.merged(meaning.relation, item or field.title), meaning)

    def _is_as_last_time(self, entity: str, meaning: Meaning) -> bool:
        """Whether it says "as last time", which is never a name and so is read even among names."""
        wording = self.wording(meaning.relation)
        if wording not in ("prescription", "diagnoses") or (rest := self.rules.after_repeat(entity)) is None:
            return False
        rules = self.vocabularies.rules(meaning.relation)
        return not rest or (wording == "prescription" and rules.prescription(entity).repeats)

    def _is_indicator_and_result(self, entity: str, text: str | None, meaning: Meaning) -> bool:
        """Whether the two are like `WBC` and `11.2 (3.5-9.5)`: one fact, which the text's field gives."""
        if not text or self.wording(meaning.relation) != "labs":
            return False
        return fold(entity) not in NO_ENTITY and self.rules.is_lab_result(text)

    def _read_codes(self, codes: list[str], text: str | None, column: Column, meaning: Meaning) -> None:
        if any(map(ROUNDED_BY_A_SPREADSHEET.match, codes)):
            meaning.fault(Rule.UNREADABLE_VALUE, meaning.column)
            return
        given = [code for code in codes if not self._is_missing(code, text, column, meaning.relation)]
        meaning.findings = [Finding(name) for code in given for name in self._names(code, column, meaning)]

    def _is_missing(self, code: str, text: str | None, column: Column, relation: str) -> bool:
        # Under a relation of the study's own, such as smoking, "none" may well be an answer.
        word, is_built_in = fold(code), relation in BUILT_IN_RELATIONS
        if code == "NaT":
            return True
        if word != "na":
            return word in (NO_ENTITY if is_built_in else PLACEHOLDERS) or word in column.missing
        # R writes NA for no value. Among labs it is sodium, unless the row has a text instead of an entity.
        if self.wording(relation) == "labs":
            return word in column.missing or (code == "NA" and bool(text))
        return word in column.missing or is_built_in or code != "Na"

    def _names(self, code: str, column: Column, meaning: Meaning) -> list[str]:
        """A code's groups, or else its name in the dictionary, or else itself."""
        if crosswalk := self.groups.get(self.relations.base(meaning.relation)):
            groups = crosswalk.of(code, exactly=bool(self.keeps_case(meaning.relation)))
            meaning.note(Notice.NOT_IN_CROSSWALK, not groups)
            if groups:
                return groups
        if column.dictionary is not None:
            name = column.dictionary.name_of(code, exactly=bool(self.keeps_case(meaning.relation)))
            meaning.note(Notice.NOT_IN_DICTIONARY, name is None)
            code = name or code
        return [tidy(code)]

    def _read_flag(self, value: str, item: str, field: Field, meaning: Meaning) -> None:
        if (word := fold(value)) in YES or word in map(fold, field.facts.means_yes):
            meaning.findings = [Finding(item)]
        elif word not in NO:
            meaning.rule = Rule.UNREADABLE_VALUE

    def _read_result(self, cell: Cell, indicator: str, meaning: Meaning) -> None:
        reference = cell.range or range_text(cell.low or "", cell.high or "")
        result = self.rules.lab(indicator, cell.value or "", reference, cell.grade or "")
        self._add_results([result] if result else [], meaning)
        meaning.note(Notice.FAILED_TEST, not result)

    def _add_results(self, results: Iterable[Finding], meaning: Meaning) -> None:
        for result in results:
            meaning.findings.append(result)
            meaning.note(Notice.UNGRADED_RESULT, result.name.endswith(UNGRADED))

    def _read_note(self, text: str, wording: Prose, meaning: Meaning) -> None:
        rules, as_written = self.vocabularies.rules(meaning.relation), self.is_as_written(meaning.relation)
        reading = rules.read(text, wording, as_written=as_written)
        if not as_written and self.relations.base(meaning.relation) == ALLERGY:
            reading = as_allergens(reading)
        meaning.findings, meaning.unread, meaning.by_shape = reading
        if meaning.findings or meaning.unread or self._says_something(text, wording):
            meaning.said = text

    def _says_something(self, text: str, wording: Prose) -> bool:
        """Whether a text that gave nothing still makes its visit. No term has a say in that."""
        return any(self.rules.read(text, wording)) or any(self.rules.read(text, wording, as_written=True))

    def _read_prescription(self, text: str, meaning: Meaning) -> None:
        rules, as_written = self.vocabularies.rules(meaning.relation), self.is_as_written(meaning.relation)
        prescription = rules.prescription(text, as_written=as_written)
        meaning.findings, meaning.unread, meaning.by_shape = prescription.reading
        meaning.repeats = prescription.repeats
        meaning.edits = prescription if prescription.repeats or prescription.removed else None
        meaning.note(Notice.REPEATED_PRESCRIPTION, prescription.repeats)
        if prescription.says_something:
            meaning.said = text
