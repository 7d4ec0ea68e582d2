"""A user's term lists, as people save them."""

import pandas as pd
import pytest

from cgtkg.pipelines.records import term_lists
from cgtkg.schemas.errors import UserError
from cgtkg.schemas.study.study import Study
from cgtkg.schemas.tables.decisions import Decision, DecisionLog, Intake, Phrase
from cgtkg.schemas.tables.terms import AMBIGUOUS_SYNONYMS
from support.records import build
from support.terms import build_notes, said, terms_in_use

BOTH = {"甲乙痛": ("甲乙痛", "T1"), "丙丁痛": ("甲乙痛", "T1"), "戊己痛": ("甲乙痛", "T1")}
ALONE = {"甲乙痛": ("甲乙痛", None), "山药": ("山药", None)}


def read(folder, content, **keys):
    (folder / "list.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return spellings(folder / "list.csv", **keys)


def spellings(file, **keys):
    terms, _ = term_lists.read_term_lists(Study(name="s", terms={"file": file, **keys}), file.parent)
    return {term.spelling: (term.name, term.code) for term, _ in terms}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("name,synonyms,code\n甲乙痛,丙丁痛|戊己痛,T1\n", BOTH),
        ("Code;Pinyin_term;Preferred Term;Alias 1;Alias 2\nT1;jia;甲乙痛;丙丁痛;戊己痛\n", BOTH),
        ("我院症状表\n\n序号,标准名称,别名,编码\n1,甲乙痛,丙丁痛、戊己痛,T1\n,,,\n".encode("gbk"), BOTH),
        (
            "term\tsynonym\tid\n甲乙痛\t丙丁痛\tT1\n甲乙痛\t戊己痛\tT1\n甲乙痛\t无\tT1\n".encode("utf-16"),
            BOTH,
        ),
        ("甲乙痛\n山药\n", ALONE),
        ("山药\n甲乙痛", ALONE),
        ("术语\n甲乙痛\n\n山药\n", ALONE),
        ("Herb name\n甲乙痛\n山药\n", ALONE),
        (
            'heart disease\n"Pain, chest"\n',
            {"heart disease": ("heart disease", None), "pain, chest": ("Pain, chest", None)},
        ),
    ],
)
def test_a_list_is_read_without_a_word_about_its_columns(tmp_path, content, expected):
    assert read(tmp_path, content) == expected


def test_a_workbook_gives_all_its_visible_sheets_or_the_one_named(tmp_path):
    with pd.ExcelWriter(file := tmp_path / "terms.xlsx", engine="xlsxwriter") as book:
        first = {"名称": ["甲乙痛"], "同义词": ["丙丁痛；戊己痛"], "代码": ["T1"]}
        pd.DataFrame(first).to_excel(book, sheet_name="症状", index=False)
        pd.DataFrame(["山药"]).to_excel(book, sheet_name="药", index=False, header=False)
        pd.DataFrame({"name": ["old"]}).to_excel(book, sheet_name="draft", index=False)
        book.sheets["draft"].hide()
        book.book.add_worksheet("Sheet2")
    assert spellings(file) == BOTH | {"山药": ("山药", None)}
    assert spellings(file, sheet="症状") == BOTH


def test_columns_of_any_name_can_be_named(tmp_path):
    content = "a,b,c\nT1,甲乙痛,丙丁痛/戊己痛\n"
    with pytest.raises(UserError, match=r"list\.csv: no column.*name: COLUMN"):
        read(tmp_path, content)
    assert read(tmp_path, content, name="b", synonyms="c", code="a", separator="/") == BOTH
    with pytest.raises(UserError, match="has no column 'd'"):
        read(tmp_path, content, name="d")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("name,synonyms\n", "lists no term"),
        ("name,synonyms\na,b\n,c\n", "row 3: synonyms without a name"),
        ("name,synonyms\na,b\nc,d,e\nf,g\n", "row 3: too many or too few"),
        (f"name\n{'x' * 301}\n", "row 2: a term is over 300 characters"),
        ("name,synonyms\n" + "a,b|c|d\n" * 3, "over 10 names and synonyms, the limit"),
    ],
)
def test_a_faulty_list_is_refused_with_its_cause(tmp_path, monkeypatch, content, message):
    monkeypatch.setattr(term_lists, "MOST_SPELLINGS", 10)
    with pytest.raises(UserError, match=message):
        read(tmp_path, content)


def test_a_list_that_is_not_there_is_named(tmp_path):
    with pytest.raises(UserError, match=r"'terms' names .*gone\.csv"):
        spellings(tmp_path / "gone.csv")


def test_terms_are_found_in_text_and_codes_stay_as_they_are(tmp_path):
    (tmp_path / "own.csv").write_text(
        "name,synonyms,code\nzorbitis,zorb trouble|卓氏征,Z1\n", encoding="utf-8"
    )
    records = """
        patient_id,visit_number,relation,text,entity
        a,1,symptom,Came in with some ZORB trouble since Monday,
        b,1,symptom,否认卓氏征,
        c,1,symptom,,zorb trouble
    """
    built = build(tmp_path, "extends: facts\nterms: own.csv", records=records)
    assert built.facts() == [
        ("a", 1, "symptom", "zorbitis"),
        ("b", 1, "no_symptom", "zorbitis"),
        ("c", 1, "symptom", "zorb trouble"),
    ]
    ((name, term),) = terms_in_use(built).items()
    assert (name, term["origin"], term["code"], term["patients"]) == ("zorbitis", "user", "Z1", 2)


def test_a_list_for_one_relation_is_looked_for_in_no_other(tmp_path):
    rows = [("a", 1, relation, "卓氏征，头痛") for relation in ("体征", "past_sign", "symptom")]
    built = build_notes(
        tmp_path, rows, "terms: {file: own.csv, relation: 体征}", own="name,alias\nZ sign,卓氏征\n"
    )
    assert {relation for relation, entity in said(built) if entity == "Z sign"} == {"sign", "past_sign"}


def test_a_list_of_herbs_is_not_looked_for_in_notes(tmp_path):
    rows = [("a", 1, "symptom", "食用甲乙草后头痛"), ("a", 1, "medication", "丙丁草10g")]
    built = build_notes(tmp_path, rows, "terms: own.csv", own="药名,别名\n甲乙草,丙丁草\n")
    assert said(built) == {("symptom", "头痛"), ("medication", "甲乙草")}


def test_built_in_variants_and_preparations_follow_the_users_name(tmp_path):
    rows = [("a", 1, "medication", "元胡10g 醋延胡索6g")]
    found = terms_in_use(build_notes(tmp_path, rows, "terms: own.csv", own="herb,aliases\n延胡,延胡索\n"))
    assert {name: (term["origin"], term["parent"]) for name, term in found.items()} == {
        "延胡": ("user", None),
        "醋延胡": ("built_in", "延胡"),
    }


def test_an_ambiguous_synonym_is_located_and_not_guessed(tmp_path):
    listed = "herb,synonyms\n甲草,小丁草|乙草\n乙草,\n丙草,小丁草\n丁草,\n芍药,赤芍|白芍|余容\n"
    rows = [(patient, 1, "medication", "小丁草3g 乙草6g") for patient in "ab"]
    built = build_notes(
        tmp_path, [*rows, ("c", 1, "medication", "赤芍9g 余容9g")], "terms: own.csv", own=listed
    )
    assert {entity for _, entity in said(built)} == {"小丁草", "乙草", "赤芍", "芍药"}
    columns = ("spelling", "name", "file", "row", "read_as", "patients")
    assert {tuple(row[column] for column in columns) for row in built.rows(AMBIGUOUS_SYNONYMS)} == {
        ("小丁草", "甲草", "own.csv", 2, "小丁草", 2),
        ("小丁草", "丙草", "own.csv", 4, "小丁草", 2),
        ("乙草", "甲草", "own.csv", 2, "乙草", 2),
        ("乙草", "乙草", "own.csv", 3, "乙草", 2),
        ("赤芍", "芍药", "own.csv", 6, "赤芍", 1),
        ("白芍", "芍药", "own.csv", 6, "白芍", 0),
    }


def test_an_accepted_synonym_keeps_its_herb_and_its_parent_and_stays_out_of_notes(tmp_path):
    accepted = [Decision(about=Phrase(phrase, None), choice="accept") for phrase in ("白芍药", "酒川芎")]
    DecisionLog(intakes=[Intake(decisions=accepted)]).write(tmp_path / "log.decisions")
    rows = [("a", 1, "medication", "白芍药9g 白芍9g 酒川芎6g"), ("a", 1, "symptom", "服酒川芎后头痛")]
    listed = "herb,synonyms\n芍药,白芍药\n川芎,酒川芎\n"
    found = terms_in_use(build_notes(tmp_path, rows, "terms: own.csv\ndecisions: log.decisions", own=listed))
    assert {name: (term["entity_type"], term["parent"]) for name, term in found.items()} == {
        "白芍": ("medication", None),
        "酒川芎": ("medication", "川芎"),
        "头痛": ("symptom", None),
    }


def test_a_real_herb_list_works_as_it_is(tmp_path, reference_data):
    rows = [
        ("a", 1, "medication", "臭阿魏3g 赤芍9g 白芍9g 炙甘草6g 元胡9g"),
        ("a", 1, "symptom", "食梨后腹泻"),
    ]
    built = build_notes(tmp_path, rows, f"terms: {reference_data / 'clinical-text/herbs.tsv'}")
    assert {entity for _, entity in said(built)} == {"阿魏", "赤芍", "白芍", "炙甘草", "延胡索", "腹泻"}
    assert terms_in_use(built)["阿魏"]["code"] == "CHP00003"
