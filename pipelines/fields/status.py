"""Each mention's status, from the cues of its sentence and how far each kind of cue reaches."""

from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

from ..terms.built_in import word_lists
from .finding import Status
from .items import Item, Mention

Verdict = Status | Literal["hypothetical"]


class Reach(NamedTuple):
    """What a kind of cue says of the findings after it, and where that ends."""

    verdict: Verdict
    ends_at: frozenset[str]
    commas: Literal["never", "in a list", "always"]


_TURNS = frozenset({"contrasts", "headings"})
_NEW_STATEMENT = _TURNS | {"affirmations", "present_again", "course_before"}
_FRAMES = frozenset({"relatives", "family_history", "hypothetical_before"})
_ENDS_A_DENIAL = _NEW_STATEMENT | {"absent_before", "suspected_before", "with", "breaks", "after", "pronouns"}
_ENDS_A_DENIAL |= {"hypothetical_before", "aside_before", "full_clause"}
_ENDS_A_FAMILY = _TURNS | _FRAMES | {"present_again", "after"}

FORWARD = {
    "absent_before": Reach("absent", _ENDS_A_DENIAL, "in a list"),
    "absent_next": Reach("absent", _ENDS_A_DENIAL, "never"),
    "suspected_before": Reach("suspected", _ENDS_A_DENIAL, "never"),
    "past_before": Reach("past", _NEW_STATEMENT | _FRAMES | {"past_before"}, "always"),
    "past_adjectives": Reach("past", _ENDS_A_DENIAL - {"breaks"} | {"past_adjectives"}, "never"),
    "relatives": Reach("family", _ENDS_A_FAMILY | {"pronouns"}, "always"),
    "family_history": Reach("family", _ENDS_A_FAMILY | {"pronouns"}, "always"),
    "hypothetical_before": Reach("hypothetical", _TURNS | {"hypothetical_before"}, "always"),
    "if_or_such_as": Reach("hypothetical", _TURNS, "always"),
    "aside_before": Reach("hypothetical", _TURNS, "never"),
}
BACKWARD: dict[str, tuple[Verdict, Literal["one", "list", "list with commas"]]] = {
    "absent_after": ("absent", "one"),
    "resolved": ("absent", "list"),
    "suspected_after": ("suspected", "one"),
    "past_after": ("past", "list"),
    "family_after": ("family", "list"),
    "hypothetical_after": ("hypothetical", "list with commas"),
}

_PRECEDENCE: tuple[Verdict, ...] = ("hypothetical", "absent", "family", "suspected", "past")
_LEADS_ON = frozenset({"affirmations", "present_again", "with", "breaks", "course_before"})
"""Between a cue and its first finding these end nothing: `denies having`, 未再出现."""
_CLOSES_A_LIST = frozenset({"ors", "ands", "and_so_on", "past_after"})
_CIRCUMSTANCES = frozenset({"with", "breaks", "after"})
_BACK_TO_THE_VISIT = frozenset({"present_again", "pronouns"})
_LONGEST_LIST = 60
_NO_MENTION = Mention("")
_IN_A_LIST = frozenset({"joints", "ands", "ors", "and_so_on"})


def statuses(items: list[Item]) -> Iterator[tuple[Mention, Status]]:
    """The mentions that state a fact. What may yet happen states none, nor does what a relative lacks."""
    verdicts: dict[int, set[Verdict]] = {}
    for place, item in enumerate(items):
        if reach := FORWARD.get(item.kind):
            verdict, reached = reach.verdict, _forward(items, place, reach)
        elif item.kind in BACKWARD:
            verdict, how_far = BACKWARD[item.kind]
            reached = _backward(items, place, how_far)
        else:
            continue
        for member in reached:
            verdicts.setdefault(member, set()).add(verdict)
    for place, (_, mention) in enumerate(items):
        if mention:
            said = verdicts.get(place)
            if not said or (mention.part and "hypothetical" not in said):
                yield mention, "absent" if mention.is_denied else "present"
            elif status := _settled(said | {"absent"} if mention.is_denied else said):
                yield mention, status


def reaches_out(items: list[Item]) -> bool:
    """Whether a cue among a phrase's items may say something of another phrase."""
    kinds = [item.kind for item in items]
    before_a_mention = kinds[: kinds.index("mention")] if "mention" in kinds else kinds
    return "hypothetical_after" in kinds or not (
        FORWARD.keys().isdisjoint(kinds) and BACKWARD.keys().isdisjoint(before_a_mention)
    )


def _settled(said: set[Verdict]) -> Status | None:
    verdict = next(verdict for verdict in _PRECEDENCE if verdict in said)
    return None if verdict == "hypothetical" or {"absent", "family"} <= said else verdict


def _forward(items: list[Item], cue: int, reach: Reach) -> list[int]:
    kind = items[cue].kind
    if kind == "if_or_such_as" and cue:  # 如 sets a condition only where it opens the sentence
        return []
    places = _until_it_ends(items, cue, reach)
    if reach.commas == "always" or kind == "aside_before":
        return _over_commas(items, places, reach.verdict)
    members = _over_a_list(items, cue, places)
    if kind == "absent_next":
        return members[:1]
    if kind != "absent_before" or not places:
        return members
    members += _past_a_circumstance(items, places.stop)
    return [place for place in members if not (items[place].mention or _NO_MENTION).is_given]


def _past_a_circumstance(items: list[Item], start: int) -> list[int]:
    """The rest of an English list that `or` closes: `no pain with meals, nausea or vomiting`."""
    if start == len(items) or items[start].kind not in _CIRCUMSTANCES or items[start - 1].kind == "comma":
        return []
    members: list[int] = []
    is_aside, past_comma, is_closed = True, False, False
    for place in range(start + 1, min(start + _LONGEST_LIST, len(items))):
        kind, mention = items[place]
        if kind == "comma":
            if is_closed:
                break
            is_aside, past_comma = False, True
        elif kind == "ors":
            is_closed = past_comma and not is_aside
        elif kind in _CIRCUMSTANCES:
            is_aside = True
        elif kind in _ENDS_A_DENIAL or (mention and not mention.name.isascii()):
            break
        elif mention and not is_aside:
            members.append(place)
    return members if is_closed else []


def _until_it_ends(items: list[Item], cue: int, reach: Reach) -> range:
    """The places after a cue, up to the word that ends its reach."""
    has_begun = False
    for place in range(cue + 1, len(items)):
        kind = items[place].kind
        if kind in reach.ends_at and (
            kind not in _LEADS_ON or (has_begun and items[place - 1].kind != "ors")
        ):
            return range(cue + 1, place)
        if kind == "comma" and reach.commas != "always" and (reach.commas == "never" or not has_begun):
            return range(cue + 1, place)
        has_begun |= kind in ("mention", "other")
    return range(cue + 1, len(items))


def _over_commas(items: list[Item], places: range, verdict: Verdict) -> list[int]:
    """A Chinese sentence runs on to other matters, so a history or a warning may end after a comma."""
    reached: list[int] = []
    is_chinese = past_comma = is_back = False
    for place in places:
        kind, mention = items[place]
        past_comma |= kind == "comma"
        is_chinese |= bool(mention and not mention.name.isascii())
        is_narrative = kind == "other" or (verdict == "family" and mention and mention.is_remark)
        is_back |= kind in _BACK_TO_THE_VISIT and items[place - 1].kind == "comma"
        if is_chinese and (is_back if verdict == "hypothetical" else past_comma and is_narrative):
            break
        if mention:
            reached.append(place)
    return reached


def _over_a_list(items: list[Item], cue: int, places: range) -> list[int]:
    """The members of a list. One past a doubtful comma counts only if a later word closes the list."""
    sure: list[int] = []
    doubtful: list[int] = []
    last: Mention | None = None
    joint = ""
    in_doubt = past_comma = has_other_joints = is_closed = False
    for place in places:
        kind, mention = items[place]
        is_english = (mention or last or _NO_MENTION).name.isascii()
        if kind in _CLOSES_A_LIST and not (kind == "ands" and in_doubt and is_english):
            sure += doubtful
            doubtful, in_doubt, is_closed = [], False, True
        elif kind == "other" and past_comma and not is_english:
            break
        elif mention:
            if mention.is_remark and joint not in ("", "ors") and (last or past_comma):
                if not is_english or joint != "comma":
                    break
                in_doubt = True
            elif joint == "comma" and is_english:
                in_doubt |= is_closed or _repeats_cue(items, cue) or items[cue + 1].kind == "narrow"
            elif joint == "comma":
                if not mention.is_bare:
                    break
                in_doubt |= is_closed or has_other_joints or not _go_together(last or _NO_MENTION, mention)
            (doubtful if in_doubt else sure).append(place)
            last = mention
        past_comma |= kind == "comma"
        has_other_joints |= kind == "joints" and not past_comma
        joint = joint if kind in ("other", "narrow", "wide") else kind
    if doubtful and not (is_closed or has_other_joints) and _is_a_plain_list(items, cue, sure + doubtful):
        return sure + doubtful
    return sure


def _is_a_plain_list(items: list[Item], cue: int, members: list[int]) -> bool:
    """Whether bare findings end the sentence: `without cyanosis, clubbing, edema`, 否认口苦，反酸."""
    if members[-1] < len(items) - 2 or _repeats_cue(items, cue):
        return False
    _, *rest = (items[place].mention or _NO_MENTION for place in members)
    if not rest or not all(one.is_bare and not one.is_remark for one in rest):
        return False
    if rest[0].name.isascii():
        return len(rest) > 1
    are_asked_about = all(any(one.name in group for group in _companions()) for one in rest)
    return not cue and are_asked_about and (items[1].kind == "wide" or len(rest) > 1)


def _repeats_cue(items: list[Item], cue: int) -> bool:
    """Whether `no` is said of each member, so that one without it is not denied."""
    return [item.kind for item in items[max(cue - 3, 0) : cue]] == ["absent_before", "mention", "comma"]


def _backward(items: list[Item], cue: int, how_far: str) -> list[int]:
    reached: list[int] = []
    for place in range(cue - 1, -1, -1):
        kind, mention = items[place]
        if mention:
            is_warned_of = items[cue].kind == "hypothetical_after" and items[place + 1].kind in _IN_A_LIST
            if reached and mention.is_remark and not is_warned_of:
                break
            reached.append(place)
            if how_far == "one" and items[place - 1].kind != "ors":  # mass or thrombus is not seen
                break
        elif kind == "comma":
            if reached and how_far == "list":
                break
        elif kind == "other":
            if (
                items[cue].kind not in ("past_after", "hypothetical_after")
                or items[place - 1].kind == "comma"
            ):
                break
        elif (
            kind not in _IN_A_LIST
            and kind != "full_clause"
            and (reached or kind not in _LEADS_ON - {"present_again"})
        ):
            break
    return reached


def _go_together(one: Mention, other: Mention) -> bool:
    return any(one.name in group and other.name in group for group in _companions())


@cache
def _companions() -> list[frozenset[str]]:
    return [frozenset(group.split()) for group in word_lists()["companions"].split(",")]
