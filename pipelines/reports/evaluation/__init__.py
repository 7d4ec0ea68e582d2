"""The evaluation report: the page, and beside it each table as CSV and LaTeX and each figure as SVG."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import TypeVar

from ....schemas.language import gettext
from ....schemas.messages import paragraph, translated
from ....schemas.store.manifest import Summary
from ....schemas.study.study import Study
from ....schemas.tables.remarks import Remark
from ....schemas.tables.runs import RunKey
from ..escapes import markdown_text
from ..figures import Figure
from ..page import write_page
from ..tables import ReportTable
from .brief import brief
from .caveats import marked
from .chapters import Chapter, chapter_of, palette_of
from .cohort_results import CohortResults, read_cohort_results
from .comparisons import overview
from .model_card import write_model_cards
from .verdicts import FEWEST_PATIENTS_TO_JUDGE, beside_the_headline, headline_of, leading

Exhibit = TypeVar("Exhibit", ReportTable, Figure)

PAGE = "reports/evaluation.html"
FILES = "reports/evaluation"
_MOST_MODELS_UNFOLDED = 10
"""With more, only the first of the leading cohort's topics starts unfolded."""


def write_evaluation_report(
    study: Study,
    output: Path,
    staging: Path,
    *,
    runs: list[RunKey],
    left_out: Sequence[str | Remark],
    in_doubt: Sequence[RunKey] = (),
    with_cards: bool = False,
) -> Summary:
    """Write the page and its files. `left_out` says in sentences what was not trained, or failed, and why.

    `in_doubt` has the runs from outside whose test history may have been unfair.
    """
    sentences = [translated(remark) for remark in left_out]
    cohorts = read_cohort_results(output, runs, in_doubt)
    palette = palette_of(cohorts)
    chapters = [chapter_of(results, palette) for results in cohorts]
    by_setting = (list(alike) for _, alike in groupby(cohorts, lambda results: results.setting))
    overviews = [(alike[0], marked(overview(alike), *alike)) for alike in by_setting if len(alike) > 1]
    lead = leading(cohorts) if cohorts else None
    headline = headline_of(lead, synthetic=study.synthetic) if lead else gettext("No model could be scored.")
    beside = beside_the_headline(lead) if lead else ""
    cards = write_model_cards(study, cohorts, palette, (staging / PAGE).parent) if with_cards else {}
    write_page(
        staging / PAGE,
        "evaluation.html",
        study,
        lead=lead,
        headline=headline,
        beside_headline=beside,
        left_out=sentences,
        files=Path(FILES).name,
        overviews=[table for _, table in overviews],
        chapters=[*map(brief, chapters)],
        cards=cards,
        most_unfolded=_MOST_MODELS_UNFOLDED,
        fewest_to_judge=FEWEST_PATIENTS_TO_JUDGE,
    )
    for results, table in overviews:
        _standalone(table, study).save(staging / FILES, **_about(results, study))
    for chapter in chapters:
        _save_exhibits(chapter, study, staging / FILES)
    main_tables = [_standalone(chapter.main.tables[0], study).markdown() for chapter in chapters]
    notes = "".join(f"- {markdown_text(sentence)}\n" for sentence in sentences)
    return {
        "headline": paragraph(headline, beside),
        "markdown": "\n".join([*main_tables, notes]).strip() or headline,
    }


def _save_exhibits(chapter: Chapter, study: Study, folder: Path) -> None:
    about = {gettext("Cohort"): chapter.results.cohort.title} | _about(chapter.results, study)
    for topic in (chapter.main, *chapter.topics):
        for table in topic.tables:
            _standalone(table, study).save(folder, **about)
        for figure in topic.figures:
            _standalone(figure, study).save(folder)
            if figure.data:
                (folder / f"{figure.name}.csv").write_bytes(figure.data.csv(**about).encode("utf-8-sig"))


def _about(results: CohortResults, study: Study) -> dict[str, str]:
    about = {gettext("Setting"): results.setting_title, gettext("Targets"): results.targets}
    return about | {gettext("Data"): gettext("synthetic")} if study.synthetic else about


def _standalone(exhibit: Exhibit, study: Study) -> Exhibit:
    """An exhibit as it stands away from the page, whose banner says that the data are synthetic."""
    if not study.synthetic:
        return exhibit
    return replace(exhibit, caption=paragraph(gettext("Synthetic data."), exhibit.caption))
