"""A remark for readers, stored as a code and its values so that a page is free to word it."""

from typing import Any, Self

from pydantic import BaseModel, model_validator

from ..language import gettext
from ..sentences import SENTENCES


class Remark(BaseModel):
    code: str
    values: dict[str, "int | str | Remark"] = {}

    @classmethod
    def of(cls, code: str, **values: "int | str | Remark") -> Self:
        return cls(code=code, values=values)

    @model_validator(mode="before")
    @classmethod
    def _from_a_sentence(cls, stored: Any) -> Any:
        """Keep a plain sentence as it stands. Format 1 stored those."""
        return {"code": "as_written", "values": {"text": stored}} if isinstance(stored, str) else stored

    def __str__(self) -> str:
        return gettext(SENTENCES[self.code], **self.values)
