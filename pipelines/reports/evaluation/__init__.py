"""The evaluation report: the page, and beside it each table as CSV and LaTeX and each figure as SVG."""

from dataclasses import replace
from itertools import groupby
from pathlib import Path

from ....schemas.runs import RunKey
from ....schemas.store.manifest import Summary
from ....schemas.study import Study
from ..escapes import markdown_text
from ..page import write_page
from ..tables import ReportTable
from .chapters import chapter_of, palette_of
from .comparisons import overview
from .findings import FEWEST_PATIENTS_TO_JUDGE, finding
from .standing import read_standings

PAGE = "reports/evaluation.html"
FILES = "reports/evaluation"
_NOTHING_TRAINED = "No model was trained, so there is nothing to score."


def write_evaluation_report(
    study: Study, output: Path, runs: list[RunKey], left_out: list[str], staging: Path
) -> Summary:
    """From the evaluation's tables. `left_out` says in sentences what was not trained, or failed, and why."""
    standings = read_standings(output, runs)
    palette = palette_of(standings)
    chapters = [chapter_of(standing, palette) for standing in standings]
    by_setting = (list(alike) for _, alike in groupby(standings, lambda standing: standing.setting))
    overviews = [overview(alike) for alike in by_setting if len(alike) > 1]
    headline = finding(standings[0], synthetic=study.synthetic) if standings else _NOTHING_TRAINED
    write_page(
        staging / PAGE,
        "evaluation.html",
        study,
        finding=headline,
        left_out=left_out,
        overviews=overviews,
        chapters=chapters,
        fewest_to_judge=FEWEST_PATIENTS_TO_JUDGE,
    )
    topics = [topic for chapter in chapters for topic in (chapter.main, *chapter.topics)]
    for table in (*overviews, *(table for topic in topics for table in topic.tables)):
        _on_its_own(table, study).save(staging / FILES)
    for figure in (figure for topic in topics for figure in topic.figures):
        figure.save(staging / FILES)
    main_tables = [_on_its_own(chapter.main.tables[0], study).markdown() for chapter in chapters]
    notes = "".join(f"- {markdown_text(sentence)}\n" for sentence in left_out)
    return {"finding": headline, "markdown": "\n".join([*main_tables, notes]).strip() or headline}


def _on_its_own(table: ReportTable, study: Study) -> ReportTable:
    """Away from the page and its banner."""
    return replace(table, caption=f"Synthetic data. {table.caption}") if study.synthetic else table
