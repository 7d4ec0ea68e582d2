"""The study key that asks for a forecast after each build."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, PositiveInt, TypeAdapter

from .section import AnyCase, Many, Section, StudyPath


class Forecasts(Section):
    """What the `forecasts` asset writes, with the release in force or else the last trained models."""

    patients: StudyPath | None = None
    """A table whose patient_id column lists whom to forecast for. Unset: every patient."""
    formats: Many[AnyCase[Literal["xlsx", "csv", "parquet"]]] = Field(
        default=["xlsx", "parquet"], min_length=1
    )
    """The files to write, as forecasts/forecast.xlsx and so on."""
    top: PositiveInt = 10
    """The candidates for each patient and target."""
    model: str | None = None
    """The model to use. Unset: the best on validation."""
    cohort: str | None = None
    """The cohort that it was trained on. Unset: all."""


def _switched(typed: object) -> object:
    if isinstance(typed, str | bool):
        return {} if TypeAdapter(bool).validate_python(typed) else None
    return typed


ForecastsOrSwitch = Annotated[Forecasts | None, BeforeValidator(_switched)]
"""`true` asks for the defaults."""
