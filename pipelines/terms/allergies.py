"""Whether a medicine matches a recorded allergy. It can miss one, and is no check of safety."""

import re
from functools import lru_cache

from ..fields.names import fold
from .formulary import built_in_formulary
from .medicine_list import medicine_list

_AROUND_AN_ALLERGEN = re.compile(
    r"^对|(?:类?(?:药物?|抗生素)|类)?(?:过敏史?)?$|\ballerg(?:y|ies|ic)(?: to)?\b"
)
# These end as the members of a class do, and are none
_LOOKALIKES = re.compile(
    "nystatin|somatostatin|cilastatin|pentostatin|piprazole|奥利司他|西司他汀|呋喃西林|普利莫"
)


def matches_allergy(medicine: str, allergy: str) -> bool:
    """Whether they share a name, a herb, an ingredient or a class, in any spelling, form or brand."""
    name, allergen = fold(medicine), _AROUND_AN_ALLERGEN.sub("", fold(allergy)).strip()
    if not allergen:
        return False
    if _substances(name) & _substances(allergen):
        return True
    # What no list holds can only be looked for in the name.
    edge = r"\b" if allergen.isascii() else ""
    is_unlisted = len(allergen) > 1 and not built_in_formulary().identify(allergen)
    return is_unlisted and bool(re.search(edge + re.escape(allergen) + edge, name))


@lru_cache(2**16)
def _substances(name: str) -> frozenset[str]:
    """The name itself, the herbs or ingredients in it, and their classes."""
    formulary, listed = built_in_formulary(), medicine_list()
    families = [formulary.family(name)]
    if not families[0]:
        families = [formulary.family(name[start:end]) for start, end in formulary.spans(name)]
    ingredients = {part for family in families if family for part in family.split("+")}
    classes = {listed.class_of.get(ingredient, "other") for ingredient in ingredients} - {"other"}
    if not ingredients & listed.herbs:
        rest = _LOOKALIKES.sub("", name)
        classes |= {one for one, words in listed.class_words.items() if any(_holds(rest, w) for w in words)}
    return frozenset({name, *ingredients, *classes})


def _holds(name: str, word: str) -> bool:
    """Whether a name has a class's word. In English it ends a word, bar the stems that open one."""
    if not word.isascii():
        return word in name
    if word in ("cef", "ceph", "sulfa", "sulpha"):
        return bool(re.search(rf"\b{word}(?!te)", name))
    return bool(re.search(rf"{word}s?\b", name))
