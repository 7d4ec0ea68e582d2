"""The reader's language, and sentences in it. Stored data holds codes, and is the same in every language."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from gettext import GNUTranslations, NullTranslations
from pathlib import Path
from typing import Literal

Language = Literal["en", "zh"]

CATALOGUES = Path(__file__).with_name("translations")
_language: ContextVar[Language] = ContextVar("language", default="en")


@contextmanager
def speaking(language: Language) -> Iterator[None]:
    token = _language.set(language)
    try:
        yield
    finally:
        _language.reset(token)


def current_language() -> Language:
    return _language.get()


def gettext(message: str, /, **values: object) -> str:
    """The message in the reader's language, with its `{names}` filled in."""
    text = translations().gettext(message)
    return text.format(**values) if values else text


def pgettext(context: str, message: str, /) -> str:
    """A word that has several meanings, in the one that `context` names."""
    return translations().pgettext(context, message)


def ngettext(singular: str, plural: str, number: int, /, **values: object) -> str:
    """The message that fits the number, which it may show as `{number:,}`."""
    return translations().ngettext(singular, plural, number).format(number=number, **values)


def gettext_noop(message: str, /) -> str:
    """Mark a constant for translation. `gettext` translates it where it is shown."""
    return message


def pgettext_noop(context: str, message: str, /) -> str:
    """As `gettext_noop`, for `pgettext`."""
    return message


def translations() -> NullTranslations:
    return _load(current_language())


@cache
def _load(language: Language) -> NullTranslations:
    """The language's catalogues as one. They are compiled here, so that no binary copy can fall behind."""
    merged = NullTranslations()
    for path in sorted((CATALOGUES / language).glob("*.po")):
        from babel.messages.mofile import write_mo
        from babel.messages.pofile import read_po

        compiled = io.BytesIO()
        with path.open("rb") as file:
            write_mo(compiled, read_po(file))
        compiled.seek(0)
        merged.add_fallback(GNUTranslations(compiled))
    return merged
