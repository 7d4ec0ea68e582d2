"""The common errors come in the study's language, and nothing else that a build makes depends on it."""

import errno
import os

import pytest

import cgtkg
from cgtkg.assets.stages.declared import AUDIT, BASELINE_MODELS
from cgtkg.assets.workspace import Workspace
from cgtkg.pipelines.draft import draft_study
from cgtkg.schemas.errors import UserError, guarded
from cgtkg.schemas.study.loading import load_study
from support.application import clinic_rows, command, make, write_study
from support.english import english_in

HEADER = "patient_id,visit_date,relation,entity\n"
TYPED = ("unreadable date", "SQLite", "sqlite", "clinic", "plans")


def refusal(work):
    with pytest.raises(UserError) as caught:
        guarded(work)
    return str(caught.value)


def assert_chinese(message, said, *names):
    assert said in message
    assert english_in([message], [*TYPED, *names]) == []


def built(study, stage=AUDIT):
    return make(Workspace.open(study, None, study.parent / "out"), stage)


@pytest.mark.parametrize(
    ("keys", "content", "said"),
    [
        ("input: gone.csv", "", "找不到文件或文件夹"),
        (
            "input: in.csv",
            "patient_id,visit_date,relation,entiti\n1,2020-01-01,a,b\n",
            "中没有 'entity' 或 'text' 列",
        ),
        ("input: in.csv", "PK\x03\x04 and no more", "已损坏"),
        ("input: in.csv", f"{HEADER}1,03/04/2020,diagnosis,a\n", "年月日顺序"),
        ("input: in.csv", f"{HEADER}1,soon,diagnosis,a\n", "没有读出任何事实"),
        ("input: in.csv\ncohort: 4", "", "'cohort' 不是研究文件的配置项。您是否想写 'cohorts'？"),
        ("input: in.csv\ninput: in.csv", "", "出现了两次"),
        ("input: sqlite:///in.csv", HEADER * 20, "不是 SQLite 数据库"),
    ],
)
def test_a_bad_study_or_input(tmp_path, keys, content, said):
    (tmp_path / "in.csv").write_text(content, encoding="utf-8")
    study = tmp_path / "clinic.yaml"
    study.write_text(f"extends: facts\n{keys}\nlanguage: zh\n", encoding="utf-8")
    assert_chinese(refusal(lambda: built(study)).replace(str(tmp_path), ""), said)
    study.write_text(f"extends: facts\n{keys}\n", encoding="utf-8")
    assert refusal(lambda: built(study)).isascii()


def test_the_commands_on_a_built_folder(tmp_path):
    study = write_study(tmp_path, "language: zh\ncohorts: [4]\nreview_sample: 2", clinic_rows(12))
    output = built(study).workspace.output
    for work, said in [
        (lambda: cgtkg.predict(output, load_study(study).input), "没有用当前病历训练的模型"),
        (lambda: cgtkg.evaluate(output, since="2020-01-01", release="v9"), "中没有发布版 'v9'"),
        (lambda: cgtkg.release(output, "v1", signed_by="steward"), "已过期（尚未生成）"),
    ]:
        assert_chinese(refusal(work).replace(str(tmp_path), ""), said)


def test_a_full_disk(tmp_path):
    def work():
        load_study(write_study(tmp_path, "language: zh", clinic_rows(1)))
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    assert_chinese(refusal(work), "磁盘已满")


def test_a_refusal_at_the_gate_reaches_the_console_through_dagster(tmp_path):
    rows = "".join(f"{n},{'2020-01-15' if n % 2 else 'soon'},diagnosis,a\n" for n in range(60))
    (tmp_path / "in.csv").write_text(HEADER + rows, encoding="utf-8")
    (tmp_path / "clinic.yaml").write_text("extends: facts\ninput: in.csv\nlanguage: zh\n", encoding="utf-8")
    printed = command("cgtkg", "build", "--study", "clinic.yaml", cwd=tmp_path, succeeds=False)
    errors = [line.removeprefix("Error: ") for line in printed.splitlines() if line.startswith("Error: ")]
    assert errors
    assert english_in(errors, ["facts"]) == []
    assert printed.endswith("The run has failed: see the error above.\n")


def test_another_language_retrains_nothing(tmp_path):
    def made(language):
        keys = f"language: {language}\ncohorts: [4]\nmodels: [recurrence]"
        runner = built(write_study(tmp_path, keys, clinic_rows(12)), BASELINE_MODELS)
        return {stage.name for stage in runner.entered if runner.status(stage).made}

    assert {"visit_records", "baseline_models"} <= made("en")
    assert made("zh") == set()


@pytest.mark.parametrize(
    ("header", "is_chinese"),
    [
        ("患者编号,就诊日期,诊断,note", True),
        ("patient,date,diagnosis,备注", False),
        ("患者番号,受診日,病名,メモ", False),
    ],
)
def test_a_draft_is_chinese_where_the_headers_are(tmp_path, header, is_chinese):
    rows = "".join(f"P{n // 2},2020-01-{13 + n},胃炎,胃痛\n" for n in range(12))
    (tmp_path / "in.csv").write_text(f"{header}\n{rows}", encoding="utf-8")
    assert ("\nlanguage: zh" in draft_study(tmp_path / "in.csv", tmp_path / "clinic.yaml")) == is_chinese
