"""The clinic's vocabulary, from `clinic.yaml`."""

from functools import cache
from pathlib import Path
from typing import Annotated

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict

Terms = Annotated[list[str], BeforeValidator(str.split)]


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Cause(_Entry):
    """A hidden pattern, stage or condition, and what it makes likely."""

    share: float = 0
    ends: float = 0
    turns_into: Terms = []
    symptoms: Terms = []
    tongue: Terms = []
    coating: Terms = []
    pulse: Terms = []
    diagnoses: Terms = []
    syndromes: Terms = []
    herbs: Terms = []
    drugs: Terms = []
    labs: Terms = []
    endoscopy: Terms = []
    pathology: Terms = []


class Panel(_Entry):
    share: float
    indicators: dict[str, Terms]


class Clinic(_Entry):
    patients_by_visits: Annotated[list[int], BeforeValidator(str.split)]
    patterns: dict[str, Cause]
    stages: dict[str, Cause]
    conditions: dict[str, Cause]
    anyone: Cause
    rare_symptoms: dict[str, Terms]
    contradicted_by: dict[str, Terms]
    asked_about: Terms
    cooking: dict[str, str]
    also_written: dict[str, Terms]
    written_together: dict[str, Terms]
    phrases: dict[str, Terms]
    panels: dict[str, Panel]

    @property
    def causes(self) -> list[Cause]:
        """Patterns, stages and conditions, each of which also makes its own name likely."""
        patterns = [cause.model_copy(update={"syndromes": [name]}) for name, cause in self.patterns.items()]
        diseases = self.stages | self.conditions
        return patterns + [cause.model_copy(update={"diagnoses": [name]}) for name, cause in diseases.items()]


@cache
def load_clinic() -> Clinic:
    text = Path(__file__).with_name("clinic.yaml").read_text(encoding="utf-8")
    return Clinic.model_validate(yaml.load(text, Loader=yaml.BaseLoader))
