"""Writing small exports, and reading them back through the table reader."""

from typing import NamedTuple

import openpyxl

from cgtkg.pipelines.database import connect
from cgtkg.pipelines.read.files import find_files
from cgtkg.pipelines.read.table import Wanted, read_table
from cgtkg.schemas.study.study import Study


class Read(NamedTuple):
    cells: list
    rows: list
    malformed: dict
    parts: tuple


def read(path, columns=("id", "day", "note"), patterns=(), scratch=None, **options):
    """The sound rows' cells and numbers, the malformed rows' fields, and the reader's account."""
    wanted = [c if isinstance(c, Wanted) else Wanted(f"c{i}", (c,)) for i, c in enumerate(columns)]
    with connect(Study(name="test", threads=1), scratch or path.parent) as db:
        parts = read_table(db, "cells", find_files(path, patterns), wanted, **options).parts
        sound = db.run("SELECT * EXCLUDE (part, malformed) FROM cells WHERE NOT malformed ORDER BY part, row")
        sound = sound.fetchall()
        malformed = dict(db.run("SELECT row, list(cell) FROM cells_malformed GROUP BY row").fetchall())
    return Read([row[1:] for row in sound], [row[0] for row in sound], malformed, parts)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def write_workbook(path, sheets, change=None):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if change:
        change(workbook)
    workbook.save(path)
    return path
