"""What the quality report withholds cannot be worked out from what it shows."""

import re

import pytest

from cgtkg.pipelines.audit.summary import AuditSummary
from support.application import clinic_rows, write_study
from support.audit import audited, page_text

pytestmark = pytest.mark.usefixtures("without_figures")


def patients(prefix, count, visits):
    return [[prefix + row[0], *row[1:]] for row in clinic_rows(count, visits=(visits,), seed=visits)]


@pytest.mark.parametrize(
    ("keys", "by_visits", "shown"),
    [
        ("cohorts: [4, all]", {4: 20, 2: 1}, [True, False]),
        ("cohorts: [3, 4, all]", {3: 12, 4: 12, 2: 10}, [True, True, False]),
        ("cohorts: [3, 4, all]", {3: 1, 4: 12}, [False, True, False]),
        ("cohorts: [all, 4]\nat_least: true", {4: 19, 5: 1}, [True, False]),
    ],
)
def test_days_between_visits_are_shown_unless_their_difference_is_a_few_patients(
    tmp_path, keys, by_visits, shown
):
    rows = [row for visits, count in by_visits.items() for row in patients(f"V{visits}", count, visits)]
    table = page_text(audited(write_study(tmp_path, keys, rows)), "data-sets")
    for measure in re.search("visits: mean (.*) Days between visits: variance (.*) Large", table).groups():
        assert [cell != "–" for cell in measure.split()] == shown


def test_the_least_that_two_cohorts_means_give_away_is_a_mean_of_eleven_patients(tmp_path):
    def subtracted(others):
        rows = patients("A", 20, 4) + patients("B", others, 2)
        workspace = audited(write_study(tmp_path, "cohorts: [4, all]", rows), page=False)
        four, every = AuditSummary.read(workspace.output).cohorts
        return every.gap_mean and (every.gap_mean * (60 + others) - four.gap_mean * 60) / others

    assert 7 <= subtracted(11) < 90
    assert subtracted(10) is None


def test_missingness_is_the_same_at_whichever_visit_one_patient_differs(tmp_path):
    """One patient has a relation of their own. At that visit they have no symptom, and a common sign."""
    rows = clinic_rows(40)
    rows += [[*row[:2], "sign", "pallor"] for row in rows[16::16]]
    days = sorted({row[1] for row in rows if row[0] == "P0000"})
    tables = set()
    for day in days[1:3]:
        changed = [row for row in rows if row[:3] != ["P0000", day, "symptom"]]
        changed += [["P0000", day, "pathology", "carcinoma"], ["P0000", day, "sign", "pallor"]]
        workspace = audited(write_study(tmp_path, "cohorts: [4]", changed))
        tables.add(page_text(workspace, "missing-by-relation"))
    (table,) = tables
    assert "pathology" not in table
    assert "sign 0–33% 70–100% 70–100% 70–100%" in table
