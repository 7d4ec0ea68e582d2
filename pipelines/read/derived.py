"""Columns that OMOP, MIMIC and REDCap define through others, which a study maps like any other."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from .grid import Block, Grid
from .header import Header, Row, Wanted, fold

OPERATOR_SIGNS = {"4171756": "<", "4171754": "<=", "4172704": ">", "4171755": ">="}
ANSWER_WORDS = {
    **dict.fromkeys(["9191", "45884084"], "positive"),
    **dict.fromkeys(["9189", "45878583"], "negative"),
    **dict.fromkeys(["4126681", "45877985"], "detected"),
    **dict.fromkeys(["9190", "45880296"], "not detected"),
}
"""Each answer has a SNOMED concept and a LOINC one."""
RELATION_OF_STATUS = {
    "32906": "no_diagnosis",
    "32899": "suspected_diagnosis",
    "4033240": "suspected_diagnosis",
}
"""A resolved condition; a preliminary diagnosis, by its concept of today and its earlier one."""
LAST_MASKED_BIRTH = 1920
"""MIMIC-III's stays lie in 2100 and later, and a patient over 89 is born 300 years before the first."""
MASK_LESS_91_YEARS = 209

_WHOLE_NUMBERS = ("conceptid", "monthofbirth", "dayofbirth")
"""How the folded names of OMOP's integer columns end. pandas writes 45 as 45.0 once a cell is empty."""


def _measurement_result(
    number: pa.Array, operator: pa.Array, answer: pa.Array, source_value: pa.Array
) -> pa.Array:
    """A known answer, or the number with its operator, or the source's value, or another answer's concept."""
    written_sign = pc.struct_field(pc.extract_regex(source_value, r"^\s*(?P<sign>[<>]=?|[≤≥])"), "sign")
    sign = pc.coalesce(_meant(operator, OPERATOR_SIGNS), written_sign, "")
    concept = pc.binary_join_element_wise("OMOP:", _matching(answer, r"^[1-9]\d*$"), "")
    return pc.coalesce(
        _meant(answer, ANSWER_WORDS),
        pc.binary_join_element_wise(sign, _without_zero_fraction(_matching(number, r"\d")), ""),
        pc.if_else(pc.match_substring_regex(source_value, r"(?i)^(\s*|null|\\n|nan?)$"), None, source_value),
        concept,
    )


def _condition_relation(status: pa.Array) -> pa.Array:
    return _meant(status, RELATION_OF_STATUS).fill_null("diagnosis")


def _unmasked_dob(dob: pa.Array) -> pa.Array:
    """A date of birth or, for a masked one, the year that makes the patient about 91 at the first stay."""
    year = pc.struct_field(pc.extract_regex(dob, r"(?:^|\D)(?P<year>\d{4})(?:\D|$)"), "year").cast(pa.int32())
    is_masked = pc.less_equal(year, LAST_MASKED_BIRTH).fill_null(False)
    return pc.if_else(is_masked, pc.add(year, MASK_LESS_91_YEARS).cast(pa.string()), dob)


def _redcap_visit(event: pa.Array, instance: pa.Array, form: pa.Array) -> pa.Array:
    """An event, with its instance if the whole event is repeated. A repeated form's instances are of one."""
    numbered = pc.binary_join_element_wise(event, _without_zero_fraction(instance), " ")
    return pc.if_else(pc.is_null(form), pc.coalesce(numbered, event), event)


def _meant(concepts: pa.Array, meanings: dict[str, str]) -> pa.Array:
    return pa.array(meanings.values()).take(pc.index_in(concepts, pa.array(meanings.keys())))


def _matching(cells: pa.Array, pattern: str) -> pa.Array:
    return pc.if_else(pc.match_substring_regex(cells, pattern), cells, None)


def _without_zero_fraction(numbers: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(numbers, r"^\s*(-?\d+)(?:\.0+)?\s*$", r"\1")


class Derived(NamedTuple):
    table_has: str
    """The column that tells the table."""
    inputs: str
    """`compute`'s arguments, each of which is empty where the table lacks it."""
    compute: Callable[..., pa.Array]

    @property
    def columns(self) -> list[str]:
        """The folded names of `table_has` and the inputs."""
        return [fold(name) for name in (self.table_has, *self.inputs.split())]


DERIVED = {
    "measurement_result": Derived(
        "measurement_concept_id",
        "value_as_number operator_concept_id value_as_concept_id value_source_value",
        _measurement_result,
    ),
    "condition_relation": Derived("condition_concept_id", "condition_status_concept_id", _condition_relation),
    "unmasked_dob": Derived("dob", "dob", _unmasked_dob),
    "redcap_visit": Derived(
        "redcap_event_name",
        "redcap_event_name redcap_repeat_instance redcap_repeat_instrument",
        _redcap_visit,
    ),
}


def with_derived_columns(table: Grid, header: Header, wanted: Sequence[Wanted]) -> tuple[Grid, Header]:
    """The table with those of the derived columns that are wanted, and that it does not have itself."""
    stored = set(map(fold, header.names))
    added = {
        column.key: name
        for column in wanted
        for name in column.names
        if name in DERIVED and column.key not in header.places and fold(DERIVED[name].table_has) in stored
    }
    if not added and not any(name.endswith(_WHOLE_NUMBERS) for name in stored):
        return table, header
    places = {key: [place] for place, key in enumerate(added, start=len(header.names))}
    widened = replace(header, names=[*header.names, *added.values()], places=header.places | places)
    return _WithDerivedColumns(table, header), widened


class _WithDerivedColumns:
    def __init__(self, table: Grid, stored: Header) -> None:
        self.table, self.stored, self.sheet = table, stored, table.sheet
        self.head: Sequence[Row] = table.head
        self.places = {fold(name): place for place, name in enumerate(stored.names)}
        self.integers = {place for name, place in self.places.items() if name.endswith(_WHOLE_NUMBERS)}

    def body(self, header: Header) -> Iterator[Block]:
        added = {place: name for place, name in enumerate(header.names) if place >= len(self.stored.names)}
        needed = (column for name in added.values() for column in DERIVED[name].columns)
        inputs = {f" {name}": [self.places[name]] for name in needed if name in self.places}
        for block in self.table.body(replace(self.stored, places=self.stored.places | inputs)):
            columns = block.columns | {
                place: _without_zero_fraction(block.columns[place])
                for place in self.integers & block.columns.keys()
            }
            derived = {place: self._derive(name, columns) for place, name in added.items()}
            yield replace(block, columns=columns | derived)

    def _derive(self, name: str, columns: dict[int, pa.Array]) -> pa.Array:
        telling, *inputs = (self.places.get(column, -1) for column in DERIVED[name].columns)
        absent = pa.nulls(len(columns[telling]), pa.string())
        cells = DERIVED[name].compute(*(columns.get(place, absent) for place in inputs))
        # An empty row must stay empty, and a repeated header a header.
        is_empty = pc.is_null(pc.coalesce(*columns.values()))
        is_header = pc.equal(columns[telling], self.stored.names[telling]).fill_null(False)
        return pc.if_else(is_header, name, pc.if_else(is_empty, None, cells))
