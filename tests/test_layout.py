"""What the package promises of its own shape."""

import ast
import shutil
import subprocess
import sys
import zipfile

import pytest

from support.application import REPOSITORY

PARTS = ("assets", "model", "pipelines", "schemas")
FORBIDDEN = {
    "schemas": {"assets", "model", "pipelines", "dagster", "duckdb", "pandas", "torch"},
    "pipelines": {"assets", "model", "dagster", "torch"},
    "model": {"assets", "pipelines", "dagster", "duckdb", "pandas"},
    "assets/workflows": {"dagster"},
}


def imported_by(source):
    for node in ast.walk(ast.parse(source.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level:
            target = source.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            yield target.relative_to(REPOSITORY).parts[0]
        elif isinstance(node, ast.ImportFrom):
            yield node.module.split(".")[0]


@pytest.mark.parametrize("folder", FORBIDDEN)
def test_imports_run_one_way(folder):
    for source in (REPOSITORY / folder).rglob("*.py"):
        # An absolute import of our own code would escape the code version, which follows relative ones.
        assert not set(imported_by(source)) & (FORBIDDEN[folder] | {"cgtkg"}), source


def test_the_wheel_holds_every_source_and_data_file(tmp_path):
    for part in PARTS:
        shutil.copytree(REPOSITORY / part, tmp_path / part, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(REPOSITORY / name, tmp_path)
    files = [path for part in PARTS for path in (tmp_path / part).rglob("*") if path.is_file()]
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation"], cwd=tmp_path, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info" not in name}
    assert packed == {f"cgtkg/{path.relative_to(tmp_path).as_posix()}" for path in files}
