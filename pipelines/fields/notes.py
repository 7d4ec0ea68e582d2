"""A note as findings: how it is cut into clauses, and how far a cue reaches over a list of them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from ...schemas.cues import Cues
from .clauses import Clause, ClauseReader, closes_list, without_and_so_on
from .finding import Finding, Status
from .lexicon import REMEMBERED, any_of, compiled, made_of
from .names import HAN, tidy
from .splitting import COMMA, FULL_STOP, SPACE_IN_CHINESE, Splitter, prose
from .tongue import TongueAndPulse

Kind = Literal["note", "diagnoses", "examination"]
Joint = Literal["comma", "list", "conjunction", "contrast"]

_sentences = Splitter(FULL_STOP)
_phrases = Splitter(f"{COMMA}|{SPACE_IN_CHINESE}|(?<=[^ ,]\\?)(?![?)、])|(?<=[+-]\\))(?={HAN})")
_members = Splitter(
    r"(?<=..)(?:以及|或者|(?<![触扪闻累波涉痛引连未])及|或|(?<![不失调温柔缓饱])和|与)(?=..)"
    rf"| (?:and|or|nor) |(?:(?<=[a-z]{{3}})|(?<={HAN}{{2}}))/(?=[a-z]{{3}}|{HAN}{{2}})"
)
_CONJUNCTION = r"(?<![^ ])(?:and/or|and|(?<!with )or|&) "
_PREPOSITION = compiled(r"(?:at|after|before|on|in|during|when|while) ")
_QUALIFIER = compiled(
    r"(?:unspecified|nos|type \w+|stage \w+|grade \w+|with(?:out)? .*|not (?:otherwise|elsewhere) .*"
    r"|acute|chronic|mild|moderate|severe|uncomplicated|left|right|bilateral|[轻中重]度|[高中低]危|极高危)"
)


class _Listed(NamedTuple):
    joint: Joint
    """What stands between this clause and the one before."""
    clause: Clause


class NoteReader:
    def __init__(self, cues: Cues, kind: Kind) -> None:
        self._kind = kind
        self._clauses = ClauseReader(cues, whole_names=kind == "diagnoses", keep_results=kind != "note")
        self._tongue_and_pulse = TongueAndPulse(cues) if kind == "note" else None
        self._contrast = compiled(any_of(cues.contrasts))
        self._bare_cue = compiled(any_of(cues.suspected_after, cues.resolved, cues.absent_after))
        self._family_heading = compiled(f"{any_of(cues.family_history)} ?(?::|of )")
        joints = "、" if kind == "diagnoses" else f"、|{_CONJUNCTION}|(?<=..)(?<![不未无并])(?=伴(?!侣))"
        joints += "| with (?!no )" if kind == "examination" else ""
        self._pieces = Splitter(f"{joints}|{self._contrast.pattern}")
        self._read_phrase = lru_cache(REMEMBERED)(self._phrase)
        self._read_sentence = lru_cache(REMEMBERED)(self._sentence)
        self._findings = lru_cache(REMEMBERED)(self._named)

    def read(self, text: str) -> list[Finding]:
        return [finding for sentence in self.sentences(text) for finding in sentence]

    def sentences(self, text: str) -> Iterator[list[Finding]]:
        return map(self._read_sentence, _sentences(prose(text)))

    def _sentence(self, sentence: str) -> list[Finding]:
        listed = [one for phrase in self._rejoined(_phrases(sentence)) for one in self._read_phrase(phrase)]
        statuses = _statuses(listed)
        if self._family_heading.match(sentence):
            statuses = [
                "family" if one.joint != "contrast" else own
                for one, own in zip(listed, statuses, strict=True)
            ]
        findings: list[Finding] = []
        part = None
        for (_, clause), status in zip(listed, statuses, strict=True):
            if part and not clause.part and self._tongue_and_pulse:
                if part := self._tongue_and_pulse.continues(part, clause.name):
                    findings.append(Finding(clause.name, part=part))
                    continue
            part = clause.part
            findings += self._findings(clause, status)
        return findings

    def _rejoined(self, phrases: list[str]) -> list[str]:
        """A cue or qualifier set off by a comma belongs to the name before it: `胃癌,待排`."""
        groups: list[list[str]] = []
        for phrase in phrases:
            if groups and len(phrase) < 20 and self._bare_cue.fullmatch(phrase):
                groups[-1].append(f" {phrase}")
            elif groups and self._kind == "diagnoses" and _QUALIFIER.fullmatch(phrase):
                groups[-1].append(f", {phrase}")
            else:
                groups.append([phrase])
        return ["".join(group) for group in groups]

    def _phrase(self, phrase: str) -> list[_Listed]:
        """The clauses between two commas."""
        listed: list[_Listed] = []
        stretches = self._tongue_and_pulse.split(phrase) if self._tongue_and_pulse else [(phrase, None)]
        for stretch, part in stretches:
            if part:
                names = stretch.split("、")
                listed += [_Listed("comma", Clause(tidy(name), "present", part=part)) for name in names[:1]]
                stretch = "、".join(names[1:])
            for separator, piece in self._cut(stretch):
                listed += [_Listed(self._joint(separator), clause) for clause in self._clauses.read(piece)]
        return listed

    def _cut(self, stretch: str) -> list[tuple[str, str]]:
        """Cut at each joint, but not inside `pain in arms and legs` or 头、颈部疼痛."""
        pieces: list[tuple[str, str]] = []
        for separator, piece in self._pieces.with_separators(stretch):
            if pieces and self._belong_together(pieces[-1][1], separator, piece):
                glue = separator if separator == "、" else f" {separator.strip()} "
                pieces[-1] = (pieces[-1][0], pieces[-1][1] + glue + piece)
            else:
                pieces.append((separator, piece))
        return pieces

    def _belong_together(self, left: str, separator: str, right: str) -> bool:
        if not separator or len(left) > 100 or self._joint(separator) == "contrast":
            return False
        sites = self._clauses.sites
        return made_of(sites, left) or made_of(sites, right) or bool(_PREPOSITION.match(right))

    def _joint(self, separator: str) -> Joint:
        if separator == "、":
            return "list"
        return "comma" if not separator else "contrast" if self._contrast.match(separator) else "conjunction"

    def _named(self, clause: Clause, status: Status) -> list[Finding]:
        if clause.part:
            return [Finding(clause.name, part=clause.part)]
        if status == "present":
            return [Finding(without_and_so_on(clause.name))]
        if status == "suspected" or (
            clause.status == "family" and self._clauses.family_history.search(clause.name)
        ):
            return [Finding(clause.name, status)]
        names = _members(clause.name)
        if any(made_of(self._clauses.sites, name) or _PREPOSITION.match(name) for name in names):
            names = [clause.name]
        return [Finding(self._clauses.listed_name(name), status) for name in names]


def _statuses(listed: list[_Listed]) -> list[Status]:
    """Each clause's own status, or else that of the list it stands in."""
    statuses = [clause.status for _, clause in listed]
    for place, (_, clause) in enumerate(listed):
        if clause.opens_list:
            for member in range(place + 1, _end_of_list(listed, place)):
                statuses[member] = clause.status
        if clause.ends_list:
            member = place
            while member and listed[member].joint in ("list", "conjunction") and not statuses[member - 1]:
                member -= 1
                statuses[member] = clause.status
    return [status or "present" for status in statuses]


def _end_of_list(listed: list[_Listed], opener: int) -> int:
    """Commas part an English list of denials. Any other list crosses one only if a later member closes it."""
    first = listed[opener].clause
    takes_commas = first.status == "absent" and not re.search(HAN, first.name)
    end, beyond_comma = opener + 1, False
    for place in range(opener + 1, len(listed)):
        joint, clause = listed[place]
        if clause.status or joint == "contrast":
            break
        if joint == "comma" and listed[place - 1].joint == "conjunction" and place - 1 > opener:
            break
        beyond_comma |= joint == "comma" and not takes_commas
        if not beyond_comma or joint == "conjunction" or closes_list(clause.name):
            end = place + 1
    return end
