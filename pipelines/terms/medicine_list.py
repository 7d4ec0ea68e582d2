"""The built-in `lists/medicines.yaml`, as terms and as the words that combine with them."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import yaml

from .vocabulary import Term


class MedicineList(NamedTuple):
    """What the file says of each of these holds here."""

    terms: list[Term]
    herbs: frozenset[str]
    shared: dict[str, list[str]]
    kinds: dict[str, list[str]]
    origins: list[str]
    cuts: list[str]
    preparations: dict[str, str]
    """Each spelling's usual one."""
    endings: dict[str, str]
    salts: list[str]
    forms: list[str]
    class_of: dict[str, str]
    """Each ingredient's class."""
    class_words: dict[str, list[str]]


@cache
def medicine_list() -> MedicineList:
    text = (Path(__file__).with_name("lists") / "medicines.yaml").read_text(encoding="utf-8")
    lists = yaml.load(text, Loader=yaml.BaseLoader)
    herbs = _usual_spellings(lists["herbs"])
    terms = [Term(spelling, name, "medicine") for spelling, name in herbs.items()]
    for herb, prepared in lists["prepared"].items():
        spellings = _usual_spellings(prepared).items()
        terms += [Term(spelling, name, "medicine", parent=herb) for spelling, name in spellings]
    class_of = {}
    for drug_class, drugs in lists["drugs"].items():
        for ingredient, *others in _entries(drugs):
            class_of[ingredient] = drug_class
            terms.append(Term(ingredient, ingredient, "medicine"))
            terms += [Term(name, name, "medicine", parent=ingredient) for name in others]
    return MedicineList(
        terms,
        herbs=frozenset(herbs.values()),
        shared={name: members for name, *members in _entries(lists["shared"])},
        kinds={name: members for name, *members in _entries(lists["kinds"])},
        origins=_words(lists["origins"]),
        cuts=_words(lists["cuts"]),
        preparations=_usual_spellings(lists["preparations"]),
        endings=_usual_spellings(lists["endings"]),
        salts=_words(lists["salts"]),
        forms=_words(lists["forms"]),
        class_of=class_of,
        class_words={name: _words(words) for name, words in lists["classes"].items()},
    )


def _words(text: str) -> list[str]:
    return [word.replace("_", " ") for word in text.split()]


def _entries(text: str) -> Iterator[list[str]]:
    return map(_words, text.split(","))


def _usual_spellings(text: str) -> dict[str, str]:
    return {spelling: entry[0] for entry in _entries(text) for spelling in entry}
