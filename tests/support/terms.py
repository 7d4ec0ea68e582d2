"""Studies of notes, and what the terms stage says of them."""

import csv
import io

from cgtkg.schemas.tables.terms import TERM_ORIGINS
from support.records import build

HEADER = ["patient_id", "visit_number", "relation", "text"]


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def build_notes(folder, rows, keys="", **files):
    """Build rows of HEADER. Each of `files`, given as text, lies beside the study as `<name>.csv`."""
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / f"{name}.csv").write_text(text, encoding="utf-8")
    return build(folder, f"extends: facts\n{keys}", notes=as_csv([HEADER, *rows]))


def said(built):
    """The graph's pairs of relation and entity."""
    return {(relation, entity) for *_, relation, entity in built.facts()}


def terms_in_use(built):
    return {row["name"]: row for row in built.rows(TERM_ORIGINS) if row["patients"]}
