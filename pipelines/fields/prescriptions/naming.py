"""The medicines in a stretch of a prescription that has no dose and no cue word."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from ....schemas.cues import Cues
from ...terms.formulary import Formulary
from ...terms.medicine_list import medicine_list
from ...terms.vocabulary import Vocabulary
from ..lexicon import any_of, compiled
from ..names import HAN, fold, tidy

_PRODUCT = compiled(f"{HAN}(?:[汤散丸丹饮膏片液栓贴剂酊露针]|胶囊|颗粒|糖浆|\\d号方?)$")
_DRUG_STEM = compiled(
    "(?:azole|cillin|mycin|micin|floxacin|cycline|statin|sartan|pril|olol|dipine|tidine|setron|gliptin|gliflozin"
    "|glutide|mab|nib|vir|parin|xaban|oxetine|azepam|triptan|profen|coxib|caine|dronate|lukast|terol|sone)\\b"
    "|拉唑|西林|霉素|沙星|他汀|沙坦|普利|洛尔|地平|替丁|司琼|单抗|替尼|头孢|胰岛素|维生素"
)
# What a treatment is meant to do. Medicines are named so too, but then have a dose or a form.
_PRINCIPLE = compiled("[健补和疏养温清化止安解活理益祛利通降润平][脾胃肝肾肺心气血阴阳热湿痰瘀痛神毒中逆络]")
_DECOCTION = compiled(f"(?:(?![水先久另包同代自后浓]){HAN}){{2,4}}煎")
_PERSON = re.compile(
    f"[王李张刘陈杨赵周吴徐孙朱胡郭何林高罗郑梁谢宋唐许韩冯邓曹彭曾肖董袁潘蒋蔡余程魏吕丁沈任姚卢某]{HAN}{{1,2}}"
    "|[A-Z][a-z]+ [A-Z][a-z]+"
)
_VERB_OR_ADVERB = compiled(r"(?:ly|ed|ing|times)$")
_EDGES = " .-/*"
_LONGEST_NAME = {"characters": 8, "product": 24, "words": 4}
_MOST_BESIDE_A_HERB = 5
"""Characters of origin and preparation."""


class Named(NamedTuple):
    name: str
    known_by: Literal["list", "form", "place", "dose", "nothing"]
    """What makes it a medicine: a list; its own ending; its place among medicines, or a dose; only a dose."""


class NameReader:
    def __init__(self, cues: Cues, vocabulary: Vocabulary, formulary: Formulary) -> None:
        self._formulary, self._rejected = formulary, vocabulary.rejected
        self._findings = {
            spelling for spelling, term in vocabulary.of_kind("finding").items() if term.origin != "learned"
        }
        self._empty = set(cues.empty)
        self._prose = compiled(any_of(cues.not_medicines))
        chinese = [word for word in cues.directions if not word.isascii()]
        longer = f"(?!{any_of(cues.in_medicine_names)}){any_of(word for word in chinese if len(word) > 1)}"
        self._directions_around = compiled(f"^(?:{longer})+|{any_of(chinese)}{{1,8}}$")
        self._direction = compiled(longer)
        self._filler = compiled(
            any_of(chinese, medicine_list().preparations, "和与及或合对用以将把水克方") + r"|[\W\d]"
        )

    def as_written(self, text: str) -> list[Named]:
        name = self._trimmed(text)
        return [Named(name, "list")] if _has_letters(name) else []

    def __call__(self, text: str) -> list[Named]:
        name = self._trimmed(text)
        if fold(text) in self._rejected or fold(name) in self._rejected or fold(name) in self._empty:
            return []
        if (formula := _DECOCTION.match(text)) and name == formula[0][:-1] and not self._listed(name):
            return [Named(formula[0], "form")]  # 一贯煎 is a formula, and 煎 here no direction
        found = self._listed(tidy(text).strip(_EDGES)) or self._listed(name) or self._in_parts(name)
        return [named for named in found if fold(named.name) not in self._rejected]

    def _trimmed(self, text: str) -> str:
        return self._directions_around.sub("", tidy(text).strip(_EDGES))

    def _listed(self, name: str) -> list[Named]:
        folded = name.casefold()
        medicines = self._formulary.all_in(folded)
        return [Named(name if one.name == folded else one.name, "list") for one in medicines]

    def _in_parts(self, name: str) -> list[Named]:
        """Listed names that run together or stand in prose, and what lies between them."""
        parts = self._parts(name)
        wanted = (part for part in parts if fold(part) not in self._rejected)
        found = [named for part in wanted for named in self._listed(part) or self._unlisted(part)]
        if len(parts) < 2:
            return found
        is_prose = self._is_prose(name)
        if not is_prose and _is_short(name) and self._is_one_name(name, parts):
            return [Named(name, "form")]
        if is_prose or name.isascii():  # Around a name in prose stands more prose
            return [one if one.known_by in ("list", "form") else Named(one.name, "nothing") for one in found]
        return found

    def _is_prose(self, name: str) -> bool:
        """Whether it has a word of prose. A product's name may have any one character: 产后逐瘀胶囊."""
        shortest = 2 if _PRODUCT.search(name[-6:]) else 1
        return any(len(word) >= shortest or word.isascii() for word in self._prose.findall(name))

    def _is_one_name(self, name: str, parts: list[str]) -> bool:
        """Whether listed names are only parts of a longer one: 黄连阿胶汤, 低分子肝素, insulin degludec."""
        has_unlisted = any(not self._listed(part) and any(self._unlisted(part)) for part in parts)
        if name.isascii():
            # A word before a listed name is mostly prose, but says which insulin it is.
            goes_on = (
                has_unlisted
                and not _VERB_OR_ADVERB.search(name)
                and (bool(self._listed(parts[0])) or "insulin" in name.lower())
            )
            return goes_on or "/" in name or "-" in name
        if any(map(_PRODUCT.search, parts[:-1])) or self._direction.search(name):
            return False
        herbs = sum(self._formulary.family(part) in medicine_list().herbs for part in parts)
        return bool(_PRODUCT.search(name)) or (has_unlisted and (not herbs or (herbs == 1 and len(name) < 6)))

    def _parts(self, name: str) -> list[str]:
        """Cut a text where its listed names begin and end, each with its origin, preparation and form."""
        folded = name.lower()
        spans = list(self._formulary.spans(folded)) if len(folded) == len(name) else []
        starts = []
        for (_, before), (start, end) in pairwise([(0, 0), *spans]):
            earliest = max(before, start - _MOST_BESIDE_A_HERB)
            starts.append(
                next((at for at in range(earliest, start) if self._is_listed(folded[at:end])), start)
            )
        cuts = [0]
        for start, (_, end), after in zip(starts, spans, [*starts[1:], len(name)], strict=False):
            latest = min(after, end + 2 * _MOST_BESIDE_A_HERB)
            end = next((at for at in range(latest, end, -1) if self._is_listed(folded[start:at])), end)
            # One unknown character makes another name of it: 水红花, 薄荷冰
            cuts += [start - 1 if self._is_stray(name[cuts[-1] : start]) else start]
            cuts += [after if after == len(name) and self._is_stray(name[end:]) else end]
        return [name[start:end].strip() for start, end in pairwise([*cuts, len(name)]) if start < end]

    def _is_listed(self, text: str) -> bool:
        return bool(self._formulary.all_in(text))

    def _is_stray(self, gap: str) -> bool:
        last = self._direction.split(gap)[-1]
        return (
            len(last) == 1
            and not last.isascii()
            and not self._filler.match(last)
            and not self._prose.match(last)
        )

    def _unlisted(self, text: str) -> Iterator[Named]:
        pieces = self._direction.split(text)
        if _PRODUCT.search(text[-6:]) and self._is_prose(pieces[-1]):
            *_, last = self._prose.finditer(pieces[-1])
            pieces[-1:] = pieces[-1][: last.end()], pieces[-1][last.end() :]
        for name in map(self._trimmed, pieces):
            if not _has_letters(name) or not (self._filler.sub("", name) or name[0].isdigit()):
                continue
            if len(self._prose.sub("", name).strip()) < 2:
                continue
            if not _is_short(name) or self._is_prose(name) or fold(name) in self._findings:
                yield Named(name, "nothing")
            elif _PRODUCT.search(name) or _DRUG_STEM.search(name):
                yield Named(name, "form")
            else:
                yield Named(name, "dose" if _PRINCIPLE.search(name) or _PERSON.fullmatch(name) else "place")


def _has_letters(name: str) -> bool:
    return any(map(str.isalpha, name)) or bool(re.fullmatch(r"\d{3}-\d", name))  # 654-2 is anisodamine


def _is_short(name: str) -> bool:
    if len(name) > 80:
        return False
    if not re.search(HAN, name):
        return len(name.split()) <= _LONGEST_NAME["words"]
    is_product = _PRODUCT.search(name[-6:]) or _DRUG_STEM.search(name)
    return len(re.findall(HAN, name)) <= _LONGEST_NAME["product" if is_product else "characters"]
