"""Cutting a cell into pieces, without cutting inside brackets, numbers or abbreviations."""

import re
from collections.abc import Iterator

from .names import HAN, plain, tidy, without_markup

# Each pattern starts with its mark and only then looks behind, which lets the search skip from mark to mark
BRACKETED = r"[(\[【][^()\[\]【】\n]{0,200}[)\]】]"
COMMA = r",(?:(?<!\d,)|(?!\d))"
SPACE_IN_CHINESE = rf" (?:(?<={HAN} )|(?<=[)?↑↓+-] ))(?={HAN}|[12]型{HAN})"
_NO_ABBREVIATION = r"(?<!\b[A-Za-z]\.)(?<!\b(?:[DM]r|[Pp]t|vs|Ms|St)\.)(?<!\bMrs\.)(?<!\bapprox\.)"
_AFTER_A_LETTER = (
    r"(?i:(?<=hepatitis [a-e]\.)|(?<=vitamin [a-k]\.)|(?<=hep [a-e]\.)"
    r"|(?<=(?:grade|class|group|stage) [a-d]\.))(?= |$)"
)
FULL_STOP = rf"。|;|!|\||\n|\.(?:{_NO_ABBREVIATION}(?= |$|[A-Z][a-z])|{_AFTER_A_LETTER}|(?<={HAN}\.)(?!\d))"

_BRACKETS = re.compile(BRACKETED)
_CIRCLED_NUMBER = re.compile("[①-⒛]")
_BLANKS = re.compile("  +")
_BULLET = re.compile(r"\n ?[-*•·] ")
_ITEM_NUMBER = r"(?:\(\d{1,2}\)|\d{1,2}(?:[.、)](?!\d)|[.、](?=[12]型)))"
_IS_NUMBERED = re.compile(rf"[:\n。] ?(?=\(?1\D){_ITEM_NUMBER}")
_NUMBERING = re.compile(
    rf"({BRACKETED}(?<!\(\d\)))|(?<![\w.:/-](?<!{HAN})){_ITEM_NUMBER}|(?<=:)1[.、)](?!\d)"
)


class Splitter:
    def __init__(self, separator: str) -> None:
        self._separator = re.compile(separator)
        self._outside_brackets = re.compile(f"{BRACKETED}|(?P<separator>{separator})")

    def __call__(self, text: str) -> list[str]:
        if any(map(self._separator.search, _BRACKETS.findall(text))):
            return [piece for _, piece in self.with_separators(text)]
        return list(filter(None, map(str.strip, self._separator.split(text))))

    def with_separators(self, text: str) -> Iterator[tuple[str, str]]:
        """Each piece that is not empty, after the separator that came before it."""
        start, separator = 0, ""
        for match in self._outside_brackets.finditer(text):
            if match["separator"] is not None:
                if piece := text[start : match.start()].strip():
                    yield separator, piece
                start, separator = match.end(), match["separator"]
        if piece := text[start:].strip():
            yield separator, piece


def prose(text: str) -> str:
    """A cell ready for cutting: ordinary width, single spaces, and `;` in place of a list's numbering."""
    text = without_markup(text)
    # A full-width comma is never a decimal comma, and the space keeps it from becoming one
    text = _CIRCLED_NUMBER.sub(";", text).replace("，", ", ").replace("\r", "\n").replace("\t", " ")
    text = _BULLET.sub("\n", "\n" + _BLANKS.sub(" ", plain(text)))
    if _IS_NUMBERED.search(text):
        return _NUMBERING.sub(lambda match: match[1] or ";", text)
    return text


_list_items = Splitter(r"[,;、|\r\n]")
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
# As Python, JSON, PostgreSQL and R write a list. In round brackets, only quotes tell one from a remark.
_WRITTEN_LIST = re.compile(rf"""(?:[\[{{]|c?\((?=['"]))((?:{_QUOTED}|[^\[\]{{}}'"]|(?<=\w)')*+)""")
_WRITTEN_ITEM = re.compile(rf"""\s*({_QUOTED})|((?:\([^()]*\)|[^,])+)""")
_NO_ITEM = ("None", "nan", "NaN", "null", "NULL", "NA", "<NA>")
_ESCAPE = re.compile(r"(?:\\u[\da-fA-F]{4})+|\\(.)")
_CODE = r"(?:[A-Z]\d\d|\d{3})[\dA-Zx.]*[+*†]?"
_CODES_BETWEEN_SPACES = re.compile(rf"{_CODE}(?: {_CODE})+")


def split_list(text: str, separator: str | None = None) -> list[str]:
    """The names in a plain list. No cue word is read, so codes stay as they are."""
    text = plain(text).strip()
    inside = _inside_brackets(text)
    pieces = _cut(text, separator) if inside is None else _written_items(inside, separator)
    return [name for piece in pieces if (name := tidy(piece))]


def is_written_list(text: str) -> bool:
    """Whether a cell is a list as a program writes one: `['a', 'b']`, `{a,b}` or `c("a", "b")`."""
    return _inside_brackets(text) is not None


def _inside_brackets(text: str) -> str | None:
    closing = {"[": "]", "{": "}"}.get(text[:1], ")")
    written = _WRITTEN_LIST.fullmatch(text[:-1]) if text.endswith(closing) else None
    return written[1] if written else None


def _written_items(inside: str, separator: str | None) -> Iterator[str]:
    for quoted, bare in _WRITTEN_ITEM.findall(inside):
        if quoted:
            yield _ESCAPE.sub(_unescaped, quoted[1:-1])
        elif bare.strip() not in _NO_ITEM:
            yield from _cut(bare, separator)


def _unescaped(escape: re.Match[str]) -> str:
    if letter := escape[1]:
        return " " if letter in "nrt" else letter
    return bytes.fromhex(escape[0].replace("\\u", "")).decode("utf-16-be", errors="replace")


def _cut(text: str, separator: str | None) -> list[str]:
    if separator:
        return text.split(plain(separator))
    items = map(tidy, _list_items(text))
    return [
        name for item in items for name in (item.split() if _CODES_BETWEEN_SPACES.fullmatch(item) else [item])
    ]
