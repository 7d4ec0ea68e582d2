"""A small clinic whose records grow week by week."""

import zipfile
from pathlib import Path

import pyarrow.parquet as pq
from click.testing import CliRunner

from cgtkg.assets.cli import cgtkg
from cgtkg.assets.stages.declared import AUDIT, EVALUATION, MODELS, PLANS, SPLIT_CHECKS, STAGES
from cgtkg.assets.workspace import Workspace
from support.application import clinic_rows, make, write_study

STUDY = "cohorts: [all]\nmodels: [popularity]\n"
GRAPH = (SPLIT_CHECKS, PLANS)
TRAINED = (*GRAPH, *MODELS)
SCORED = (*TRAINED, AUDIT, EVALUATION)
EVERYTHING = tuple(STAGES)


def week(folder, number, stages, keys=""):
    """Export that week's records, which have ten more patients than the last, and run these stages."""
    write_study(folder, STUDY + keys, clinic_rows(90 + 10 * number))
    return again(folder, stages)


def again(folder, stages):
    return make(Workspace.open(folder / "clinic.yaml", None, folder / "out"), *stages).workspace.output


def type_in(*arguments):
    """What a command prints, run in this process."""
    return CliRunner().invoke(cgtkg, list(map(str, arguments)), catch_exceptions=False).output


def holding(folder, text):
    """The files that have this text, also within a table or a workbook."""

    def content(file):
        if file.suffix == ".parquet":
            table = pq.read_table(file)
            return f"{table.to_pylist()} {table.schema.metadata}".encode()
        if zipfile.is_zipfile(file):
            with zipfile.ZipFile(file) as workbook:
                return b"".join(map(workbook.read, workbook.namelist()))
        return file.read_bytes()

    files = filter(Path.is_file, folder.rglob("*"))
    return {file.relative_to(folder).as_posix() for file in files if text.encode() in content(file)}
