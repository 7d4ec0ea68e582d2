"""The case page and the forecast sheet as a clinician reads them, in both languages."""

import csv
from datetime import date, timedelta

import openpyxl
import pytest
from lxml import html

from cgtkg.assets.commands.explain import write_case_page
from cgtkg.assets.commands.predict import predict
from cgtkg.assets.commands.release import sign_off
from cgtkg.assets.stages.declared import STAGES
from cgtkg.pipelines.results.wording import Wording
from cgtkg.schemas.language import speaking
from cgtkg.schemas.study.relations import Relations
from cgtkg.schemas.tables.forecast import FORECAST
from support.application import built_splits, clinic_rows, make, write_records
from support.browser import browser_page, clipped_numbers, needs_chromium
from support.english import english_in, english_on_page

STUDY = "cohorts: [all]\nmodels: [pathsum]\ntraining: {pathsum: {epochs: 1, fewest_steps: 1}}\n"
MARKUP = "<img src=x onerror=alert(1)>"
COURSE = {
    "2021-01-05": [
        *[("diagnosis", "ICD10:K219"), ("symptom", "胃痛"), ("symptom", "纳可"), ("medication", "阿莫西林")],
        *[("lab_result", "白细胞: high"), ("lab_result", "肌酐: normal"), ("lab_result", "便潜血: +")],
        *[("no_pathology", "肿瘤细胞"), ("family_diagnosis", "胃癌"), ("past_diagnosis", "肺结核")],
    ],
    "2021-03-09": [
        *[("diagnosis", "ICD10:K219"), ("no_symptom", "胃痛"), ("suspected_diagnosis", "胃溃疡")],
        *[("lab_result", "白细胞: normal"), ("lab_result", "便潜血: 阴性"), ("allergy", "青霉素")],
        ("pathology", "幽门螺杆菌: ++"),
    ],
}
OWN = [["甲", day, *fact] for day, facts in COURSE.items() for fact in facts]
LONG = [
    ["乙", str(date(2015, 1, 1) + timedelta(14 * visit)), *fact]
    for visit in range(120)
    for fact in [("diagnosis", f"病{visit % 30}"), ("symptom", MARKUP), ("lab_result", f"{'X1' * 40}: low")]
]


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    """Signed off while the study was English."""
    rows = [
        [*row[:3], row[3].replace("disease ", "病").replace("drug ", "药").replace("complaint ", "症")]
        for row in clinic_rows(patients=120, visits=(2, 3))
    ]
    workspace = built_splits(tmp_path_factory.mktemp("clinic"), STUDY, [*rows, *OWN, *LONG])
    make(workspace, *STAGES)
    sign_off(workspace.output, "v1", "数据管理员")
    return workspace.output


@pytest.fixture
def chinese(clinic):
    """The study has been Chinese since, with no new build."""
    study = clinic.parent / "clinic.yaml"
    english = study.read_text(encoding="utf-8")
    study.write_text(english + "language: zh\n", encoding="utf-8")
    yield clinic
    study.write_text(english, encoding="utf-8")


def opened(output, patient):
    return html.fromstring(write_case_page(output, patient).read_text(encoding="utf-8"))


def words(element):
    return " ".join(element.text_content().split())


def rows_of(page, where):
    lines = page.xpath(f"//*[@class='group']{where}/*[@class='line']")
    return {words(line[0]): line.xpath(".//i/@title") for line in lines}


def test_the_forecast_leads_and_the_modellers_words_are_under_a_closed_fold(clinic):
    page = opened(clinic, "甲")
    assert page.xpath("//main/*/@id") == ["forecast", "course", "visits", "research"]
    research = page.get_element_by_id("research")
    assert (research.tag, research.get("open")) == ("details", None)
    in_sight = words(page.find(".//main")).partition("For researchers")[0]
    for jargon in ("pathsum", "beta", "CG-TKG", "seed"):
        assert jargon in words(research)
        assert jargon not in in_sight
    assert not any(relation in in_sight for relation in ("no_", "past_", "family_", "suspected_"))
    assert "1Gastro-esophageal reflux disease without esophagitis ICD10:K219" in in_sight


def test_the_picture_marks_what_is_abnormal_and_folds_what_is_not(clinic):
    page = opened(clinic, "甲")
    shown = rows_of(page, "")
    assert shown["白细胞"] == ["Visit 1: high", "Visit 2: normal or negative"]
    assert shown["便潜血"] == ["Visit 1: positive or abnormal", "Visit 2: normal or negative"]
    assert shown["胃痛"] == ["Visit 1: recorded", "Visit 2: absent or resolved"]
    assert shown["胃溃疡 suspected"] == ["Visit 2: suspected"]
    assert shown["幽门螺杆菌: ++ positive or abnormal"] == ["Visit 2: positive or abnormal"]
    folded = rows_of(page, "/details[@class='quiet']")
    assert folded.keys() == {"纳可 normal or negative", "肌酐 normal or negative", "肿瘤细胞 not found"}
    assert words(page.xpath("//*[@id='course']/dl")[0]) == (
        "Diagnosis, family history 胃癌 Diagnosis, past history 肺结核"
    )
    assert not any(name in row for row in shown for name in ("胃癌", "肺结核", "青霉素"))


def test_a_long_history_keeps_every_mark_and_still_shows_new_candidates(clinic):
    page = opened(clinic, "乙")
    earlier = page.xpath("//details[@class='earlier']/div")
    assert (len(page.xpath("//*[@class='line']//i")), len(earlier)) == (len(LONG), 20)
    assert len(page.xpath("(//*[@class='new'])[1]//li")) >= 3


@pytest.mark.parametrize(
    ("relation", "english", "in_chinese"),
    [
        ("no_pathology", "X: not found (pathology)", "X：未见（病理）"),
        ("no_medication", "X: stopped or not taken (medicine)", "X：已停用或未用（用药）"),
        ("past_diagnosis", "past history of X", "既往X"),
        ("family_symptom", "family history of X", "X家族史"),
        ("suspected_diagnosis", "suspected X", "X待排"),
        ("allergy", "allergy to X", "X过敏"),
        ("no_allergy", "no allergy to X", "否认X过敏"),
        ("family_allergy", "family history of allergy to X", "X过敏家族史"),
        ("ward", "X (ward)", "X（ward）"),
    ],
)
def test_a_fact_reads_as_what_it_means(relation, english, in_chinese):
    for language, expected in (("en", english), ("zh", in_chinese)):
        with speaking(language):
            assert Wording(Relations({}), []).fact(relation, "X") == expected


def test_the_page_speaks_the_studys_language_of_today(chinese):
    page = write_case_page(chinese, "甲", release="v1").read_text(encoding="utf-8")
    title = "Gastro-esophageal reflux disease without esophagitis"
    assert english_on_page(page, ["clinic", "forecast", title]) == []
    assert "2 次就诊中有 2 次记录" in page
    assert "已剔除阿莫西林" in page


def test_so_do_the_workbook_and_the_csv_under_the_names_that_programs_read(chinese, tmp_path):
    rows = [OWN[0], ["丙", "some day", "diagnosis", "病1"], ["甲", "2021-03-09", "symptom", "新症状"]]
    for name in ("forecast.xlsx", "forecast.csv", "forecast.csv"):
        forecast = predict(chinese, write_records(tmp_path / "week.csv", rows), to=tmp_path / name)
    workbook = openpyxl.load_workbook(tmp_path / "forecast.xlsx")
    header = workbook.worksheets[0][1]
    names = [cell.value for cell in header]
    assert names[:7] == FORECAST.schema.names
    texts = [*workbook.sheetnames, *(cell.comment.text for cell in header)]
    texts += [cell for sheet in workbook for row in sheet.values for cell in row if isinstance(cell, str)]
    for path in tmp_path.glob("forecast*.csv"):
        texts += [cell for row in list(csv.reader(path.open(encoding="utf-8-sig")))[1:] for cell in row]
    title = forecast.sheet["title"][0].as_py()
    data = ["diagnosis", "syndrome", "medication", "forecast", "last-trained", str(forecast.run), title]
    assert title.startswith("Gastro-esophageal")
    assert english_in(texts, [*names, "reason", "allergy", *data]) == []
    assert texts.count("患者编号。") == 3
    assert texts.count("其各行均未形成含有事实的就诊") == 2
    assert forecast.table["evidence"][0].as_py().startswith("diagnosis: ICD10:K219 (visits 1, 2)")


@needs_chromium
def test_no_number_is_clipped_on_a_phone_a_desk_or_paper(clinic, request):
    with browser_page() as page:
        for is_chinese in (False, True):
            output = request.getfixturevalue("chinese") if is_chinese else clinic
            for patient in ("甲", "乙"):
                page.goto(write_case_page(output, patient).as_uri())
                for media, width in (("screen", 390), ("screen", 1280), ("print", 672)):
                    page.emulate_media(media=media)
                    page.set_viewport_size({"width": width, "height": 800})
                    assert clipped_numbers(page) == [], (is_chinese, patient, media, width)
                    assert page.evaluate("document.documentElement.scrollWidth") == width
                    assert page.locator("#forecast li").first.bounding_box()["y"] < 700
                assert page.locator("img, script").count() == 0
