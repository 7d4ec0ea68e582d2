"""What a header or a table's name says, by the vocabulary in `words.yaml`."""

import re
import unicodedata
from functools import lru_cache
from pathlib import Path

import yaml

WORDS = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
# A long pattern is folded over lines that each start with `|`.
KINDS: dict[str, str] = {kind: pattern.replace(" |", "|") for kind, pattern in WORDS["kinds"].items()}
STATES: dict[str, list[list[str]]] = WORDS["states"]

_BETWEEN_WORDS = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d)|[_.\-#*:/]")
# Some databases run their words together, as in `drugname` and `reasoncode`.
_LAST_WORD = re.compile(
    r"(?<=[a-z]{3})(id|name|code|string|description|text|offset|date|time|status|result|cancell?ed"
    r"|type|path|dosage|unit|rate|amount|frequency|priority)\b"
)


@lru_cache(maxsize=4096)
def readings(name: str) -> tuple[str, str]:
    """A name's words as it has them, and with those that run together taken apart."""
    words = " ".join(_BETWEEN_WORDS.sub(" ", unicodedata.normalize("NFKC", name)).casefold().split())
    return words, _LAST_WORD.sub(r" \1", words)


def mentions(name: str, kind: str) -> bool:
    return _has(name, KINDS[kind])


def rank_as(role: str, name: str) -> int | None:
    """How good a name this is for the role, from 0 for the best; None if it is no name for it."""
    patterns = enumerate(WORDS["roles"][role])
    return next((rank for rank, pattern in patterns if _is(name, pattern)), None)


def relation_in(name: str) -> str | None:
    """The relation whose facts a column of this name holds."""
    for relation, pattern in WORDS["histories"].items():
        if _is(name, pattern):
            return str(relation)
    return None if mentions(name, "detail") else _first_mentioned(name, WORDS["relations"])


def is_plain(name: str) -> bool:
    """Whether a name says no more than its relation, unlike `father_diagnosis` or `禁忌药物`."""
    if any(_is(name, pattern) for pattern in WORDS["histories"].values()):
        return True
    # Patterns of relations may be stems.
    relations = "|".join(f"(?:{pattern})[a-z]*" for pattern in WORDS["relations"].values())
    rests = (re.sub(KINDS["harmless"], "", re.sub(relations, " ", words)) for words in readings(name))
    return any(not re.search(r"[^\W\d]", rest) for rest in rests)


def subject_of(title: str) -> str | None:
    """The relation that a table is named for."""
    results = "lab_result" if mentions(title, "results_table") else None
    return _first_mentioned(title, WORDS["subjects"] | WORDS["relations"]) or results


def stem(name: str) -> str:
    """What a column's name shares with its twin's: `admission` for `admission_dx_code` and `..._name`."""
    common = "|".join([r"icd ?(9|10|11)?( ?cm)?", KINDS["name"], KINDS["code"], r"\b(dx|diag\w*)\b|\s"])
    return re.sub(common, "", readings(name)[1])


def _first_mentioned(name: str, patterns: dict[str, str]) -> str | None:
    return next((key for key, pattern in patterns.items() if _has(name, pattern)), None)


def _has(name: str, pattern: str) -> bool:
    return any(re.search(pattern, words) for words in readings(name))


def _is(name: str, pattern: str) -> bool:
    return any(re.fullmatch(rf"(?:{pattern})( ?\(.*\))?", words) for words in readings(name))
