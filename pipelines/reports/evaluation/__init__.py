"""The evaluation report: the page, and beside it each table as CSV and LaTeX and each figure as SVG."""

from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import TypeVar

from ....schemas.store.manifest import Summary
from ....schemas.study.study import Study
from ....schemas.tables.runs import RunKey
from ..escapes import markdown_text
from ..figures import Figure
from ..page import write_page
from ..tables import ReportTable
from .chapters import Chapter, chapter_of, palette_of
from .comparisons import overview
from .findings import FEWEST_PATIENTS_TO_JUDGE, headline_of, leading
from .standing import CohortResults, read_standings

Exhibit = TypeVar("Exhibit", ReportTable, Figure)

PAGE = "reports/evaluation.html"
FILES = "reports/evaluation"
_NOTHING_SCORED = "No model could be scored."


def write_evaluation_report(
    study: Study, output: Path, staging: Path, *, runs: list[RunKey], left_out: list[str]
) -> Summary:
    """From the evaluation's tables. `left_out` says in sentences what was not trained, or failed, and why."""
    standings = read_standings(output, runs)
    palette = palette_of(standings)
    chapters = [chapter_of(standing, palette) for standing in standings]
    by_setting = (list(alike) for _, alike in groupby(standings, lambda standing: standing.setting))
    overviews = [(alike[0], overview(alike)) for alike in by_setting if len(alike) > 1]
    lead = leading(standings) if standings else None
    headline = headline_of(lead, synthetic=study.synthetic) if lead else _NOTHING_SCORED
    write_page(
        staging / PAGE,
        "evaluation.html",
        study,
        lead=lead,
        finding=headline,
        left_out=left_out,
        overviews=[table for _, table in overviews],
        chapters=chapters,
        fewest_to_judge=FEWEST_PATIENTS_TO_JUDGE,
    )
    for standing, table in overviews:
        _on_its_own(table, study).save(staging / FILES, **_about(standing, study))
    for chapter in chapters:
        _save_parts(chapter, study, staging / FILES)
    main_tables = [_on_its_own(chapter.main.tables[0], study).markdown() for chapter in chapters]
    notes = "".join(f"- {markdown_text(sentence)}\n" for sentence in left_out)
    return {"headline": headline, "markdown": "\n".join([*main_tables, notes]).strip() or headline}


def _save_parts(chapter: Chapter, study: Study, folder: Path) -> None:
    about = {"Cohort": chapter.standing.cohort.title} | _about(chapter.standing, study)
    for topic in (chapter.main, *chapter.topics):
        for table in topic.tables:
            _on_its_own(table, study).save(folder, **about)
        for figure in topic.figures:
            _on_its_own(figure, study).save(folder)


def _about(standing: CohortResults, study: Study) -> dict[str, str]:
    about = {"Setting": standing.setting, "Targets": standing.targets}
    return about | {"Data": "synthetic"} if study.synthetic else about


def _on_its_own(part: Exhibit, study: Study) -> Exhibit:
    """Away from the page and its banner."""
    return replace(part, caption=f"Synthetic data. {part.caption}") if study.synthetic else part
