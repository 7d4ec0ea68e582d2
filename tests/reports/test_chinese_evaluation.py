"""The evaluation page in Chinese: no English is left, no number differs, and no label is cut off."""

import re
from collections import Counter

import pytest

import cgtkg
from cgtkg.pipelines.reports.evaluation import FILES, PAGE, write_evaluation_report
from cgtkg.pipelines.results.evaluation import write_evaluation
from cgtkg.schemas.language import speaking
from cgtkg.schemas.tables.remarks import Remark
from cgtkg.schemas.tables.runs import RunKey
from support.application import clinic_rows, trained_output, write_records
from support.browser import browser_page, clipped_numbers, needs_chromium
from support.english import english_in, english_on_page
from support.results import STUDY, drawn_run, save_run, write_cohort

NAMES = ("trial", "cpu", "Brier")
LEFT_OUT = [Remark.of("cohort_not_trained", cohort="CG-TKG-12", because=Remark.of("nothing_to_learn"))]
_SPOILT_LABELS = """() => [...document.querySelectorAll(".plot svg")].flatMap(svg => {
    const frame = svg.getBoundingClientRect(), texts = [...svg.querySelectorAll("text")];
    const boxes = texts.map(text => text.getBoundingClientRect());
    const shared = (a, b, from, to) => Math.min(a[to], b[to]) - Math.max(a[from], b[from]);
    const meet = (a, b) => shared(a, b, "left", "right") > 2 && shared(a, b, "top", "bottom") > 4;
    const isCut = box => shared(box, frame, "left", "right") < box.width - 2
        || shared(box, frame, "top", "bottom") < box.height - 2;
    const isSpoilt = box => isCut(box) || boxes.some(other => other !== box && meet(box, other));
    return texts.filter((_, place) => isSpoilt(boxes[place])).map(text => text.textContent);
})"""


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    """A folder for each language, with the report of one synthetic experiment."""
    output = tmp_path_factory.mktemp("experiment")
    write_cohort(output)
    write_cohort(output, "all")
    models = ["recurrence", "rl4tkgr", "rl4tkgr-no-reward", "rl4tkgr-alpha-0.5"]
    runs = [drawn_run(output, model, seed=seed) for model in models for seed in (0, 1)]
    runs.append(drawn_run(output, "popularity", setting="today", patients=10))
    ranks = [{"subject_id": patient, "rank": 2, "beta": 0.5} for patient in range(200, 220)]
    runs.append(save_run(output, RunKey("all", "pathsum", "forecast", 0), ranks, betas=ranks))
    study = STUDY.model_copy(update={"synthetic": True})
    write_evaluation(study, output, output, runs=runs)
    for language in ("en", "zh"):
        with speaking(language):
            write_evaluation_report(study, output, output / language, runs=runs, left_out=LEFT_OUT)
    return {language: output / language for language in ("en", "zh")}


def test_no_english_is_left_on_the_page_or_in_its_tables(pages):
    assert english_on_page((pages["zh"] / PAGE).read_text(encoding="utf-8"), NAMES) == []
    tables = [file.read_text(encoding="utf-8") for file in (pages["zh"] / FILES).glob("*.csv")]
    assert tables
    assert english_in(tables, NAMES) == []


def test_both_languages_give_the_same_numbers(pages):
    def numbers(folder):
        page = (folder / PAGE).read_text(encoding="utf-8")
        text = re.sub(r"(?s)<style.*?</style>|<[^>]*>|&#\d+;", " ", page)
        return Counter(re.findall(r"[−+]?\d+(?:\.\d+)?", text))

    assert numbers(pages["zh"]) == numbers(pages["en"])


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_page_links_to_each_of_its_files_and_to_no_other(pages, language):
    page = pages[language] / PAGE
    linked = re.findall(r'<a href="([^#][^"]*)"', page.read_text(encoding="utf-8"))
    assert sorted(page.parent / link for link in linked) == sorted((pages[language] / FILES).iterdir())


def test_the_page_of_other_records_is_chinese_with_its_remarks(tmp_path):
    output = trained_output(tmp_path, "language: zh\ncohorts: [all]\nmodels: [recurrence]", clinic_rows(90))
    spoilt = [["once", "2020-01-15", "diagnosis", "disease 0"], ["undated", "soon", "diagnosis", "disease 0"]]
    unseen = ["P0000", "2024-01-15", "diagnosis", "unseen"]
    records = write_records(tmp_path / "other.csv", [*clinic_rows(12, seed=1), *spoilt, unseen])
    cgtkg.evaluate(output, records, to=tmp_path / "scores")
    page = (tmp_path / "scores/evaluation.html").read_text(encoding="utf-8")
    assert all(remark in page for remark in ("只有一次就诊", "无法读取", "没有见过"))
    assert english_on_page(page, [*NAMES, "clinic"]) == []


@needs_chromium
def test_on_a_phone_no_number_or_label_is_cut_off_or_covered(pages):
    with browser_page() as page:
        for folder in pages.values():
            page.goto((folder / PAGE).as_uri())
            assert clipped_numbers(page) == []
            assert page.evaluate(_SPOILT_LABELS) == []
