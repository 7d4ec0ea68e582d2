"""The forecast sheet's columns. Programs read their names, so a reader gets what they mean beside them."""

from typing import NamedTuple

from ...schemas.language import gettext_noop


class SheetColumn(NamedTuple):
    width: int
    meaning: str


COLUMNS = {
    "patient_id": SheetColumn(14, gettext_noop("The patient's study code.")),
    "relation": SheetColumn(13, gettext_noop("What is forecast, such as diagnosis, syndrome or medication.")),
    "rank": SheetColumn(7, gettext_noop("The place in this patient's list. 1 is the likeliest.")),
    "entity": SheetColumn(32, gettext_noop("The diagnosis, medicine or other fact that may be recorded.")),
    "probability": SheetColumn(
        12,
        gettext_noop(
            "The chance that it is recorded at the visit. Empty if there were too few records to tell."
        ),
    ),
    "beta": SheetColumn(
        8, gettext_noop("For researchers: the weight of the model's history channel, from 0 to 1.")
    ),
    "evidence": SheetColumn(
        70,
        gettext_noop(
            "Why it is listed: whether the patient has had it, which of their facts the model weighed, "
            "or how common it is."
        ),
    ),
    "last_visit": SheetColumn(12, gettext_noop("The day of the patient's last known visit.")),
    "set_aside": SheetColumn(30, gettext_noop("The medicines that a recorded allergy keeps off this list.")),
    "title": SheetColumn(30, gettext_noop("The ICD title, where the entity is a code alone.")),
    "model": SheetColumn(30, gettext_noop("The model that made the forecast.")),
    "release": SheetColumn(14, gettext_noop("The release that the model is from, or last-trained.")),
    "forecast_date": SheetColumn(14, gettext_noop("The day on which the forecast was made.")),
}
"""The columns of FORECAST_SHEET, and then those that say where the forecast is from."""
