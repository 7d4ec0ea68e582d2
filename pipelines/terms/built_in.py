"""The built-in terms, which are model-labelled."""

from functools import cache
from pathlib import Path

from .medicine_list import medicine_list
from .vocabulary import Term, Vocabulary

LISTS = Path(__file__).with_name("lists")


@cache
def built_in_vocabulary() -> Vocabulary:
    terms: list[Term] = [*medicine_list().terms]
    return Vocabulary(terms)
