import stat
import subprocess
import sys

import pandas as pd
import pytest
from click.testing import CliRunner

from cgtkg.assets.cli import cgtkg
from cgtkg.schemas.errors import UserError
from support.application import clinic_rows, trained_output, write_records, write_study

HEAVY = "sorted({'dagster', 'duckdb', 'torch'} & set(sys.modules))"


def type_in(*arguments):
    result = CliRunner().invoke(cgtkg, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def heavy_imports_of(*arguments, cwd):
    program = f"import sys, cgtkg.assets.cli as cli; cli.cgtkg(standalone_mode=False); print({HEAVY})"
    ran = subprocess.run(
        [sys.executable, "-c", program, *arguments], cwd=cwd, capture_output=True, check=True
    )
    return ran.stdout.decode().splitlines()[-1]


@pytest.fixture(scope="module")
def output(tmp_path_factory):
    rows = [["-7" if patient == "P0000" else patient, *rest] for patient, *rest in clinic_rows(100)]
    return trained_output(tmp_path_factory.mktemp("cli"), "cohorts: [all]\nmodels: [recurrence]", rows)


def test_help_imports_nothing_heavy_and_build_never_imports_torch(tmp_path):
    write_study(tmp_path, "cohorts: [4]\nexports: [text]")
    assert heavy_imports_of("--help", cwd=tmp_path) == "[]"
    assert heavy_imports_of("build", "--study", "clinic.yaml", cwd=tmp_path) == "['dagster', 'duckdb']"
    written = {path.name for path in (tmp_path / "output" / "clinic").iterdir()}
    assert {"graph", "splits", "reports", "exports"} <= written
    assert "models" not in written


def test_predict_writes_a_private_file_and_replaces_only_a_forecast(output, tmp_path):
    records, to = write_records(tmp_path / "new.csv", clinic_rows(3, seed=1)), tmp_path / "next.parquet"
    predict = ("predict", "--output", output, "--records", records, "--to", to)
    assert "Patients served: 3" in type_in(*predict)
    type_in(*predict, "--top", 2)
    assert len(pd.read_parquet(to)) == 3 * 2 * 2
    assert stat.S_IMODE(to.stat().st_mode) == 0o600
    pd.read_csv(records).to_parquet(to)
    with pytest.raises(UserError, match="not an earlier forecast"):
        type_in(*predict)


def test_trace_and_explain_take_a_negative_patient_code(output):
    _, _, relation, entity = clinic_rows()[0]
    assert "records.csv, row 2" in type_in("trace", "-7", relation, entity, 1, "--output", output)
    page = type_in("explain", "-7", "--output", output).splitlines()[-1]
    assert page.startswith(f"Wrote {output / 'cases'}")


def test_init_never_overwrites_a_study(tmp_path):
    records, study = write_records(tmp_path / "visits.csv", clinic_rows(5)), tmp_path / "visits.yaml"
    assert "cgtkg build --study" in type_in("init", records, "--to", study)
    with pytest.raises(UserError, match="exists already"):
        type_in("init", records, "--to", study)
