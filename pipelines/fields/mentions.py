"""A phrase as the findings that it mentions and the cues between them. No status is decided here."""

from typing import NamedTuple

from .finding import ExamSite
from .glossary import Glossary, Word
from .names import fold
from .shapes import NOT_CLINICAL, has_english_name, is_chinese_finding, is_english_finding
from .subjects import name_at, with_subjects


class Mention(NamedTuple):
    name: str
    described: tuple[str, ...] = ()
    """Its names in a report, where it is present: `萎缩: 轻度`."""
    by_shape: bool = False
    is_denied: bool = False
    """By a word inside it: 口不渴."""
    is_remark: bool = False
    """Whether it is a statement of its own, such as 纳可 or 嗳气频作, rather than a member of a list."""
    is_bare: bool = True
    """Whether nothing is said of it, such as how much or how long."""
    is_rejected: bool = False
    part: ExamSite | None = None


class Item(NamedTuple):
    kind: str
    """`mention`, `other` for words that mean nothing here, or the key of a list of cues."""
    mention: Mention | None = None


class Phrase(NamedTuple):
    items: list[Item]
    unread: list[str]
    subject: str = ""
    """What its last finding was said of, which the next phrase may go on about."""
    lacks_subject: bool = False
    """Whether it opens with a state and no subject, as 不痛 does after 胃胀."""
    is_subject: bool = False
    """Whether it is a subject alone, as 精神 is before 睡眠可."""


_STATES = frozenset({"states", "changes", "healthy"})
_CONTENT = _STATES | {"term", "subject", "unknown", "heads"}
_JOINTS = frozenset({"joints", "ands", "ors"})
_GRADES = frozenset({"grades", "score"})
_LIGHT = _GRADES | {"adverbs", "degrees", "copulas"}
_SOFT = _LIGHT | {"fillers", "lead_ins", "times", "span", "course", "not_cues", "seen", "positive", "mark"}
_CHANGE = frozenset({"course", "resolved"})
_ENDS_A_MEMBER = _JOINTS | {"term", "subject", "and_so_on", "past_after", "seen"}
_BEFORE = ("absent_before", "hypothetical_before", "suspected_before", "past_before", "past_adjectives")
_AFTER = ("resolved", "absent_after", "hypothetical_after", "suspected_after", "past_after")
_PLAIN_CUES = (
    *("joints", "ands", "ors", "and_so_on", "contrasts", "present_again", "course_before", "with"),
    *("affirmations", "after", "breaks", "pronouns"),
)
_CUES = frozenset({*_BEFORE, *_AFTER, *_PLAIN_CUES, "relatives", "family_history", "headings", "not"})
_OTHER = Item("other")
_END = Word(0, 0, "", "", frozenset({"end"}))
_LOOKS_AHEAD = 5
_LONGEST_UNREAD = 200


def read_phrase(text: str, glossary: Glossary, *, is_report: bool) -> Phrase:
    return _PhraseReader(text, glossary, is_report).read()


class _PhraseReader:
    """Walks once through the words, with the subjects and the loose words that it has met."""

    def __init__(self, text: str, glossary: Glossary, is_report: bool) -> None:
        self._text, self._glossary, self._is_report = text, glossary, is_report
        self._words = with_subjects(glossary.words(text))
        self._items: list[Item] = []
        self._unread: list[str] = []
        self._subjects: list[Word] = []
        self._is_fresh = False
        """Whether nothing has been said of the subjects yet."""
        self._loose: list[Word] = []
        """The words since the last cue or finding."""
        self._member: list[Word] | None = []
        """The words since the last joint, or None once a finding is among them."""
        self._grades: list[str] = []
        self._lacks_subject = False

    def read(self) -> Phrase:
        place = 0
        while place < len(self._words):
            if self._member is not None:
                self._member.append(self._words[place])
            place = self._step(place)
        self._end_member()
        is_subject = bool(self._words) and all(w.roles & _JOINTS or "subject" in w.roles for w in self._words)
        subject = self._subjects[-1].name if self._subjects else ""
        return Phrase(self._items, self._unread, subject, self._lacks_subject, is_subject)

    def _at(self, place: int) -> Word:
        return self._words[place] if 0 <= place < len(self._words) else _END

    def _next(self, place: int, past: frozenset[str] = _LIGHT) -> int:
        """The place of the next word of weight."""
        for ahead in range(place + 1, place + _LOOKS_AHEAD):
            word = self._at(ahead)
            if "term" in word.roles or not (word.roles & past or word.text in (":", "(")):
                return ahead
        return place + _LOOKS_AHEAD

    def _step(self, place: int) -> int:
        """Reads the word here, and returns the place of the next one."""
        word = self._words[place]
        roles = word.roles
        if "subject" in roles and not self._is_heading(place):
            return self._subject(place)
        if roles & _STATES and self._is_said_of_subject(place):
            return self._state(place, word.name)
        if "term" in roles or (self._is_report and self._is_report_item(place)):
            return self._term(place)
        if roles & _CHANGE and self._is_fresh and "functions" in self._subjects[-1].roles:
            return self._state(place, word.text)  # 睡眠改善
        if roles & _CUES and (after := self._cue(place)):
            return after
        if roles & _GRADES:
            self._grades.append(self._written(word))
        elif roles & _STATES and not self._subjects and len(self._items) + len(self._loose) == 0:
            self._lacks_subject = not self._at(place + 1).roles & {"unknown", "subject", "term"}
        self._keep_loose(word)
        return place + 1

    # ---- Findings

    def _subject(self, place: int) -> int:
        word, before = self._words[place], self._at(place - 1)
        if word.text.isascii() and before.roles & _STATES and "term" not in self._at(place + 1).roles:
            if self._loose and self._loose[-1] is before:  # poor appetite
                self._loose.pop()
                self._subjects = [word]
                name = f"{before.name} {word.name}"
                return self._mention(place, before.start, name, f"{word.name}: {before.name}")
        is_listed = self._is_fresh and before.roles & _JOINTS and len(self._subjects) < _LOOKS_AHEAD
        is_run_on = self._is_fresh and "functions" in before.roles & word.roles
        self._subjects = [*self._subjects[-_LOOKS_AHEAD:], word] if is_listed or is_run_on else [word]
        self._is_fresh = True
        if word.text.isascii() and self._loose and "unknown" not in self._loose[-1].roles:
            self._flush()
        self._loose.append(word)
        return place + 1

    def _is_said_of_subject(self, place: int) -> bool:
        word, after = self._words[place], self._at(place + 1)
        if not self._subjects or (not self._is_fresh and word.roles & (_CUES | _CHANGE)):
            return False
        if word.text.isascii():
            return not after.roles & {"subject", "term", "unknown"} or "term" in word.roles
        is_function = "functions" in self._subjects[-1].roles
        if not (is_function or word.roles & {"states", "healthy"}) or "sides" in self._subjects[-1].roles:
            return False
        if len(word.text) > 1:
            return "term" not in word.roles or not is_function or self._is_fresh
        # One character may well be part of another word
        follows = self._at(place - 1)
        if "unknown" in follows.roles or "unknown" in after.roles:
            return False
        return "healthy" not in word.roles or bool(after.roles & (_JOINTS | {"end", "subject"}))

    def _state(self, place: int, state: str, *, is_denied: bool = False) -> int:
        word, subjects = self._words[place], self._subjects
        is_english = word.text.isascii()
        is_remark = not word.roles & {"states", "changes", "term"} or (
            is_english and "term" not in word.roles
        )
        if state in ("hurt", "hurts"):
            state, is_remark = "pain", False
        self._take_subject()
        for subject in subjects:
            name = name_at(subject.name, state)
            if is_english and is_remark:
                name = f"{state} {subject.name}"
            after = self._mention(
                place,
                subject.start,
                name,
                f"{subject.name}: {state}",
                is_denied=is_denied,
                is_remark=is_remark,
            )
        return after

    def _term(self, place: int, *, is_denied: bool = False) -> int:
        word = self._words[place]
        if "care_before" in self._at(place - 1).roles or "care_after" in self._at(place + 1).roles:
            self._keep_loose(word._replace(roles=frozenset({"care"})))
            return place + 1
        sites = [one for one in self._subjects if "functions" not in one.roles]
        is_placed = "placed" in word.roles or "report_items" in word.roles
        takes_side = self._is_fresh and sites and "sides" in sites[-1].roles and word.text.startswith("腹")
        if not (sites and (takes_side or (is_placed and (self._is_fresh or self._is_report)))):
            self._lacks_subject |= self._is_report and is_placed and not self._subjects
            self._take_subject()
            if not self._is_report:
                self._subjects = _site_in(word)
            return self._mention(place, word.start, word.name, is_denied=is_denied)
        self._take_subject()
        for site in sites:
            after = self._mention(place, site.start, name_at(site.name, word.name), is_denied=is_denied)
        return after

    def _take_subject(self) -> None:
        """Leaves among the loose words only those before the subject."""
        if self._is_fresh:
            self._loose = [word for word in self._loose if word.end <= self._subjects[0].start]
        if self._loose and self._loose[-1].text.isascii():
            self._loose = []  # They qualify the finding

    def _is_report_item(self, place: int) -> bool:
        return "report_items" in self._words[place].roles and "term" not in self._at(place + 1).roles

    def _mention(
        self,
        place: int,
        start: int,
        name: str,
        state: str = "",
        *,
        is_denied: bool = False,
        is_remark: bool = False,
    ) -> int:
        self._flush(beside_a_term=True)
        word = self._words[place]
        written = self._text[start : word.end]
        term = self._glossary.term(written) or self._glossary.term(name)
        is_users = term and term.origin == "user"
        name = term.name if term else name
        grades, end = self._grades_around(place)
        following = self._at(place + 1)
        described = [f"{name}: {grade}" for grade in grades] or ([state] if state and not is_users else [])
        mention = Mention(
            name,
            tuple(described) if self._is_report else (),
            is_denied=is_denied,
            is_remark=is_remark or self._is_spoken_of(place),
            is_bare=not grades and bool(following.roles & _ENDS_A_MEMBER or following is _END),
            is_rejected=any(map(self._glossary.is_rejected, (name, written, *described))),
        )
        self._items.append(Item("mention", mention))
        self._member, self._is_fresh = None, False
        return end

    def _grades_around(self, place: int) -> tuple[list[str], int]:
        """The grades before a finding, and one after it that is not the next one's; and where they end."""
        grades, self._grades = self._grades, []
        ahead = self._next(place, frozenset({"copulas"}))
        if self._at(ahead).roles & _GRADES and not self._at(ahead + 1).roles & {"term", "subject"}:
            return [*grades, self._written(self._words[ahead])], ahead + 1
        return grades, place + 1

    def _is_spoken_of(self, place: int) -> bool:
        """Whether the words after a finding say that it is there: 嗳气频作, `cough is worse`, 压痛(+)."""
        following = self._at(self._next(place, frozenset({"adverbs", "copulas"})))
        if "copulas" in self._at(place + 1).roles:
            return not following.roles & {"seen", "absent_before", "end"}
        said = self._at(place + 1).roles | following.roles
        if "seen" in said:
            return following.text == "present"
        return bool(said & {"course", "positive", "score", "span"})

    # ---- Cues

    def _cue(self, place: int) -> int | None:
        """Reads a cue, if that is what the word is here."""
        word = self._words[place]
        roles, ahead = word.roles, self._next(place)
        following = self._at(ahead)
        if "not" in roles:
            return self._not(place)
        if self._is_heading(place):
            kinds = [kind for kind in ("family_history", "past_before") if kind in roles]
            return self._add(place, "headings", *kinds)
        if "absent_before" in roles and following.roles & _CHANGE and not self._leads(ahead):
            if not (following.roles & _STATES and self._is_fresh):
                return ahead + 1  # 未见好转: it is still there
        if "relatives" in roles or "family_history" in roles:
            return self._relative(place)
        before = next((kind for kind in _BEFORE if kind in roles), None)
        after = next((kind for kind in _AFTER if kind in roles), None)
        if before and (not after or self._leads(place)):
            is_of_care = following.roles & NOT_CLINICAL - {"number"} and not following.roles & _CUES
            if is_of_care and before in ("absent_before", "past_adjectives") and not self._is_listed(ahead):
                return None
            return self._add(place, before)
        if after:
            is_of_all = after == "absent_after" and self._at(place - 1).text in _OF_ALL
            return self._add(place, "resolved" if is_of_all or word.text == "denied" else after)
        if "course" in roles and not self._leads(place):
            return None
        kind = next((kind for kind in _PLAIN_CUES if kind in roles), None)
        if kind and len(word.text) == 1 and self._is_inside_a_word(place):
            return None
        if kind == "pronouns" and place and not self._at(place - 1).roles & {"ands", "contrasts"}:
            return None
        return self._add(place, kind) if kind else None

    def _is_heading(self, place: int) -> bool:
        names_a_section = self._words[place].roles & {"headings", "family_history", "past_before"}
        return self._at(place + 1).text == ":" and bool(names_a_section)

    def _leads(self, place: int) -> bool:
        """Whether a finding may follow the word here."""
        following = self._at(self._next(place))
        if self._at(place + 1).text == ")":
            return False
        return bool(following.roles & (_CONTENT | {"affirmations", "fillers", "care", "past_before", "not"}))

    def _is_listed(self, place: int) -> bool:
        return bool(self._at(place + 1).roles & _JOINTS) or self._at(place + 1) is _END

    def _is_inside_a_word(self, place: int) -> bool:
        """Whether a cue of one character stands between unknown ones, as 和 does in 营卫不和证."""
        word = self._words[place]
        follows_unknown = "unknown" in self._at(place - 1).roles and word.text not in "、/伴"
        return follows_unknown and bool(self._at(place + 1).roles & {"unknown", "end"})

    def _not(self, place: int) -> int | None:
        """不 denies a complaint (不发热, 口不渴), and makes a finding of what is healthy (欠光滑)."""
        word, following = self._words[place], self._at(place + 1)
        if following.roles & _CHANGE and not self._is_fresh:
            return place + 2
        if following.roles & _STATES and self._subjects and "term" not in following.roles:
            if "healthy" in following.roles or word.text == "欠":
                return self._state(place + 1, word.text + following.text)
            return self._state(place + 1, following.name, is_denied=True)
        if "term" in following.roles and word.text != "欠":
            return self._term(place + 1, is_denied=True)
        self._lacks_subject |= bool(following.roles & _STATES) and not self._items and not self._loose
        return None

    def _relative(self, place: int) -> int | None:
        word, before, following = self._words[place], self._at(place - 1), self._at(self._next(place))
        lead = self._at(place - 2) if before.text in ("his", "her", "a", "the", "their") else before
        if "family_history" in word.roles:
            return self._add(place, "family_history" if self._leads(place) or not place else "family_after")
        if lead.text in ("in", "(") and place > 1:
            return self._add(place, "family_after")
        is_witness = following.roles & {"witnessing", "care", "people"} or lead.text in _BESIDE_A_WITNESS
        if is_witness:
            self._keep_loose(word._replace(roles=frozenset({"people"})))
            return place + 1
        return self._add(place, "relatives")

    def _add(self, place: int, *kinds: str) -> int:
        word = self._words[place]
        joins_subjects = kinds[0] in _JOINTS and self._is_fresh and "subject" in self._at(place + 1).roles
        if joins_subjects:
            return place + 1
        if (
            self._is_fresh
            and self._loose
            and self._loose[-1] is self._subjects[-1]
            and kinds[0] not in _AFTER
        ):
            self._loose.pop()  # The subject waits for its finding: 双下肢无水肿
        self._flush()
        if kinds[0] in _JOINTS or kinds[0] in ("contrasts", "headings"):
            self._end_member()
        if kinds[0] in ("contrasts", "headings", "pronouns", "breaks") or (
            word.text.isascii() and "with" in kinds
        ):
            self._subjects, self._is_fresh = [], False
        self._items += map(Item, kinds)
        return place + 1

    # ---- What no list holds

    def _keep_loose(self, word: Word) -> None:
        is_soft = word.roles & _SOFT and not word.roles & NOT_CLINICAL
        is_english = word.text.isascii()
        if not is_soft and (
            is_english or word.roles & NOT_CLINICAL or not self._is_fresh or len(word.text) > 3
        ):
            if not (self._is_report and self._is_fresh):
                self._subjects = self._subjects if self._is_report else []
            self._is_fresh = False
        if (
            is_soft
            and (is_english or word.roles & {"span", "mark", "not_cues"})
            and "heads" not in word.roles
        ):
            if self._is_fresh and self._loose and self._loose[-1] is self._subjects[-1]:
                self._loose.pop()
            if is_english and word.text.isalpha() and not word.roles & (_LIGHT | {"seen"}):
                self._subjects, self._is_fresh = [], False
            self._flush()
        else:
            self._loose.append(word)

    def _flush(self, *, beside_a_term: bool = False) -> None:
        """Takes the loose words for a finding, if they have the shape of one."""
        if not self._loose:
            return
        words, self._loose = _trimmed(self._loose), []
        if not words:
            return
        text = self._text[words[0].start : words[-1].end]
        denied = self._is_in_denial()
        if text.isascii():
            is_finding = is_english_finding(words, denied=denied) and not self._is_of_a_person(text)
        elif beside_a_term or self._member is None:
            is_finding = len(text) > 3 and is_chinese_finding(text, words, denied=False)
        else:
            is_finding = is_chinese_finding(text, words, denied=denied)
        if not is_finding:
            self._items.append(_OTHER)
            return
        described = tuple(f"{text}: {grade}" for grade in self._grades) if self._is_report else ()
        mention = Mention(text, described, by_shape=True, is_rejected=self._glossary.is_rejected(text))
        self._items.append(Item("mention", mention))
        self._member, self._grades = None, []

    def _is_in_denial(self) -> bool:
        return bool(self._items) and self._items[-1].kind == "absent_before"

    def _is_of_a_person(self, text: str) -> bool:
        return has_english_name(text) and not text.lower().endswith(("disease", "syndrome", "sign"))

    def _end_member(self) -> None:
        self._flush()
        words = _trimmed(self._member or [], _CUES | _SOFT - {"times"})
        if words:
            text = self._text[words[0].start : words[-1].end][:_LONGEST_UNREAD]
            if any(map(str.isalpha, text)) and not self._glossary.is_rejected(text):
                self._unread.append(text if has_english_name(text) else fold(text))
        self._member = []

    def _written(self, word: Word) -> str:
        return self._text[word.start : word.end]


_OF_ALL = ("均", "皆", "all", "both", "are", "were")
_BESIDE_A_WITNESS = ("by", "with", "per", "to", "from", "由", "被", "与", "同", "和", "随")
_PARTICLES = "的了于在因为以是呈约稍略较已均亦也都仍且"


def _trimmed(words: list[Word], edges: frozenset[str] = _SOFT) -> list[Word]:
    """Without the light words at either end. A single character may be part of a word, and stays."""
    start, end = 0, len(words)
    while start < end and _is_edge(words[start], edges):
        start += 1
    while start < end and _is_edge(words[end - 1], edges):
        end -= 1
    return words[start:end]


def _is_edge(word: Word, edges: frozenset[str]) -> bool:
    if not word.roles & edges or word.roles & NOT_CLINICAL:
        return False
    return (
        len(word.text) > 1
        or word.text.isascii()
        or word.text in _PARTICLES
        or bool(word.roles & _CUES - {"not"})
    )


def _site_in(term: Word) -> list[Word]:
    """The site in a term such as 胃胀, which a state after it may be said of too."""
    has_site = len(term.name) == 2 and term.name[0] in "胃腹头胸口腰咽" and "user" not in term.roles
    return [term._replace(name=term.name[0], roles=frozenset({"sites", "subject"}))] if has_site else []
