"""What every part of a study file shares."""

from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationInfo

Item = TypeVar("Item")


class Section(BaseModel):
    """A part of a study file. Every scalar arrives as text, so `007` and `no` stay as they were typed."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)


def _beside_study(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path())
    return (folder / path.expanduser()).resolve()


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _lower_case(value: Any) -> Any:
    return value.strip().casefold() if isinstance(value, str) else value


StudyPath = Annotated[Path, AfterValidator(_beside_study)]
"""A path, taken from the study file's folder if it is relative."""

Many = Annotated[list[Item], BeforeValidator(_as_list)]
"""A list, which may be written as its only item."""

AnyCase = Annotated[Item, BeforeValidator(_lower_case)]
"""A keyword, which may be typed in any letter case."""
