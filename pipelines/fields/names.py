"""One spelling for names that differ only in case, width or spacing."""

import html
import re
import unicodedata

HAN = "[\u3400-\u9fff]"

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\u00ad\u200b-\u200f\u2060\ufeff]")
_SPACE_BESIDE_HAN = re.compile(f" (?:(?<={HAN} )|(?<!: )(?={HAN}))")
_TAG = re.compile(
    r"</?(?:(br|p|div|li|tr|td)|b|i|u|em|strong|span|font|sub|sup|ul|ol)(?: [a-z-]+=[^<>]{0,300})? ?/?>", re.I
)
_CHARACTER_REFERENCE = re.compile(r"&#?\w{2,8};")


def without_markup(text: str) -> str:
    """The text without a rich-text editor's formatting. Any other tag stays text."""
    if "<" not in text and "&" not in text:
        return text
    text = _TAG.sub(lambda tag: "\n" if tag[1] else "", text)
    return _CHARACTER_REFERENCE.sub(lambda reference: html.unescape(reference[0]), text)


def plain(text: str) -> str:
    """Full-width letters, digits and punctuation as their ordinary forms."""
    # Without these few marks most Chinese passes NFKC's quick check, and is spared the slow conversion
    text = text.replace("，", ",").replace("；", ";").replace("：", ":").replace("（", "(").replace("）", ")")
    text = unicodedata.normalize("NFKC", text)
    return text if text.isprintable() else _INVISIBLE.sub("", text)


def tidy(text: str) -> str:
    """A name as it is shown: ordinary width, single spaces, and none inside Chinese."""
    if text.isascii() and text.isprintable():
        return " ".join(text.split())
    text = " ".join(plain(text).split())
    return _SPACE_BESIDE_HAN.sub("", text) if " " in text else text


def fold(text: str) -> str:
    """A name's identity: two names are one entity when this is the same for both."""
    return tidy(text).casefold()
