"""What a patient is allergic to, which may be anything and so is taken as it is written."""

import re

from .lexicon import compiled
from .names import HAN, tidy

MENTIONS_ALLERGY = compiled("过敏|allerg")

_NAME = r"[^,:;()]{2,60}?"
_ALLERGY = compiled(
    rf"(?:过敏史|过敏药物|过敏原|\ballerg(?:y|ies)) ?: ?(?P<listed>.{{1,200}})"
    rf"|\ballerg(?:ic|y|ies) (?:reaction )?(?:to|include|includes) (?P<after>.{{2,200}}?)"
    rf"(?=$| (?:which|but|with|since|causing|and (?:has|is|was|takes|he|she))\b"
    r"|, (?:has|is|no|denies|reports)\b)"
    rf"|(?:^|(?<=[,:] )|(?<=[,:]))(?P<before>{_NAME})(?:过敏(?![性原体试反])史?| allergy\b)"
)
_DENIED = compiled(r"[无否未没不若如]|\b(?:no|not|none|denies|denied|nkda|nka|without|if|unknown)\b")
_LEAD_IN = compiled(r"^.*(?:对|有|既往|患者|自诉|\b(?:has|had|with|of|an?|known) )")
_JOINT = compiled(r"[,、/]|以?及|和|与| and | or ")
_REMARK = compiled(r"\(.*|等.*|过敏.*| - .*| causes? .*")
_NO_ALLERGEN = {"皮肤", "药物", "食物", "抗", "光", "易", "容易", "drug", "food", "seasonal", "yes"}
_IS_SHORT = re.compile(rf"(?:{HAN}|[\w-]){{2,12}}|[A-Za-z][\w-]*(?: [\w-]+){{0,2}}")


def without_allergens(sentence: str) -> tuple[str, list[str]]:
    """The sentence without its statements of allergy, and the allergens. A denial stays in it."""
    allergens: list[str] = []

    def take(found: re.Match[str]) -> str:
        named = found["listed"] or found["after"] or _LEAD_IN.sub("", found["before"])
        lead = sentence[max(found.start() - 12, 0) : found.start()].rpartition(",")[2]
        if _DENIED.search(lead + (found["before"] or named)):
            return found[0]
        names = [tidy(_REMARK.sub("", name)) for name in _JOINT.split(named)]
        names = [name for name in names if _IS_SHORT.fullmatch(name) and name.lower() not in _NO_ALLERGEN]
        allergens.extend(names)
        return "," if names else found[0]

    return _ALLERGY.sub(take, sentence), allergens
