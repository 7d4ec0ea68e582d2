"""The rule for everything that can be passed on: a rare entity could point to a patient, so has no name."""

FEWEST_PATIENTS_TO_NAME = 11


def name_if_common(name: str, patients: int) -> str:
    """What to call an entity that this many distinct patients have."""
    if patients >= FEWEST_PATIENTS_TO_NAME:
        return name
    return f"(not named: under {FEWEST_PATIENTS_TO_NAME} patients)"
