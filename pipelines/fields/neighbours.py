"""What the words beside a term or a state say of it."""

from .cue_words import CUES
from .words import EDGE, JOINTS, LIGHT, NOT_CLINICAL, SOFT, Roles, Word, Words

_ADJECTIVES = ("异常", "不适")
_PARTICLES = "的了于在因为以是呈约且"
_ENDS_A_REMARK = JOINTS | {"edge", "subject", "term", "absent_before"}
_LONGEST_VERB = 4
_LONGEST_FINDING = 12


def is_state_of(subject: Word, words: Words, place: int, *, is_first: bool) -> bool:
    """Whether the state here is said of the subject before it, as the first thing or a further one."""
    word, before, after = words[place], words.at(place - 1), words.at(place + 1)
    if word.text.isascii():
        return not after.roles & {"subject", "term", "unknown"}
    is_function = "functions" in subject.roles
    if "sides" in subject.roles or not (is_function or word.roles & {"states", "healthy"}):
        return False
    if word.name in _ADJECTIVES and (after.roles & {"term", "unknown"} or not is_first):
        return False  # 异常流血, 疼痛不适
    if len(word.text) > 1:
        takes_the_site = not is_function and (len(subject.name) > 1 or "placed" in word.roles)  # not 口黏乏力
        return "term" not in word.roles or is_first or takes_the_site
    # One character may well be part of another word
    if "unknown" in before.roles or "unknown" in after.roles:
        return False
    return "healthy" not in word.roles or bool(after.roles & _ENDS_A_REMARK)


def is_a_sentence(subject: Word, words: Words, place: int) -> bool:
    """Whether the state here follows its subject and a verb, with no denial: `lungs are clear`."""
    for start in range(place - 1, max(place - _LONGEST_VERB - 1, -1), -1):
        if words[start] is subject:
            return "copulas" in words[start + 1].roles
        if not words[start].roles & (LIGHT | {"fillers"}):
            break
    return False


def is_spoken_of(words: Words, place: int) -> bool:
    """Whether the words after a finding say that it is there: 嗳气频作, `cough is worse`, 压痛(+)."""
    if (next_word := words.at(place + 1)) is EDGE:
        return False
    following = words.at(words.after(place, frozenset({"adverbs", "copulas"})))
    if "copulas" in next_word.roles:
        return not following.roles & {"seen", "absent_before", "edge"}
    if "seen" in following.roles:
        return following.text == "present"
    return bool((next_word.roles | following.roles) & {"course", "stressed", "positive", "score", "span"})


def words_before(words: Words, first: Word, place: int) -> tuple[Word, Word, Word]:
    """The three words before the finding that runs from `first` to this place, the nearest last."""
    earliest = max(place - _LONGEST_FINDING, 0)
    while place > earliest and words[place - 1].end > first.start:
        place -= 1
    return words.at(place - 3), words.at(place - 2), words.at(place - 1)


def is_taken_as_given(noun: Word, preposition: Word, article: Word) -> bool:
    """`erythema around the ulcer` takes the ulcer for granted, and `evidence of the ulcer` does not."""
    is_definite = article.text in ("the", "his", "her") and "prepositions" in preposition.roles
    return is_definite and not noun.text.startswith(
        ("evidence", "episode", "sign", "recurrence", "any", "visuali")
    )


def site_after(words: Words, place: int) -> int | None:
    """The place of the site in `pain in the left arm`."""
    if words.at(place + 1).text not in ("in", "of"):
        return None
    site = place + 2 + (words.at(place + 2).text == "the")
    is_site = words.at(site).roles >= {"subject", "sites"}
    return site if is_site and not words.at(site + 1).roles & {"term", "unknown", "care"} else None


def is_report_item(words: Words, place: int) -> bool:
    """活动性(+) is one, and in 活动性出血 it only qualifies."""
    return "report_items" in words[place].roles and "term" not in words.at(place + 1).roles


def trimmed(words: list[Word], edges: Roles = SOFT) -> list[Word]:
    start, end = 0, len(words)
    while start < end and _is_edge(words[start], edges):
        start += 1
    while start < end and _is_edge(words[end - 1], edges):
        end -= 1
    return words[start:end]


def _is_edge(word: Word, edges: Roles) -> bool:
    """Whether it is a light word. A single character may be part of another word, and mostly stays."""
    if not word.roles & edges or word.roles & NOT_CLINICAL or "heads" in word.roles:
        return False
    is_plain = word.text in _PARTICLES or word.roles & (CUES | LIGHT)
    return len(word.text) > 1 or word.text.isascii() or bool(is_plain)
