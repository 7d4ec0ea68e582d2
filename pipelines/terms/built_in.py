"""The built-in terms, which are model-labelled."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import yaml

from .medicine_list import medicine_list
from .vocabulary import Term, Vocabulary

LISTS = Path(__file__).with_name("lists")
_FINDINGS = ("findings.zh.txt", "findings.en.txt")
_WORDS = ("anatomy.yaml", "shapes.yaml", "statuses.yaml")
_TAKES_A_SITE = "@"


@cache
def built_in_vocabulary() -> Vocabulary:
    findings = [
        Term(spelling, name, "finding")
        for line in _lines()
        for spelling, name in spellings(line.removeprefix(_TAKES_A_SITE))
    ]
    return Vocabulary([*findings, *medicine_list().terms])


@cache
def placed_findings() -> frozenset[str]:
    """The findings that take the site before them into their name: 压痛, but not 恶心."""
    marked = (line[1:] for line in _lines() if line.startswith(_TAKES_A_SITE))
    return frozenset(name for line in marked for _, name in spellings(line))


@cache
def word_lists() -> dict[str, str]:
    """The words around terms, by the part that they play."""
    texts = ((LISTS / name).read_text(encoding="utf-8") for name in _WORDS)
    return {role: words for text in texts for role, words in yaml.load(text, yaml.CBaseLoader).items()}


def spellings(listed: str) -> Iterator[tuple[str, str]]:
    """Each spelling in `发热=发烧, 咳嗽`, folded, with the name that it stands for."""
    for entry in listed.split(","):
        variants = entry.strip().split("=")
        yield from ((variant.casefold(), variants[0]) for variant in variants if variant)


@cache
def _lines() -> list[str]:
    texts = ((LISTS / name).read_text(encoding="utf-8") for name in _FINDINGS)
    return [line for text in texts for line in text.splitlines() if not line.startswith("#")]
