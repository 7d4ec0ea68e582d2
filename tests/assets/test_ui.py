"""`cgtkg ui`, in a real browser."""

import http.client
import shutil
import signal
import socket
import time
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

import cgtkg
from cgtkg.assets.defs.ui import serve_reports
from support.application import clinic_rows, start, write_records, write_study

STALENESS = "{assetNodes {assetKey {path} staleStatus}}"
RUNS = "{runsOrError {... on Runs {results {status tags {key value}}}}}"


def eventually(holds):
    deadline = time.monotonic() + 180
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.5)


@pytest.mark.skipif(not shutil.which("chromium"), reason="there is no chromium on PATH")
def test_the_ui_shows_one_study_notices_an_edit_and_runs_that_study_at_a_click(tmp_path):
    output = cgtkg.build(
        write_study(tmp_path, "cohorts: [4]\nmodels: [recurrence]"), output=tmp_path / "c"
    ).folder
    (elsewhere := tmp_path / "elsewhere").mkdir()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    ui = start("cgtkg", "ui", "--output", output, "--port", port, cwd=elsewhere)
    try:
        assert "Study 'clinic' is on" in ui.stdout.readline()
        processes = [psutil.Process(ui.pid), *psutil.Process(ui.pid).children(recursive=True)]
        sockets = [one for process in processes for one in process.net_connections()]
        assert {one.laddr.ip for one in sockets if one.status == psutil.CONN_LISTEN} == {"127.0.0.1"}

        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(base_url=f"http://127.0.0.1:{port}")
            page.set_default_timeout(90_000)

            def ask(query):
                return page.request.post("/graphql", data={"query": query}).json()["data"]

            def assets(status):
                nodes = ask(STALENESS)["assetNodes"]
                return {node["assetKey"]["path"][0] for node in nodes if node["staleStatus"] == status}

            def runs():
                listed = ask(RUNS)["runsOrError"]["results"]
                return [(run["status"], {"key": "study", "value": "clinic"} in run["tags"]) for run in listed]

            assert runs() == [("SUCCESS", True)]
            built = assets("FRESH") - {"source_files"}
            assert {"visit_records", "cgtkg_splits", "quality_report"} <= built

            write_records(tmp_path / "records.csv", clinic_rows(70))
            eventually(lambda: assets("STALE") == built)
            page.goto("/assets/quality_report")
            expect(page.get_by_text("Unsynced").first).to_be_visible(timeout=90_000)

            page.goto("/asset-groups")
            page.get_by_role("button", name="Materialize all").click()
            eventually(lambda: runs() == [("SUCCESS", True)] * 2)
            assert assets("STALE") == assets("MISSING") == set()

            page.goto("/assets/evaluation_report")
            page.get_by_role("link", name="Open the report").click()
            expect(page).to_have_title("Evaluation · clinic")
    finally:
        ui.send_signal(signal.SIGTERM)
        printed, _ = ui.communicate()
    assert printed.endswith("The UI is stopped.\n")
    assert "Traceback" not in printed
    assert cgtkg.open(output).cohorts()["patients"].tolist() == [70]
    assert not list(elsewhere.iterdir())


def test_nothing_but_the_reports_is_served(tmp_path):
    with serve_reports(tmp_path / "reports") as url:

        def get(path, **headers):
            connection = http.client.HTTPConnection(urlsplit(url).netloc)
            connection.request("GET", path, headers=headers)
            answer = connection.getresponse()
            return answer.status, answer.read().decode()

        assert get("/quality.html") == (404, "There is no such report. Materialise its asset first.")
        (tmp_path / "reports").mkdir()
        (tmp_path / "reports/quality.html").write_text("aggregates")
        (tmp_path / "study.json").write_text("private")
        (tmp_path / "reports/link.json").symlink_to(tmp_path / "study.json")
        assert get("/quality.html") == (200, "aggregates")
        assert {get(path)[0] for path in ("/", "/../study.json", "/%2e%2e/study.json", "/link.json")} == {404}
        assert get("/quality.html", Host="example.org")[0] == 400
