"""Which cue a word is where it stands: 无 denies what follows in 无发热, and what precedes in 发热：无."""

from .words import CHANGE, EDGE, JOINTS, LIGHT, NOT_CLINICAL, Words

BEFORE = (
    "absent_before",
    "hypothetical_before",
    "aside_before",
    "suspected_before",
    "past_before",
    "past_adjectives",
)
AFTER = ("resolved", "absent_after", "hypothetical_after", "suspected_after", "past_after")
_PLAIN = (
    *("joints", "ands", "ors", "and_so_on", "contrasts", "present_again", "course_before", "with"),
    *("affirmations", "after", "breaks", "pronouns"),
)
CUES = frozenset({*BEFORE, *AFTER, *_PLAIN, "relatives", "family_history", "headings", "copulas"})

_HISTORIES = ("family_history", "past_before")
_OF_ALL = ("均", "皆", "all", "both", "are", "were")
_BESIDE_A_WITNESS = ("by", "with", "per", "to", "from", "由", "被", "与", "同", "和", "随")
_ARTICLES = ("his", "her", "a", "the", "their")
_CAUSE_UNKNOWN = ("待查", "待诊")
_DISEASES = tuple("癌瘤炎病症征疡染梗")
_LONGEST_CLAUSE = 20
_LONGEST_VERB = 4
_ALWAYS_DENY = ("否认", "denies", "denied")
_UNABLE = ("can't", "cannot", "couldn't", "unable")
_TAKE_AS_GIVEN = ("help", "helped", "relieve", "remember", "know", "explain")
_IN_A_NAME = LIGHT | {"unknown", "subject", "states", "changes", "healthy"}
_ENDS = JOINTS | {"edge", "mark", "span", "contrasts", "and_so_on"}


def cue_kinds(words: Words, place: int) -> tuple[str, ...]:
    """The kinds of cue that the word here is. None, if it only looks like one."""
    roles = words[place].roles
    if is_heading(words, place):
        return ("headings", *(kind for kind in _HISTORIES if kind in roles))
    if "relatives" in roles or "family_history" in roles:
        return _of_family(words, place)
    before = next((kind for kind in BEFORE if kind in roles), None)
    after = next((kind for kind in AFTER if kind in roles), None)
    is_query = words[place].text == "?" and place > 0
    if after == "absent_after" and _is_a_leading_sign(words, place):
        return ("absent_next",)
    is_of_a_grade = not place and "grades" in words.at(1).roles  # 不除外高级别
    if before and not is_query and (not after or is_of_a_grade or leads(words, place)):
        if _is_spent(words, place, before):
            return ()
        return (before, *(width for width in ("narrow", "wide") if width in roles))
    if after:
        return _closing(words, place, after)
    return _plain(words, place)


def is_heading(words: Words, place: int) -> bool:
    roles = words[place].roles
    return words.at(place + 1).text == ":" and ("headings" in roles or not roles.isdisjoint(_HISTORIES))


def leads(words: Words, place: int) -> bool:
    """Whether a finding may follow the word here."""
    return words.at(place + 1).text != ")" and not words.at(words.after(place)).roles & _ENDS


def denies_a_change(words: Words, place: int) -> bool:
    """未见好转 and `not relieved by rest`: the finding is still there."""
    ahead = words.after(place)
    if "absent_before" not in words[place].roles or not words.at(ahead).roles & CHANGE:
        return False
    return not words.at(words.after(ahead)).roles & {"term", "subject", "states"}


def _is_spent(words: Words, place: int, kind: str) -> bool:
    """Whether a cue is about something else, as in `no treatment helped the pain` and `the prior study`."""
    if kind not in ("absent_before", "past_adjectives") or words[place].text in _ALWAYS_DENY:
        return False
    if words[place].text == "without":  # cannot walk without pain
        before = words[max(place - _LONGEST_VERB, 0) : place]
        if any(word.text.startswith(_UNABLE) for word in before) and not before[-1].roles & _ENDS:
            return True
    ahead = words.after(place)
    word, following = words.at(ahead), words.at(ahead + 1)
    if word.text in _TAKE_AS_GIVEN:  # did not help the headache
        return following.text not in ("any", "of", "having")
    if not word.roles & NOT_CLINICAL - {"number"} or word.roles & (CUES | {"term"}):
        return False
    is_listed = following.roles & JOINTS or following is EDGE or words[-1].text == "史"  # 无手术外伤史
    return not is_listed and not following.text.startswith("evidence")


def _is_a_leading_sign(words: Words, place: int) -> bool:
    """Whether the phrase puts each sign before its finding: `(+) cough (-) fever`, `absent edema`."""
    if words[place].text == "absent":
        return not place and "term" in words.at(1).roles
    opens_with_a_sign = words[0].text == "(-)" or (words[0].text, words.at(1).text) == ("(", "+")
    return words[place].text == "(-)" and opens_with_a_sign and leads(words, place)


def _closing(words: Words, place: int, kind: str) -> tuple[str, ...]:
    word, before = words[place], words.at(place - 1)
    if kind == "absent_after" and before.roles & CHANGE:
        return ()  # 缓解不明显
    if kind == "absent_after" and (before.text in _OF_ALL or word.text == "denied"):
        return ("resolved",)
    if kind == "past_after" and word.text.isascii() and word.text.endswith(("ago", *"0123456789")):
        is_first = not any("term" in one.roles for one in words[max(place - _LONGEST_CLAUSE, 0) : place])
        return (kind, "past_before") if is_first else (kind,)
    if word.text in _CAUSE_UNKNOWN and not before.name.endswith(_DISEASES):
        return ()  # 腹痛待查: the pain is certain, and its cause is not
    return (kind,)


def _plain(words: Words, place: int) -> tuple[str, ...]:
    word, before = words[place], words.at(place - 1)
    opens_a_clause = not place or bool(before.roles & {"ands", "contrasts"})
    if "copulas" in word.roles and opens_a_clause:
        return ("pronouns",)
    kind = next((kind for kind in _PLAIN if kind in word.roles), None)
    if not kind or (kind == "pronouns" and not opens_a_clause):
        return ()
    if kind == "present_again" and place and "resolved" in words.at(words.after(place)).roles:
        return ()  # has now resolved
    if "course" in word.roles and not leads(words, place):
        return ()
    # One character between unknown ones is part of a word, as 和 is in 营卫不和证
    is_inside = "unknown" in before.roles and words.at(place + 1).roles & {"unknown", "edge"}
    return () if len(word.text) == 1 and word.text not in "、/伴" and is_inside else (kind,)


def _of_family(words: Words, place: int) -> tuple[str, ...]:
    if "family_history" in words[place].roles:
        return ("family_history" if not place or leads(words, place) else "family_after",)
    lead = words.at(place - 2 if words.at(place - 1).text in _ARTICLES else place - 1)
    if lead.text in ("in", "(") and place > 1:
        return ("family_after",)
    ahead = words.after(place, LIGHT if words[place].text.isascii() else _IN_A_NAME)
    is_witness = words.at(ahead).roles & {"witnessing", "care", "people"} or words.at(ahead).text == "患者"
    return () if is_witness or lead.text in _BESIDE_A_WITNESS else ("relatives",)
