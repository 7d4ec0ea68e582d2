"""What becomes of text: learning, unread phrases, and columns that are themselves a status."""

import random

import pytest

from cgtkg.schemas.errors import UserError
from cgtkg.schemas.tables.graph import ENTITIES
from cgtkg.schemas.tables.terms import SHAPED_NAMES, TERM_SPELLINGS, TEXT_COLUMNS, UNREAD_PHRASES
from support.records import build
from support.terms import HEADER, as_csv, build_notes, said, terms_in_use

LEARNABLE = "borborygm"
NARRATIVE = "由家属王小明陪同前来"
COMMON = [(f"p{number}", 1, "symptom", f"头痛，{LEARNABLE}") for number in range(12)]


def learned(built):
    return {row["name"] for row in built.rows(TERM_SPELLINGS) if row["origin"] == "learned"}


def test_a_phrase_of_many_patients_is_learned_and_found_in_every_text(tmp_path):
    others = [("q", 1, "symptom", f"头痛伴{LEARNABLE}"), ("r", 1, "sign", f"未见{LEARNABLE}")]
    built = build_notes(tmp_path, COMMON + others)
    assert {("q", 1, "symptom", LEARNABLE), ("r", 1, "no_sign", LEARNABLE)} <= set(built.facts())
    found = terms_in_use(built)
    assert (found[LEARNABLE]["origin"], found["头痛"]["origin"]) == ("learned", "built_in")
    assert not built.rows(UNREAD_PHRASES)


def test_patients_count_for_learning_and_not_rows_or_those_who_withdrew(tmp_path):
    one_patient = [("p", visit, "symptom", f"头痛，{LEARNABLE}") for visit in range(1, 30)]
    assert not learned(build_notes(tmp_path / "one", one_patient))
    gone = "patient_id\n" + "\n".join(patient for patient, *_ in COMMON[1:])
    assert not learned(build_notes(tmp_path / "gone", COMMON, "withdrawn: gone.csv", gone=gone))


def test_neither_the_order_of_rows_nor_the_cut_of_files_changes_the_terms(tmp_path):
    rows = [*COMMON, *((f"p{number}", 2, "sign", f"{NARRATIVE}。pibloktoq") for number in range(12))]
    whole = build_notes(tmp_path / "whole", rows)
    random.Random(0).shuffle(rows)
    cut = build(tmp_path / "cut", **{f"part{n}": as_csv([HEADER, *rows[n::12]]) for n in range(12)})
    assert LEARNABLE in learned(cut)
    assert cut.graph_bytes() == whole.graph_bytes()
    for file in (whole.output / "terms").iterdir():
        assert file.read_bytes() == (cut.output / "terms" / file.name).read_bytes()


def test_unread_text_makes_its_visit_and_is_located_but_stays_out(tmp_path):
    rows = [
        ("a", 1, "symptom", "头痛"),
        ("a", 2, "symptom", NARRATIVE),
        ("a", 3, "symptom", f"{NARRATIVE}，咳嗽，耳后跳痛"),
        ("b", 1, "sign", NARRATIVE),
        ("b", 2, "symptom", "无"),
    ]
    built = build_notes(tmp_path, rows)
    assert [len(visit) for visit in built.history("a")] == [1, 0, 2]
    assert built.ledger("notes.csv") == {3: "unread", 5: "unread", 6: "empty"}
    assert built.account_balances()
    assert "王小明" not in str([built.rows(ENTITIES), *map(built.rows, (TERM_SPELLINGS, SHAPED_NAMES))])
    columns = ("relation", "column", "patients", "rows", "patients_anywhere", "file", "row")
    assert [
        tuple(map(row.get, columns)) for row in built.rows(UNREAD_PHRASES) if "王小明" in row["phrase"]
    ] == [
        ("sign", "text", 1, 1, 2, "notes.csv", 5),
        ("symptom", "text", 1, 2, 2, "notes.csv", 3),
    ]
    columns = ("relation", "texts", "texts_without_facts", "findings", "unread")
    counts = [tuple(map(row.get, columns)) for row in built.rows(TEXT_COLUMNS)]
    assert counts == [("sign", 1, 1, 0, 1), ("symptom", 3, 1, 3, 2)]


def test_a_name_that_no_list_holds_is_told_with_its_place(tmp_path):
    built = build_notes(
        tmp_path, [("a", 1, "medication", "黄芪9g"), ("b", 1, "medication", "甲乙草3g 炒白芍9g")]
    )
    assert [(row["name"], row["patients"], row["row"]) for row in built.rows(SHAPED_NAMES)] == [
        ("甲乙草", 1, 3)
    ]
    found = {name: (term["origin"], term["parent"]) for name, term in terms_in_use(built).items()}
    assert found == {"黄芪": ("built_in", None), "甲乙草": ("by_shape", None), "炒白芍": ("built_in", "白芍")}


def test_no_vocabulary_moves_a_visit(tmp_path):
    texts = [LEARNABLE, f"如出现{LEARNABLE}请随诊", "如出现头痛请随诊", NARRATIVE, "无", "头痛"]
    rows = [("a", number, "symptom", text) for number, text in enumerate(texts, 1)]
    studies = ["", "terms: own.csv", "as_written: true"]
    for number, keys in enumerate(studies):
        built = build_notes(tmp_path / str(number), rows, keys, own=f"{LEARNABLE}\n陪同\n")
        assert ("a", 5, "symptom", "头痛") in built.facts()


def test_a_synonym_reaches_an_unread_phrase_and_a_built_in_variant(tmp_path):
    merges = f"relation,spelling,merge_into\n,{LEARNABLE},A\nsymptom,发烧,B\n"
    rows = [("a", 1, "symptom", f"{LEARNABLE}，发烧"), ("b", 1, "symptom", "发热"), ("c", 1, "sign", "发烧")]
    built = build_notes(tmp_path, rows, "synonyms: merges.csv", merges=merges)
    assert [built.history(patient) for patient in "abc"] == [[{"A", "B"}], [{"发热"}], [{"发热"}]]


def test_records_in_which_nothing_is_known_say_what_to_set(tmp_path):
    with pytest.raises(UserError, match=r"No known term.*'terms'.*as_written"):
        build_notes(tmp_path, [("a", 1, "symptom", NARRATIVE)])


def test_a_relation_can_take_its_clauses_as_written(tmp_path):
    rows = [("a", 1, relation, "退休教师，与女儿同住") for relation in ("social", "past_social", "symptom")]
    built = build_notes(tmp_path, rows, "relations: {social: {as_written: true}}")
    assert said(built) == {
        (r, name) for r in ("social", "past_social") for name in ("退休教师", "与女儿同住")
    }
    assert {term["origin"] for term in terms_in_use(built).values()} == {"as_written"}


IN_A_COLUMN_OF = [
    ("过敏史", "青霉素、海鲜", {("allergy", "青霉素"), ("allergy", "海鲜")}),
    ("allergy", "既往对磺胺过敏", {("allergy", "磺胺")}),
    ("allergy", "Latex; allergic to amoxicillin", {("allergy", "Latex"), ("allergy", "amoxicillin")}),
    ("allergy", "否认青霉素过敏", {("no_allergy", "青霉素")}),
    ("allergy", "可疑青霉素过敏；阿司匹林(皮疹)", {("allergy", "青霉素"), ("allergy", "阿司匹林")}),
    ("allergy", "无", set()),
    ("allergy", "NKDA", set()),
    ("symptom", "头痛，青霉素过敏", {("symptom", "头痛"), ("allergy", "青霉素")}),
    ("symptom", "既往有头痛", {("past_symptom", "头痛")}),
    ("past_diagnosis", "高血压；否认糖尿病", {("past_diagnosis", "高血压"), ("no_diagnosis", "糖尿病")}),
    ("past_诊断", "既往高血压；父亲胃癌", {("past_diagnosis", "高血压"), ("family_diagnosis", "胃癌")}),
    ("no_symptom", "反酸，无烧心，既往头痛", {("no_symptom", name) for name in ("反酸", "烧心", "头痛")}),
    ("family_diagnosis", "胃癌；否认糖尿病", {("family_diagnosis", "胃癌")}),
]


@pytest.fixture(scope="module")
def statuses(tmp_path_factory):
    rows = [(str(number), 1, relation, text) for number, (relation, text, _) in enumerate(IN_A_COLUMN_OF)]
    return build_notes(tmp_path_factory.mktemp("statuses"), rows).facts()


@pytest.mark.parametrize("case", range(len(IN_A_COLUMN_OF)), ids=[text for _, text, _ in IN_A_COLUMN_OF])
def test_a_column_that_is_itself_a_status_is_read_sensibly(statuses, case):
    assert {fact[2:] for fact in statuses if fact[0] == str(case)} == IN_A_COLUMN_OF[case][2]
