"""The built-in cue words and a study's own, as pieces of regular expressions."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import yaml

from ...schemas.cues import Cues
from .names import fold

REMEMBERED = 2**17
"""How many distinct clauses each rule keeps its answer for."""

_LATIN = "[a-zà-öø-ɏ]"


def lexicon(own: Cues) -> Cues:
    return own.model_copy(
        update={name: [*words, *map(fold, getattr(own, name))] for name, words in _built_in().items()}
    )


@cache
def _built_in() -> dict[str, list[str]]:
    text = "".join(path.read_text(encoding="utf-8") for path in Path(__file__).parent.rglob("cues.yaml"))
    lists = yaml.load(text, Loader=yaml.CBaseLoader)
    return {
        name: [fold(word) for word in lists[name].split(",")] for name in Cues.model_fields if name in lists
    }


def any_of(*lists: Iterable[str]) -> str:
    """A pattern for the longest of these words. English ones match whole; Chinese has no word boundary."""
    words = sorted({word for words in lists for word in words if word}, key=lambda word: (-len(word), word))
    english = "|".join(re.escape(word) for word in words if _is_latin(word[0]))
    others = "|".join(_escaped(word) for word in words if not _is_latin(word[0]))
    # One look at the first letter spares Chinese text the whole list. One test of the end for all, since
    # each test is slow to compile.
    choices = [english and f"(?=[a-z])(?<!{_LATIN})(?:{english})(?!(?<={_LATIN}){_LATIN})", others]
    return f"(?:{'|'.join(filter(None, choices)) or '(?!)'})"


def _escaped(word: str) -> str:
    return re.escape(word) + (f"(?!{_LATIN})" if _is_latin(word[-1]) else "")


def _is_latin(letter: str) -> bool:
    return "a" <= letter <= "z"


def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


def made_of(words: re.Pattern[str], text: str) -> bool:
    """Whether the text has these words and nothing else."""
    return bool(text) and not words.sub("", text).strip(" -:()")
