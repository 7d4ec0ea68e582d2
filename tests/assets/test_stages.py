"""What follows from a stage's one declaration."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace

import dagster as dg
import pytest
import yaml

from cgtkg.assets.definitions import defs
from cgtkg.assets.defs.history import SETTINGS
from cgtkg.assets.stages.declared import ENTITIES, QUADRUPLES, STAGES, VISIT_RECORDS
from cgtkg.assets.stages.runner import Runner, running
from cgtkg.assets.workspace import Workspace
from cgtkg.schemas.errors import UserError
from support.application import REPOSITORY, built_splits, clinic_rows, write_records, write_study

VERSIONS = """
import json
from cgtkg.assets.stages.declared import STAGES
from cgtkg.schemas.store.hashes import hash_code
from cgtkg.schemas.study.models import CATALOGUE
code = {stage.name: stage.code for stage in STAGES if not stage.run_tasks}
code |= {name: ["model.run", entry.module] for name, entry in CATALOGUE.items() if not entry.variant_of}
print(json.dumps({name: hash_code(modules) for name, modules in code.items()}))
"""


@pytest.fixture
def package(tmp_path):
    """A copy of cgtkg to edit, which a program that runs in the folder above imports."""
    shutil.copytree(REPOSITORY / "package", tmp_path / "cgtkg")
    for part in ("assets", "model", "pipelines", "schemas"):
        shutil.copytree(REPOSITORY / part, tmp_path / "cgtkg" / part)
    return tmp_path / "cgtkg"


def python(package, program):
    ran = subprocess.run([sys.executable, "-c", program], cwd=package.parent, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


def test_an_edit_of_the_code_outdates_only_what_it_can_change(package):
    edits = {
        "schemas/study/models/trans.py": {"plans", "evaluation_report"},
        "model/trans/layer.py": {"trans", "interpretation"},
        "model/walk/rl4tkgr.py": {"rl4tkgr"},
        "pipelines/reports/quality/verdict.py": {"quality_report"},
        "pipelines/export/meds.py": {"meds_export"},
    }
    before = json.loads(python(package, VERSIONS))
    for file, outdated in edits.items():
        with (package / file).open("a") as source:
            source.write("\n")
        after = json.loads(python(package, VERSIONS))
        assert {name for name in after if after[name] != before[name]} == outdated, file
        before = after


def test_one_declaration_gives_an_asset_its_lineage_and_its_place_in_verify(package):
    declared = package / "assets/stages/declared.py"
    declaration = """
def write_count(study, output, staging):
    (staging / "count.txt").write_text(str(len(graph_tables.QUADRUPLES.read(output)) + study.split_seed[0]))
    return {}

COUNT = Stage(name="count", description="", inputs=[QUADRUPLES], settings=["split_seed"], writer=write_count)
STAGES = ["""
    declared.write_text(declared.read_text().replace("\nSTAGES = [", declaration))
    write_study(package.parent, "cohorts: [4]")
    program = """
import cgtkg
from cgtkg.assets.commands.verify import verify
output = cgtkg.build("clinic.yaml").folder
open("clinic.yaml", "a").write("\\nsplit_seed: 1")
print((output / "count.txt").read_text(), verify(output).faults["count"])
"""
    assert python(package, program).strip() == "960 ['stale: its split_seed changed']"
    lineage = json.loads((package.parent / "output/clinic/lineage.json").read_bytes())
    assert list(lineage["outputs"]["count.txt"]["inputs"]) == ["quadruples"]


def test_a_writer_cannot_read_a_setting_that_its_stage_does_not_declare(tmp_path):
    def write(study, output, staging):
        return {"seed": study.split_seed}

    write.__module__ = "cgtkg.pipelines.graph"
    stage = replace(ENTITIES, name="peeking", writer=write)
    with running(built_splits(tmp_path)) as runner:
        with pytest.raises(AttributeError, match="split_seed"):
            runner.run(stage)
        runner.run(replace(stage, settings=["split_seed"]))


def test_records_that_are_rewritten_while_they_are_read_stop_the_build(tmp_path):
    def write(study, output, staging):
        write_records(study.input, clinic_rows(10))
        return VISIT_RECORDS.writer(study, output, staging)

    write.__module__ = VISIT_RECORDS.writer.__module__
    workspace = Workspace.open(write_study(tmp_path), None, tmp_path / "out")
    with running(workspace) as runner, pytest.raises(UserError, match="changed while it was read"):
        runner.run(replace(VISIT_RECORDS, writer=write))
    assert not (tmp_path / "out" / "records").exists()


def test_a_stage_that_was_never_made_holds_back_the_later_ones(tmp_path):
    runner = Runner(Workspace.open(write_study(tmp_path), None, tmp_path / "out"))
    assert runner.held_back_by(QUADRUPLES).stage is VISIT_RECORDS
    assert not (tmp_path / "out").exists()


def test_stages_are_declared_after_what_they_need():
    for place, stage in enumerate(STAGES):
        assert set(stage.reports_on) <= stage.ancestors <= set(STAGES[:place])


def test_the_command_line_selection_reaches_every_later_asset():
    graph = defs.resolve_asset_graph()
    before = dg.AssetSelection.assets("cgtkg_splits").upstream(include_self=False).resolve(graph)
    selected = dg.AssetSelection.from_coercible(["cgtkg_splits+"]).resolve(graph)
    assert {key.to_user_string() for key in selected | before} == {stage.name for stage in STAGES}


def test_the_ui_has_the_repositorys_dagster_settings():
    assert yaml.safe_load((REPOSITORY / "dagster.yaml").read_bytes()) == SETTINGS
