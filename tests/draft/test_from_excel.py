import os
import re
import subprocess

import yaml

from support.application import PROGRAMS, REPOSITORY
from support.graphs import named_facts
from support.tables import write_workbook

PAGE = (REPOSITORY / "docs/from-excel.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def table_after(words):
    lines = PAGE.partition(f"{words}\n\n")[2].partition("\n\n")[0].splitlines()
    return [[cell.strip(" `") for cell in line.split("|")[1:-1]] for line in lines if "---" not in line]


def test_the_page_does_what_it_says(tmp_path):
    write_workbook(
        tmp_path / "clinic.xlsx", {name: table_after(f"Sheet `{name}`:") for name in ("门诊", "检验")}
    )
    environment = os.environ | {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"}
    for commands in blocks("bash"):
        subprocess.run(commands, shell=True, check=True, cwd=tmp_path, env=environment)

    study = yaml.safe_load((tmp_path / "clinic.yaml").read_bytes())
    assert study == yaml.safe_load(blocks("yaml")[0]) | {"cohorts": [2, "all"]}
    assert [path for path in re.findall(r"`(output/\S+)`", PAGE) if not (tmp_path / path).is_file()] == []
    second = {fact[2:] for fact in named_facts(tmp_path / "output/clinic") if fact[:2] == ("S001", 2)}
    assert second == set(map(tuple, table_after("these facts:")[1:]))
