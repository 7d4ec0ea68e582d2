import getpass
import json
import shutil
import signal
import stat
import subprocess
import sys
from datetime import datetime, timedelta

import pytest

import cgtkg
from cgtkg.assets.commands.verify import verify, verify_release
from cgtkg.assets.edition import Edition
from cgtkg.assets.stages.declared import QUALITY_REPORT, STAGES
from cgtkg.assets.workspace import Workspace
from cgtkg.schemas.errors import UserError
from support.application import clinic_rows, contents, write_records, write_study
from support.weeks import EVERYTHING, STUDY, TRAINED, again, type_in, week

BUILT = [stage for stage in STAGES if stage.job == "build"]
# It dies with no chance to tidy up, just before its nth renaming of a file or folder.
KILLED_RELEASE = """
import os, signal, sys
import cgtkg

left = int(sys.argv[2])

def count(event, _):
    global left
    if event == "os.rename" and (left := left - 1) == 0:
        os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(count)
cgtkg.release(sys.argv[1], "v2")
print(int(sys.argv[2]) - left)
"""


def names(output):
    return cgtkg.releases(output)["name"].tolist()


def test_a_release_has_the_results_as_they_stand_and_says_who_and_when(signed):
    printed = type_in("release", "2026年3月", "--output", signed)
    folder = signed / "releases" / "2026年3月"
    card = json.loads((folder / "release.json").read_bytes())
    assert card["signed_by"] == getpass.getuser()
    assert datetime.now().astimezone() - datetime.fromisoformat(card["signed_at"]) < timedelta(minutes=5)
    parts = ("graph", "splits", "terms", "models", "evaluation", "reports")
    assert contents(folder, *parts) == contents(signed, *parts)
    assert (folder / "lineage.json").read_bytes() == (signed / "lineage.json").read_bytes()
    assert not any(stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (folder, *folder.rglob("*")))
    assert not any(verify(signed).faults.values())
    listed = type_in("releases", "--output", signed).splitlines()
    assert [line.split()[0] for line in listed] == ["name", "2026年3月", "v1"]
    assert listed[1].split()[-2] in printed
    assert "the steward" in listed[2]
    assert subprocess.run(["sha256sum", "--check", "--quiet", "SHA256SUMS"], cwd=folder).returncode == 0


def test_the_newest_release_serves_unless_another_edition_is_named(signed):
    before = contents(signed, "releases/v1")
    cgtkg.release(week(signed.parent, 2, EVERYTHING), "a later one")
    week(signed.parent, 3, TRAINED)
    for asked, release, patients in [
        (None, "a later one", 110),
        ("V1", "v1", 100),
        ("last-trained", None, 120),
    ]:
        edition = Edition.open(signed, asked)
        assert edition.release == release
        assert (release or "last trained") in edition.describe()
        assert cgtkg.open(edition.trained.output).facts()["patient_id"].nunique() == patients
        assert edition.history.output == signed
    assert Edition.open(signed / "releases" / "v1") == Edition.open(signed, "v1")
    opened = cgtkg.open(signed, release="v1")
    assert all(len(table) for table in (opened.metrics(), opened.checks(), opened.cohorts()))
    assert contents(signed, "releases/v1") == before
    with pytest.raises(UserError, match=r"no release 'v11'. Did you mean 'v1'"):
        Edition.open(signed, "v11")


@pytest.mark.parametrize(
    "name", ["", ".", "..", "../up", "a/b", "a\\b", ".hidden", "-x", "v2.", "nul", "a\n", "a:b", "x" * 65]
)
def test_a_name_must_suit_a_folder(signed_clinic, name):
    with pytest.raises(UserError, match="name becomes a folder's"):
        cgtkg.release(signed_clinic / "out", name)


@pytest.mark.parametrize(("name", "why"), [("V1", "exists already"), ("Last-Trained", "stands for")])
def test_a_name_that_is_taken_is_refused(signed_clinic, name, why):
    with pytest.raises(UserError, match=why):
        cgtkg.release(signed_clinic / "out", name)


def test_stale_damaged_and_refused_outputs_are_not_released(signed):
    def refused(why):
        with pytest.raises(UserError, match=why):
            cgtkg.release(signed, "v2")

    (signed / "models/all/popularity/seed-0/weights.safetensors").write_bytes(b"damaged")
    refused("baseline_models is stale: its files are damaged")
    write_records(signed.parent / "records.csv", clinic_rows(110))
    refused("visit_records is stale: records.csv has changed")
    again(signed.parent, BUILT)
    refused("baseline_models is stale")
    write_records(
        signed.parent / "records.csv", [*clinic_rows(20), *[["P1", "no date", "diagnosis", "x"]] * 90]
    )
    again(signed.parent, [QUALITY_REPORT])
    refused("record_checks has failed")
    assert names(signed) == ["v1"]
    assert verify_release(signed, "v1")


def test_as_built_lets_the_records_move_on_and_nothing_else(signed):
    write_records(signed.parent / "records.csv", clinic_rows(110))
    assert cgtkg.release(signed, "v2", as_built=True).card.patients == 100
    (signed.parent / "gone.csv").write_text("patient_id\nP0001\n")
    write_study(signed.parent, STUDY + "withdrawn: gone.csv", clinic_rows(110))
    with pytest.raises(UserError, match="more than the records has changed: gone"):
        cgtkg.release(signed, "v3", as_built=True)
    write_study(signed.parent, STUDY + "seeds: [1]", clinic_rows(110))
    with pytest.raises(UserError, match="plans is stale"):
        cgtkg.release(signed, "v3", as_built=True)


def test_a_release_without_models_takes_none_out_of_service(tmp_path):
    output = week(tmp_path, 1, BUILT)
    assert "no models" in type_in("release", "data", "--output", output)
    assert Edition.open(again(tmp_path, TRAINED)).release is None


def test_a_copy_verifies_and_serves_after_all_else_is_gone(signed, tmp_path):
    records = write_records(tmp_path / "new.csv", clinic_rows(3))
    before = cgtkg.predict(signed, records).table
    whole = shutil.copytree(signed, tmp_path / "whole")
    type_in("copy-release", "v1", "--to", tmp_path / "alone", "--output", signed)
    fingerprint = cgtkg.releases(signed)["fingerprint"][0]
    shutil.rmtree(signed.parent)
    for options in (["--release", "v1", "--output", whole], ["--output", tmp_path / "alone"]):
        assert fingerprint in type_in("verify", *options)
        assert cgtkg.predict(options[-1], records).table == before
    assert verify_release(tmp_path / "alone", "v1")


def test_a_change_to_any_file_fails_verify(signed):
    folder = signed / "releases" / "v1"
    for file in filter(lambda path: path.is_file(), list(folder.rglob("*"))):
        original = file.read_bytes()
        for place in (0, len(original) // 2, len(original) - 1):
            file.write_bytes(original[:place] + bytes([original[place] ^ 1]) + original[place + 1 :])
            with pytest.raises(UserError):
                verify_release(signed, "v1")
        file.unlink()
        with pytest.raises(UserError, match=r"it is missing|it is altered"):
            verify_release(signed, "v1")
        file.write_bytes(original)
    (folder / "graph" / ".DS_Store").touch()
    assert verify_release(signed, "v1")
    (folder / "graph" / "more.parquet").touch()
    with pytest.raises(UserError, match=r"more.parquet: it was added"):
        verify_release(signed, "v1")


@pytest.mark.parametrize("file", ["study.json", "release.json"])
def test_a_damaged_release_does_not_serve_or_give_way_unnoticed(signed, file):
    (signed / "releases" / "v1" / file).write_text("{}")
    with pytest.raises(UserError, match="Restore it from a copy"):
        Edition.open(signed)
    assert Edition.open(signed, "last-trained")


def test_nothing_builds_in_a_release_or_puts_another_study_beneath_it(signed, tmp_path):
    with pytest.raises(UserError, match="is a release, which is never changed"):
        cgtkg.build(output=signed / "releases" / "v1")
    other = write_records(tmp_path / "other.csv", clinic_rows(5, seed=1))
    with pytest.raises(UserError, match="first move releases/"):
        Workspace.open("facts", other, signed, replace=True)
    assert verify_release(signed, "v1")


def test_a_release_that_is_killed_is_whole_or_absent(signed):
    def release(killed_at):
        arguments = [sys.executable, "-c", KILLED_RELEASE, signed, str(killed_at)]
        return subprocess.run(arguments, capture_output=True, check=False)

    renamings = int(release(10**6).stdout)
    shutil.rmtree(signed / "releases" / "v2")
    for step in (renamings // 2, renamings):
        assert release(step).returncode == -signal.SIGKILL
        assert names(signed) == ["v1"]
        assert Edition.open(signed).release == "v1"
    cgtkg.release(signed, "v2")
    assert verify_release(signed, "v2")
    assert sorted(path.name for path in (signed / "releases").iterdir()) == ["v1", "v2"]
