"""What a finding is said of: a site such as 右上腹 or `left knee`, or a function such as 睡眠."""

from .words import LIGHT, STATES, Word, Words

_OPENS = frozenset({"sides", "sites", "functions"})
_GOES_ON = frozenset({"sides", "sites", "site_endings", "idle_endings"})
_BODY = frozenset({"sites", "functions"})
_IN_A_NOUN = _OPENS | {"unknown", "idle_endings"}
_SITE, _FUNCTION = frozenset({"sites", "subject"}), frozenset({"functions", "subject"})
_SIDE, _GUESSED = frozenset({"sides", "subject"}), _FUNCTION | {"guessed"}
_MAY_BE_QUALIFIED = _IN_A_NOUN | {"term"}
_LONGEST = 6
_HEIGHTS = "上中下全"
_SHORT_FORMS = {"纳食": "纳", "夜寐": "寐"}
_MEASURED = (
    "normal",
    "unremarkable",
    "intact",
    "irregular",
    "abnormal",
    "elevated",
    "decreased",
    "diminished",
    "enlarged",
    "dilated",
    "thickened",
    "impaired",
)


def with_subjects(found: list[Word]) -> Words:
    """The words, with each run of sides, sites and functions as one whose role is `subject`."""
    words, joined = Words(found), Words()
    place = 0
    while place < len(words):
        word = words[place]
        end = _end_of_subject(words, place) if word.roles & _OPENS else place
        if word.roles & _IN_A_NOUN and word.text.isascii() and (noun := _end_of_noun(words, place)) > end:
            name = " ".join(one.name for one in words[place:noun])
            word, end = Word(word.start, words[noun - 1].end, name, name, _GUESSED), noun
        elif "term" in word.roles and not word.text.isascii() and (compound := _compound(words, place)):
            word, end = compound
        elif end > place:
            word = _subject(words[place:end])
        joined.append(word)
        place = max(end, place + 1)
    return joined


def name_at(subject: str, finding: str) -> str:
    """A finding with its site, in one spelling: 腹部疼痛 is 腹痛."""
    if finding.isascii():
        return f"{subject} {finding}"
    finding = "痛" if finding == "疼痛" else finding
    short = _SHORT_FORMS.get(subject, subject.removesuffix("部"))
    if finding.startswith(short):  # 腹部 + 腹痛
        return finding
    return (short if len(finding) == 1 else subject) + finding


def site_in(term: Word) -> list[Word]:
    """The site in a term such as 胃胀, which a state after it may be said of too."""
    has_site = len(term.name) == 2 and term.name[0] in "胃腹头胸口腰咽" and "user" not in term.roles
    return [term._replace(name=term.name[0], roles=_SITE)] if has_site else []


def _end_of_subject(words: Words, start: int) -> int:
    end, last = start, min(start + _LONGEST, len(words))
    while end < last and "sides" in words[end].roles:
        end += 1
    sides = end
    if end < last and "sites" in words[end].roles:
        end += 1
        while end < last and words[end].roles & _GOES_ON and words[end].text[0] not in "左右双两":
            end += 1
        while words[end - 1].text in ("中", "全"):
            end -= 1
    while end < last and "functions" in words[end].roles:
        end += 1
        if not words[end - 1].text.isascii():
            break
    return end if end > sides or _is_side_of(words, sides) else start


def _is_side_of(words: Words, place: int) -> bool:
    """Whether the side before this place belongs to the term there: 上 + 腹痛, 左侧 + 麻木."""
    term = words.at(place)
    return "term" in term.roles and (term.text.startswith("腹") or words.at(place - 1).text not in _HEIGHTS)


def _end_of_noun(words: Words, start: int) -> int:
    """The end of English words that a state is said of, though no list holds them all: `normal LV size`."""
    before = words.at(start - 1)
    if before.roles & _IN_A_NOUN and not before.roles & STATES:
        return start
    end = start
    while end < start + _LONGEST - 1 and words.at(end).roles & _IN_A_NOUN:
        end += 1
    if words.at(end).roles & (_IN_A_NOUN | {"term", "care", "people", "heads"}):
        return start
    state = before
    if "copulas" in words.at(end).roles:
        state = words.at(words.after(end, LIGHT | {"absent_before", "fillers"}))
    is_of_the_body = any(word.roles & _BODY for word in words[start:end])
    is_judged = state.text in _MEASURED and not (state is before and state.text == "normal")  # normal saline
    return end if state.roles & STATES and (is_of_the_body or is_judged) else start


def _compound(words: Words, place: int) -> tuple[Word, int] | None:
    """A term that only qualifies what follows it, and where they end: 溃疡型, 黏液腺癌, 癌转移."""
    word, following = words[place], words.at(place + 1)
    if "user" in word.roles | following.roles:
        return None
    if following.text in tuple("性型样状") and words.at(place + 2).roles & _MAY_BE_QUALIFIED:
        return word._replace(end=following.end, roles=frozenset({"fillers"})), place + 2
    is_kind_of_tumour = following.name.endswith(("癌", "瘤")) and "placed" in following.roles
    if "term" in following.roles and (word.name == "癌" or (is_kind_of_tumour and word.name == "黏液")):
        return following._replace(start=word.start, name=word.name + following.name), place + 2
    return None


def _subject(words: list[Word]) -> Word:
    first, last = words[0], words[-1]
    is_site = any("sites" in word.roles for word in words)
    roles = _FUNCTION if "functions" in last.roles else _SITE if is_site else _SIDE
    if first.text.isascii():
        name = " ".join(word.name for word in words)
    elif roles is _SIDE:
        name = "".join(word.text for word in words)
    else:
        name = ""
        for word in words:
            if "idle_endings" not in word.roles and not name.removesuffix("部").endswith(
                word.name.removesuffix("部")
            ):
                name = name.removesuffix("部") + word.name
        if len(name) > 2 and name.endswith("腹部"):
            name = name.removesuffix("部")
    return Word(first.start, last.end, name, name, roles)
