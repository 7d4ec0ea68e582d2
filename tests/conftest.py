import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=HealthCheck,
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference_data():
    """The folder of public data sets that the project may not redistribute."""
    if not (folder := os.environ.get("CGTKG_REFERENCE_DATA")):
        pytest.skip("CGTKG_REFERENCE_DATA does not name the folder of public data sets")
    return Path(folder).resolve()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("CGTKG_SKIPS_FAIL"):
        report.outcome = "failed"
    return report


@pytest.fixture(autouse=True)
def without_the_users_settings(monkeypatch):
    for name in ("CGTKG_STUDY", "CGTKG_INPUT", "CGTKG_OUTPUT", "CGTKG_WITHDRAWN", "DAGSTER_HOME"):
        monkeypatch.delenv(name, raising=False)
