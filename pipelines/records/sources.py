"""A study's sources, opened: each one's rows, and the columns that give its facts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, Literal

from ...schemas.errors import NoSuchSheetError, UserError
from ...schemas.messages import lazy_gettext
from ...schemas.study.input import DatabaseUrl
from ...schemas.study.sources import EACH_VISIT, Corrections, Facts, Lookup, Source
from ...schemas.study.study import Study
from ...schemas.tables.terms import FROZEN_TABLES
from ..database import Database
from ..fields import is_written_list, split_list, tidy, without_markup
from ..read.files import InputFile, find_files
from ..read.sql.plan import Need
from ..read.sql.snapshot import Snapshot, snapshot
from ..review.intake import named_tables
from .columns import Columns, column_names, constant
from .decimal_commas import with_decimal_points
from .fill_down import filled_down
from .list_entries import list_files
from .needs import source_need
from .sites import sites_of
from .withdrawn import withdrawal_files, without_lists

KEY_ROLES = ("patient_id", "visit_id", "part_of", "visit_number")
DATE_ROLES = ("visit_date", "visit_end", "time", "birth", "death")
ROLES = (*KEY_ROLES, *DATE_ROLES, "sex", "age", "age_in")
"""The study keys that say whose row it is, and when."""
WITHHELD = "withheld@example.invalid"
"""Stands in the history for a text that it must not hold. It is itself read as an identifier."""

Kind = Literal["code", "list", "flag", "measurement", "text"]

_VISIT_IN_NAME = re.compile(
    rf"[ _.-]?\(?(?:(?<![a-z])(?:v|visit)[ _]?|第)?{EACH_VISIT}[次诊]?\)?", re.IGNORECASE
)


@dataclass(frozen=True)
class Field:
    """One column of facts."""

    relation: str
    kind: Kind
    value: str
    facts: Facts
    title: str
    """What the study calls the column, without its visit: a flag's entity, or a measurement's indicator."""

    @property
    def label(self) -> str:
        """What the history knows it by. It is the same for each wide visit."""
        return f"{self.relation} {self.kind} {self.title}"

    @property
    def holds_codes(self) -> bool:
        return self.kind in ("code", "list")

    def codes_in(self, text: str) -> list[str]:
        """A cell's codes. A list as a program writes one is no single code, whatever the column's kind."""
        separator = self.facts.separator or ""
        if without_markup(separator) == separator:  # Else the markup, such as <br>, is what parts the items.
            text = without_markup(text)
        is_list = self.kind == "list" or (self.kind == "code" and is_written_list(text))
        return split_list(text, self.facts.separator) if is_list else [text]

    @property
    def inputs(self) -> dict[str, str | None]:
        """The values that together make one of its cells."""
        beside = ("relation", "name", "range", "low", "high", "grade")
        values = {name: getattr(self.facts, name) for name in beside}
        return {"value": self.value, **values, "partner": self._partner}

    @property
    def _partner(self) -> str | None:
        """In a table with a row per observation, the text beside the entity, or the reverse."""
        facts = self.facts
        if facts.relation and len(facts.code) == len(facts.text) == 1:
            return {"code": facts.text[0], "text": facts.code[0]}.get(self.kind)
        return None


@dataclass(frozen=True)
class OpenSource:
    """A source with its table read. One with `wide_visits` is opened once for each, over the same table."""

    number: int
    name: str
    spec: Source
    columns: Columns
    first_part: int
    missing: tuple[str, ...]
    all_fields: tuple[Field, ...]
    wide_visit: int = 0
    """Which of the `wide_visits` this is, from 1."""
    is_history: bool = False
    """Whether its cells come from the history, which has WITHHELD for each that was quarantined."""
    sites: tuple[str, ...] = ()
    """Each part's site, where sites number their own patients."""

    @cached_property
    def rows(self) -> str:
        """The well-formed rows, with `kept` false for those that the filter leaves out."""
        filters = [(value, self._is_among(value, words)) for value, words in self.spec.where.items()]
        filters += [
            (value, f"NOT {self._is_among(value, words)}") for value, words in self.spec.unless.items()
        ]
        # A filter on the status must not hide the rows that cancel by it.
        statuses = {value.casefold() for value in self.spec.corrections.cancel}
        tests = [
            f"({sql} OR {self.cancels})" if value.casefold() in statuses else sql for value, sql in filters
        ]
        kept = " AND ".join(tests) or "true"
        return f"(SELECT *, {kept} AS kept FROM {self.columns.view} WHERE NOT malformed)"

    @cached_property
    def site(self) -> str:
        """SQL for a row's site, which `at_site` puts before its ids."""
        return f"{constant(self.columns.db, list(self.sites))}[part + 1]" if self.sites else "NULL::VARCHAR"

    @cached_property
    def cancels(self) -> str:
        """SQL for whether a row cancels others."""
        tests = [self._is_among(value, words) for value, words in self.spec.corrections.cancel.items()]
        return f"({' OR '.join(tests) or 'false'})"

    @property
    def roles(self) -> dict[str, str]:
        """The study keys in ROLES whose column is there, with their values."""
        return {role: value for role, value in _roles(self.spec).items() if self.columns.keys_of(value)}

    @property
    def fields(self) -> list[Field]:
        """The columns of facts that are there."""
        return [field for field in self.all_fields if self.columns.keys_of(field.value)]

    def where(self, value: str | None) -> str:
        """A value's column, in the words of a message."""
        file, *others = self.columns.parts
        place = lazy_gettext("column '{name}' of {file}", name=self.columns.headers(value), file=file)
        return lazy_gettext("{place} and the files read with it", place=place) if others else place

    def _is_among(self, value: str, words: list[str]) -> str:
        lowered = [word.lower() for word in words]
        # PostgreSQL writes a boolean as its first letter.
        folded = constant(self.columns.db, lowered + [one[0] for one in lowered if one in ("true", "false")])
        return f"list_contains({folded}::VARCHAR[], lower(coalesce({self.columns.sql(value)}, '')))"


def source_files(study: Study) -> list[Path]:
    """Every file of the user's that a build reads."""
    if isinstance(study.input, DatabaseUrl):
        files = [file for one in lookups_of(study) if study.lookups_in for file in lookup_files(study, one)]
    else:
        files = named_files(study)
    files += withdrawal_files(study)
    if study.frozen_terms:
        frozen = (study.frozen_terms / table.path for table in FROZEN_TABLES)
        return sorted({file.path for file in files}.union(filter(Path.exists, frozen)))
    files += [file for listed in study.terms for file in list_files(listed)]
    crosswalks = [crosswalk.file for listed in study.crosswalks.values() for crosswalk in listed]
    files += [file for path in crosswalks for file in find_files(path)]
    return sorted({file.path for file in files}.union(named_tables(study)))


def named_files(study: Study) -> list[InputFile]:
    """The files of the input that a source or a lookup names."""
    files: list[InputFile] = []
    for source, found in _present(study).values():
        files += found + [file for lookup in _lookups(source) for file in lookup_files(study, lookup)]
    return files


def lookup_files(study: Study, lookup: Lookup) -> list[InputFile]:
    """A dictionary's files. With frozen terms it is read from those, unless `lookups_in` has it."""
    if study.frozen_terms:
        return find_files(study.lookups_in, lookup.file, required=False) if study.lookups_in else []
    if not study.lookups_in and (taken := database_snapshot(study)):
        return taken.named(lookup.model_dump_json())
    return find_files(study.lookups_in or study.input, lookup.file, required=not lookup.optional)


def lookups_of(study: Study) -> list[Lookup]:
    return [lookup for source in study.sources.values() for lookup in _lookups(source)]


def database_snapshot(study: Study) -> Snapshot | None:
    """All that the study reads of its input, if that is a database."""
    return snapshot(study, database_needs(study)) if isinstance(study.input, DatabaseUrl) else None


def database_needs(study: Study) -> tuple[Need, ...]:
    has_lookups = not (study.frozen_terms or study.lookups_in)
    return tuple(
        source_need(name, source, *_values_of_all_visits(source), _lookups(source) if has_lookups else [])
        for name, source in study.sources.items()
    )


def open_sources(db: Database, study: Study, *, may_lack_sheets: bool = False) -> list[OpenSource]:
    opened: list[OpenSource] = []
    first_part = 0
    for name, (source, files) in _present(study).items():
        visits = _each_visit(source)
        needed, optional = _values_of_all_visits(source)
        try:
            columns = Columns.open(db, files, needed, optional, source.sheet, study.encoding)
        except NoSuchSheetError:
            if may_lack_sheets and len(files) == 1:
                continue
            raise
        if source.fill_down:
            names = [name for spec in visits for name in spec.fill_down]
            columns = filled_down(columns, names, source.patient_id, len(opened))
        results = [field for spec in visits for field in fields_of(spec) if field.kind == "measurement"]
        numbers = [field.inputs[name] for field in results for name in ("value", "low", "high")]
        columns = with_decimal_points(columns, numbers, [field.inputs["range"] for field in results])
        missing = (*study.missing, *source.missing)
        for place, spec in enumerate(visits, 1):
            titled = zip(fields_of(spec), fields_of(source), strict=True)
            opened.append(
                OpenSource(
                    number=len(opened),
                    name=name,
                    spec=spec,
                    columns=columns.with_missing(spec.missing_in),
                    first_part=first_part,
                    missing=missing,
                    all_fields=tuple(replace(field, title=general.title) for field, general in titled),
                    wide_visit=place if source.wide_visits else 0,
                    sites=sites_of(columns.parts, study),
                )
            )
        first_part += len(columns.parts)
    return opened


def _present(study: Study) -> dict[str, tuple[Source, list[InputFile]]]:
    if not any(source.facts for source in study.sources.values()):
        raise UserError(
            lazy_gettext(
                "The study names no facts. Add 'facts' to one of its 'sources', or 'extends: facts'."
            )
        )
    if not any(source.declares_visits for source in study.sources.values()):
        raise UserError(
            lazy_gettext(
                "Nothing puts the visits in order. Give a source a 'visit_date' or a 'visit_number'; if its "
                "visits have names, list them under 'visit_order'."
            )
        )
    found = {name: (source, _files_of(study, name, source)) for name, source in study.sources.items()}
    return {name: (source, files) for name, (source, files) in found.items() if files}


def _files_of(study: Study, name: str, source: Source) -> list[InputFile]:
    if taken := database_snapshot(study):
        return taken.named(name)
    # Among files, a query's rows are those of the file that has its source's name.
    patterns = source.file or ([name] if source.query else [])
    return without_lists(study, find_files(study.input, patterns, required=not source.optional))


def _lookups(source: Source) -> list[Lookup]:
    return [field.facts.lookup for field in fields_of(source) if field.facts.lookup]


def _roles(source: Source) -> dict[str, str]:
    return {role: value for role in ROLES if (value := getattr(source, role))}


def fields_of(source: Source) -> Iterator[Field]:
    for relation, entries in source.facts.items():
        for facts in entries:
            kinds: dict[Kind, list[str]] = {
                "code": facts.code,
                "list": facts.items,
                "flag": facts.flag,
                "measurement": facts.measurement,
                "text": facts.text,
            }
            for kind, values in kinds.items():
                yield from (Field(relation, kind, value, facts, _title(value)) for value in values)


def _title(value: str) -> str:
    name = column_names(value)[0]
    return tidy(_VISIT_IN_NAME.sub("", name).strip(" _.-") if EACH_VISIT in name else name)


def _each_visit(source: Source) -> list[Source]:
    """A source as it reads each of its `wide_visits`, or else as it is."""

    def at(visit: str, value: Any) -> Any:
        if isinstance(value, dict):
            return {at(visit, key): at(visit, item) for key, item in value.items()}
        if isinstance(value, list):
            return [at(visit, item) for item in value]
        if isinstance(value, Source | Facts | Corrections):
            return value.model_copy(update=at(visit, dict(value)))
        return value.replace(EACH_VISIT, visit) if isinstance(value, str) else value

    return [at(visit, source) for visit in source.wide_visits] or [source]


def _values_of_all_visits(source: Source) -> tuple[list[str], list[str]]:
    needed, optional = zip(*map(_values, _each_visit(source)), strict=True)
    return list(chain(*needed)), list(chain(*optional))


def _values(source: Source) -> tuple[list[str], list[str]]:
    """What every file must have, and all that is read."""
    fields = list(fields_of(source))
    inputs = [value for field in fields for value in field.inputs.values() if value]
    values = [*_roles(source).values(), *inputs, *source.where, *source.unless, *source.fill_down]
    values += source.corrections.values
    optional = {name.casefold() for name in source.optional_columns}
    needed = [value for value in values if not optional & {name.casefold() for name in column_names(value)}]
    # Though each may be optional, one column must give the order and one the facts.
    order = [value for value in (source.visit_date, source.visit_number) if value]
    groups = [group for group in (order, [field.value for field in fields]) if not set(group) & set(needed)]
    return needed + [" | ".join(group) for group in groups if group], values
