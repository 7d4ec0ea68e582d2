"""An output folder keeps its study and its results until it is asked to give them up."""

import shutil

import pytest

import cgtkg
from cgtkg.assets.commands.verify import verify
from cgtkg.assets.stages.declared import QUADRUPLES
from cgtkg.assets.workspace import Workspace, locate_results
from support.application import clinic_rows, contents, make, write_records, write_study


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    write_study(tmp_path / "project", "cohorts: [4]")
    write_records(tmp_path / "project" / "other.csv", clinic_rows(seed=1))
    return tmp_path / "project"


def build(study=None, records=None, output=None):
    return make(Workspace.open(study, records, output), QUADRUPLES).workspace


def test_a_second_file_does_not_overwrite_the_default_folder(here):
    output = cgtkg.build(input="records.csv").folder
    before = contents(output, "")
    with pytest.raises(cgtkg.UserError, match=f"records.csv. To keep them.*give --output {output}"):
        cgtkg.build(input="other.csv")
    assert contents(output, "") == before
    assert Workspace.open(None, "other.csv", output).study.input == here / "other.csv"


def test_a_default_folder_follows_edits_of_its_own_study_and_records(here):
    build("clinic.yaml")
    write_records(here / "records.csv", clinic_rows(seed=2))
    build("clinic.yaml", "records.csv")
    build("clinic.yaml")
    (here / "clinic.yaml").write_text("extends: facts\ninput: other.csv")
    assert build("clinic.yaml").study.input.name == "other.csv"


def test_a_default_folder_is_refused_to_another_study_of_the_same_name(here):
    build("clinic.yaml")
    (here / "elsewhere").mkdir()
    (here / "elsewhere/clinic.yaml").write_text("extends: facts\ninput: ../records.csv\ncohorts: [2]")
    with pytest.raises(cgtkg.UserError, match="holds the results of study 'clinic'"):
        build("elsewhere/clinic.yaml")


@pytest.mark.parametrize("transfer", [shutil.copytree, shutil.move])
def test_a_project_that_is_copied_or_moved_goes_on(here, monkeypatch, transfer):
    build("clinic.yaml")
    later = transfer(here, here.with_name("later"))
    monkeypatch.chdir(later)
    write_records(later / "records.csv", clinic_rows(seed=3))
    assert "records.csv is new" in str(verify(later / "output/clinic").faults["visit_records"])
    for options in (("clinic.yaml", None, None), (None, None, "output/clinic")):
        assert Workspace.open(*options).study.input == later / "records.csv"


def test_an_output_folder_that_moves_alone_keeps_its_records(here):
    moved = build("clinic.yaml").output.rename(here.with_name("archive"))
    assert Workspace.open(None, None, moved).study.input == here / "records.csv"


def test_a_command_that_reads_refuses_a_study_or_records_that_are_not_the_folders(here):
    output = build("clinic.yaml").output
    assert locate_results("clinic.yaml", "records.csv", None) == output
    (here / "elsewhere").mkdir()
    write_study(here / "elsewhere", "cohorts: [2]")
    for options in (
        ("clinic.yaml", "other.csv", None),
        ("elsewhere/clinic.yaml", None, None),
        ("facts", None, output),
    ):
        with pytest.raises(cgtkg.UserError, match="holds the results of study 'clinic'"):
            locate_results(*options)


def test_a_named_folder_takes_other_records_or_another_study_but_both_only_when_asked(here):
    build("clinic.yaml", output="c")
    assert build(records="other.csv", output="c").study.cohorts == ["4"]
    assert Workspace.open(None, None, "c").study.input == here / "other.csv"
    assert Workspace.open("facts", "other.csv", "c").study.name == "facts"
    for study, records in (("facts", "records.csv"), ("demo", None)):
        with pytest.raises(cgtkg.UserError, match="--replace"):
            Workspace.open(study, records, "c")
        assert Workspace.open(study, records, "c", replace=True).study.name == study


def test_a_first_build_that_failed_holds_the_folder_to_nothing():
    with pytest.raises(cgtkg.UserError, match="no file"):
        build(records="mistyped.csv")
    assert build(records="records.csv").output.name == "facts"


def test_a_study_enters_service_only_with_records_that_are_accepted(here):
    output = build("clinic.yaml").output
    rows = [
        [patient, "some day" if number % 5 else day, *fact]
        for number, (patient, day, *fact) in enumerate(clinic_rows())
    ]
    write_study(here, "cohorts: [3]", rows)
    build("clinic.yaml")
    assert Workspace.in_service(output).study.cohorts == ["4"]
