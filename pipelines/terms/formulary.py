"""Which medicine a name means: a listed one, or what an origin, preparation or form makes of one."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick, MatchKind

from .medicine_list import medicine_list
from .vocabulary import Term, Vocabulary

LONGEST_HERB = 9
"""In characters, with its origin and preparation."""
_PREPARED_IN_BRACKETS = re.compile(r"(.+)\((.{1,3})\)")


class Medicine(NamedTuple):
    name: str
    parent: str | None = None
    """The herb of a preparation, or the ingredient of a product or brand."""


class Formulary:
    """The medicines of a vocabulary. Every name that it is asked about is folded."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._list = listed = medicine_list()
        # Rejected names stay, so that their variants are known. A phrase learned from notes is no medicine.
        self._terms = {
            spelling: term
            for spelling, term in Vocabulary(vocabulary.terms).of_kind("medicine").items()
            if term.origin != "learned" or term.kind == "medicine"
        }
        spellings = [spelling for spelling in (*self._terms, *listed.shared) if len(spelling) > 1]
        self._spellings = AhoCorasick(spellings, MatchKind.LeftmostLongest)
        self._before = dict.fromkeys(listed.origins, "") | listed.preparations
        self._after = dict.fromkeys(listed.cuts, "") | listed.endings
        self.may_mean = lru_cache(2**17)(self._may_mean)
        self._closing_forms = tuple(form for form in listed.forms if not form.endswith("用"))
        self._product_words = re.compile(_longest_of([*listed.salts, *listed.forms]) + r"|\W")

    def identify(self, name: str) -> Medicine | None:
        """The one medicine that the whole of a name means, if it is known."""
        return self._listed(name) or self._herb(name) or self._product(name)

    def all_in(self, name: str) -> list[Medicine]:
        """The one medicine that a name means, or the herbs that share it: 赤白芍, 苏子梗, 煅龙牡."""
        if listed := self._listed(name):
            return [listed]
        if name[:2] in self._terms and self._listed(name[2:]):
            return []  # 生姜半夏 is two names, and no raw 姜半夏
        medicine = self.identify(name)
        for opening, rest in self._openings(name) if len(name) <= LONGEST_HERB else ():
            for members in self._ways_to_share(rest):
                herbs = [herb for member in members if (herb := self.identify(opening + member))]
                # 大小蓟 and 生炙甘草 are two each, though 大 and 生 could be said of the second alone.
                is_sure = all(map(self._listed, members)) or (rest[0] == "生" and rest[1] in "熟炒炙煅制焦")
                if len(herbs) == len(members) and (is_sure or not medicine):
                    return list(dict.fromkeys(herbs))
        return [medicine] if medicine else []

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Where listed names stand in a text. English ones are whole words."""
        for _, start, end in self._spellings.find_matches_as_indexes(text):
            if not (_is_inside_word(text, start) or _is_inside_word(text, end)):
                yield start, end

    def family(self, name: str) -> str | None:
        """What a known medicine has in common with its other preparations, forms and brands."""
        medicine = self.identify(name)
        return (medicine.parent or medicine.name).casefold() if medicine else None

    def _may_mean(self, name: str, prescribed: str) -> bool:
        """Whether an edit's name can mean a medicine that was prescribed under another: 白术 for 炒白术."""
        named, earlier = self.identify(name), self.identify(prescribed)
        if named and earlier and self.family(name) == self.family(prescribed):
            # Two preparations of a herb are two medicines. A drug's brands and forms are one.
            return not (named.parent in self._list.herbs and earlier.parent)
        if self.family(prescribed) in self._list.kinds.get(name, ()):
            return True
        if named and (named.parent or named.name) in self._list.herbs:
            return False  # 茯苓 is never 土茯苓, nor 附子 a pill with it
        start = prescribed.find(name)
        is_part = start >= 0 and not any(_is_inside_word(prescribed, at) for at in (start, start + len(name)))
        return is_part and len(name) > 1

    def _listed(self, name: str) -> Medicine | None:
        term = self._terms.get(name)
        if term is None or (len(name) == 1 and term.origin == "built_in"):
            return None  # 军 is 大黄 only after a preparation
        return self._as_user_names_it(term)

    def _as_user_names_it(self, term: Term) -> Medicine:
        named = self._terms.get(term.name, term) if term.origin == "built_in" else term
        return Medicine(named.name, named.parent or term.parent)

    def _herb(self, name: str) -> Medicine | None:
        if name.isascii() or len(name) > LONGEST_HERB + 4:
            return None
        if bracketed := _PREPARED_IN_BRACKETS.fullmatch(name):
            herb, how = bracketed.groups()
            return self.identify(herb + how if how in self._after else how + herb)
        if name[-1] in "炒炙制煅煨" and self._listed(name[:-1]):
            return self._herb(name[-1] + name[:-1])
        readings = [
            (rest[:end], opening, self._after.get(rest[end:], ""))
            for opening, rest in self._openings(name)
            for end in range(1, len(rest) + 1)
            if rest[:end] in self._terms and (end == len(rest) or rest[end:] in self._after)
        ]
        # The longest listed name is the herb: 炒川牛膝 is made of 川牛膝, and not of 牛膝.
        for spelling, opening, ending in sorted(readings, key=lambda reading: -len(reading[0])):
            # Of two preparations the first is the previous herb's: 川楝子10g，醋炒炒枳实5g
            how = next(filter(None, (self._before[word] for word in self._words_before(opening)[::-1])), "")
            if len(spelling) > 1 or how or ending:
                return self._prepared(self._terms[spelling], opening, how, ending)
        return None

    def _prepared(self, term: Term, opening: str, how: str, ending: str) -> Medicine:
        # An origin keeps its force across a preparation: 川炒牛膝 is made of 川牛膝 too.
        origins = (word for word in self._words_before(opening) if not self._before[word])
        term = next(filter(None, (self._terms.get(word + term.spelling) for word in origins)), term)
        herb = self._as_user_names_it(term)
        is_charred = (herb.name + ending).endswith("炭")
        if (herb.parent and herb.name.startswith(how)) or (is_charred and how in ("炒", "焦", "煅", "炙")):
            how = ""
        name = how + herb.name + ending
        return herb if name == herb.name else self._listed(name) or Medicine(name, herb.parent or herb.name)

    def _openings(self, name: str) -> Iterator[tuple[str, str]]:
        """Each way to cut origins and preparations off the front of a name, from none on."""
        for end in range(min(len(name), 6)):
            if not end or (self._words_before(name[:end]) and name[:end] not in self._terms):
                yield name[:end], name[end:]

    def _words_before(self, opening: str) -> list[str]:
        words = _words_before().findall(opening)
        return words if sum(map(len, words)) == len(opening) else []

    def _ways_to_share(self, name: str) -> Iterator[list[str]]:
        if name in self._list.shared:
            yield self._list.shared[name]
        elif len(name) > 2 and not self._listed(name):
            yield [name[0] + name[2:], name[1:]]
            yield [name[:-1], name[:-2] + name[-1]]

    def _product(self, name: str) -> Medicine | None:
        """An ingredient with its salt and form, which stays as it is written."""
        for start, end in self.spans(name):
            if not (ingredient := self._listed(name[start:end])):
                continue
            parent = ingredient.parent or ingredient.name
            is_herb = parent in self._list.herbs  # 丹参片 is a product of its own
            opens_with_form = not name.isascii() and name.startswith(self._closing_forms)
            if not (
                is_herb or opens_with_form or self._product_words.sub("", f"{name[:start]} {name[end:]}")
            ):
                return Medicine(name, parent)
        return None


@cache
def built_in_formulary() -> Formulary:
    return Formulary(Vocabulary(medicine_list().terms))


def parent_medicine(name: str) -> str | None:
    """The herb that a preparation is made from (甘草 for 炙甘草), or the ingredient of a product or brand."""
    medicine = built_in_formulary().identify(name.casefold())
    return medicine.parent if medicine else None


@cache
def _words_before() -> re.Pattern[str]:
    return re.compile(_longest_of([*medicine_list().origins, *medicine_list().preparations]))


def _longest_of(words: Iterable[str]) -> str:
    ordered = sorted(words, key=len, reverse=True)
    return "|".join(rf"\b{word}\b" if word.isascii() else word for word in ordered)


def _is_inside_word(text: str, place: int) -> bool:
    around = text[max(place - 1, 0) : place + 1]
    return len(around) == 2 and around.isascii() and around.isalnum()
