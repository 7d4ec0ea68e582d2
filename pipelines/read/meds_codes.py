"""What a MEDS code means. MEDS leaves that to each converter: these are meds_etl's and MIMIC_IV_MEDS's."""

import re
from functools import lru_cache
from typing import NamedTuple

STATIC = "static"
"""The type of an event that describes the patient, and belongs to no visit."""
UNTYPED = "event"
SEX_TYPES = ("GENDER", "SEX")
OF_THE_PATIENT = ("RACE", "ETHNICITY", "LANGUAGE", "MARITAL_STATUS", "INSURANCE")

VOCABULARIES = "ICD9CM ICD10CM ICD10 SNOMED ICD9Proc ICD10PCS CPT4 HCPCS RxNorm NDC ATC LOINC Visit"
"""Data that came through OMOP writes `LOINC/2345-7`. Any other single slash is part of a name."""
TYPE_OF_VOCABULARY = {name: name for name in VOCABULARIES.split()} | {
    "RxNorm Extension": "medication",
    "CVX": "medication",
    "ICD10CN": "diagnosis",
    "ICD10GM": "diagnosis",
    "ICDO3": "diagnosis",
    "CMS Place of Service": "Visit",
    "HCFA": "drg",
    "APR": "drg",
}
TYPE_OF_OMOP_TABLE = {
    "condition": "diagnosis",
    "procedure": "procedure",
    "drug_exposure": "medication",
    "measurement": "lab_result",
    "observation": "observation",
    "device_exposure": "device",
    "note": "note",
    "visit": "Visit",
    "visit_detail": "visit_detail",
    "person": STATIC,
}
"""meds_etl names each event's table, which tells a SNOMED procedure from a SNOMED diagnosis."""
TYPE_OF_MIMIC_PREFIX = {"Drug": "medication", "LABITEM": "lab_result", "MicrobiologyTest": "lab_result"}

_ICD = re.compile(r"^ICD(?://)?(9|10)(?://|(?:CM|PCS|Proc|CN|GM):)")
# MIMIC's record of administration ends each code with what the nurse did.
_NURSING_ACTION = re.compile(
    r"\b(administered|given|applied|assessed|confirmed|flushed|(re)?started|stopped|removed|read|rate"
    r"|hold dose|infusion reconciliation|other location|delayed|partial|documented)\b|^UNK$",
    re.IGNORECASE,
)
_NOT_GIVEN = re.compile(
    r"\bnot (?!stopped|removed|changed)|hold dose|^(delayed )?(stopped|removed(?! existing))", re.IGNORECASE
)


class Meaning(NamedTuple):
    type: str
    name: str
    left_out: str | None = None
    """Why the event is no fact."""


def read_own_code(code: str) -> Meaning:
    """A code of cgtkg's own export: a relation and an entity, whatever that holds."""
    kind, _, name = code.partition("//")
    return Meaning(kind, name) if name else Meaning(UNTYPED, code)


@lru_cache(maxsize=1 << 17)
def read_code(code: str, table: str | None = None) -> Meaning:
    """`DIAGNOSIS//ICD//9//4019` gives DIAGNOSIS and ICD9:4019; `ICD10CM/K29.5`, ICD10CM and ICD10:K29.5."""
    kind, _, rest = code.partition("//")
    meaning = _read_steps(kind, rest) if kind and rest else _read_vocabulary_code(code, table)
    if meaning.type.upper() in OF_THE_PATIENT:
        return Meaning(STATIC, meaning.name)
    return meaning._replace(name=_ICD.sub(r"ICD\1:", meaning.name))


def _read_steps(kind: str, rest: str) -> Meaning:
    """A code of MIMIC_IV_MEDS's form, whose steps may say at what stage an order or a test was."""
    match kind.upper(), rest.split("//"):
        case ("MEDICATION" | "PROCEDURE", ["STOP" | "END", _, *_]) | ("INFUSION_END", _):
            return Meaning(kind, rest, "ended")
        case "LAB", ["SPECIMEN_COLLECTED", _, *_]:
            return Meaning(kind, rest, "no-result-yet")
        case "MEDICATION", ["START", "UNK"] | ["UNK", *_]:
            return Meaning(kind, rest, "unnamed")
        case ("MEDICATION" | "PROCEDURE", ["START", _, *_]) | ("LAB", ["RESULT", _, *_]):
            return Meaning(kind, rest.partition("//")[2])
        case "MEDICATION", [medicine, action] if _NURSING_ACTION.search(action):
            return Meaning(kind, rest, "not-given") if _NOT_GIVEN.search(action) else Meaning(kind, medicine)
    return Meaning(kind, rest)


def _read_vocabulary_code(code: str, table: str | None) -> Meaning:
    """A code of meds_etl's form: `LOINC/2345-7`, or `MIMIC_IV_Drug/Heparin`."""
    vocabulary, _, name = code.partition("/")
    if not name:
        return Meaning(UNTYPED, code)
    own = vocabulary.removeprefix("MIMIC_IV_")
    if own != vocabulary or own.upper() in (*SEX_TYPES, *OF_THE_PATIENT):
        return Meaning(TYPE_OF_MIMIC_PREFIX.get(own, own), name)
    if kind := TYPE_OF_OMOP_TABLE.get(table or "") or TYPE_OF_VOCABULARY.get(vocabulary):
        return Meaning(kind, f"{vocabulary}:{name}")
    return Meaning(UNTYPED, code)
