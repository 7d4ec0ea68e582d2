import json
import os
import stat
import threading
from pathlib import Path

import pytest

from cgtkg.schemas.errors import UserError, guarded
from cgtkg.schemas.store import hashes
from cgtkg.schemas.store.artifact import Artifact
from cgtkg.schemas.store.folder import MARKER, lock_output
from cgtkg.schemas.store.lineage import find_faults, write_lineage
from cgtkg.schemas.store.manifest import Recipe


def writing(**files):
    def write(staging):
        for folder, text in files.items():
            (staging / folder).mkdir()
            (staging / folder / "file.txt").write_text(text)
        return {}

    return write


@pytest.fixture
def artifact(tmp_path):
    artifact = Artifact.stage(tmp_path, "stage")
    artifact.produce(Recipe.of(), writing(graph="first", reports="page"))
    return artifact


def test_only_a_changed_recipe_or_a_damaged_file_redoes_the_work(artifact, tmp_path):
    file = tmp_path / "graph/file.txt"
    artifact.produce(Recipe.of(), writing(graph="second"))
    assert file.read_text() == "first"
    recipes = [Recipe.of(settings={"a": 1}), Recipe.of(sources=[Path(__file__)]), Recipe.of("schemas.cues")]
    for number, recipe in enumerate(recipes):
        artifact.produce(recipe, writing(graph=str(number)))
        assert file.read_text() == str(number)
    for damaged in (file, artifact.manifest_path):
        damaged.write_text("{")
        artifact.produce(recipe, writing(graph=damaged.name))
        assert file.read_text() == damaged.name


def test_an_unknown_module_is_an_error():
    with pytest.raises(ModuleNotFoundError, match=r"pipelines\.mistyped"):
        Recipe.of("pipelines.mistyped")


def test_a_failed_write_leaves_the_earlier_files(artifact, tmp_path):
    def fail(staging):
        writing(graph="half")(staging)
        raise RuntimeError

    with pytest.raises(RuntimeError):
        artifact.produce(Recipe.of(settings={"a": 1}), fail)
    assert artifact.current(Recipe.of())
    assert {path.name for path in tmp_path.iterdir()} == {"graph", "reports", "manifests"}


def test_only_what_it_wrote_is_deleted(artifact, tmp_path):
    (tmp_path / "graph/notes.txt").write_text("mine")
    artifact.produce(Recipe.of(settings={"a": 1}), writing(reports="page"))
    assert [path.name for path in (tmp_path / "graph").iterdir()] == ["notes.txt"]


def test_a_manifest_cannot_name_a_file_outside_its_folder(tmp_path):
    artifact = Artifact.portable("model", tmp_path / "model")
    artifact.produce(Recipe.of(), writing(weights="1"))
    (tmp_path / "records.csv").write_text("mine")
    fields = json.loads(artifact.manifest_path.read_text())
    artifact.manifest_path.write_text(json.dumps(fields | {"files": {"../records.csv": "0"}}))
    artifact.produce(Recipe.of(), writing(weights="2"))
    assert (tmp_path / "records.csv").exists()


def test_only_reports_can_be_read_by_others(artifact, tmp_path):
    modes = {
        path: stat.S_IMODE((tmp_path / path).stat().st_mode)
        for path in ("graph", "graph/file.txt", "reports/file.txt")
    }
    assert modes == {"graph": 0o700, "graph/file.txt": 0o600, "reports/file.txt": 0o644}


def test_what_a_newer_release_wrote_is_refused(artifact, tmp_path):
    for path in (artifact.manifest_path, tmp_path / MARKER):
        path.write_text(json.dumps({"format_version": 99}))
    with pytest.raises(UserError, match="newer cgtkg"):
        artifact.produce(Recipe.of(), writing())
    with pytest.raises(UserError, match="newer cgtkg"), lock_output(tmp_path):
        pass


def test_an_audit_folder_with_more_than_workbooks_is_not_ours(tmp_path):
    (tmp_path / "audit").mkdir()
    for name in ("review.xlsx", "thesis.docx"):
        (tmp_path / "audit" / name).touch()
    with pytest.raises(UserError, match="did not write"), lock_output(tmp_path):
        pass


def test_a_folder_with_other_files_is_refused_untouched(tmp_path):
    (tmp_path / "thesis.docx").touch()
    with pytest.raises(UserError, match="did not write"), lock_output(tmp_path):
        pass
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.docx"]


def test_a_second_writer_is_told_who_holds_the_folder(tmp_path):
    told = []

    def second():
        try:
            with lock_output(tmp_path):
                told.append("free")
        except UserError as error:
            told.append(str(error))

    def try_second():
        thread = threading.Thread(target=second)
        thread.start()
        thread.join()

    with lock_output(tmp_path), lock_output(tmp_path):
        try_second()
    try_second()
    assert "is in use by process" in told[0]
    assert told[1] == "free"


def test_a_fault_reaches_all_that_was_made_from_it(artifact, tmp_path):
    later = Artifact.stage(tmp_path, "later")
    later.produce(Recipe.of(inputs=[artifact.verified_manifest()]), writing(splits="cut"))
    write_lineage(tmp_path)
    assert not any(find_faults(tmp_path, {}).values())
    (tmp_path / "graph/file.txt").write_text("edited")
    assert find_faults(tmp_path, {}) == {
        "stage": ["graph/file.txt is altered or missing"],
        "later": ["stale: it was made from stage, which is altered or stale"],
        "lineage.json": [],
    }


def test_a_librarys_error_cannot_carry_a_cell_out():
    with pytest.raises(UserError, match="unexpected ValueError") as raised:
        guarded(lambda: int("13800138000 x"))
    assert "13800138000" not in str(raised.value)
    assert raised.value.__context__ is None


def test_a_killed_runs_leavings_are_swept_but_a_forecast_at_work_is_not(tmp_path):
    with lock_output(tmp_path):
        for folder in ("models/4/.staging-manifest", ".scratch-old", ".scratch-new/.staging-entities"):
            (tmp_path / folder).mkdir(parents=True)
    os.utime(tmp_path / ".scratch-old", (0, 0))
    with lock_output(tmp_path):
        assert {path.name for path in tmp_path.rglob(".s*")} == {".scratch-new", ".staging-entities"}


def test_a_code_version_follows_imports_and_nothing_else(tmp_path, monkeypatch):
    def version_with(edited):
        package = tmp_path / edited
        sources = {
            "a/stage.py": "from ..b import (\n    x,\n    far,\n)\ndef f():\n    from .near import x\n",
            "a/near.py": "",
            "a/query.sql": "",
            "a/unrelated.py": "",
            "b/far.py": "",
        }
        for name, text in sources.items():
            (package / name).parent.mkdir(parents=True, exist_ok=True)
            (package / name).write_text(text + "# edited" * name.endswith(edited))
        monkeypatch.setattr(hashes, "_PACKAGE", package)
        return hashes.hash_code(["a.stage"])

    unedited = version_with("nothing")
    files = ("stage.py", "near.py", "query.sql", "far.py", "unrelated.py")
    assert [version_with(file) != unedited for file in files] == [True, True, True, True, False]
