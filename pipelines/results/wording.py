"""Relations, entities and facts as a clinician would say them, in the reader's language."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ...schemas.fact_words import (
    FAMILY,
    PAST,
    SUSPECTED,
    kinds,
    levels,
    relation_heading,
    twin_status,
    with_level,
)
from ...schemas.language import gettext, gettext_noop
from ...schemas.study.relations import Relations
from ...schemas.tables.graph import ABSENT_PREFIX, ALLERGY
from .icd_titles import ICD_NAME, icd_titles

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
        self._kinds, self._levels = kinds(), levels()
        by_type = defaultdict(list)
        for entity_type, name in entities:
            by_type[entity_type].append(name)
        self._titles = {entity_type: icd_titles(entity_type, names) for entity_type, names in by_type.items()}

    def prefix(self, relation: str) -> str:
        """What makes a relation the twin of another, such as `no_`; else nothing."""
        return relation.removesuffix(self.relations.base(relation))

    def relation(self, relation: str) -> str:
        return relation_heading(self.relations, relation)

    def status(self, relation: str) -> str:
        return twin_status(self.relations, relation)

    def title(self, relation: str, name: str) -> str:
        """The ICD title of a name that is a code alone; else nothing."""
        return self._titles.get(self.relations.object_type(relation), {}).get(name, "")

    def label(self, relation: str, name: str) -> Label:
        """An entity's words apart from its ICD code, with a result's level in the reader's language."""
        if title := self.title(relation, name):
            return Label(title, name)
        if (coded := ICD_NAME.fullmatch(name)) and coded["title"]:
            return Label(coded["title"], coded["coded"])
        return Label(with_level(name, self._levels))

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
