import random
from collections import defaultdict
from datetime import date
from itertools import combinations

import numpy as np
import pytest

from cgtkg.pipelines.database import connect
from cgtkg.pipelines.disclosure import count_range, define_macros, groups_to_show, may_be_named
from support.results import STUDY

LAYOUTS = [
    *("%Y-%m-%d", "%Y/{m}/{d}", "%Y.{m}.{d}", "%Y_%m_%d", "%Y %m %d", "%Y-%m-%dT09:30:00Z", "%Y-%m", "%m/%Y"),
    *("%d/%m/%Y", "{m}/{d}/%y", "{d}.{m}.%y", "%y-%m-%d", "%d-%m-%y", "{d}. {m}. %Y"),
    *("%Y%m%d", "%Y%m%d093000", "%d%m%Y", "%m%d%Y", "%Y%m%d.0"),
    *(
        "{d} %b %Y",
        "%d-%b-%y",
        "%d%b%Y",
        "%B {d}, %Y",
        "%b. {d}th",
        "{d}th of %B",
        "%B %Y",
        "%Y-%b-%d",
        "%b_%d",
    ),
    *(
        "%Y年{m}月{d}日",
        "%y年{m}月",
        "{m}月{d}号",
        "二〇二一年三月",
        "三月十四日",
        "{d}. März %Y",
        "%Y년 {m}월",
    ),
]
DAYS = [date(2021, 3, 14), date(1999, 12, 31), date(2008, 5, 1)]
DATES = [
    place.format(day.strftime(layout).format(m=day.month, d=day.day))
    for layout in LAYOUTS
    for day in DAYS
    for place in ("{}", "seen {} again", "复诊{}胃痛")
]
NO_DATES = [
    *("K29.500", "250.13", "ICD10:E11.9", "SNOMED:44054006", "235595009", "LOINC:2093-3", "00002143380"),
    *("BP 120/80", "Hydrocodone 5/325", "1-0-1", "vitamin D 2000", "3 marker panel", "5 decanoate", "CA19-9"),
    *("胃痛3月", "反酸2年", "Mayo 2", "Janumet 50/1000", "Insulin 70/30", "Sodium Chloride 0.9% 1000 mL"),
]


def test_python_and_sql_name_no_date_and_nothing_rare(tmp_path):
    names = [*DATES, *NO_DATES]
    asked = "SELECT name FROM unnest($names) AS names(name) WHERE may_be_named(name, $patients)"
    with connect(STUDY, tmp_path) as db:
        define_macros(db)
        for patients, expected in ((10, []), (11, NO_DATES)):
            assert [name for name in names if may_be_named(name, patients)] == expected
            assert [name for (name,) in db.run(asked, names=names, patients=patients).fetchall()] == expected


def test_a_range_holds_its_count_and_ten_others():
    for total in range(10, 120):
        ranges = [count_range(count, total) for count in range(total + 1)]
        for count, (low, high) in enumerate(ranges):
            assert low <= count <= high
            assert ranges.count((low, high)) == high - low + 1 >= 11


def overlaps_of(records):
    overlaps = defaultdict(set)
    for patient, groups in records:
        overlaps[frozenset(groups)].add(patient)
    return overlaps


@pytest.mark.parametrize(
    ("sizes", "shown"),
    [
        ({"aT": 11, "bT": 11, "T": 11}, "abT"),
        ({"aT": 11, "bT": 11}, "abT"),
        ({"aT": 11, "bT": 11, "T": 1}, "ab"),
        ({"aT": 11, "bT": 10}, "a"),
        ({"aT": 11, "bT": 6, "T": 5}, "aT"),
        ({"abT": 30, "bT": 1, "T": 30}, "aT"),
    ],
)
def test_a_group_is_withheld_only_if_it_would_single_patients_out(sizes, shown):
    records = enumerate(groups for groups, size in sizes.items() for _ in range(size))
    assert groups_to_show("abT", overlaps_of(records), 11) == set(shown)


def test_no_weighted_sum_of_the_shown_groups_is_about_few_patients():
    """Such a sum exists just if the groups' matrix loses rank without those patients' records."""
    chance, withheld = random.Random(0), set()
    for _ in range(150):
        records = [(chance.randrange(9), chance.sample("abcd", chance.randrange(4))) for _ in range(25)]
        records = [(patient, groups) for patient, groups in records if chance.random() < 0.8]
        shown = groups_to_show("abcd", overlaps_of(records), 3)
        withheld.add(4 - len(shown))
        matrix = np.array([[0, *(group in groups for group in shown)] for _, groups in records])
        patients = np.array([patient for patient, _ in records])
        ranks = {np.linalg.matrix_rank(matrix[~np.isin(patients, few)]) for few in combinations(range(9), 2)}
        assert ranks == {np.linalg.matrix_rank(matrix)}
    assert {0, 1, 2} <= withheld
