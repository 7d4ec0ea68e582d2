import shutil

import pytest
from playwright.sync_api import sync_playwright

from support.audit import audited, hospital, write_hospital

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.mark.skipif(not shutil.which("chromium"), reason="there is no chromium on PATH")
def test_the_report_opens_offline_draws_chinese_and_keeps_text_as_text(tmp_path):
    tables = hospital(48)
    for row in tables["other"]:
        row["entity"] = MARKUP
    report = audited(write_hospital(tmp_path, tables)).output / "reports" / "quality.html"

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 390, "height": 800}, offline=True)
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
