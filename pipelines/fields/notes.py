"""A note as its clauses, as they are written: sentences, then phrases, then the clauses of a phrase."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import chain, takewhile
from typing import Literal, NamedTuple

from ...schemas.cues import Cues
from .clauses import Clause, ClauseReader
from .finding import Finding, Status
from .lexicon import REMEMBERED, any_of, compiled
from .names import HAN, tidy
from .scope import Joint, Listed, statuses
from .splitting import COMMA, FULL_STOP, SPACE_IN_CHINESE, Splitter, prose
from .tongue import TongueAndPulse
from .trimming import listed_name, without_and_so_on

Kind = Literal["note", "diagnoses", "examination"]

_sentences = Splitter(FULL_STOP)
_phrases = Splitter(f"{COMMA}|{SPACE_IN_CHINESE}")
_members = Splitter(
    r"(?<=..)(?:以及|或者|(?<![触扪闻累波涉引连未])及|或|(?<![不失调温柔缓饱])和|与)(?=..)(?!.{0,3}过敏)"
    rf"|(?i: (?:and|or|nor) |(?<=[a-z]{{3}})/(?=[a-z]{{3}}))|(?<={HAN}{{2}})/(?={HAN}{{2}})"
)
_AFTER_A_MARK = rf"(?<=[^ (]\?)(?![?)、])|(?<=[+-]\))(?={HAN})"
_JOINTS: dict[Kind, str] = {
    "diagnoses": "、",
    "note": r"、|(?<![^ ])(?:and/or|and|(?<!with )or|&) |(?<=..)(?<![不未无并])(?=伴(?!侣))",
}
_JOINTS["examination"] = _JOINTS["note"] + "| with (?!no )|[及和与并](?=[轻中重]度|[低高]级|局灶)"
_PREPOSITION = compiled(r"(?:at|after|before|on|in|during|when|while) ")
_QUALIFIER = (
    r"unspecified|nos|(?:type|stage|grade) \w+|with(?:out)? .*|not (?:otherwise|elsewhere) .*"
    r"|acute|chronic|mild|moderate|severe|uncomplicated|left|right|bilateral|[轻中重]度|[极很]?[高中低]危"
)


class _Phrase(NamedTuple):
    listed: list[Listed]
    findings: list[Finding] | None
    """Its findings, if it bears on none of its neighbours and so can be read alone."""


class NoteReader:
    def __init__(self, cues: Cues, kind: Kind, may_be_name: Callable[[str], bool] = lambda _: False) -> None:
        """`may_be_name` tells the clauses that open as a denial does, and must not be read as one."""
        self._may_be_name = may_be_name
        self._is_note = kind == "note"
        self._clauses = ClauseReader(
            cues, whole_names=kind == "diagnoses", keep_results=kind != "note", may_be_name=may_be_name
        )
        self._tongue_and_pulse = TongueAndPulse(cues) if kind == "note" else None
        self._contrast = compiled(any_of(cues.contrasts))
        self._pieces = Splitter(f"(?i:{_JOINTS[kind]}|{_AFTER_A_MARK}|{self._contrast.pattern})")
        self._family_heading = compiled(f"{any_of(cues.family_history)} ?(?::|of )")
        self._bare_cue = compiled(any_of(cues.suspected_after, cues.resolved, cues.absent_after))
        self._qualifier = compiled(
            {"note": "(?!)", "diagnoses": _QUALIFIER, "examination": any_of(cues.grades)}[kind]
        )
        self._read_phrase = lru_cache(REMEMBERED)(self._phrase)
        self._read_sentence = lru_cache(REMEMBERED)(self._sentence)

    def read(self, text: str) -> list[Finding]:
        return list(chain.from_iterable(self.sentences(text)))

    def sentences(self, text: str) -> Iterator[list[Finding]]:
        return map(self._read_sentence, _sentences(prose(text)))

    def _sentence(self, sentence: str) -> list[Finding]:
        texts = _phrases(sentence)
        known = [self._read_phrase(text).findings for text in texts]
        if None not in known:
            return list(chain.from_iterable(filter(None, known)))
        listed = [one for text in self._rejoined(texts) for one in self._read_phrase(text).listed]
        found = statuses(listed, commas_part_lists=self._is_note)
        if self._family_heading.match(sentence):
            under_heading = len(list(takewhile(lambda one: one.joint != "contrast", listed)))
            found[:under_heading] = ["family"] * under_heading
        return self._findings(listed, found)

    def _rejoined(self, phrases: list[str]) -> list[str]:
        """The phrases, with a lone cue or qualifier joined to the name before it: `胃癌，待排`."""
        groups: list[list[str]] = []
        for phrase in phrases:
            if groups and self._leans_back(phrase):
                groups[-1].append(
                    f", {phrase}" if phrase.isascii() and self._qualifier.fullmatch(phrase) else f" {phrase}"
                )
            else:
                groups.append([phrase])
        return ["".join(group) for group in groups]

    def _leans_back(self, phrase: str) -> bool:
        return bool(self._bare_cue.fullmatch(phrase) or self._qualifier.fullmatch(phrase))

    def _phrase(self, phrase: str) -> _Phrase:
        listed: list[Listed] = []
        stretches = self._tongue_and_pulse.split(phrase) if self._tongue_and_pulse else [(phrase, None)]
        for stretch, part in stretches:
            if part:
                name, _, stretch = stretch.partition("、")
                listed.append(Listed("comma", Clause(tidy(name), "present", part=part)))
            for separator, piece in self._cut(stretch):
                listed += [Listed(self._joint(separator), clause) for clause in self._clauses.read(piece)]
        is_alone = not self._leans_back(phrase) and not any(
            clause.opens_list or clause.part or (place == 0 and joint != "comma")
            for place, (joint, clause) in enumerate(listed)
        )
        return _Phrase(listed, self._findings(listed, statuses(listed, self._is_note)) if is_alone else None)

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
        if len(left) > 100 or self._joint(separator) in ("comma", "contrast"):
            return False
        if self._may_be_name(left) and not self._clauses.is_no_denial(left):
            return True  # Nothing tells whether the rest of its list is denied, so it stays as written
        return self._clauses.is_subject(left) or self._is_no_member(right)

    def _is_no_member(self, text: str) -> bool:
        return self._clauses.is_subject(text) or bool(_PREPOSITION.match(text))

    def _joint(self, separator: str) -> Joint:
        word = separator.strip().casefold()
        if word in ("", "、"):
            return "、" if word else "comma"
        return "or" if word in ("or", "and/or") else "contrast" if self._contrast.match(word) else "and"

    def _findings(self, listed: list[Listed], found: list[Status]) -> list[Finding]:
        findings: list[Finding] = []
        part = None
        for (_, clause), status in zip(listed, found, strict=True):
            if part and not clause.part and status == "present" and self._tongue_and_pulse:
                part = self._tongue_and_pulse.continues(part, clause.name)
            else:
                part = clause.part
            names = [clause.name] if part else self._names(clause, status)
            findings += [Finding(name, status, part) for name in names]
        return findings

    def _names(self, clause: Clause, status: Status) -> list[str]:
        """The names in a clause. 及, 或 and 和 are in many words, so they part only a list that has a cue."""
        if status == "present":
            return [without_and_so_on(clause.name)]
        if status == "suspected" or clause.status == "family":
            return [clause.name]
        names = _members(clause.name)
        return [
            listed_name(name) for name in ([clause.name] if any(map(self._is_no_member, names)) else names)
        ]
