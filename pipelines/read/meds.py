"""MEDS packs an event's relation and entity into one code. Here they become columns that a study can map."""

from collections.abc import Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from .grid import Block, Grid
from .header import Header, Row

NUMBERED_VISIT = "visit_number"
"""A graph without dates is exported with this column, since MEDS needs a time that is then made up."""
VOCABULARIES = "ICD9CM ICD10CM ICD10 SNOMED ICD9Proc ICD10PCS CPT4 HCPCS RxNorm NDC ATC LOINC Visit Gender"
"""Data that came through OMOP writes `LOINC/2345-7`. Any other single slash is part of a name."""


def is_meds(names: Row) -> bool:
    return {"time", "code"} <= set(names) and not {"subject_id", "patient_id"}.isdisjoint(names)


class Events:
    """A MEDS table, with the added columns `code_type`, `code_name` and, if times are real, `event_time`."""

    sheet: str | None = None

    def __init__(self, table: Grid) -> None:
        self.table, self.names = table, table.head[0]
        dated = [] if NUMBERED_VISIT in self.names else ["event_time"]
        self.head: Sequence[Row] = [[*self.names, "code_type", "code_name", *dated]]

    def body(self, header: Header) -> Iterator[Block]:
        width, code, time = len(self.names), self.names.index("code"), self.names.index("time")
        stored = {key: places for key, places in header.places.items() if places[0] < width}
        for block in self.table.body(Header(0, self.names, stored | {" code": [code], " time": [time]})):
            codes = block.columns[code].dictionary_encode()
            kinds, names = _split(codes.dictionary)
            # An event without a time describes the patient, and belongs to no visit.
            kinds = kinds.take(codes.indices)
            is_sex = pc.is_in(pc.utf8_upper(kinds), pa.array(["GENDER", "SEX"]))
            kinds = pc.if_else(pc.and_not(pc.is_null(block.columns[time]), is_sex), "static", kinds)
            added = {width: kinds, width + 1: names.take(codes.indices), width + 2: block.columns[time]}
            yield Block(block.rows, block.columns | added)


def _split(codes: pa.Array) -> tuple[pa.Array, pa.Array]:
    """`DIAGNOSIS//ICD//9//4019` gives DIAGNOSIS and ICD9:4019; `ICD10CM/K29.5`, ICD10CM and ICD10:K29.5."""
    parts = pc.extract_regex(codes, r"(?s)^(?:(?P<type>.+?)//|(?P<system>[\w ]+)/)?(?P<name>.+)$")
    kind, system, name = (pc.struct_field(parts, field) for field in ("type", "system", "name"))
    has_type, has_system = pc.not_equal(kind, ""), pc.is_in(system, pa.array(VOCABULARIES.split()))
    coded = pc.binary_join_element_wise(system, name, ":")
    name = pc.if_else(has_type, name, pc.if_else(has_system, coded, codes))
    name = pc.replace_substring_regex(name, r"^ICD(?://)?(9|10)(?://|(?:CM|PCS|Proc):)", r"ICD\1:")
    return pc.if_else(has_type, kind, pc.if_else(has_system, system, "event")), name
