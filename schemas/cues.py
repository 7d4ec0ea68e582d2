"""The study keys that say how its text is worded: further cue words, and labs' reference ranges."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from .study.section import Many, Section

DateOrder = Literal["dmy", "mdy", "ymd"]

Words = Many[Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]]


class Cues(Section):
    """Cue words to add to the built-in ones in `pipelines/fields/cues.yaml`: plain words, never patterns."""

    # Whether a finding is there
    absent_before: Words = Field(default=[])
    """Words that deny the findings listed after them: 无, denies."""
    absent_after: Words = Field(default=[])
    """Words that deny the one finding before them: (-), absent."""
    resolved: Words = Field(default=[])
    """Words that say the findings listed before them are gone: 消失, resolved."""
    not_negations: Words = Field(default=[])
    """Findings, or parts of names, that only look like negations: 无力, not eating."""
    lacks: Words = Field(default=[])
    """Findings that look like negations, and are one if the clause goes on: 无尿, but 无尿频."""
    suspected_before: Words = Field(default=[])
    """Words that make the finding after them suspected: 疑似, possible."""
    suspected_after: Words = Field(default=[])
    """Words that make the finding before them suspected: 待排, not excluded."""
    relatives: Words = Field(default=[])
    """Relatives, whose findings are family history: 父亲, mother."""
    family_history: Words = Field(default=[])
    """Words that introduce a family history: 家族史, family history."""
    past_before: Words = Field(default=[])
    """Words that put the findings after them in the past: 曾, history of."""
    past_after: Words = Field(default=[])
    """Words that put the findings before them in the past: 病史, years ago."""
    hypothetical_before: Words = Field(default=[])
    """Words after which a finding is only feared, and so no fact: 若, return if."""
    hypothetical_after: Words = Field(default=[])
    """Words before which a finding is only feared: 风险, were discussed."""
    course: Words = Field(default=[])
    """Words after a finding that is still there: 减轻, improved."""
    course_before: Words = Field(default=[])
    """Words before a finding that is still there: 反复, no change in."""
    # What surrounds a finding
    headings: Words = Field(default=[])
    """Headings, which are dropped where a colon follows: 主诉, impression."""
    lead_ins: Words = Field(default=[])
    """Words that are dropped from the start of a clause: 患者, currently."""
    affirmations: Words = Field(default=[])
    """Words that say a finding is there, which ends a negation: 伴有, 仍有."""
    statements: Words = Field(default=[])
    """Words that make a clause stand alone, outside a negated list."""
    contrasts: Words = Field(default=[])
    """Words of contrast, which end a negated list."""
    adverbs: Words = Field(default=[])
    """Words that may stand between a finding and its cue: 明显."""
    sites: Words = Field(default=[])
    """Places in the body, which alone are no finding: 腹部."""
    functions: Words = Field(default=[])
    """Healthy things, whose lack or change is itself the finding: 体重, appetite."""
    complaints: Words = Field(default=[])
    """The findings that 不 and 未 deny: 发热. Before others they are part of the finding."""
    care: Words = Field(default=[])
    """Words of care, in whose clause only a listed term is a finding: 就诊, clinic."""
    empty: Words = Field(default=[])
    """What a cell or clause says when it records nothing."""
    # Tongue and pulse
    tongue: Words = Field(default=[])
    """Words that describe the tongue's body."""
    coating: Words = Field(default=[])
    """Words that describe the tongue's coating."""
    pulse: Words = Field(default=[])
    """Words that describe the pulse."""
    not_tongue_or_pulse: Words = Field(default=[])
    """Words that only look like a description of the tongue or pulse."""
    # Prescriptions
    repeat: Words = Field(default=[])
    """Words that repeat the previous prescription: 守上方."""
    add: Words = Field(default=[])
    """Words that add a medicine to it: 加."""
    remove: Words = Field(default=[])
    """Words that take a medicine out of it: 去."""
    stop: Words = Field(default=[])
    """Words that stop a medicine or say that it is not taken, which is a fact too: 停, hold."""
    taken_before: Words = Field(default=[])
    """Words after which a medicine is a past one: 曾服, was on."""
    not_prescribed: Words = Field(default=[])
    """Words after which a medicine is only advised against or thought of: 禁用, consider."""
    not_medicines: Words = Field(default=[])
    """Words that show a phrase to be prose, and no name of an unlisted medicine: 患者, she."""
    replace: Words = Field(default=[])
    """Words between the medicine that goes and the one that comes."""
    in_medicine_names: Words = Field(default=[])
    """Parts of medicines' names that look like a change or a direction."""
    dose_units: Words = Field(default=[])
    """Units of a dose."""
    directions: Words = Field(default=[])
    """Directions for taking a medicine, which are no part of its name."""
    advice: Words = Field(default=[])
    """Words that make a prescription's clause advice, which names no medicine."""
    preparations: Words = Field(default=[])
    """Preparations that are kept in brackets after a medicine, since 甘草(炙) is not 甘草."""
    # Labs, endoscopy and pathology
    high: Words = Field(default=[])
    """Words and marks for a result above its range."""
    low: Words = Field(default=[])
    """Words and marks for a result below its range."""
    normal: Words = Field(default=[])
    """Words and marks for a normal result."""
    results: Words = Field(default=[])
    """Results that are kept as they are stated, beside +, ++ and 2+."""
    lab_units: Words = Field(default=[])
    """Units of a result that have no slash; those with one need no list."""
    grades: Words = Field(default=[])
    """Words for how much of an item there is: 轻度萎缩 gives `萎缩: 轻度`."""
    descriptors: Words = Field(default=[])
    """Words for what an item is like: 黏膜粗糙 gives `黏膜: 粗糙`."""


class Wording(Section):
    """The study keys that say how the records' text is worded."""

    cues: Cues = Cues()
    """Cue words to add to the built-in ones, list by list."""
    reference_ranges: dict[str, str] = Field(default={})
    """The normal range per indicator, such as `WBC: 3.5-9.5`, for results that come without one."""
