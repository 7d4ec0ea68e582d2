"""Sentences that are worded before their reader is known, as an error's are."""

from collections.abc import Callable, Iterable
from functools import partial
from numbers import Real

from .language import gettext, ngettext, pgettext, speaking

_FULL_WIDTH_STOPS = ("。", "？", "！")


class Message(str):
    """English text that `translated` can word again. What stores or logs it sees the English."""

    word: Callable[[], str]
    parts: tuple[str, ...] = ()
    """The sentences that `paragraph` made it of."""


def lazily(word: Callable[[], str]) -> Message:
    """What `word` says in English, kept with the means to say it in another language."""
    with speaking("en"):
        message = Message(word())
    message.word = word
    return message


def lazy_gettext(message: str, /, **values: object) -> Message:
    """As `gettext`, for later. A value that is a message, or an error with one, is translated along."""
    return lazily(partial(_filled, partial(gettext, message), values))


def lazy_ngettext(singular: str, plural: str, number: int, /, **values: object) -> Message:
    return lazily(partial(_filled, partial(ngettext, singular, plural, number), values))


def paragraph(*sentences: str) -> Message:
    """Sentences one after another. Empty ones are skipped, and Chinese needs no space between them."""
    whole = lazily(partial(_joined, sentences))
    whole.parts = tuple(part for sentence in sentences for part in parts_of(sentence))
    return whole


def parts_of(text: str) -> tuple[str, ...]:
    """A paragraph's sentences, as they were given. Any other text is one part."""
    return text.parts if isinstance(text, Message) and text.parts else (text,)


def any_of(names: Iterable[str]) -> Message:
    """`'a' or 'b'`."""
    first, *others = (f"'{name}'" for name in names)
    choice = lazily(partial(str, first))
    for other in others:
        choice = lazy_gettext("{one} or {other}", one=choice, other=other)
    return choice


def clauses(*parts: str) -> Message:
    """`a; b`."""
    return lazily(partial(_as_clauses, parts))


def translated(text: object) -> str:
    """A message, or an error's, in the language that is spoken now. Anything else is as `str` gives it."""
    if isinstance(text, Exception) and len(text.args) == 1:
        text = text.args[0]
    text = text if isinstance(text, str) else str(text)
    return text.word() if isinstance(text, Message) else text


def _filled(word: Callable[..., str], values: dict[str, object]) -> str:
    return word(**{name: one if isinstance(one, Real) else translated(one) for name, one in values.items()})


def _as_clauses(parts: Iterable[str]) -> str:
    stopless = (translated(part).rstrip(".。") for part in parts)
    return pgettext("between clauses", "; ").join(stopless)


def _joined(sentences: Iterable[str]) -> str:
    texts = filter(None, (translated(sentence).strip() for sentence in sentences))
    return "".join(text if text.endswith(_FULL_WIDTH_STOPS) else f"{text} " for text in texts).rstrip()
