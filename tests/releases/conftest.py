import shutil

import pytest

import cgtkg
from support.application import clinic_rows, write_study
from support.weeks import EVERYTHING, STUDY, again


@pytest.fixture(scope="package")
def signed_clinic(tmp_path_factory):
    """A clinic of 100 patients with release v1. One patient has a complaint that nobody else has."""
    folder = tmp_path_factory.mktemp("signed") / "clinic"
    folder.mkdir()
    rows = clinic_rows(100)
    write_study(folder, STUDY, [*rows, [*rows[0][:2], "symptom", "bitten by Mr Rare"]])
    cgtkg.release(again(folder, EVERYTHING), "v1", signed_by="the steward")
    return folder


@pytest.fixture
def signed(signed_clinic):
    """Its output folder, for a test to change. It is put back afterwards, since manifests hold paths."""
    kept = shutil.copytree(signed_clinic, signed_clinic.with_name("kept"))
    yield signed_clinic / "out"
    shutil.rmtree(signed_clinic, ignore_errors=True)
    kept.rename(signed_clinic)
