"""A chapter as the page shows it. A file stands alone, but a page need say each thing only once."""

from collections.abc import Iterable
from dataclasses import replace

from ....schemas.language import gettext
from ....schemas.study.experiment import YARDSTICK
from ..tables import ReportTable
from .caveats import footnotes, marked_notes
from .chapters import Chapter, Topic
from .cohort_results import CohortResults
from .comparisons import paired_note


def brief(chapter: Chapter) -> Chapter:
    """Leave the targets to the heading, and the notes that tables share to the first table."""
    results = chapter.results
    first, *others = chapter.main.tables
    main = _brief(replace(chapter.main, tables=others), results)
    first = replace(first, caption=_shortened(first.caption, results))
    return replace(
        chapter,
        main=replace(main, tables=[first, *main.tables]),
        topics=[_brief(topic, results) for topic in chapter.topics],
    )


def _brief(topic: Topic, results: CohortResults) -> Topic:
    # Given no cohort, these leave out a doubt about a model's history, which every table repeats.
    said = [paired_note(results, YARDSTICK), *marked_notes(results.models)]
    explained = footnotes(results.models).values()

    def table(whole: ReportTable) -> ReportTable:
        marks = {name: "" if note in explained else note for name, note in whole.footnotes.items()}
        caption, note = _shortened(whole.caption, results), _without(whole.note, said)
        return replace(whole, caption=caption, note=note, footnotes=marks)

    figures = [
        replace(one, caption=_without(_shortened(one.caption, results), said)) for one in topic.figures
    ]
    return replace(topic, tables=[*map(table, topic.tables)], figures=figures)


def _shortened(caption: str, results: CohortResults) -> str:
    short = gettext(
        "{cohort}, {setting} setting.", cohort=results.cohort.title, setting=results.setting_title
    )
    return caption.replace(results.whereabouts, short)


def _without(text: str, passages: Iterable[str]) -> str:
    for passage in passages:
        text = text.replace(f" {passage}", "").replace(passage, "")
    return text.strip()
