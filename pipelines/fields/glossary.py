"""A phrase as words: terms, the parts that findings are built from, cues, and what no list holds."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick

from ...schemas.cues import Cues
from ..terms.built_in import placed_findings, spellings, word_lists
from ..terms.vocabulary import Term, Vocabulary
from .lexicon import lexicon
from .names import HAN, fold
from .words import Roles, Word

_SHARED_CUES = """absent_before absent_after resolved suspected_before suspected_after relatives
    family_history course course_before headings lead_ins affirmations
    contrasts adverbs grades""".split()  # noqa: SIM905
_OWN_CUES = ("past_before", "past_after", "hypothetical_before", "hypothetical_after", "care")
_OVERRULING = {"absent_before", "past_before", "hypothetical_before", "not_cues", "with", "copulas"}
"""A word in one of these lists has lost its meanings in cues.yaml."""
_NO_WORD_LISTS = ("companions", "surnames", "telling_endings")
_ROLE_OF_CUE = {"descriptors": "states", "not_negations": "unknown", "lacks": "unknown"}

_COUNT = r"(?:\d{1,4}(?:[-~.]\d{1,2})?|[一二两三四五六七八九十半数多几]{1,3})"
_ENGLISH_COUNT = r"(?:\d{1,3}|\b(?:an?|one|two|three|four|five|six|several|few))"
_QUANTITY = re.compile(
    rf"(?P<changes>(?:每日|每天|一日|日)[行解]?{_COUNT}[余多]?[次行]|{_COUNT}[日天][一1][次行解更]|{_COUNT}次/[日天d])"
    rf"|(?P<span>近?{_COUNT}[余多+]?个?[余多半+]?(?:小时|分钟|天|日|周|星期|月|年|载)[余多半]?(?:以?来|前|后|左右)?"
    rf"|\b(?:for|x|in|over) ?(?:the (?:past|last) |about )?{_ENGLISH_COUNT} ?"
    r"(?:hour|day|week|month|year)s?\b)"
    r"|(?P<past_after>\bin (?:19|20)\d\d\b)"
    r"|(?P<not_cues>与[^,、与]{1,10}?无(?:明显|明确)?(?:相关性?|关系?))"
    r"|(?P<score>(?<![a-z\d])[1-4]\+|\+{1,4}|±|(?<![a-z\d])(?:[1-4]|i{1,3}|iv|[a-d])[级度期]"
    r"|\bgrade (?:[1-4]|i{1,3}|iv|[a-d])\b)"
    rf"|(?P<absent_after>(?:(?<={HAN})|(?<=[ :]))-$)"
)
_MAY_HOLD_A_QUANTITY = re.compile(r"[\d+±天日周期月年载时钟级度与-]|hour|day|week|month|year|grade")
_LEFT_OVER = re.compile(
    rf"(?P<unknown>{HAN}+|[^\W\d_\u3400-\u9fff]+(?:'[a-z]{{1,2}})?)|(?P<number>\d[\d.]*)|(?P<mark>\S)"
)
_HYPHEN = re.compile("(?<=[a-z])-(?=[a-z])")
_LATIN = frozenset("abcdefghijklmnopqrstuvwxyzàáâäçèéêëíîïñóôöúûüß")
_ALONE: dict[str | None, Roles] = {
    role: frozenset([role]) for role in ("unknown", "number", "mark", *_QUANTITY.groupindex)
}


class _Entry(NamedTuple):
    name: str
    roles: Roles
    weight: int
    opens_in_latin: bool = False
    ends_in_latin: bool = False


class Glossary:
    """Every word that the reader knows, and the likeliest way to cut a phrase into them."""

    def __init__(self, own: Cues, vocabulary: Vocabulary) -> None:
        self._rejected = frozenset(map(_key, vocabulary.rejected))
        # A rejected term is still cut out whole, so that no part of it is taken for a finding
        listed = Vocabulary(vocabulary.terms).of_kind("finding")
        self._terms = {_key(spelling): term for spelling, term in listed.items() if spelling}
        roles, names = _words(own)
        for spelling, term in self._terms.items():
            its = (
                {"term", "user"}
                if term.origin == "user"
                else roles[spelling] - {"not_cues", "unknown"} | {"term"}
            )
            if term.origin == "built_in" and term.name in placed_findings():
                its.add("placed")
            roles[spelling], names[spelling] = its, term.name
        for other, spelling, name in _other_numbers(self._terms):
            if other not in roles:
                roles[other], names[other] = roles[spelling], name
        roles |= {spelling: {"rejected"} for spelling in self._rejected - roles.keys() if spelling}
        self._entries = [_entry(word, names.get(word, word), its) for word, its in roles.items()]
        self._grades = {word for word, its in roles.items() if "grades" in its}
        self._matcher = AhoCorasick(list(roles))

    def term(self, name: str) -> Term | None:
        """The term that is spelled so. A user's term for a built-in name holds for all its variants."""
        term = self._terms.get(_key(name))
        renamed = term and term.origin == "built_in" and self._terms.get(_key(term.name))
        return renamed if renamed and renamed.origin == "user" else term

    def own_terms(self, opening: tuple[str, ...]) -> list[str]:
        """The user's terms that open with one of these."""
        return [
            word for word, term in self._terms.items() if term.origin == "user" and word.startswith(opening)
        ]

    def is_rejected(self, name: str) -> bool:
        return bool(self._rejected) and _key(name) in self._rejected

    def is_grade(self, text: str) -> bool:
        return _key(text) in self._grades

    def words(self, phrase: str) -> list[Word]:
        text = _key(phrase)
        words: list[Word] = []
        place = 0
        for start, end, entry in self._best_cover(text):
            if text[place:start].strip():
                words += _left_over(text, place, start)
            words.append(Word(start, end, text[start:end], entry.name or text[start:end], entry.roles))
            place = end
        return words + _left_over(text, place, len(text)) if place < len(text) else words

    def _best_cover(self, text: str) -> list[tuple[int, int, _Entry]]:
        """The matches that cover most with the fewest words: 无 + 尿频, and not 无尿 and a remainder."""
        best = [0] * (len(text) + 1)
        last: dict[int, tuple[int, int, _Entry]] = {}
        reached = 0
        for end, start, entry in self._matches(text):
            while reached < end:
                reached += 1
                best[reached] = best[reached - 1]
            score = best[start] + entry.weight
            if score > best[end] or (score == best[end] and end not in last):
                best[end], last[end] = score, (start, end, entry)
        cover = []
        while reached:
            if match := last.get(reached):
                cover.append(match)
            reached = match[0] if match else reached - 1
        return cover[::-1]

    def _matches(self, text: str) -> list[tuple[int, int, _Entry]]:
        """Every word in the text, by its end and then longest first. English words match whole."""
        matches = []
        for index, start, end in self._matcher.find_matches_as_indexes(text, overlapping=True):
            entry = self._entries[index]
            if not (
                (entry.ends_in_latin and text[end : end + 1] in _LATIN)
                or (entry.opens_in_latin and start and text[start - 1] in _LATIN)
            ):
                matches.append((end, start, entry))
        if _MAY_HOLD_A_QUANTITY.search(text):
            matches += [
                (found.end(), found.start(), _Entry("", _ALONE[found.lastgroup], 4 * len(found[0]) - 2))
                for found in _QUANTITY.finditer(text)
            ]
        return sorted(matches, key=lambda match: match[:2])


def _key(text: str) -> str:
    """The text as it is searched, letter for letter: in lower case, and with spaces for hyphens."""
    lower = text.lower().replace("’", "'")
    if len(lower) != len(text):
        lower = "".join(letter.lower()[0] for letter in text)
    return _HYPHEN.sub(" ", lower) if "-" in lower else lower


def _words(own: Cues) -> tuple[dict[str, set[str]], dict[str, str]]:
    """The roles of each word that is no term, and the names of those that are variants."""
    roles: dict[str, set[str]] = defaultdict(set)
    names = {}
    for role, listed in word_lists().items():
        if role not in _NO_WORD_LISTS and not role.endswith("_characters"):
            for spelling, name in spellings(listed):
                roles[_key(spelling)].add(role)
                if spelling != name:
                    names[_key(spelling)] = name
    overruled = {word for word, its in roles.items() if its & _OVERRULING}
    shared = lexicon(Cues())
    for role in (*_SHARED_CUES, "not_negations", "lacks"):
        for word in {*map(_key, getattr(shared, role))} - overruled:
            if role in _SHARED_CUES or word not in roles:
                roles[word].add(_ROLE_OF_CUE.get(role, role))
    for role in (*_SHARED_CUES, *_ROLE_OF_CUE, "sites", "functions", *_OWN_CUES):
        for word in map(_key, map(fold, getattr(own, role))):
            roles[word] = {_ROLE_OF_CUE.get(role, role)}
    return roles, names


def _other_numbers(terms: dict[str, Term]) -> Iterator[tuple[str, str, str]]:
    """The other number of each built-in English term, which keeps its own name: murmurs, wheeze."""
    for spelling, term in terms.items():
        if term.origin == "built_in" and spelling.isascii() and len(spelling) > 2 and not term.name.isupper():
            other = _other_number(spelling)
            yield other, spelling, other if spelling == _key(term.name) else term.name


def _other_number(noun: str) -> str:
    if noun.endswith("ies"):
        return noun[:-3] + "y"
    if noun.endswith(("ss", "sh", "ch")) and not noun.endswith("stomach"):
        return noun + "es"
    if noun.endswith("is"):
        return noun[:-2] + "es"
    if noun.endswith("s"):
        return noun[:-1]
    return noun[:-1] + "ies" if re.search("[^aeou]y$", noun) else noun + "s"


def _entry(word: str, name: str, roles: set[str]) -> _Entry:
    weight = 4 * len(word) - 2 + ("term" in roles) + ("user" in roles)
    return _Entry(name, frozenset(roles), weight, word[0] in _LATIN, word[-1] in _LATIN)


def _left_over(text: str, start: int, end: int) -> list[Word]:
    return [
        Word(found.start(), found.end(), found[0], found[0], _ALONE[found.lastgroup])
        for found in _LEFT_OVER.finditer(text, start, end)
    ]
