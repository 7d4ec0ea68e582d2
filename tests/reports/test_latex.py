"""The exported tables compile with the packages that their first line names."""

import shutil
import subprocess

import pytest

from cgtkg.pipelines.reports.evaluation import FILES, write_evaluation_report
from cgtkg.pipelines.results.evaluation import write_evaluation
from cgtkg.schemas.language import speaking
from support.results import STUDY, drawn_run, write_cohort

pytestmark = pytest.mark.skipif(
    not all(map(shutil.which, ("pdflatex", "xelatex"))),
    reason="there is no LaTeX (pdflatex, xelatex) on PATH",
)
HOSTILE = (r"\undefined{50% & $5_#}", "[a]*~^<b>|")
CHINESE_FONT = r"\usepackage{fontspec}\setmainfont{Noto Sans CJK SC}"


@pytest.mark.parametrize(
    ("engine", "preamble", "language", "targets"),
    [("pdflatex", "", "en", HOSTILE), ("xelatex", CHINESE_FONT, "zh", ("中医证候", HOSTILE[0]))],
    ids=["hostile names", "Chinese"],
)
def test_every_table_compiles(tmp_path, engine, preamble, language, targets):
    write_cohort(tmp_path, targets=targets)
    models = ("recurrence", "rl4tkgr", "rl4tkgr-alpha-0.5")
    runs = [drawn_run(tmp_path, model, seed=seed) for model in models for seed in (0, 1)]
    write_evaluation(STUDY, tmp_path, tmp_path, runs=runs)
    with speaking(language):
        write_evaluation_report(STUDY, tmp_path, tmp_path, runs=runs, left_out=[])
    folder = tmp_path / FILES
    tables = sorted(folder.glob("*.tex"))
    assert folder / "4-forecast-by-relation.tex" in tables
    for table in tables:
        assert ("XeLaTeX" in table.read_text(encoding="utf-8").splitlines()[0]) == (engine == "xelatex")
    paper = [
        # At 3, a character that the font lacks is an error, and no silent gap.
        rf"\documentclass{{article}}\usepackage{{booktabs,graphicx}}{preamble}\tracinglostchars=3",
        r"\begin{document}",
        *(rf"\input{{{table.name}}}\clearpage" for table in tables),
        r"\end{document}",
    ]
    (folder / "paper.tex").write_text("\n".join(paper), encoding="utf-8")
    command = [engine, "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, errors="replace", timeout=240)
    assert done.returncode == 0, done.stdout[-2000:]
    assert (folder / "paper.pdf").read_bytes().startswith(b"%PDF")
