"""Where the records are: a file, a folder, or a database, whose password is never written or shown."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Annotated, Any
from urllib.parse import unquote, urlsplit

from pydantic import PlainSerializer, PlainValidator, SecretStr, ValidationInfo

from ..errors import UserError

_SECRET_KEY = re.compile(r"pass(?!file)|pwd|secret|token|credential|private_key|api_?key", re.IGNORECASE)
_SECRET_WITHIN = re.compile(r"\b(password|pwd)\s*=\s*(\{(\}\}|[^}])*\}|[^;]*);?", re.IGNORECASE)
"""In a whole connection string, such as `odbc_connect`."""
_LIKE_A_LOGIN = re.compile(r"://|:[^\\]*@|\b(password|pwd)\s*=", re.IGNORECASE)
_MALFORMED = (
    "The database's URL cannot be read. Write it as postgresql://user@host:5432/database or "
    "sqlite:///clinic.db. In a user's name or a password, write @ as %40 and ? as %3F."
)


@dataclass(frozen=True)
class DatabaseUrl:
    """A SQLAlchemy URL. It is shown, stored and compared without its password."""

    public: str
    whole: SecretStr = field(compare=False, repr=False)
    """With the password, if it was given one."""

    def __str__(self) -> str:
        return self.public

    @property
    def name(self) -> str:
        """The database's name, or its file's."""
        return PurePosixPath(unquote(urlsplit(self.public).path)).name

    @property
    def has_password(self) -> bool:
        return self.whole.get_secret_value() != self.public

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle may be stored or sent, so it goes without the password."""
        return DatabaseUrl, (self.public, SecretStr(self.public))

    def __deepcopy__(self, _: object) -> "DatabaseUrl":
        return self


Input = Path | DatabaseUrl


def locate_input(typed: str | Input, folder: Path = Path()) -> Input:
    """The records that a user named, in a form that holds from any folder. A path is taken from `folder`."""
    if isinstance(typed, DatabaseUrl):
        return typed
    if isinstance(typed, str) and re.match(r"\s*[\w+]+://", typed):
        return _parse_url(typed.strip(), folder)
    path = folder / Path(typed).expanduser()
    # A mistyped URL must not be shown or stored as the name of a file.
    if is_like_a_login(str(typed)) and not os.path.exists(path):  # noqa: PTH110
        raise UserError(_MALFORMED)
    return path.resolve()


def is_like_a_login(typed: str) -> bool:
    """Whether the text may hold a password, and so must not be repeated."""
    return bool(_LIKE_A_LOGIN.search(typed))


def as_typed(records: Input) -> str:
    """What `locate_input` takes to give the same again. It has the password: keep it in memory."""
    return records.whole.get_secret_value() if isinstance(records, DatabaseUrl) else str(records)


def _parse_url(typed: str, folder: Path) -> DatabaseUrl:
    # Only now, since a host that only trains has no SQLAlchemy.
    from sqlalchemy import URL, exc, make_url

    try:
        url = make_url(re.sub(r"^postgres(?=[:+])", "postgresql", typed))
    except (exc.ArgumentError, ValueError):
        raise UserError(_MALFORMED) from None
    url = url.set(drivername=url.drivername.lower())
    if url.get_backend_name() == "sqlite":
        if url.host or url.username or not url.database:
            raise UserError("A SQLite file is named as sqlite:///clinic.db, or as sqlite:////data/clinic.db.")
        file = (folder / Path(url.database.removeprefix("file:")).expanduser()).resolve()
        url = URL.create("sqlite", database=str(file))
    elif typed.count("@") > 1 or re.search(r"\?\w+=", typed.rpartition("@")[0]):
        # A piece of the password would be taken for the host, and shown.
        raise UserError(_MALFORMED)
    query = {
        key: [_SECRET_WITHIN.sub("", value) for value in values]
        for key, values in url.normalized_query.items()
        if not _SECRET_KEY.search(key)
    }
    public = URL.create(url.drivername, url.username, None, url.host, url.port, url.database, query)
    return DatabaseUrl(public.render_as_string(), SecretStr(url.render_as_string(hide_password=False)))


def _validated(typed: object, info: ValidationInfo) -> Input:
    if not isinstance(typed, str | Input):
        raise ValueError("write one file, one folder or one database's URL")
    return locate_input(typed, (info.context or {}).get("folder", Path()))


StudyInput = Annotated[Input, PlainValidator(_validated), PlainSerializer(str, return_type=str)]
"""A path, taken from the study file's folder if it is relative, or a database's URL."""
