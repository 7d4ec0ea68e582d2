"""Endoscopy and pathology as item plus descriptor: 轻度萎缩 is `萎缩: 轻度`."""

import re
from functools import lru_cache

from ...schemas.cues import Cues
from .finding import Finding, described
from .lexicon import REMEMBERED, any_of, compiled, made_of
from .names import tidy
from .notes import NoteReader

_SCORE = r"\+{1,4}|[1-4]\+|±|(?<![a-z])(?:[1-4]|i{1,3}|iv|[a-d])[级度期]|\bgrade (?:[1-4]|i{1,3}|iv|[a-d])\b"
_LINK = compiled(r"可见|(?<![透未])见|呈|\b(?:is|are|was|were|appears?|shows?|seen|noted)\b|[:()]")


class ExaminationReader:
    def __init__(self, cues: Cues) -> None:
        self._notes = NoteReader(cues, "examination")
        self._sites = compiled(any_of(cues.sites))
        self._grade = compiled(f"{any_of(cues.grades)}|{_SCORE}")
        self._descriptor = compiled(f"(?:稍|略|欠|不|尚|slightly )?{any_of(cues.descriptors)}")
        self._read_clause = lru_cache(REMEMBERED)(self._clause)

    def read(self, text: str) -> list[Finding]:
        findings: list[Finding] = []
        for sentence in self._notes.sentences(text):
            subject = ""
            for finding in sentence:
                if finding.status == "present":
                    subject, found = self._read_clause(finding.name, subject)
                    findings += found
                else:
                    findings.append(finding._replace(name=_bare(finding.name) or finding.name))
        return findings

    def _clause(self, text: str, subject: str) -> tuple[str, list[Finding]]:
        """The item that a following lone descriptor is about (黏膜 in 黏膜充血、水肿), and the findings."""
        grades = self._grade.findall(text)
        if grades and (item := _bare(self._grade.sub(" ", text))) and not made_of(self._sites, item):
            return "", [described(item, grade) for grade in grades]
        descriptors = self._descriptor.findall(text)
        item = _bare(self._descriptor.sub(" ", text))
        if descriptors and (text.isascii() or _ends_in(self._descriptor, text)) and (item or subject):
            return item or subject, [described(item or subject, descriptor) for descriptor in descriptors]
        item, _, descriptor = (side.strip() for side in text.partition(":"))
        if item and descriptor:
            return item, [described(item, descriptor)]
        return "", [Finding(text)]


def _bare(item: str) -> str:
    return tidy(_LINK.sub(" ", item))


def _ends_in(words: re.Pattern[str], text: str) -> bool:
    """Whether one of the words closes the text; 糜烂 in 糜烂性胃炎 is part of a name."""
    first = words.search(text)
    return first is not None and made_of(words, text[first.start() :])
