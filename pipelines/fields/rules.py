"""Every rule that reads cue words, set up once for a study."""

import re
from functools import cache, cached_property
from typing import Literal

from ...schemas.cues import Wording
from ..terms.built_in import built_in_vocabulary
from ..terms.formulary import Formulary
from ..terms.vocabulary import Vocabulary
from .diagnoses import DiagnosisReader
from .examination import ExaminationReader
from .finding import Finding, Reading
from .glossary import Glossary
from .labs import LabReader
from .lexicon import any_of, compiled, lexicon
from .names import tidy
from .notes import NoteReader
from .prescriptions import Prescription, PrescriptionReader
from .reader import TermReader

Prose = Literal["findings", "diagnoses", "report"]


class FieldRules:
    """The readers of notes, labs and prescriptions. Each is compiled on first use."""

    def __init__(self, wording: Wording, vocabulary: Vocabulary | None = None) -> None:
        self._vocabulary = vocabulary or built_in_vocabulary()
        self._own_cues = wording.cues
        self._cues = lexicon(wording.cues)
        self._reference_ranges = wording.reference_ranges
        self._terms = cache(self._term_reader)
        self._clauses = cache(self._clause_reader)

    def read(self, text: str, wording: Prose, *, as_written: bool = False) -> Reading:
        """A note, a list of diagnoses or a report. With `as_written`, each clause is a finding."""
        if as_written:
            return Reading(self._clauses(wording).read(text), [], [])
        return self._terms(wording).read(text)

    def findings(self, text: str) -> list[Finding]:
        return self.read(text, "findings").findings

    def diagnoses(self, text: str) -> list[Finding]:
        return self.read(text, "diagnoses").findings

    def examination(self, text: str) -> list[Finding]:
        return self.read(text, "report").findings

    def labs(self, text: str) -> list[Finding]:
        return self._labs.read(text)

    def lab(self, indicator: str, value: str, reference: str = "", flag: str = "") -> Finding | None:
        return self._labs.row(indicator, value, reference, flag)

    def is_lab_result(self, text: str) -> bool:
        """Whether the text is a value or a grade alone, and names no indicator."""
        return self._labs.is_result(text)

    def names_failed_test(self, text: str) -> bool:
        """Whether the text says of some test why it has no result."""
        return self._labs.names_failed_test(text)

    def prescription(self, text: str, *, as_written: bool = False) -> Prescription:
        """With `as_written`, no name is looked up, and whatever is no dose or direction is a medicine."""
        return self._prescriptions.read(text, as_written=as_written)

    def after_repeat(self, text: str) -> str | None:
        """What follows an opening "as last time", or None if the text does not open so."""
        cue = self._repeat.match(text := tidy(text))
        return text[cue.end() :].strip(" .。") if cue else None

    @cached_property
    def _repeat(self) -> re.Pattern[str]:
        """Cues for "as last time", bar single English words: SAMe is a medicine, and CT a procedure."""
        return compiled(any_of(word for word in self._cues.repeat if " " in word or not word.isascii()))

    @cached_property
    def _glossary(self) -> Glossary:
        return Glossary(self._own_cues, self._vocabulary)

    def _term_reader(self, wording: Prose) -> TermReader | DiagnosisReader:
        if wording == "diagnoses":
            return DiagnosisReader(self._glossary, self._cues)
        return TermReader(self._glossary, self._cues, is_report=wording == "report")

    def _clause_reader(self, wording: Prose) -> NoteReader | ExaminationReader:
        if wording == "report":
            return ExaminationReader(self._cues)
        return NoteReader(self._cues, "note" if wording == "findings" else "diagnoses")

    @cached_property
    def _labs(self) -> LabReader:
        return LabReader(self._cues, self._reference_ranges)

    @cached_property
    def formulary(self) -> Formulary:
        return Formulary(self._vocabulary)

    @cached_property
    def _prescriptions(self) -> PrescriptionReader:
        return PrescriptionReader(self._cues, self._vocabulary, self.formulary)
