"""Relations, entities and facts as a clinician would say them, in the reader's language."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ...schemas.language import gettext, gettext_noop, pgettext
from ...schemas.study.relations import Relations
from ...schemas.tables.graph import ABSENT_PREFIX, ALLERGY
from .icd_titles import ICD_NAME, icd_titles

SUSPECTED, FAMILY, PAST = "suspected_", "family_", "past_"

_FACTS = {
    "": gettext_noop("{name} ({kind})"),
    SUSPECTED: gettext_noop("suspected {name}"),
    FAMILY: gettext_noop("family history of {name}"),
    PAST: gettext_noop("past history of {name}"),
}


class Label(NamedTuple):
    text: str
    code: str = ""


class Wording:
    """`entities` are the type and name of all that a model knows, by which codes are told their system."""

    def __init__(self, relations: Relations, entities: Iterable[tuple[str, str]]) -> None:
        self.relations = relations
        self._kinds, self._levels = _kinds(), _levels()
        by_type = defaultdict(list)
        for entity_type, name in entities:
            by_type[entity_type].append(name)
        self._titles = {entity_type: icd_titles(entity_type, names) for entity_type, names in by_type.items()}

    def prefix(self, relation: str) -> str:
        """What makes a relation the twin of another, such as `no_`; else nothing."""
        return relation.removesuffix(self.relations.base(relation))

    def relation(self, relation: str) -> str:
        """A relation as a heading."""
        base = self.relations.base(relation)
        kind = self._kinds[base].capitalize() if base in self._kinds else base
        status = self.status(relation)
        return gettext("{kind}, {status}", kind=kind, status=status) if status else kind

    def status(self, relation: str) -> str:
        """What a twin relation says of its entity."""
        if (prefix := self.prefix(relation)) != ABSENT_PREFIX:
            return {
                SUSPECTED: pgettext("status", "suspected"),
                FAMILY: pgettext("status", "family history"),
                PAST: pgettext("status", "past history"),
            }.get(prefix, "")
        if self.relations.base(relation) == ALLERGY:
            return pgettext("status", "allergy denied")
        return {
            "report": pgettext("status", "not found"),
            "labs": pgettext("status", "not found"),
            "prescription": pgettext("status", "stopped or not taken"),
        }.get(self.relations.wording(relation), pgettext("status", "absent or resolved"))

    def title(self, relation: str, name: str) -> str:
        """The ICD title of a name that is a code alone; else nothing."""
        return self._titles.get(self.relations.object_type(relation), {}).get(name, "")

    def label(self, relation: str, name: str) -> Label:
        """An entity's words apart from its ICD code, with a result's level in the reader's language."""
        if title := self.title(relation, name):
            return Label(title, name)
        if (coded := ICD_NAME.fullmatch(name)) and coded["title"]:
            return Label(coded["title"], coded["coded"])
        item, _, level = name.rpartition(": ")
        if item and level in self._levels:
            return Label(gettext("{name}: {state}", name=item, state=self._levels[level]))
        return Label(name)

    def with_status(self, relation: str, name: str) -> str:
        """A fact, for a place that already says its kind: `tumour cells: not found`."""
        text, status = self.label(relation, name).text, self.status(relation)
        return gettext("{name}: {state}", name=text, state=status) if status else text

    def fact(self, relation: str, name: str) -> str:
        """A fact, to stand alone in a sentence."""
        text, base, prefix = (
            self.label(relation, name).text,
            self.relations.base(relation),
            self.prefix(relation),
        )
        if base == ALLERGY:
            if prefix == ABSENT_PREFIX:
                return gettext("no allergy to {name}", name=text)
            text = gettext("allergy to {name}", name=text)
            return gettext(_FACTS[prefix], name=text) if prefix else text
        if prefix == ABSENT_PREFIX:
            text, prefix = self.with_status(relation, name), ""
        return gettext(_FACTS[prefix], name=text, kind=self._kinds.get(base, base))


def _kinds() -> dict[str, str]:
    return {
        "symptom": pgettext("kind of fact", "symptom"),
        "sign": pgettext("kind of fact", "sign"),
        "tongue": pgettext("kind of fact", "tongue"),
        "coating": pgettext("kind of fact", "tongue coating"),
        "pulse": pgettext("kind of fact", "pulse"),
        "diagnosis": pgettext("kind of fact", "diagnosis"),
        "syndrome": pgettext("kind of fact", "syndrome"),
        "lab_result": pgettext("kind of fact", "lab result"),
        "endoscopy": pgettext("kind of fact", "endoscopy"),
        "pathology": pgettext("kind of fact", "pathology"),
        "medication": pgettext("kind of fact", "medicine"),
        "procedure": pgettext("kind of fact", "procedure"),
        ALLERGY: pgettext("kind of fact", "allergy"),
    }


def _levels() -> dict[str, str]:
    """The levels that reading gives to results. Any other is the record's own word."""
    return {
        "high": pgettext("result", "high"),
        "low": pgettext("result", "low"),
        "normal": pgettext("result", "normal"),
        "abnormal": pgettext("result", "abnormal"),
        "measured": pgettext("result", "measured"),
    }
