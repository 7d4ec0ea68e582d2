"""A chapter as the page shows it. A file stands alone, but a page need say each thing only once."""

from collections.abc import Collection
from dataclasses import replace

from ....schemas.language import gettext
from ....schemas.messages import paragraph, parts_of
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
        caption, note = _shortened(whole.caption, results), _shortened(whole.note, results, said)
        return replace(whole, caption=caption, note=note, footnotes=marks)

    figures = [replace(one, caption=_shortened(one.caption, results, said)) for one in topic.figures]
    return replace(topic, tables=[*map(table, topic.tables)], figures=figures)


def _shortened(text: str, results: CohortResults, said: Collection[str] = ()) -> str:
    """A caption or a note without the targets, and without the parts that are `said` already."""
    short = gettext(
        "{cohort}, {setting} setting.", cohort=results.cohort.title, setting=results.setting_title
    )
    kept = (part for part in parts_of(text) if part not in said)
    return paragraph(*(short if part == results.whereabouts else part for part in kept))
