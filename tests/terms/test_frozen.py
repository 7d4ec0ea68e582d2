"""Reading other records through a folder's terms, with none of the user's files."""

import shutil
from textwrap import dedent

import pytest

from cgtkg.assets.api import predict
from cgtkg.assets.stages.declared import MODELS, PLANS, QUADRUPLES, TERMS
from cgtkg.assets.workspace import Workspace
from cgtkg.pipelines.records import frozen_study
from cgtkg.schemas.errors import UserError
from cgtkg.schemas.store.artifact import Artifact
from cgtkg.schemas.study.loading import load_study
from cgtkg.schemas.tables.decisions import Decision, DecisionLog, Fact, Intake, Phrase, Spelling
from cgtkg.schemas.tables.terms import CODE_NAMES, MERGES, PATIENT_LEVEL_TERM_TABLES
from support.application import contents, make
from support.records import Built, build, build_study
from support.terms import as_csv, said

STUDY = """
    input: input
    terms: own.csv
    synonyms: synonyms.csv
    decisions: log.decisions
    crosswalks: {procedure: {file: groups.csv, code: code, group: group}}
    sources:
      visits:
        file: visits
        patient_id: id
        visit_number: visit
        facts:
          symptom: {text: note}
          diagnosis: {code: dx, lookup: {file: titles, code: code, name: title}}
          procedure: {code: op}
"""
HEADER = ["id", "visit", "note", "dx", "op"]
ROWS = [[f"p{number}", 1, "头痛，咳嗽，borborygm，丙丁痛", "D1", "X1"] for number in range(12)]
ROWS += [["q", 1, "梦魇缠身不休，腹泻，乏力", "D4", ""]]
DECISIONS = [
    Decision(about=Fact("q", None, 1, "symptom", "腹泻"), choice="wrong"),
    Decision(about=Phrase("咳嗽", "finding"), choice="reject"),
    Decision(about=Phrase("梦魇缠身", "finding"), choice="merge", into="多梦"),
    Decision(about=Spelling("symptom", "乏力"), choice="merge", into="fatigue"),
]
FILES = {
    "study.yaml": dedent(STUDY),
    "input/visits.csv": as_csv([HEADER, *ROWS]),
    "input/titles.csv": "code,title\nD1,Gastritis\nD2,Ｇastritis\nD3,Sore stomach\nD5,gastritis\nD6,Gout\n",
    "own.csv": "name,synonyms\n甲乙痛,丙丁痛\n",
    "synonyms.csv": "relation,spelling,merge_into\nsymptom,头痛,headache\ndiagnosis,sore stomach,Gastritis\n",
    "groups.csv": "code,group\nX1,Endoscopy\nX2,Endoscopy\n",
}


def lay_out(folder):
    (folder / "input").mkdir(parents=True)
    for name, text in FILES.items():
        (folder / name).write_text(text, encoding="utf-8")
    DecisionLog(intakes=[Intake(decisions=DECISIONS)]).write(folder / "log.decisions")
    return folder / "study.yaml"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """The study, and its folder after a move. The user's files are gone."""
    home, away = tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("away") / "out"
    workspace = make(Workspace.open(lay_out(home), None, home / "out"), QUADRUPLES).workspace
    shutil.move(workspace.output, away)
    shutil.rmtree(home)
    return workspace.study, away


def read_through(study, folder, scratch, rows, **changes):
    (records := scratch / "week.csv").write_text(as_csv([HEADER, *rows]), encoding="utf-8")
    frozen = frozen_study(study, folder).model_copy(update={"input": records, **changes})
    return build_study(frozen, scratch / "read")


def test_the_same_records_give_the_same_graph_and_the_folder_is_only_read(trained, tmp_path):
    study, folder = trained
    before = contents(folder, ".")
    again = read_through(study, folder, tmp_path, ROWS)
    assert {entity for _, entity in said(again)} == {
        *("headache", "borborygm", "甲乙痛", "Gastritis", "Endoscopy", "多梦", "fatigue", "D4")
    }
    assert again.graph_bytes() == Built(folder, None).graph_bytes()
    assert contents(folder, ".") == before


def test_what_was_learned_holds_for_one_row_and_nothing_more_is_learned(trained, tmp_path):
    rows = [
        ["new", 1, "borborygm", "", ""],
        *([f"n{number}", 1, "pibloktoq", "", ""] for number in range(20)),
    ]
    assert said(read_through(*trained, tmp_path, rows)) == {("symptom", "borborygm")}


def test_of_a_dictionary_only_what_can_give_a_known_entity_is_kept(trained, tmp_path):
    assert CODE_NAMES.read(trained[1])["code"].to_pylist() == ["D1", "D2", "D3", "D5"]
    rows = [["new", visit, "", code, "X2"] for visit, code in enumerate(["D2", "D3", "d5", "D6"], 1)]
    history = read_through(*trained, tmp_path, rows).history("new")
    assert [{name.casefold() for name in visit} for visit in history] == [
        *[{"gastritis", "endoscopy"}] * 3,
        {"d6", "endoscopy"},
    ]


def test_another_hospitals_dictionary_is_used_only_when_asked_for(trained, tmp_path):
    (tmp_path / "titles.csv").write_text("code,title\nD1,Gout\n", encoding="utf-8")
    rows = [["new", 1, "", "D1", ""]]
    assert said(read_through(*trained, tmp_path, rows, input=tmp_path / "week.csv")) == {
        ("diagnosis", "Gastritis")
    }
    assert said(read_through(*trained, tmp_path, rows, lookups_in=tmp_path)) == {("diagnosis", "Gout")}


def test_a_copy_may_lack_the_patient_level_tables_and_no_other(trained, tmp_path):
    study, copy = trained[0], shutil.copytree(trained[1], tmp_path / "copy")
    for table in PATIENT_LEVEL_TERM_TABLES:
        (copy / table.path).unlink()
    assert ("symptom", "腹泻") in said(read_through(study, copy, tmp_path, ROWS))
    (copy / MERGES.path).unlink()
    with pytest.raises(UserError, match=r"merges\.parquet is missing or altered"):
        frozen_study(study, copy)


def test_the_version_follows_the_terms_and_refused_records_leave_them(tmp_path):
    study = lay_out(tmp_path)

    def version():
        output = make(Workspace.open(study, None, tmp_path / "out"), TERMS).workspace.output
        return Artifact.stage(output, "terms").verified_manifest().summary["version"]

    first = version()
    (tmp_path / "own.csv").write_text("name\n戊己痛\n", encoding="utf-8")
    assert (second := version()) != first
    (tmp_path / "own.csv").write_text("name\n庚辛痛\n", encoding="utf-8")
    broken = [[patient, "soon", *rest] for patient, _, *rest in ROWS]
    (tmp_path / "input/visits.csv").write_text(as_csv([HEADER, *ROWS, *broken]), encoding="utf-8")
    assert version() == second


def test_no_forecast_depends_on_the_users_files(tmp_path):
    study = lay_out(tmp_path / "home")
    study.write_text(
        FILES["study.yaml"] + "cohorts: [3]\nmodels: [recurrence]\ntargets: all\n", encoding="utf-8"
    )
    rows = [[f"p{number}", visit, *ROWS[0][2:]] for number in range(30) for visit in (1, 2, 3)]
    rows += [[f"p{number}", 1, "", "D6", ""] for number in range(20)]
    (study.parent / "input/visits.csv").write_text(as_csv([HEADER, *rows]), encoding="utf-8")
    output = make(Workspace.open(study, None, tmp_path / "out"), PLANS, *MODELS).workspace.output
    (week := tmp_path / "week.csv").write_text(
        as_csv([HEADER, ["new", 1, "头痛", "D6", ""]]), encoding="utf-8"
    )
    before = predict(output, week, top=1).table
    assert {"Gout", "headache"} <= set(before["entity"].to_pylist())
    shutil.rmtree(study.parent)
    assert predict(output, week, top=1).table == before


def test_a_folder_from_before_terms_is_read_as_written_with_its_own_dictionary(tmp_path):
    study, old = load_study(lay_out(tmp_path / "home")), tmp_path / "old"
    rows = [["new", 1, "胃脘隐痛连及两胁，无反酸", "D1", ""]]
    assert said(read_through(study, old, tmp_path, rows)) == {
        ("symptom", "胃脘隐痛连及两胁"),
        ("no_symptom", "反酸"),
        ("diagnosis", "Gastritis"),
    }


def test_such_a_folder_keeps_the_relations_that_have_since_been_built_in(tmp_path):
    records = "patient_id,visit_number,relation,entity\na,1,过敏史,x\na,1,past_surgery,y\n"
    then = build(tmp_path, "extends: facts\nrelations: {过敏史: {}, past_surgery: {}}", records=records)
    shutil.rmtree(then.output / "terms")
    study = frozen_study(load_study("facts", tmp_path / "input"), then.output)
    assert build_study(study, tmp_path / "now").graph_bytes() == then.graph_bytes()
