"""A phrase as the findings that it mentions and the cues between them. No status is decided here."""

from typing import NamedTuple

from .cue_words import AFTER, CUES, cue_kinds, denies_a_change, is_heading
from .glossary import Glossary
from .items import Item, Mention, Phrase
from .names import fold
from .neighbours import (
    is_a_sentence,
    is_report_item,
    is_spoken_of,
    is_state_of,
    is_taken_as_given,
    site_after,
    trimmed,
    words_before,
)
from .shapes import (
    has_english_name,
    is_chinese_finding,
    is_english_finding,
    may_be_chinese_finding,
    without_a_name,
)
from .subjects import name_at, site_in, with_subjects
from .words import CHANGE, GRADES, JOINTS, LIGHT, NOT_CLINICAL, SOFT, STATES, Word


class Setting(NamedTuple):
    is_report: bool = False
    is_announced: bool = False
    """Whether the phrase goes on with a list that `denies` or `complains of` opened."""


_ENDS_A_MEMBER = JOINTS | {"term", "subject", "and_so_on", "past_after", "seen", "edge"}
_ENDS_A_SUBJECT = ("contrasts", "headings", "pronouns", "breaks", "with")
_LACKS = ("无", "没", "no ", "not ", "unable ", "cannot ")
_DAILY = ("大便", "小便", "排便", "排尿", "排气")
_MOST_SUBJECTS = 5
_LONGEST_UNREAD = 200
_OTHER = Item("other")
_DENIALS = ([Item("absent_before")], [Item("narrow")], [Item("wide")])
_CARE = frozenset({"care"})
_BEFORE_A_NAME = frozenset({"titles", "names"})


class PhraseReader:
    """Walks once through a phrase's words, with the subjects and the loose words that it has met."""

    def __init__(self, text: str, glossary: Glossary, setting: Setting) -> None:
        self._text, self._glossary = text, glossary
        self._is_report, self._is_announced = setting
        self._words = with_subjects(glossary.words(text))
        self._items: list[Item] = []
        self._unread: list[str] = []
        self._subjects: list[Word] = []
        self._is_fresh = False
        """Whether nothing has been said of the subjects yet."""
        self._lacks_subject = False
        self._is_circumstance = False
        """Whether a preposition came since the last joint, as in `no pain on exertion`."""
        self._loose: list[Word] = []
        """The words since the last cue or finding."""
        self._member: list[Word] | None = []
        """The words since the last joint, or None once a finding is among them."""
        self._grades: list[str] = []

    def read(self) -> Phrase:
        words, place = self._words, 0
        while place < len(words):
            if self._member is not None:
                self._member.append(words[place])
            place = self._step(place)
        self._end_member()
        is_subject = bool(words) and all(word.roles & JOINTS or "subject" in word.roles for word in words)
        subject = self._subjects[-1].name if self._subjects else ""
        return Phrase(
            self._items,
            self._unread,
            subject,
            self._lacks_subject,
            is_subject,
            self._weak_reading(),
            self._is_announced and self._text.isascii(),
        )

    def _step(self, place: int) -> int:
        """Reads the word here, and returns the place of the next one."""
        words = self._words
        word, roles = words[place], words[place].roles
        if place and words[place - 1].roles & _BEFORE_A_NAME and self._text[word.start].isupper():
            self._loose.append(word._replace(roles=_CARE))
            return place + 1
        if not place and word.text == "如" and words.at(1).roles & {"term", "subject"}:
            return self._cue(place, ("if_or_such_as",))
        if "subject" in roles:
            return self._subject(place)
        if roles & STATES and self._is_said_of_subject(place):
            return self._state(place, word.name)
        if "term" in roles or (self._is_report and is_report_item(words, place)):
            return self._term(place)
        if roles & CHANGE and self._is_fresh and "functions" in self._subjects[-1].roles:
            return self._course_of_function(place)
        if "not" in roles and (after := self._not(place)):
            return after
        if roles & CUES and not (roles & STATES and "subject" in words.at(place + 1).roles):
            if denies_a_change(words, place) and not self._is_fresh:
                return words.after(place) + 1
            if kinds := cue_kinds(words, place):
                return self._cue(place, kinds)
        if roles & GRADES:
            self._grades.append(self._written(word, word))
        elif roles & STATES and not (self._subjects or self._items or trimmed(self._loose)):
            self._lacks_subject = not words.at(place + 1).roles & {"unknown", "subject", "term"}
        self._keep_loose(place)
        if "seen" in roles and "copulas" in words.at(place - 1).roles and self._member is None:
            self._items.append(Item("full_clause"))
        return place + 1

    def _written(self, first: Word, last: Word) -> str:
        return self._text[first.start : last.end]

    # ---- Subjects, and what is said of them

    def _subject(self, place: int) -> int:
        word, before = self._words[place], self._words.at(place - 1)
        is_english = word.text.isascii()
        is_described = is_english and before.roles & STATES and self._loose[-1:] == [before]
        if is_described and not self._words.at(place + 1).roles & {"term", "heads"}:  # poor appetite
            self._subjects, self._loose = [word], []
            mention = Mention(f"{before.name} {word.name}", (f"{word.name}: {before.name}",))
            return self._mention(
                before,
                place,
                mention._replace(by_shape="guessed" in word.roles, is_remark="healthy" in before.roles),
            )
        if self._is_fresh and before.text in (":", ")") and not is_english:  # (胃窦)黏膜
            name = self._subjects[-1].name + word.name * (word.name != self._subjects[-1].name)
            word = word._replace(name=name[-12:], start=self._subjects[-1].start)
        is_listed = self._is_fresh and (before.roles & JOINTS or "functions" in before.roles & word.roles)
        self._subjects = [*self._subjects[-_MOST_SUBJECTS:], word] if is_listed else [word]
        self._is_fresh = True
        self._loose.append(word)
        return place + 1

    def _is_said_of_subject(self, place: int) -> bool:
        word = self._words[place]
        if not self._subjects or (not self._is_fresh and word.roles & (CUES | CHANGE)):
            return False
        return is_state_of(self._subjects[-1], self._words, place, is_first=self._is_fresh)

    def _state(self, place: int, state: str, *, is_denied: bool = False) -> int:
        word = self._words[place]
        hurts = state in ("hurt", "hurts")
        is_remark = "healthy" in word.roles or not word.roles & STATES or (state.isascii() and not hurts)
        is_remark &= self._items[-1:] not in _DENIALS  # liver and spleen not enlarged
        self._take_subject()
        for subject in self._subjects:
            name = name_at(subject.name, "pain" if hurts else state)
            if state.isascii() and not hurts and is_a_sentence(subject, self._words, place):
                name = self._written(subject, word).lower()
            described = (f"{subject.name}: {state}",)
            mention = Mention(name, described, "guessed" in subject.roles, is_denied, is_remark)
            after = self._mention(subject, place, mention)
        return after

    def _course_of_function(self, place: int) -> int:
        """睡眠改善 is a finding of its own, and 体重无明显变化 denies 体重变化."""
        text = self._words[place].text
        if text.startswith(("无", "未见")):
            return self._state(place, "变化", is_denied=True)
        return self._state(place, text)

    def _not(self, place: int) -> int | None:
        """不 denies a complaint (不发热, 口不渴), and makes a finding of what is healthy (欠光滑)."""
        word, following = self._words[place], self._words.at(place + 1)
        if following.roles & CHANGE and not self._is_fresh:
            return place + 2
        if following.roles & STATES and self._subjects and "term" not in following.roles:
            if "healthy" in following.roles or word.text == "欠":
                return self._state(place + 1, word.text + following.text)
            return self._state(place + 1, following.name, is_denied=True)
        if "term" in following.roles and word.text != "欠":
            return self._term(place + 1, is_denied=True)
        if word.text == "未" and following.text in _DAILY:
            return self._mention(word, place + 1, Mention(word.text + following.text, is_remark=True))
        self._lacks_subject |= bool(following.roles & STATES) and not self._items and not self._loose
        return None

    def _take_subject(self) -> None:
        """Leaves among the loose words only those that are no part of the finding."""
        if self._is_fresh:
            self._loose = [word for word in self._loose if word.end <= self._subjects[0].start]
        if self._loose and self._loose[-1].text.isascii():
            self._loose = []

    # ---- Terms

    def _term(self, place: int, *, is_denied: bool = False) -> int:
        words = self._words
        word = words[place]
        if "care_before" in words.at(place - 1).roles or "care_after" in words.at(place + 1).roles:
            self._loose.append(word._replace(roles=_CARE))
            return place + 1
        is_remark = "reassuring" in word.roles or (not place and "adjectives" in word.roles)
        mention = Mention(word.name, is_denied=is_denied, is_remark=is_remark or word.text.startswith(_LACKS))
        sites = self._sites_of(word)
        self._take_subject()
        if not sites:
            self._subjects = site_in(word)
            if "placed" in word.roles and (last := site_after(words, place)):
                place, mention = last, mention._replace(name=self._written(word, words[last]).lower())
            return self._mention(word, place, mention)
        for site in sites:
            after = self._mention(site, place, mention._replace(name=name_at(site.name, word.name)))
        return after

    def _sites_of(self, term: Word) -> list[Word]:
        sites = [one for one in self._subjects if "functions" not in one.roles]
        if not sites or not (self._is_fresh or self._is_report):
            return []
        if term.roles & {"placed", "report_items"}:
            if self._is_report:  # 胃窦黏膜溃疡 is 胃窦溃疡
                sites = [site._replace(name=site.name.removesuffix("黏膜")) for site in sites]
            return [site for site in sites if site.name]
        return sites if "sides" in sites[-1].roles and term.text.startswith("腹") else []

    def _mention(self, first: Word, place: int, mention: Mention) -> int:
        """Notes the finding that runs from the first word to this place, by its entity's name."""
        self._flush(beside_a_term=True)
        written = self._written(first, self._words[place])
        name, described, by_shape = mention.name, mention.described, mention.by_shape
        if term := self._glossary.term(written) or self._glossary.term(name):
            name, described, by_shape = term.name, () if term.origin == "user" else described, False
        grades, end = self._grades_around(place)
        opens_with_a_degree = not self._items and bool(self._words[0].roles & {"grades", "degrees"})
        is_given = False
        if first.text.isascii():
            before = words_before(self._words, first, place)
            is_given = is_taken_as_given(*before)
            opens_with_a_degree |= before[1].text == "and" and "grades" in before[2].roles
        described = tuple([f"{name}: {grade}" for grade in grades]) or described
        mention = Mention(
            name,
            described if self._is_report else (),
            by_shape,
            mention.is_denied,
            is_remark=mention.is_remark or opens_with_a_degree or is_spoken_of(self._words, place),
            is_bare=not grades and bool(self._words.at(place + 1).roles & _ENDS_A_MEMBER),
            is_given=is_given,
            is_rejected=any(map(self._glossary.is_rejected, (name, written, *described))),
        )
        self._items.append(Item("mention", mention))
        self._member, self._is_fresh = None, False
        return end

    def _grades_around(self, place: int) -> tuple[list[str], int]:
        """The grades before a finding, and one after it that is not the next one's; and where they end."""
        words, grades, self._grades = self._words, self._grades, []
        ahead = words.after(place, frozenset({"copulas"}))
        if words.at(ahead).roles & GRADES and not words.at(ahead + 1).roles & {"term", "subject"}:
            return [*grades, self._written(words[ahead], words[ahead])], ahead + 1
        return grades, place + 1

    # ---- Cues

    def _cue(self, place: int, kinds: tuple[str, ...]) -> int:
        words, kind = self._words, kinds[0]
        if kind in JOINTS and self._is_fresh and "subject" in words.at(place + 1).roles:
            return place + 1  # 头、颈部疼痛
        if kind == "after" and self._loose and not self._text.isascii():  # 饮冷后 is a circumstance
            self._loose = []
            self._items.append(_OTHER)
        if kind not in AFTER:
            self._let_subject_wait()
        self._flush()
        if kind in JOINTS or kind in ("contrasts", "headings"):
            self._end_member()
        if kind in _ENDS_A_SUBJECT:
            self._subjects, self._is_fresh = [], False
        if kind not in JOINTS:
            goes_on = kind == "affirmations" and self._items[-1:] in _DENIALS  # did not notice any
            self._is_announced = goes_on or (
                "announcing" in words[place].roles and not is_heading(words, place)
            )
            self._is_circumstance = False
        self._items += map(Item, kinds)
        return place + 1

    def _let_subject_wait(self) -> None:
        """Keeps a subject for the finding that may follow, as in 双下肢无水肿."""
        if self._is_fresh:
            self._loose = trimmed(self._loose)
            if self._loose and self._loose[-1] is self._subjects[-1]:
                self._loose.pop()

    # ---- What no list holds

    def _keep_loose(self, place: int) -> None:
        word = self._words[place]
        is_soft = word.roles & SOFT and not word.roles & (NOT_CLINICAL | {"heads"})
        is_english = word.text.isascii()
        if "positive" in word.roles and self._loose and not is_english and self._loose[-1].text.isascii():
            self._keep_result(word)
        elif is_soft and (is_english or word.roles & {"span", "mark", "not_cues"}):
            self._let_subject_wait()
            self._flush()
            if is_english and word.text[0].isalpha() and not word.roles & (LIGHT | {"seen"}):
                self._subjects, self._is_fresh = [], False
                self._is_circumstance |= "prepositions" in word.roles
        else:
            self._loose.append(word)
            # A few unknown characters may qualify the finding to come: 左下肢放射样疼痛
            qualifies = not (is_english or word.roles & NOT_CLINICAL or len(word.text) > 3)
            is_a_size = self._is_report and not self._text.isascii()  # 胃窦见一0.5cm息肉
            if not is_soft and not (self._is_fresh and (qualifies or is_a_size)):
                self._subjects, self._is_fresh = [], False

    def _keep_result(self, positive: Word) -> None:
        """A marker that is said to be positive: HBsAg阳性."""
        first = len(self._loose)
        while first and self._loose[first - 1].text.isascii() and len(self._loose) - first < 3:
            first -= 1
        marker, self._loose = self._loose[first:], self._loose[:first]
        self._flush()
        if marker[0].text.isalpha():
            self._keep_by_shape(self._written(marker[0], positive))

    def _flush(self, *, beside_a_term: bool = False) -> None:
        """Takes the loose words for a finding, if they have the shape of one."""
        if not self._loose:
            return
        words, self._loose = without_a_name(trimmed(self._loose)), []
        if not words:
            return
        text = self._written(words[0], words[-1])
        if text.isascii():
            is_finding = is_english_finding(
                text, words, is_announced=self._is_announced and not self._is_circumstance
            )
        elif beside_a_term or self._member is None:
            is_finding = "不" not in text and is_chinese_finding(text, words)
        elif self._is_fresh and self._subjects[-1].end < words[0].start:  # 小便有血
            subject = self._subjects[-1].name
            text = subject + "有" * (self._text[words[0].start - 1] == "有") + text
            is_finding = is_chinese_finding(text, words, is_announced=self._is_announced)
        else:
            is_finding = is_chinese_finding(text, words, is_announced=self._is_announced)
        if is_finding:
            self._keep_by_shape(text)
        else:
            self._items.append(_OTHER)

    def _keep_by_shape(self, text: str) -> None:
        described = tuple(f"{text}: {grade}" for grade in self._grades) if self._is_report else ()
        mention = Mention(text, described, by_shape=True, is_rejected=self._glossary.is_rejected(text))
        self._items.append(Item("mention", mention))
        self._member, self._grades, self._is_fresh = None, [], False

    def _end_member(self) -> None:
        self._flush()
        if words := trimmed(self._member or [], CUES | SOFT - {"times"}):
            text = self._written(words[0], words[-1])[:_LONGEST_UNREAD]
            if any(map(str.isalpha, text)) and not self._glossary.is_rejected(text):
                # Capitals are kept where they may be a person's, so that it is never learned
                self._unread.append(text if has_english_name(text) else fold(text))
        self._member = []

    def _weak_reading(self) -> Phrase | None:
        if len(self._unread) != 1 or self._items != [_OTHER] or self._lacks_subject:
            return None
        words = without_a_name(trimmed(self._words))
        if not words or not may_be_chinese_finding(text := self._written(words[0], words[-1]), words):
            return None
        return Phrase([Item("mention", Mention(text, by_shape=True, is_bare=False))], [])
