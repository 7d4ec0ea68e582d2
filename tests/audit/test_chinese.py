"""Under `language: zh` the page and the workbooks are Chinese, and say and store what the English ones do."""

import re
import shutil
from collections import Counter

import openpyxl
import pytest

import cgtkg
from cgtkg.assets.stages.declared import QUALITY_REPORT
from cgtkg.pipelines.audit.catalogue import ALL_CHECKS
from cgtkg.pipelines.audit.units import COUNTED
from cgtkg.pipelines.disclosure import UNNAMED
from cgtkg.pipelines.read.passed_over import Reason
from cgtkg.pipelines.reports.descriptions import description_label
from cgtkg.pipelines.review.decisions import read_decisions
from cgtkg.pipelines.review.label_list import CODES, COLUMNS, SHEETS
from cgtkg.pipelines.review.labels import labelled, relation_labelled
from cgtkg.pipelines.spreadsheets import Heading, Sheet
from cgtkg.schemas.errors import UserError
from cgtkg.schemas.fact_words import fact_label, relation_label
from cgtkg.schemas.language import gettext, pgettext, speaking
from cgtkg.schemas.messages import translated
from cgtkg.schemas.study.loading import BUILT_IN, load_study
from cgtkg.schemas.study.study import Study
from cgtkg.schemas.tables.decisions import Fact, Phrase, Spelling, key_of
from cgtkg.schemas.tables.records import Notice, RowOutcome, Rule
from support.application import built_splits, clinic_rows, contents, write_study
from support.audit import audited, fill_in, hospital, offenders, page_text, sheet_rows, write_hospital
from support.english import english_in, english_on_page
from support.graphs import named_facts
from support.weeks import EVERYTHING, STUDY, again

CHINESE = "language: zh\n"
QUOTED = re.compile(r"(?<!\w)'([^']+)'(?!\w)", re.ASCII)
TYPED = [
    *(key for check in ALL_CHECKS.values() for key in QUOTED.findall(check.remedy) if not key.isalpha()),
    *("big5", "cp850", "cp949", "cp932", "cp1250", "cp1251", "utf-8", "Mac OS"),
    *("xlsx", "at_least: true", "cohorts: [all]"),
]
NAMES = ("FHIR Medication", "Medication", "Read", "Wilson", *TYPED)
HOSPITAL = (
    *("hospital", "patients", "visits", "labs", "other", "allergies", "asthma", "headache", "gastroscopy"),
    *("pallor", "palllor", "smoker", "high", "sign", "diagnosis", "procedure", "symptom", "medication"),
    *("habit", "patient", "id", "sex", "born", "birth", "died", "death", "visit", "start", "end", "age"),
    *("note", "prescription", "time", "value", "test", "range", "relation", "entity", "any", "allergy"),
)
CLINIC = ("clinic", "facts", "patient", "diagnosis", "medication", "symptom", "disease", "drug", "complaint")
CLINIC += ("relation", "entity", "any", "worry")


def page(output):
    return (output / "reports" / "quality.html").read_text(encoding="utf-8")


def english_left(workspace, names):
    builds = re.findall(r"构建(?:编号为)? (\w+)", page_text(workspace), re.ASCII)
    return english_on_page(page(workspace.output), [*NAMES, *names, *builds])


def numbers(text):
    return Counter(re.findall(r"\d+(?:[.,]\d+)*%?", text))


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    """A faulty export in its second round: the English page and files, and then the folder in Chinese."""
    folder, tables = tmp_path_factory.mktemp("languages"), hospital(60)
    tables["visits"][0]["age"] = "old"
    output = audited(write_hospital(folder, tables)).output
    fill_in(output / "audit/review.xlsx", "facts", "verdict", lambda row: "wrong" if row["row"] % 2 else "ok")
    tables["visits"][0] |= {"age": "", "start": "2021-13-45"}
    tables["visits"][7]["end"] = "2019-01-01"
    tables["other"][9]["relation"] = "seldom"
    for row in tables["other"][20:68:4]:
        row["entity"] = "palllor"
    tables["labs"] += [tables["labs"][5] | {"visit": "", "time": "2015-06-01"}, tables["labs"][6]]
    english = audited(write_hospital(folder, tables))
    shutil.copy(output / "audit/worklist.xlsx", folder / "english.xlsx")
    before = page_text(english), contents(output, ".")
    return *before, audited(write_hospital(folder, tables, CHINESE))


def test_every_section_is_chinese_and_has_the_english_pages_numbers(both):
    english, _, chinese = both
    sections = re.findall(r'<section id="([\w-]+)"', page(chinese.output))
    assert (
        " ".join(sections) == "to-fix rows text cohorts graph checks model changes review decisions privacy"
    )
    assert english_left(chinese, HOSPITAL) == []
    assert UNNAMED in english
    assert "名称不予显示" in page_text(chinese)
    assert numbers(page_text(chinese)) == numbers(english)


def test_built_in_relations_and_levels_are_chinese_where_a_clinician_reads_them(both):
    chinese = both[-1]
    for name in ("graph", "review"):
        section = page(chinese.output).split(f'<section id="{name}">')[1].split("</section>")[0]
        # The schema keeps each name beside its label, since the study file needs it.
        text = re.sub(r"<code>.*?</code>|<[^>]*>", " ", section)
        assert "用药" in text
        assert not re.search("diagnosis|medication|symptom", text)
    assert "：偏高" in page_text(chinese)
    assert ": high" not in page_text(chinese)
    asked = {row["关系"] for row in sheet_rows(chinese.output / "audit/review-2.xlsx", "待审事实")}
    assert {"诊断", "用药", "seldom"} <= asked


@pytest.mark.parametrize(
    ("name", "label"),
    [("no_symptom", "症状（无或已消失）"), ("family_diagnosis", "诊断（家族史）"), ("no_habit", "no_habit")],
)
def test_a_twin_is_labelled_only_if_its_relation_is_built_in(name, label):
    assert relation_label(name) == name
    with speaking("zh"):
        assert relation_label(name) == label


def test_a_fact_that_stands_alone_says_that_it_was_denied():
    assert fact_label("no_symptom", "nausea") == "nausea: absent or resolved"
    assert fact_label("no_show", "Monday") == "Monday"
    with speaking("zh"):
        assert fact_label("family_diagnosis", "高血压") == "高血压：家族史"


def test_a_change_of_language_rewrites_only_what_people_read(both):
    _, before, chinese = both
    after = contents(chinese.output, ".")
    changed = {path for path in {*before, *after} if before.get(path) != after.get(path)}
    assert {"reports/quality.html", "audit/worklist.xlsx", "audit/review-2.xlsx"} <= changed
    # A stage that ran again would have a new manifest.
    assert [
        path
        for path in changed
        if not re.search("worklist|review|quality|lock|(audit|study|lineage).json", path)
    ] == []


def test_the_workbooks_are_chinese_and_hold_the_same_rows(both):
    output = both[-1].output
    for name in ("worklist", "review-2"):
        workbook = openpyxl.load_workbook(output / f"audit/{name}.xlsx")
        ours = [text for sheet in workbook for text in (sheet.title, *next(sheet.values))]
        ours += [rule.formula1 for sheet in workbook for rule in sheet.data_validations.dataValidation]
        assert english_in(ours) == []
        cells = [cell for sheet in workbook for row in sheet.values for cell in row if isinstance(cell, str)]
        shown = [cell for cell in cells if not cell.startswith(("[", "{"))]
        assert english_in(shown, [*NAMES, *HOSPITAL, "seldom", "wbc"]) == []
    english, chinese = map(
        openpyxl.load_workbook, (output.parent / "english.xlsx", output / "audit/worklist.xlsx")
    )
    assert [sheet.dimensions for sheet in chinese] == [sheet.dimensions for sheet in english]
    assert "无法识别的日期" in {row["问题"] for row in sheet_rows(output / "audit/worklist.xlsx", "隔离")}


def test_every_check_is_chinese_and_its_remedy_names_the_same_keys():
    prose = {"unknown", "no value"}
    for check in ALL_CHECKS.values():
        with speaking("zh"):
            texts = [*map(gettext, (check.description, check.fault, check.remedy)), COUNTED[check.unit](1, 2)]
        assert english_in(texts, NAMES) == []
        assert set(QUOTED.findall(check.remedy.replace("''", ""))) - prose <= set(QUOTED.findall(texts[2]))


def test_every_code_has_a_label_and_no_two_columns_or_sheets_share_one():
    assert {*Notice, *Rule, *RowOutcome, *Reason} <= set(CODES)
    with speaking("zh"):
        assert len({pgettext("column", name) for name in COLUMNS}) == len(COLUMNS)
        assert len({pgettext("sheet", name) for name in SHEETS}) == len(SHEETS)


@pytest.mark.usefixtures("without_figures")
def test_a_refusal_and_a_study_without_a_score_are_told_in_chinese(tmp_path):
    tables = hospital(6)
    unscored = audited(write_hospital(tmp_path, tables, f"{CHINESE}as_of: 2030-01-01"))
    assert "没有可训练的队列。" in page_text(unscored)
    assert english_left(unscored, HOSPITAL) == []
    for row in tables["visits"][::3]:
        row["start"] = "2021-13-45"
    refused = audited(write_hospital(tmp_path, tables, CHINESE))
    assert "“visits”的 24 行中有 8 行（33.3%，上限为 5%）。最常见的是无法识别的日期" in page_text(refused)
    assert english_left(refused, HOSPITAL) == []


@pytest.mark.usefixtures("without_figures")
def test_the_comparison_with_a_release_is_chinese_and_no_model_is_trained_again(tmp_path):
    write_study(tmp_path, STUDY, clinic_rows(100))
    output = again(tmp_path, EVERYTHING)
    cgtkg.release(output, "v1", signed_by="the steward")
    trained = contents(output, "records", "graph", "splits", "models", "evaluation")
    write_study(tmp_path, STUDY + CHINESE, clinic_rows(100))
    assert (
        contents(again(tmp_path, EVERYTHING), "records", "graph", "splits", "models", "evaluation") == trained
    )

    rows = [[*row[:3], row[3].replace("complaint 1", "worry")] for row in clinic_rows(120)]
    write_study(tmp_path, STUDY + CHINESE, rows)
    section = page(again(tmp_path, [QUALITY_REPORT])).split('id="release">')[1].split("</section>")[0]
    assert all(words in section for words in ("已发生漂移", "上升", "下降"))
    assert english_on_page(section, CLINIC) == []


@pytest.mark.usefixtures("without_figures")
def test_decisions_carry_over_from_one_language_to_the_other(tmp_path):
    def build(keys):
        return audited(write_study(tmp_path, f"cohorts: [4]\nreview_sample: 2\n{keys}", clinic_rows(12)))

    output = build(CHINESE).output
    facts = named_facts(output)
    fill_in(output / "audit/review.xlsx", "待审事实", "审核结论", lambda row: "错误")
    fill_in(output / "audit/worklist.xlsx", "写法", "合并为", lambda row: "药" * (row["写法"] == "drug 0"))
    assert offenders(build(""))["reviewed_facts_are_correct"] == 2
    assert len(named_facts(output)) == len(facts) - 6
    assert "药" in {fact[3] for fact in named_facts(output)}

    fill_in(output / "audit/review-2.xlsx", "facts", "verdict", lambda row: "wrong")
    build(CHINESE)
    assert len(named_facts(output)) == len(facts) - 12
    listed = sheet_rows(output / "audit/worklist-2.xlsx", "已有决定")
    assert Counter((row["已作决定"], row["当前状态"]) for row in listed) == {
        ("错误", "已移出图谱"): 12,
        ("药", "生效中"): 1,
    }

    fill_in(output / "audit/worklist-2.xlsx", "已有决定", "改为", lambda row: "撤回")
    withdrawn = build(CHINESE)
    assert named_facts(output) == facts
    assert "撤回了先前的 13 项" in page_text(withdrawn)


def test_a_synonym_table_of_ones_own_may_have_the_worklists_chinese_columns(tmp_path):
    (tmp_path / "own.csv").write_text("关系,写法,合并为\nmedication,drug 0,药\n", encoding="gbk")
    output = built_splits(tmp_path, "synonyms: own.csv", clinic_rows(12)).output
    assert {fact[3] for fact in named_facts(output)} & {"drug 0", "药"} == {"药"}


def handed_back(path, *sheets):
    workbook = openpyxl.Workbook()
    for name, *rows in sheets:
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save(path)
    return read_decisions(Study.model_construct(review=[path]))


def test_the_chinese_that_was_handed_out_is_still_read(tmp_path):
    """These words are in users' workbooks, so the catalogue may not reword them."""
    facts = [Fact("P1", None, number, "symptom", "咳嗽") for number in (1, 2, 3)]
    verdicts = zip(facts, ("正确", "不确定", "错误"), strict=True)
    decisions = handed_back(
        tmp_path / "交回.xlsx",
        ["待审事实", ["审核结论", "事实标识", "生成轮次"], *([word, fact.key, 2] for fact, word in verdicts)],
        ["写法", ["关系", "写法", "相近写法", "合并为"], ["symptom", "咳漱", "咳嗽", "咳嗽"]],
        [
            "术语",
            ["短语", "处理", "合并为", "读作"],
            ["心里发慌", "合并", "心悸", "临床所见"],
            ["神草", "接受", None, "药物"],
            ["乘车来院", "拒绝", None, None],
        ],
        ["已有决定", ["改为", "决定标识"], ["头痛", key_of(Spelling("symptom", "头疼"))]],
    )
    assert {one.about: (one.choice, one.into, one.drawn_for) for one, *_ in decisions.in_force} == {
        facts[0]: ("correct", None, 2),
        facts[1]: ("unsure", None, 2),
        facts[2]: ("wrong", None, 2),
        Spelling("symptom", "咳漱"): ("merge", "咳嗽", 0),
        Phrase("心里发慌", "finding"): ("merge", "心悸", 0),
        Phrase("神草", "medicine"): ("accept", "神草", 0),
        Phrase("乘车来院", None): ("reject", None, 0),
        Spelling("symptom", "头疼"): ("merge", "头痛", 0),
    }


def test_a_chinese_sheet_that_has_lost_a_column_is_refused_by_its_name(tmp_path):
    with pytest.raises(UserError, match="lost its column 'fact_key'") as refusal:
        handed_back(tmp_path / "交回.xlsx", ["待审事实", ["实体", "审核结论"], ["咳嗽", "错误"]])
    with speaking("zh"):
        assert "事实标识" in translated(refusal.value)


@pytest.mark.parametrize("study", [name for name in BUILT_IN if name != "facts"])
def test_a_built_in_studys_description_is_chinese(study):
    description = load_study(study).description
    assert speaking("zh")(description_label)(description) != description


def test_a_relation_is_read_back_from_its_chinese_label():
    names = ["symptom", "no_symptom", "past_diagnosis", "habit"]
    sheet = Sheet("spellings", [Heading("relation", 9)], [[name] for name in names])
    labels = [label for (label,) in speaking("zh")(labelled)(sheet).rows]
    assert english_in(labels) == ["habit"]
    assert list(map(relation_labelled, labels)) == names
