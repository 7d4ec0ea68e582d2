"""Cutting a cell into pieces, without cutting inside brackets, numbers or abbreviations."""

import re
from collections.abc import Iterator

from .names import HAN, plain, tidy

BRACKETED = r"[(\[【][^()\[\]【】\n]{0,200}[)\]】]"
COMMA = r"(?<!\d),|,(?!\d)"
SPACE_IN_CHINESE = rf"(?:(?<={HAN})|(?<=[)?↑↓])) (?={HAN})"
FULL_STOP = (
    r"[。;!|\n]|(?<!\b[a-z])(?<!\b(?:dr|pt|vs|mr|ms|st))(?<!\bapprox)\.(?= |$)" rf"|(?<={HAN})\.(?!\d)"
)

_CIRCLED_NUMBER = re.compile("[①-⒛]")
_BLANKS = re.compile(r"[^\S\n]+")
_NUMBERING = re.compile(
    r"(?:^|(?<=[\s,;:。]))(?:\(\d{1,2}\)|\d{1,2}\.(?=[12]型))"
    r"|(?:^|(?<=[\n,;:。])|(?<=[\n,;:。] ))(?:\d{1,2}[.、)](?!\d)|[-*•·] )"
    rf"|(?:(?<={HAN})|(?<=[)?])) ?[2-9]\.(?=[12]型|{HAN})|(?<={HAN} )[2-9][、)](?!\d)"
)
_FIRST_NUMBER = re.compile(r"\s*1[.)] ")
_LATER_NUMBER = re.compile(r" [2-9][.)] ")


class Splitter:
    def __init__(self, separator: str) -> None:
        self._pattern = re.compile(f"{BRACKETED}|(?P<separator>{separator})", re.IGNORECASE)

    def __call__(self, text: str) -> list[str]:
        return [piece for _, piece in self.with_separators(text)]

    def with_separators(self, text: str) -> Iterator[tuple[str, str]]:
        """Each piece that is not empty, after the separator that came before it."""
        start, separator = 0, ""
        for match in self._pattern.finditer(text):
            if match["separator"] is not None:
                if piece := text[start : match.start()].strip():
                    yield separator, piece
                start, separator = match.end(), match["separator"]
        if piece := text[start:].strip():
            yield separator, piece


def prose(text: str) -> str:
    """A cell ready for cutting: ordinary width, single spaces, and `;` in place of a list's numbering."""
    text = _BLANKS.sub(" ", plain(_CIRCLED_NUMBER.sub(";", text)).replace("\r", "\n")).strip()
    if _FIRST_NUMBER.match(text):
        text = _LATER_NUMBER.sub(";", text)
    return _NUMBERING.sub(";", text)


_list_items = Splitter(r"[,;、|\r\n]")


def split_list(text: str, separator: str | None = None) -> list[str]:
    """The names in a plain list. No cue word is read, so codes stay as they are."""
    pieces = plain(text).split(plain(separator)) if separator else _list_items(plain(text))
    return [name for piece in pieces if (name := tidy(piece))]
