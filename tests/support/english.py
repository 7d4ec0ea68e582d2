"""Finding English that was never marked for translation, in what is meant to be Chinese."""

import re
from html.parser import HTMLParser

from cgtkg.schemas.study.models import CATALOGUE

_NAMES = (*CATALOGUE, "cgtkg", "CG-TKG-all", "CG-TKG-given", "CG-TKG", "Hits", "LaTeX", "Excel", "Dagster")
_NAMES += ("Holm", "Jaccard", "TITer")
_NAMES += ("DaeMon", "TiRGN", "RE-Net", "DistMult", "TransE", "Transformer", "StageNet", "HiTANet", "CENET")
# Commands, options, quoted keys, file names and snake_case are what users type.
_TYPED = re.compile(r"`[^`]*`|'[\w.-]+(: [^']+)?'|--[a-z-]+|[\w/.-]*(?<![A-Z])[._/][a-z][\w/.-]*", re.ASCII)
_WORD = re.compile(r"[A-Za-z][a-z]+")
_NOT_PROSE = ("style", "script", "code", "pre")
_SHOWN_ATTRIBUTES = ("alt", "title", "aria-label", "data-label")


class _Texts(HTMLParser):
    def __init__(self):
        super().__init__()
        self.texts, self.within = [], 0

    def handle_starttag(self, tag, attrs):
        self.within += tag in _NOT_PROSE
        self.texts += [value for name, value in attrs if name in _SHOWN_ATTRIBUTES and value]

    def handle_endtag(self, tag):
        self.within -= tag in _NOT_PROSE

    def handle_data(self, data):
        if not self.within:
            self.texts.append(data)


def english_in(texts, names=()):
    """The texts that hold an English word. `names` may stand: the study's, and those in its data."""
    allowed = "|".join(map(re.escape, sorted({*_NAMES, *names}, key=len, reverse=True)))
    name = re.compile(rf"(?<![A-Za-z])({allowed})(?![A-Za-z])")
    return sorted(
        {" ".join(text.split()) for text in texts if _WORD.search(name.sub(" ", _TYPED.sub(" ", text)))}
    )


def english_on_page(page, names=()):
    """As `english_in`, for a page's HTML: its text, its figures' labels and what a screen reader says."""
    parser = _Texts()
    parser.feed(page)
    return english_in(parser.texts, names)
