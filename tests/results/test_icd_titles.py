import pytest

from cgtkg.pipelines.results import icd_titles as module
from cgtkg.pipelines.results.icd_titles import icd_titles

DIABETES = [f"250.{kind}{control}" for kind in range(10) for control in (0, 1)]


def test_the_version_and_the_type_tell_apart_codes_that_are_written_alike():
    titles = icd_titles("diagnosis", ["ICD10:E890", "ICD10:I10 Our own title"])
    assert titles["ICD10:E890"] == "Postprocedural hypothyroidism"
    assert icd_titles("diagnosis", ["ICD9:389.9"]) == {"ICD9:389.9": "Unspecified hearing loss"}
    assert "vein" in icd_titles("procedure", ["ICD9:38.99"])["ICD9:38.99"]
    assert "ICD10:I10 Our own title" not in titles


def test_bare_codes_get_titles_where_enough_of_them_are_of_one_system():
    titles = icd_titles("diagnosis", [*DIABETES, "38.9", "heart failure"])
    assert titles.keys() == set(DIABETES)
    assert "ketoacidosis" in titles["250.10"]


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        ("diagnosis", DIABETES[:5]),
        ("diagnosis", [*DIABETES, "I10", "E11.9", "K21.9", "J45.909"]),
        ("diagnosis", [str(local) for local in range(100, 999)]),
        ("diagnosis", ["ICD10:J45.901", "ICD10:K29.500", "ICD10:E11.900"]),
        ("medication", DIABETES),
    ],
    ids=["too few", "two systems", "a clinic's own numbers", "another country's ICD-10", "no diagnoses"],
)
def test_no_title_is_guessed(kind, names):
    assert icd_titles(kind, names) == {}


def test_without_the_extra_a_code_stays_a_code(monkeypatch):
    monkeypatch.setattr(module, "_PACKAGE", "a_package_that_is_not_installed")
    assert icd_titles("diagnosis", ["ICD10:I10"]) == {}
