"""What every part of a study file shares."""

import inspect
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationInfo
from pydantic.fields import FieldInfo
from pydantic_core import to_json

from .input import is_like_a_login

Item = TypeVar("Item")


class Section(BaseModel):
    """A part of a study file. Every scalar arrives as text, so `007` and `no` stay as they were typed."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, hide_input_in_errors=True, use_attribute_docstrings=True
    )

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        """List the keys in the class's docstring, since `help()` does not show the docstrings of fields."""
        super().__pydantic_init_subclass__(**options)
        declarations: dict[str, list[FieldInfo]] = {}
        for section in (base for base in cls.__mro__ if issubclass(base, Section)):
            declared_here = inspect.get_annotations(section)
            for name, field in section.model_fields.items():
                if name in declared_here:
                    declarations.setdefault(field.alias or name, []).append(field)
        keys = [_describe_key(key, fields) for key, fields in declarations.items()]
        cls.__doc__ = "\n\n".join([inspect.cleandoc(cls.__doc__ or ""), *keys]).strip()
        # pydantic's own signature would put a screenful of validators above them.
        cls.__signature__ = inspect.Signature([inspect.Parameter("keys", inspect.Parameter.VAR_KEYWORD)])


def _describe_key(key: str, declarations: list[FieldInfo]) -> str:
    """A key's entry, from the class that declares it last and, for its description, the ones before."""
    field = declarations[0]
    default = None if field.is_required() else _as_typed(field.get_default(call_default_factory=True))
    sentences = [declared.description for declared in declarations if declared.description][:1]
    sentences += [f"See help({part.__module__}.{part.__name__})." for part in _sections_in(field.annotation)]
    lines = textwrap.wrap(" ".join(sentences), 96, initial_indent="    ", subsequent_indent="    ")
    return "\n".join([f"{key} (default: {default})" if default else f"{key} (required)", *lines])


def _as_typed(value: Any) -> str:
    """A value as it could be typed in a study file, since JSON is YAML."""
    if isinstance(value, Section):
        return value.model_dump_json(exclude_defaults=True)
    return "unset" if value is None else to_json(value).decode()


def _sections_in(annotation: Any) -> Iterator[type[Section]]:
    if parts := get_args(annotation):
        for part in parts:
            yield from _sections_in(part)
    elif isinstance(annotation, type) and issubclass(annotation, Section):
        yield annotation


def _from_study_folder(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path())
    file = (folder / path.expanduser()).resolve()
    if is_like_a_login(str(path)) and not file.exists():
        raise ValueError("name a file; only 'input' may be a database's URL")
    return file


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _lower_case(value: Any) -> Any:
    return value.strip().casefold() if isinstance(value, str) else value


StudyPath = Annotated[Path, AfterValidator(_from_study_folder)]
"""A path, taken from the study file's folder if it is relative."""

Many = Annotated[list[Item], BeforeValidator(_as_list)]
"""A list, which may be written as its only item."""

AnyCase = Annotated[Item, BeforeValidator(_lower_case)]
"""A keyword, which may be typed in any letter case."""
