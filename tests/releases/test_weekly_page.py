"""The commands of docs/weekly.md, typed in their order on a synthetic clinic."""

import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
from click.testing import CliRunner

from cgtkg import open as open_results
from cgtkg.assets.cli import cgtkg
from cgtkg.schemas.errors import RunFailedError
from support.application import REPOSITORY, clinic_rows
from support.tables import write
from support.weeks import holding

PAGE = (REPOSITORY / "docs/weekly.md").read_text(encoding="utf-8")
SECTIONS = dict(section.split("\n", 1) for section in PAGE.split("\n## ")[1:])
CORRECTED, ALLERGIC, DEAD, WITHDRAWN, OTHER = LISTED = [f"P000{number}" for number in range(1, 6)]


def export(name, rows):
    lines = [",".join([*row, ""][:5]) for row in rows]
    write(Path("export", name), "\n".join(["patient_id,visit_date,relation,entity,death_date", *lines, ""]))


def visits(day, numbers):
    facts = [("diagnosis", "disease 1"), ("medication", "amoxicillin")]
    return [[f"P{number:04}", day, *fact] for number in numbers for fact in facts]


def follow(heading):
    """Type a section's commands. Each must print the lines below it, and fail only if it shows an error."""
    (block,) = re.findall(r"```console\n(.*?)```", SECTIONS[heading], re.DOTALL)
    for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        typed, *shown = step.splitlines()
        match shlex.split(typed):
            case ["rm", "-r", folder]:
                shutil.rmtree(folder)
            case ["cgtkg", *arguments]:
                result = CliRunner().invoke(cgtkg, arguments)
                expected = RunFailedError if "Error:" in step else type(None)
                assert isinstance(result.exception, expected), result.output
                assert all(line in result.output for line in shown), result.output
            case _:
                raise AssertionError(typed)
    return heading


def forecast():
    return (
        pd.read_excel("forecast.xlsx", dtype=str, engine="openpyxl").fillna("").drop(columns="forecast_date")
    )


def at_last_visit(patient):
    facts = open_results("out").facts()
    own = facts[facts["patient_id"] == patient]
    return set(own[own["visit_index"] == own["visit_index"].max()]["entity"])


def test_a_month_goes_as_the_page_says(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # Drawing is a third of a small build.
    monkeypatch.setattr("cgtkg.pipelines.reports.quality.shape.figures_of", lambda findings: [])
    (study,) = re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)
    write(Path("clinic.yaml"), study + "training: {pathsum: {epochs: 1, fewest_steps: 2}}\n")
    write(Path("gone.csv"), "patient_id\n")
    write(Path("next-week.csv"), "\n".join(["patient_id", *LISTED]))
    export("2025-03-03.csv", clinic_rows(120) + visits("2025-02-03", range(50, 80)))
    done = [follow("First build"), follow("Sign-off")]
    assert Path("out/reports/evaluation.html").exists()
    signed = Path("out/releases/2025-03/SHA256SUMS").read_bytes()

    cautions = [[ALLERGIC, "2025-03-05", "allergy", "青霉素"], [DEAD, "2025-03-05", "symptom", "x", "yes"]]
    export("2025-03-10.csv", visits("2025-03-05", range(1, 12)) + cautions)
    done.append(follow("Weekly export"))
    assert set(forecast()["patient_id"]) == set(LISTED) - {DEAD}
    assert set(forecast()["last_visit"]) == {"2025-03-05"}
    assert set(forecast().query("entity == 'amoxicillin'")["patient_id"]) == {CORRECTED, WITHDRAWN, OTHER}
    assert at_last_visit(CORRECTED) == {"disease 1", "amoxicillin"}

    export("2025-03-17.csv", [[CORRECTED, "2025-03-05", "diagnosis", "disease 2"]])
    done.append(follow("A correction"))
    assert at_last_visit(CORRECTED) == {"disease 2", "amoxicillin"}

    write(Path("gone.csv"), f"patient_id\n{WITHDRAWN}\n")
    done.append(follow("A withdrawal"))
    assert "forecast.xlsx" not in holding(tmp_path, WITHDRAWN)

    before = forecast()
    export("2025-03-24.csv", visits("March 19", range(5, 25)))
    done.append(follow("A refused export"))
    assert forecast().equals(before)
    assert any(name.startswith("worklist") for name in holding(Path("out/audit"), "2025-03-24.csv"))

    export("2025-03-24.csv", visits("2025-03-19", range(5, 25)))
    done.append(follow("A check of the model"))
    assert set(pd.read_parquet("march-scores/metrics.parquet")["model"]) == {"pathsum", "recurrence"}
    assert Path("march-scores/evaluation.html").exists()
    assert Path("out/releases/2025-03/SHA256SUMS").read_bytes() == signed

    done.append(follow("A new release"))
    assert [folder.name for folder in Path("out/releases").iterdir()] == ["2025-04"]
    assert not holding(Path("out"), WITHDRAWN)
    assert done == [heading for heading, text in SECTIONS.items() if "```console" in text]
