"""What the package promises of its own shape."""

import ast
import shutil
import subprocess
import sys
import zipfile

import jedi

from support.application import REPOSITORY

PARTS = ("package", "assets", "model", "pipelines", "schemas")


def test_our_own_modules_are_imported_relatively():
    # An absolute import would escape the code version, which follows relative ones.
    for source in (source for part in PARTS for source in (REPOSITORY / part).rglob("*.py")):
        for node in ast.walk(ast.parse(source.read_bytes())):
            if isinstance(node, ast.Import):
                assert not any(alias.name.startswith("cgtkg") for alias in node.names), source
            elif isinstance(node, ast.ImportFrom):
                assert node.level or not node.module.startswith("cgtkg"), source


def test_an_editor_finds_the_source_of_what_a_notebook_imports(tmp_path):
    code = "import cgtkg\nfrom cgtkg.pipelines.fields import FieldRules\nFieldRules\ncgtkg.build"
    notebook = jedi.Script(code, project=jedi.Project(tmp_path), environment=jedi.InterpreterEnvironment())
    found = [name.module_path.resolve() for line in (3, 4) for name in notebook.infer(line)]
    assert found == [REPOSITORY / "pipelines/fields/rules.py", REPOSITORY / "assets/api.py"]


def test_the_wheel_holds_every_source_and_data_file(tmp_path):
    for part in PARTS:
        shutil.copytree(REPOSITORY / part, tmp_path / part, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(REPOSITORY / name, tmp_path)
    files = [path for part in PARTS for path in (tmp_path / part).rglob("*") if path.is_file()]
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation"], cwd=tmp_path, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info" not in name}
    assert packed == {
        f"cgtkg/{path.relative_to(tmp_path).as_posix().removeprefix('package/')}" for path in files
    }
