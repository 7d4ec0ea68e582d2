"""The study keys that say how its text is worded: further cue words, and labs' reference ranges."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from .study.section import Many, Section

DateOrder = Literal["dmy", "mdy", "ymd"]

Words = Many[Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]]


class Cues(Section):
    """Plain words, never patterns. `pipelines/fields/cues.yaml` explains each list and has its defaults."""

    # Whether a finding is there
    absent_before: Words = Field(default=[])
    absent_after: Words = Field(default=[])
    resolved: Words = Field(default=[])
    not_negations: Words = Field(default=[])
    lacks: Words = Field(default=[])
    suspected_before: Words = Field(default=[])
    suspected_after: Words = Field(default=[])
    relatives: Words = Field(default=[])
    family_history: Words = Field(default=[])
    course: Words = Field(default=[])
    course_before: Words = Field(default=[])
    # What surrounds a finding
    headings: Words = Field(default=[])
    lead_ins: Words = Field(default=[])
    affirmations: Words = Field(default=[])
    statements: Words = Field(default=[])
    contrasts: Words = Field(default=[])
    adverbs: Words = Field(default=[])
    sites: Words = Field(default=[])
    functions: Words = Field(default=[])
    complaints: Words = Field(default=[])
    empty: Words = Field(default=[])
    # Tongue and pulse
    tongue: Words = Field(default=[])
    coating: Words = Field(default=[])
    pulse: Words = Field(default=[])
    not_tongue_or_pulse: Words = Field(default=[])
    # Prescriptions
    repeat: Words = Field(default=[])
    add: Words = Field(default=[])
    remove: Words = Field(default=[])
    replace: Words = Field(default=[])
    in_medicine_names: Words = Field(default=[])
    dose_units: Words = Field(default=[])
    directions: Words = Field(default=[])
    advice: Words = Field(default=[])
    preparations: Words = Field(default=[])
    # Labs, endoscopy and pathology
    high: Words = Field(default=[])
    low: Words = Field(default=[])
    normal: Words = Field(default=[])
    results: Words = Field(default=[])
    lab_units: Words = Field(default=[])
    grades: Words = Field(default=[])
    descriptors: Words = Field(default=[])


class Wording(Section):
    cues: Cues = Cues()
    """Added to the built-in cue words."""
    reference_ranges: dict[str, str] = Field(default={})
    """Per indicator, such as `WBC: 3.5-9.5`; used where the record gives no range of its own."""
