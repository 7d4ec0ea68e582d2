import pytest


@pytest.fixture
def without_figures(monkeypatch):
    """Drawing is a third of a small build, and a test that builds many times may read only the tables."""
    monkeypatch.setattr("cgtkg.pipelines.reports.quality.shape.figures_of", lambda findings: [])
