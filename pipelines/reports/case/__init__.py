"""The case page: one patient's forecast and course for a clinician, with the models' workings under a fold.

It is patient-level.
"""

import re
from pathlib import Path

from markupsafe import Markup, escape

from ....schemas.study.study import Study
from ...results.wording import Wording
from ..page import write_page
from .course import draw_course
from .outlook import Outlook
from .record import Record
from .research import Workings, sections_for_researchers


def write_case(
    path: Path,
    study: Study,
    record: Record,
    wording: Wording,
    outlook: Outlook | None,
    *,
    trained: Path,
    workings: list[Workings],
    edition: str,
) -> None:
    """`trained` is the folder whose graph has the runs' ids, and `edition` says which results it holds."""
    write_page(
        path,
        "case.html",
        study.model_copy(update={"description": ""}),  # It speaks of the records, and the page of a patient.
        record=record,
        wording=wording,
        outlook=outlook,
        course=draw_course(record, wording),
        sections=sections_for_researchers(workings, record, trained, wording),
        edition=edition,
        with_whole_dates=_with_whole_dates,
    )


def _with_whole_dates(text: str) -> Markup:
    """A browser would break a date at its hyphens."""
    return Markup(re.sub(r"\d{4}-\d\d-\d\d", r"<time>\g<0></time>", str(escape(text))))
