"""The built-in studies' descriptions, marked for translation, as their files cannot be."""

from ...schemas.language import gettext, gettext_noop

_BUILT_IN = (
    gettext_noop(
        "ChestX-ray14's table of findings (Wang, Peng, Lu, Lu, Bagheri and Summers, CVPR 2017; provided "
        "by the NIH Clinical Center). Each radiograph is a visit. There are no dates, and the findings "
        "were mined from reports by a program."
    ),
    gettext_noop("A synthetic gastritis clinic, modelled on the one in the RL4TKGR paper"),
    gettext_noop(
        "Diabetes 130-US Hospitals, 1999-2008 (Clore, Cios, DeShazo and Strack; UCI Machine Learning "
        "Repository, doi:10.24432/C5230J; CC BY 4.0). It has no dates, so the encounter id stands in for the "
        "order of stays."
    ),
    gettext_noop(
        "FHIR R4, as Bulk NDJSON or as bundles. A visit is an encounter, with those that are part of it."
    ),
    gettext_noop("A MEDS data set. A visit is the events that share a visit id, or else a day."),
    gettext_noop("MIMIC-III or MIMIC-IV. A visit is a hospital admission."),
    gettext_noop("The OMOP Common Data Model, 5.3 or 5.4, as one file or folder per table."),
    gettext_noop("A forecasting benchmark, as a folder of train.txt, valid.txt and test.txt."),
)


def description_label(description: str) -> str:
    """A built-in study's description in the reader's language. The user's own is left as it is."""
    return gettext(description) if description in _BUILT_IN else description
