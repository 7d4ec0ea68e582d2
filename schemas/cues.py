"""The study keys that say how its text is worded: further cue words, and labs' reference ranges."""

from typing import Annotated, Literal

from pydantic import StringConstraints

from .section import Many, Section

DateOrder = Literal["dmy", "mdy", "ymd"]

Words = Many[Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]]


class Cues(Section):
    """Plain words, never patterns. `pipelines/fields/cues.yaml` explains each list and has its defaults."""

    # Whether a finding is there
    absent_before: Words = []
    absent_after: Words = []
    resolved: Words = []
    not_negations: Words = []
    suspected_before: Words = []
    suspected_after: Words = []
    relatives: Words = []
    family_history: Words = []
    course: Words = []
    course_before: Words = []
    # What surrounds a finding
    headings: Words = []
    lead_ins: Words = []
    affirmations: Words = []
    statements: Words = []
    contrasts: Words = []
    adverbs: Words = []
    sites: Words = []
    functions: Words = []
    complaints: Words = []
    empty: Words = []
    # Tongue and pulse
    tongue: Words = []
    coating: Words = []
    pulse: Words = []
    not_tongue_or_pulse: Words = []
    # Prescriptions
    repeat: Words = []
    add: Words = []
    remove: Words = []
    replace: Words = []
    in_medicine_names: Words = []
    dose_units: Words = []
    directions: Words = []
    preparations: Words = []
    # Labs, endoscopy and pathology
    high: Words = []
    low: Words = []
    normal: Words = []
    results: Words = []
    lab_units: Words = []
    grades: Words = []
    descriptors: Words = []


class Wording(Section):
    cues: Cues = Cues()
    """Added to the built-in cue words."""
    reference_ranges: dict[str, str] = {}
    """Per indicator, such as `WBC: 3.5-9.5`; used where the record gives no range of its own."""
