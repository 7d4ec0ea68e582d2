"""What may be shown in anything that can be passed on: pages, their files, messages and `cgtkg drivers`.

A rare name, a date, or a mean over a few patients could point to one of them. So could the difference
between two figures that are each harmless.
"""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from typing import TypeVar

from ..schemas.study.relations import BUILT_IN_RELATIONS, Relations
from ..schemas.tables.splits import FEWEST_HELD_OUT_PATIENTS
from .database import Database

FEWEST_PATIENTS_TO_NAME = 11
"""The fewest patients behind a name, and behind a figure that describes patients, such as their gaps."""
FEWEST_PATIENTS_TO_SCORE = FEWEST_HELD_OUT_PATIENTS
"""The fewest patients behind a model's score on a part of a cohort, as on a whole one."""
UNNAMED = f"(not named: under {FEWEST_PATIENTS_TO_NAME} patients)"

Group = TypeVar("Group", bound=Hashable)

# Names

_YEAR = "(19|2[0-2])[0-9]{2}"  # De-identified sets shift their dates into the next centuries.
_MONTH, _DAY = "(0?[1-9]|1[0-2])", "(0?[1-9]|[12][0-9]|3[01])"
_MM, _DD = "(0[1-9]|1[0-2])", "(0[1-9]|[12][0-9]|3[01])"
_MONTH_NAME = (
    "(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?"
    "|(nov|dec)(ember)?)"
)
_GAP = r"[-‐–—_/\\., ']"
_HAN_NUMBER = "[0-9〇○零一二三四五六七八九十]"
_IN_DIGITS = (
    f"{_YEAR}{_GAP}+{_MONTH}{_GAP}+{_DAY}",
    f"({_DAY}{_GAP}+{_MONTH}|{_MONTH}{_GAP}+{_DAY}){_GAP}+{_YEAR}",
    *(
        f"({_DAY}{gap}{_MONTH}|{_MONTH}{gap}{_DAY}){gap}[0-9]{{2}}|[0-9]{{2}}{gap}{_MONTH}{gap}{_DAY}"
        for gap in ("/", "[-‐–]", r"\.", "_")
    ),
    f"{_YEAR}{_MM}{_DD}([0-9]{{4}}([0-9]{{2}})?)?|({_DD}{_MM}|{_MM}{_DD}){_YEAR}",
    f"{_YEAR}([-_.]{_MM}|/{_MONTH})|{_MONTH}[-_/]{_YEAR}",  # 2093-3 is a LOINC code.
    f"{_DAY}{_GAP}+(de )?[a-zäéû]{{3,10}}( de)?{_GAP}+(19|20)[0-9]{{2}}",  # A month in another language
    f"{_DAY}(st|nd|rd|th)?{_GAP}*(of{_GAP})?{_MONTH_NAME}([^a-z]|$).*",
    f"{_YEAR}{_GAP}*{_MONTH_NAME}([^a-z]|$).*",
)
_DATE = "(?i)" + "|".join(
    (
        f"(^|[^0-9])({'|'.join(_IN_DIGITS)})([^0-9]|$)",
        f"(^|[^a-z]){_MONTH_NAME}{_GAP}*({_DAY}|{_YEAR}|{_DAY}{_YEAR})([^0-9]|$)",
        f"{_HAN_NUMBER}{{2}} ?[年년] ?{_HAN_NUMBER}{{1,2}} ?[月월]",
        f"{_HAN_NUMBER} ?[月월] ?{_HAN_NUMBER}{{1,3}} ?[日号號일]",
    )
)
"""A day or a month, in a pattern that Python and DuckDB read alike. A code that looks like one counts."""


def holds_date(text: str) -> bool:
    return re.search(_DATE, text) is not None


def may_be_named(name: str, patients: int) -> bool:
    """Whether to show a name that this many patients' records hold.

    A column of dates that is mapped by mistake gives names that many patients share.
    """
    return patients >= FEWEST_PATIENTS_TO_NAME and not holds_date(name)


def define_macros(db: Database) -> None:
    """Give SQL `holds_date`, `may_be_named`, and the variable `fewest`."""
    db.run("SET VARIABLE fewest = $fewest", fewest=FEWEST_PATIENTS_TO_NAME)
    db.run("SET VARIABLE date_pattern = $pattern", pattern=_DATE)
    db.run(
        """CREATE MACRO holds_date(text) AS regexp_matches(text, getvariable('date_pattern'));
        CREATE MACRO may_be_named(name, patients) AS
        CASE WHEN patients >= getvariable('fewest') THEN NOT holds_date(name) ELSE false END"""
    )


def relation_may_be_named(name: str, patients: int, declared: Collection[str] = ()) -> bool:
    """Whether to show a relation's name. Unless built in or `declared` by the study, it is a cell's text."""
    known = {*BUILT_IN_RELATIONS, *declared}
    is_known = name in known or Relations({}).base(name) in known
    return (is_known and not holds_date(name)) or may_be_named(name, patients)


# Figures


def count_range(patients: int, total: int) -> tuple[int, int]:
    """The range to show in place of a count of patients, so that a few cannot be told from none, or all.

    Every range has 11 or more values, so neither does the difference of two give a small count.
    """
    ranges = max((total + 1) // FEWEST_PATIENTS_TO_NAME, 1)
    place = patients * ranges // (total + 1)
    first, following = (-(-step * (total + 1) // ranges) for step in (place, place + 1))
    return first, following - 1


def percent_range(patients: tuple[int, int], total: int) -> tuple[int, int]:
    """A `count_range` as whole percentages, rounded outwards."""
    return 100 * patients[0] // total, -(-100 * patients[1] // total)


def groups_to_show(
    wanted: Iterable[Group],
    overlaps: Mapping[frozenset[Group], Collection[int]],
    fewest: int,
) -> set[Group]:
    """Choose the groups of records whose means may stand side by side, preferring the first.

    No sum or difference of the chosen groups' totals is about fewer than `fewest` patients. `overlaps` has,
    for each set of groups that some record lies in, the patients of such records; `fewest` of them will do.
    """
    shown: set[Group] = set()
    for group in wanted:
        if not _singles_out(shown | {group}, overlaps, fewest):
            shown.add(group)
    return shown


def _singles_out(
    groups: set[Group], overlaps: Mapping[frozenset[Group], Collection[int]], fewest: int
) -> bool:
    """Whether some weighted sum of the groups' totals may be about fewer than `fewest` patients.

    In such a sum a record counts with its groups' weights added up, a linear form. Records of many patients
    must count for nothing, which is an equation. If those equations leave no form, there is no such sum.
    """
    place = {group: number for number, group in enumerate(groups)}
    forms = _merged(
        ({place[group]: 1 for group in among & groups}, patients) for among, patients in overlaps.items()
    )
    while common := next((form for form, patients in forms.items() if len(patients) >= fewest), None):
        forms = _merged((_eliminated(form, common), patients) for form, patients in forms.items())
    return bool(forms)


_Form = tuple[tuple[int, int], ...]
"""Pairs of a group's number and its coefficient."""


def _merged(forms: Iterable[tuple[dict[int, int], Collection[int]]]) -> dict[_Form, set[int]]:
    """Pool the patients of forms that are multiples of each other, since those vanish together."""
    merged: dict[_Form, set[int]] = defaultdict(set)
    for form, patients in forms:
        if terms := sorted(term for term in form.items() if term[1]):
            scale = math.gcd(*form.values()) * (1 if terms[0][1] > 0 else -1)
            merged[tuple((group, factor // scale) for group, factor in terms)].update(patients)
    return merged


def _eliminated(form: _Form, equation: _Form) -> dict[int, int]:
    """Take a multiple of `equation` from `form`, so that it loses the equation's first group."""
    factors, (pivot, scale) = dict(form), equation[0]
    if multiple := factors.get(pivot):
        factors = {group: factor * scale for group, factor in form}
        for group, factor in equation:
            factors[group] = factors.get(group, 0) - multiple * factor
    return factors
