"""What a finding is said of: a site such as 右上腹 or `left knee`, or a function such as 睡眠."""

from .glossary import Word

_OPENS = frozenset({"sides", "sites", "functions"})
_GOES_ON = frozenset({"sides", "sites", "site_endings", "idle_endings"})
_SITE, _FUNCTION = frozenset({"sites", "subject"}), frozenset({"functions", "subject"})
_SIDE = frozenset({"sides", "subject"})
_LONGEST = 6
_HEIGHTS = "上中下全"


def with_subjects(words: list[Word]) -> list[Word]:
    """The words, with each run of sides, sites and functions as one whose role is `subject`."""
    joined: list[Word] = []
    place = 0
    while place < len(words):
        end = _end_of_subject(words, place) if words[place].roles & _OPENS else place
        joined.append(_subject(words[place:end]) if end > place else words[place])
        place = max(end, place + 1)
    return joined


def name_at(subject: str, finding: str) -> str:
    """A finding with its site, in one spelling: 腹部疼痛 is 腹痛."""
    if finding.isascii():
        return f"{subject} {finding}"
    finding = "痛" if finding == "疼痛" else finding
    if len(finding) == 1:
        subject = subject.removesuffix("部")
    # 腹部 + 腹痛
    return subject + finding if not finding.startswith(subject.removesuffix("部")) else finding


def _end_of_subject(words: list[Word], start: int) -> int:
    end, last = start, min(start + _LONGEST, len(words))
    while end < last and "sides" in words[end].roles:
        end += 1
    sides = end
    if end < last and "sites" in words[end].roles:
        while end < last and words[end].roles & _GOES_ON and not _turns_to_another(words, end, sides):
            end += 1
    while end < last and "functions" in words[end].roles:
        end += 1
        if not words[end - 1].text.isascii():
            break
    return end if end > sides or _is_side_of(words, sides) else start


def _turns_to_another(words: list[Word], place: int, first_site: int) -> bool:
    return place > first_site and words[place].text[0] in "左右双两"


def _is_side_of(words: list[Word], place: int) -> bool:
    """Whether the side before this place belongs to the term there: 上 + 腹痛, 左侧 + 麻木."""
    if not 0 < place < len(words) or "term" not in words[place].roles:
        return False
    return words[place].text.startswith("腹") or words[place - 1].text not in _HEIGHTS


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
            if "idle_endings" not in word.roles:
                name = name.removesuffix("部") + word.name
        if len(words) > 1 and name.endswith("腹部"):
            name = name.removesuffix("部")
    return Word(first.start, last.end, name, name, roles)
