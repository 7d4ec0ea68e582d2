"""Drafting a made-up export, and building the draft."""

import re
from textwrap import dedent

from cgtkg.pipelines.draft import draft_study
from cgtkg.schemas.study.loading import load_study
from support.records import build_study
from support.tables import write

HISTORY = {
    ("P1", 1, "diagnosis", "gastritis"),
    ("P1", 2, "diagnosis", "ulcer"),
    ("P2", 1, "diagnosis", "gout"),
}


def draft(folder, **tables):
    for name, text in tables.items():
        write(folder / "export" / f"{name}.csv", dedent(text).strip().replace(" / ", "\n"))
    return write(folder / "study.yaml", draft_study(folder / "export", folder / "study.yaml"))


def questions(study):
    return re.findall(r"(\S+): FILL IN", study.read_text(encoding="utf-8"))


def facts(study, *answers):
    text = study.read_text(encoding="utf-8")
    for answer in answers:
        text = text.replace("FILL IN", answer, 1)
    return set(build_study(load_study(write(study, text)), study.parent / "out").facts())
