"""Prescriptions from cells to the graph, where one leans on another."""

import csv
import io

import pytest

from cgtkg.schemas.tables import records
from support.records import build

FORMULA = "柴胡10g 白芍15g 海螵蛸30g"
PREPARED = "炒白术10g 炙甘草6g 党参10g"
# A patient's prescriptions, and the facts of the last visit: `-` is no_medication and `!` an allergy
CASES = {
    "by date": (FORMULA, "1月8日方去海螵蛸，加旋覆花10g", "柴胡 白芍 旋覆花"),
    "by full date": (FORMULA, "2024-1-8方加旋覆花10g", "柴胡 白芍 海螵蛸 旋覆花"),
    "by first visit": (FORMULA, "初诊方去海螵蛸", "柴胡 白芍"),
    "an earlier date": (FORMULA, PREPARED, "守1月8日方", "柴胡 白芍 海螵蛸"),
    "an earlier visit": (FORMULA, "上方去柴胡", PREPARED, "二诊方加黄连3g", "白芍 海螵蛸 黄连"),
    "after a citation": (FORMULA, PREPARED, "初诊方去柴胡", "守上方", "白芍 海螵蛸"),
    "in English": ("aspirin", "warfarin", "same as visit 1", "aspirin"),
    "no such date": (FORMULA, PREPARED, "守1月5日方", "炒白术 炙甘草 党参"),
    "new dose": (FORMULA, "上方白芍改20g", "柴胡 白芍 海螵蛸"),
    "new dose in short": (PREPARED, "上方白术加至20g", "守上方", "炒白术 炙甘草 党参"),
    "exchange": (FORMULA, "上方去海螵蛸，白芍易赤芍", "柴胡 赤芍"),
    "exchange reversed": (FORMULA, "上方赤芍易白芍", "柴胡 赤芍 海螵蛸"),
    "after an exchange": (FORMULA, "上方赤芍易白芍", "同前", "柴胡 赤芍 海螵蛸"),
    "none today": (FORMULA, "暂不予中药", ""),
    "after none": (FORMULA, "暂不予中药", "守上方", "柴胡 白芍 海螵蛸"),
    "stopped in short": (
        "奥美拉唑肠溶胶囊 20mg qd；铝碳酸镁咀嚼片 1g tid",
        "同前，停铝碳酸镁",
        "奥美拉唑肠溶胶囊 -铝碳酸镁咀嚼片",
    ),
    "stopped by brand": ("atorvastatin 20 mg; aspirin", "Same. Stop Lipitor", "aspirin -atorvastatin"),
    "stopped between": ("aspirin, warfarin", "stop aspirin", "as before", "warfarin"),
    "removed in short": (PREPARED, "上方去白术、甘草", "党参"),
    "removed exactly": ("白术10g 炒白术10g", "上方去白术", "炒白术"),
    "removed by kind": ("浙贝母10g 党参10g 枳术宽中胶囊", "上方去贝母、枳术宽中", "党参"),
    "another preparation": (PREPARED, "上方白术改为生白术", "生白术 炙甘草 党参"),
    "another herb": ("土茯苓15g 熟地10g", "上方去茯苓、生地", "土茯苓 熟地黄"),
    "two meant": ("生白术10g 炒白术10g 党参10g", "上方去白术", "党参"),
    "held": (
        "omeprazole 20 mg daily; naproxen 500 mg bid",
        "Continue current medications. Hold naproxen.",
        "omeprazole -naproxen",
    ),
    "more doses": (FORMULA, "上方7剂", "柴胡 白芍 海螵蛸"),
    "allergy": ("青霉素过敏，禁用阿莫西林", "!青霉素"),
    "advice": ("Avoid NSAIDs. Allergic to penicillin. Not taking aspirin.", "!penicillin -aspirin"),
}
MARKS = {"medication": "", "no_medication": "-", "allergy": "!"}


def table(rows):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


@pytest.fixture(scope="module")
def rows():
    return [
        (patient, f"2024-{month:02}-08", "medication", text)
        for patient, (*texts, _) in CASES.items()
        for month, text in enumerate(texts, 1)
    ]


@pytest.fixture(scope="module")
def built(rows, tmp_path_factory):
    header = ("patient_id", "visit_date", "relation", "text")
    return build(tmp_path_factory.mktemp("repeats"), facts=table([header, *rows]))


@pytest.mark.parametrize("case", CASES)
def test_a_prescription_means_what_the_earlier_one_lets_it_mean(built, case):
    *texts, expected = CASES[case]
    facts = [fact[2:] for fact in built.facts() if fact[:2] == (case, len(texts))]
    assert {MARKS[relation] + name for relation, name in facts} == set(expected.split())
    assert len(built.visits(case, "visit_index")) == len(texts)


def test_what_found_nothing_or_too_much_is_counted_and_located(built, rows):
    places = {(one["notice"], rows[one["row"] - 2][0]) for one in built.rows(records.SUSPECT_PLACES)}
    assert {place for place in places if place[0] != "repeated_prescription"} == {
        ("cited_prescription", "no such date"),
        ("unmatched_removal", "another herb"),
        ("unmatched_removal", "two meant"),
    }
    assert (built.notices["cited_prescription"], built.notices["unmatched_removal"]) == (1, 2)
    assert built.account_balances()


def test_a_corrected_name_leaves_no_entity(built):
    assert "铝碳酸镁" not in built.names.values()


def test_without_dates_a_cited_date_is_told_and_a_cited_visit_found(tmp_path):
    texts = [FORMULA, PREPARED, "1月8日方去党参", "初诊方"]
    rows = [("p", number, "medication", text) for number, text in enumerate(texts, 1)]
    built = build(tmp_path, facts=table([("patient_id", "visit_number", "relation", "text"), *rows]))
    assert built.history("p")[2:] == [{"炒白术", "炙甘草"}, {"柴胡", "白芍", "海螵蛸"}]
    assert built.notices["cited_prescription"] == 1
