"""The study keys that say where the records are and what their columns mean."""

import re
from datetime import date
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, PositiveInt, model_validator

from ..cues import DateOrder, Wording
from .relations import Relation, RelationName
from .section import AnyCase, Many, Section, StudyPath

PLACEHOLDER = re.compile(r"\{([^{}]+)\}")


def alternatives(value: str) -> list[list[str]]:
    """Each alternative of a `Value` as text and column names in turn: ["ICD", "version", ":", "code", ""]."""
    choices = [choice.strip() for choice in value.split("|")]
    return [PLACEHOLDER.split(choice) if "{" in choice else ["", choice, ""] for choice in choices]


def _well_formed(value: str) -> str:
    for pieces in alternatives(value):
        if len(pieces) == 1 or not all(pieces[1::2]) or re.search("[{}]", "".join(pieces[::2])):
            raise ValueError("write a column's name, 'one | another', or a pattern like '{system}:{code}'")
    return value


Value = Annotated[str, AfterValidator(_well_formed)]
"""A column's name, or a pattern such as `ICD{version}:{code}`. Of `a | b`, a row gives the first it has."""


class Lookup(Section):
    """A dictionary among the records, which names codes. A code that it lacks is kept, and counted."""

    file: Many[str]
    sheet: str | None = None
    optional: bool = False
    code: Value
    name: Value


class Crosswalk(Section):
    """A file that groups codes. The defaults read AHRQ's single-level CCS files."""

    file: StudyPath
    code: Value = "ICD9:{ICD-9-CM CODE} | ICD10:{ICD-10-CM CODE}"
    group: Value = "CCS {CCS CATEGORY}"
    label: Value | None = None
    """Words to put after the group. CCS's are found unasked."""


class Facts(Section):
    """The columns that give one relation its facts, by what their cells hold."""

    code: Many[Value] = Field(default=[])
    """One entity, as it stands."""
    items: Many[Value] = Field(default=[], alias="list")
    """Several entities, as they stand."""
    flag: Many[Value] = Field(default=[])
    """Yes or no; the header names the entity."""
    measurement: Many[Value] = Field(default=[])
    """A result; the header, or `name`, names the indicator."""
    text: Many[Value] = Field(default=[])
    """A clinician's words, split as the relation's `wording` says."""

    relation: Value | None = None
    """The column that names each row's relation. This entry's own key is then only a label."""
    name: Value | None = None
    """The column that names what a measurement, a flag or a report's text is about."""
    separator: str | None = None
    means_yes: Many[str] = Field(default=[])
    """What else a flag holds when it is set, beside 1, yes, 是 and their like."""
    range: Value | None = None
    low: Value | None = None
    high: Value | None = None
    grade: Value | None = None
    """The laboratory's own verdict on a measurement, such as H or abnormal."""
    lookup: Lookup | None = None

    @model_validator(mode="after")
    def _has_a_column(self) -> Self:
        if not (self.code or self.items or self.flag or self.measurement or self.text):
            raise ValueError("name a column under one of: code, list, flag, measurement, text")
        return self


class Attach(Section):
    """Where a row goes if no visit holds its time."""

    to: AnyCase[Literal["next", "previous"]]
    within_days: PositiveInt


class Source(Section):
    """One table, in one file or many."""

    file: Many[str] = Field(default=[])
    """Names or patterns within the input. Unset: all of it."""
    sheet: str | None = None
    optional: bool = False
    optional_columns: Many[str] = Field(default=[])
    missing: Many[str] = Field(default=[])
    missing_in: dict[str, Many[str]] = Field(default={})
    """Words for missing that hold in one column only."""
    where: dict[str, Many[str]] = Field(default={})
    """Read only the rows that have one of these values in each of these columns."""
    unless: dict[str, Many[str]] = Field(default={})
    """Leave out the rows that have one of these values in any of these columns."""

    patient_id: Value | None = None
    """A table whose rows only cite visits of another source by `visit_id` may do without."""
    visit_id: Value | None = None
    visit_date: Value | None = None
    """With this or `visit_number`, each row says that its visit took place. Other rows only join visits."""
    visit_number: Value | None = None
    visit_end: Value | None = None
    part_of: Value | None = None
    """The id of the visit that this one belongs to."""
    time: Value | None = None
    """When the row was recorded: finds its visit where it has no visit id."""
    attach: Attach | None = None

    sex: Value | None = None
    birth: Value | None = None
    """A date or a year."""
    death: Value | None = None
    age: Value | None = None
    """At the row's visit; in a table of patients, in the year `age_in`, else at the first visit."""
    age_in: Value | None = None

    facts: dict[RelationName, Many[Facts]] = Field(default={})

    @model_validator(mode="after")
    def _can_place_its_rows(self) -> Self:
        if not self.patient_id and (not self.visit_id or self.visit_date or self.visit_number):
            raise ValueError("add 'patient_id', the column with the patient's study code")
        if self.facts and not (self.visit_id or self.visit_date or self.visit_number or self.time):
            raise ValueError("its facts need a visit: add visit_date, visit_number, visit_id or time")
        if self.attach and not self.time:
            raise ValueError("'attach' needs 'time', the column that says when each row was recorded")
        if self.time and (self.visit_date or self.visit_number):
            raise ValueError("'time' is for rows that join other sources' visits; here, remove it")
        if self.visit_end and not self.visit_date:
            raise ValueError("'visit_end' needs 'visit_date'")
        return self


class RecordMapping(Wording):
    """The study keys that decide what the graph holds."""

    sources: dict[str, Source] = Field(default={})
    relations: dict[RelationName, Relation] = Field(default={})
    """Beside the built-in ones, or changes to them."""
    missing: Many[str] = Field(default=[])
    """What cells hold in place of a value, in any source."""
    synonyms: Many[StudyPath] = Field(default=[])
    """Tables with the columns relation, spelling and merge_into."""
    crosswalks: dict[RelationName, Many[Crosswalk]] = Field(default={})
    review: Many[StudyPath] = Field(default=[])
    """Review workbooks with verdicts. The facts that they reject leave the graph."""
    as_of: date | None = None
    """Build the graph as it stood at the end of this day."""
    date_order: AnyCase[DateOrder] | None = None
    encoding: str | None = None
