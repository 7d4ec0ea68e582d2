"""The relations that a graph may have: the RL4TKGR paper's, and those that a study declares."""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from ..tables.graph import ABSENT_PREFIX, ALLERGY, PATIENT
from .section import AnyCase, Many, Section

TWIN_PREFIXES = (ABSENT_PREFIX, "suspected_", "family_", "past_")

Phrasing = Literal["findings", "diagnoses", "prescription", "labs", "report"]

# By a name's last word, since `discharge_drug` holds medicines and `drug_allergy` does not.
_SUGGESTIVE_NAMES: dict[Phrasing, str] = {
    "report": r"(^|_)(pathology|histology|biopsy|[a-z]+scopy)$|(病理|[胃肠内]镜)(诊断|结果|所见)?$",
    "diagnoses": r"(^|_)(diagnos[ie]s|dx|syndromes?|procedures?)$|^(condition|disease)s?$|诊断$",
    "prescription": r"(^|_)(drug|med|medication|medicine|prescription|herb|rx)s?$|(药|药物|药品|处方)$",
    "labs": r"(^|_)(lab(oratory)?(_test|_result|_value)?|test_result)s?$|(检验|化验|实验室检查)$",
}


def relation_name(typed: str) -> str:
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", typed).casefold().strip().rstrip(".。,;: "))


def _object_type(name: str) -> str:
    if name == PATIENT:
        raise ValueError("'patient' is the type of every subject; give the objects another")
    return name


RelationName = Annotated[str, AfterValidator(relation_name)]


class Relation(Section):
    """A kind of fact about a patient, such as diagnosis."""

    type: Annotated[RelationName, AfterValidator(_object_type)] | None = None
    """The entity type of its objects. Unset: the relation's own name."""
    names: Many[RelationName] = Field(default=[])
    """What else records and studies may call it."""
    wording: AnyCase[Phrasing] | None = None
    """How its text is split. Unset: as its name or type suggests, else as findings."""
    as_written: bool | None = None
    """Whether each clause of its text is an entity as it stands, and no terms are looked for."""
    case_sensitive: bool | None = None
    """Whether `XE0Uc` and `XE0UC` are two entities, as Read codes are. Unset: one, with a warning."""


_UNDECLARED = Relation()
BUILT_IN_RELATIONS = {
    "symptom": Relation(names=["症状", "主诉", "symptoms"]),
    "sign": Relation(names=["体征", "signs"]),
    "tongue": Relation(names=["舌质", "舌象"]),
    "coating": Relation(names=["舌苔"]),
    "pulse": Relation(names=["脉象"]),
    "diagnosis": Relation(names=["西医诊断", "诊断", "diagnoses"], wording="diagnoses"),
    "syndrome": Relation(names=["中医证型", "证型", "中医证候", "证候", "syndromes"], wording="diagnoses"),
    "lab_result": Relation(names=["检验结果", "检验", "化验", "lab_results"], wording="labs"),
    "endoscopy": Relation(names=["胃镜", "内镜"], wording="report"),
    "pathology": Relation(names=["病理"], wording="report"),
    "medication": Relation(names=["药物", "用药", "药品", "处方", "medications"], wording="prescription"),
    "procedure": Relation(names=["手术操作", "手术", "procedures"], wording="diagnoses"),
    ALLERGY: Relation(
        names=["过敏", "过敏史", "药物过敏", "药物过敏史", "过敏药物", "过敏原", "allergies"],
        wording="diagnoses",
    ),
}


class Relations:
    """The built-in relations with a study's own. One that nobody declared has objects of its own type."""

    def __init__(self, declared: Mapping[str, Relation]) -> None:
        self._known = dict(BUILT_IN_RELATIONS)
        for name, relation in declared.items():
            changes = relation.model_dump(exclude_unset=True)
            base = self._known.get(name, _UNDECLARED)
            self._known[name] = base.model_copy(update=changes | {"names": base.names + relation.names})
        others = {other: name for name, relation in self._known.items() for other in relation.names}
        self._names = others | {name: name for name in declared}

    def named(self, typed: str) -> str:
        """The relation that a study or a cell means by these words."""
        name = relation_name(typed)
        base = self.base(name)
        return name.removesuffix(base) + self._names.get(base, base)

    def base(self, name: str) -> str:
        """The relation that `no_symptom` and its like are twins of."""
        is_twin = name.startswith(TWIN_PREFIXES) and name not in self._known
        return (name.partition("_")[2] or name) if is_twin else name

    def object_type(self, name: str) -> str:
        base = self.base(name)
        return self._known.get(base, _UNDECLARED).type or ("patient_detail" if base == PATIENT else base)

    def is_case_sensitive(self, name: str) -> bool | None:
        """What the study says of the relation's entities, which other relations may share."""
        shared = self.object_type(name)
        stated = (
            relation.case_sensitive
            for other, relation in self._known.items()
            if self.object_type(other) == shared
        )
        return max((flag for flag in stated if flag is not None), default=None)

    def is_as_written(self, name: str, by_default: bool) -> bool:
        stated = self._known.get(self.base(name), _UNDECLARED).as_written
        return by_default if stated is None else stated

    def wording(self, name: str) -> Phrasing:
        base = self.base(name)
        return self._known.get(base, _UNDECLARED).wording or _suggested_wording(base, self.object_type(base))


@cache
def _suggested_wording(*names: str) -> Phrasing:
    suggested = (key for name in names for key, words in _SUGGESTIVE_NAMES.items() if re.search(words, name))
    return next(suggested, "findings")
