import pytest

from cgtkg.pipelines.reports.evaluation import write_evaluation_report
from cgtkg.pipelines.results.evaluation import write_evaluation
from support.audit import audited, hospital, write_hospital
from support.browser import browser_page, clipped_numbers, needs_chromium
from support.results import STUDY, drawn_run, write_cohort

pytestmark = needs_chromium
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def report(tmp_path_factory, request):
    tables = hospital(48)
    for row in tables["other"]:
        row["entity"] = MARKUP
    tables["other"] += [
        row | {"relation": "a_relation_with_a_name_that_is_far_too_long_2"} for row in tables["other"]
    ]
    tables["labs"] += tables["labs"][:16]
    study = write_hospital(tmp_path_factory.mktemp("page"), tables, f"language: {request.param}")
    return audited(study).output / "reports" / "quality.html"


@pytest.mark.parametrize("report", ["en", "zh"], indirect=True)
def test_no_number_is_clipped_on_a_phone_a_tablet_a_desk_or_paper(report):
    with browser_page() as page:
        page.goto(report.as_uri())
        for media, width in (("screen", 390), ("screen", 700), ("screen", 1280), ("print", 672)):
            page.emulate_media(media=media)
            page.set_viewport_size({"width": width, "height": 800})
            assert clipped_numbers(page) == [], (media, width)

        page.emulate_media(media="screen")
        page.set_viewport_size({"width": 1280, "height": 800})
        page.locator("#account table").evaluate("table => { table.style.minWidth = '2000px' }")
        assert clipped_numbers(page)


def test_the_evaluation_page_shares_that_style(tmp_path):
    write_cohort(tmp_path)
    models = (
        "recurrence",
        "pathsum",
        "rl4tkgr",
        "rl4tkgr-no-encoder",
        "a-ranker-with-a-very-long-name-of-its-own",
    )
    runs = [drawn_run(tmp_path, model, seed=seed) for model in models for seed in (0, 1)]
    write_evaluation(STUDY, tmp_path, tmp_path, runs=runs)
    write_evaluation_report(STUDY, tmp_path, tmp_path, runs=runs, left_out=[])
    with browser_page() as page:
        page.goto((tmp_path / "reports" / "evaluation.html").as_uri())
        for media, width in (("screen", 390), ("screen", 1280), ("print", 672)):
            page.emulate_media(media=media)
            page.set_viewport_size({"width": width, "height": 800})
            assert clipped_numbers(page) == [], (media, width)

        topic, notice = page.locator("details").first, page.locator(".on-paper")
        assert (topic.is_visible(), notice.is_visible()) == (True, False)
        topic.evaluate("fold => { fold.open = false }")
        assert (topic.is_visible(), notice.is_visible()) == (False, True)


@pytest.mark.parametrize("report", ["en"], indirect=True)
def test_the_report_opens_offline_draws_chinese_and_keeps_text_as_text(report):
    with browser_page() as page:
        requests, complaints = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(report.as_uri())

        assert (requests, complaints) == ([report.as_uri()], [])
        assert page.locator(".verdict").inner_text().startswith("Fit to train on.")
        assert MARKUP in page.locator("#relations").inner_text()
        assert page.locator("img, script").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 390

        # A font that lacks Chinese draws the same box for every character.
        label = page.locator("#commonest svg text", has_text="黄芪")
        drawn = label.screenshot()
        label.evaluate("label => { label.textContent = '芪黄' }")
        assert page.locator("#commonest svg text", has_text="芪黄").screenshot() != drawn
