"""A database's URL, and its password."""

import pickle
from pathlib import Path
from urllib.parse import quote

import pytest
import sqlalchemy as sa
from hypothesis import given
from hypothesis import strategies as st

from cgtkg.pipelines.read.files import find_files
from cgtkg.schemas.errors import UserError
from cgtkg.schemas.store.memory import Memory, Request
from cgtkg.schemas.study.input import as_typed, locate_input
from cgtkg.schemas.study.loading import load_study
from support.databases import study_file
from support.weeks import type_in


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://reader:hunter2@127.0.0.1/cdm",
        "postgres://reader:a/hunter2:b@127.0.0.1/cdm?sslmode=require",
        "postgresql://127.0.0.1/cdm?user=reader&Password=hunter2&sslpassword=hunter2",
        "mysql+pymysql://reader@127.0.0.1/cdm?passwd=hunter2",
        "mssql+pyodbc:///?odbc_connect=" + quote("DSN=cdm;PWD={a;hunter2};UID=reader"),
    ],
)
def test_a_study_is_shown_stored_and_compared_without_its_password(url):
    study = load_study("omop", url)
    memory = Memory(request=Request(input=study.input), study=study)
    stored = memory.model_dump_json(by_alias=True)
    assert "hunter2" not in f"{study.input} {study!r} {stored} {study.model_dump()} {pickle.dumps(study)}"
    assert "reader" in str(study.input)
    assert Memory.model_validate_json(stored).study.input == study.input
    assert "hunter2" in as_typed(study.model_copy(deep=True).input)


@pytest.mark.parametrize(
    "typed",
    [
        "postgresql://reader:a@hunter2@127.0.0.1/cdm",
        "postgresql://127.0.0.1:5432/cdm?password=a@hunter2",
        "postgresql://reader:hunter2/cdm",
        "postgresql:/reader:hunter2@127.0.0.1/cdm",
        "jdbc:postgresql://127.0.0.1/cdm?password=hunter2",
        "reader:hunter2@127.0.0.1/cdm",
        "host=127.0.0.1 password=hunter2",
    ],
)
def test_a_mistyped_url_is_refused_and_not_repeated(tmp_path, typed):
    for attempt in (["omop", typed], [typed], [study_file(tmp_path, f"input: '{typed}'")]):
        with pytest.raises(UserError, match="URL") as refusal:
            load_study(*attempt)
        assert "hunter2" not in str(refusal.value)


@given(st.text(st.characters(codec="utf-8"), min_size=1))
def test_any_escaped_password_reaches_the_driver_alone(password):
    url = locate_input(f"postgresql://reader:{quote(password, safe='')}@127.0.0.1/cdm")
    assert str(url) == "postgresql://reader@127.0.0.1/cdm"
    assert sa.make_url(as_typed(url)).password == password


def test_a_sqlite_file_is_taken_from_the_study_files_folder(tmp_path):
    study = load_study(study_file(tmp_path, "extends: facts\ninput: sqlite:///门诊 1.db"))
    assert study.input == locate_input(f"sqlite:///{tmp_path}/门诊 1.db") == locate_input(str(study.input))
    assert study.input.name == "门诊 1.db"


def test_a_url_in_the_wrong_place_is_not_repeated(tmp_path):
    url = "postgresql://reader:hunter2@127.0.0.1/cdm"
    said = [type_in("build", url)]
    for attempt in (
        lambda: load_study(study_file(tmp_path, f"withdrawn: {url}")),
        lambda: find_files(Path(url)),
    ):
        with pytest.raises(UserError) as refusal:
            attempt()
        said.append(str(refusal.value))
    assert all("URL" in message and "hunter2" not in message for message in said)
