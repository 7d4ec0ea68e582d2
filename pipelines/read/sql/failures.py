"""A driver's errors as plain messages. Their own text may quote a value or a password, and is never shown."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import DBAPIError

from ....schemas.errors import UserError
from ....schemas.language import gettext, gettext_noop
from ....schemas.messages import lazily, lazy_gettext, translated
from ....schemas.study.input import DatabaseUrl


class DatabaseAwayError(UserError):
    """The database could not be asked, so nothing is known of what it holds."""


WRITES = gettext_noop(
    "{table} would write to the database, which cgtkg only reads. Give one SELECT statement."
)
_BROKEN = gettext_noop(
    "The connection to {url} broke while {table} was read. Nothing was replaced: run again."
)
_NO_TEXT = gettext_noop(
    "{table} holds text that is not in the expected encoding. Name the right one: for SQLite as the study's "
    "'encoding', and for PostgreSQL in the URL, as in ?client_encoding=gbk."
)
_CAUSES = {
    # PostgreSQL gives a SQLSTATE. SQLite has few codes, so its wording follows the code.
    r"25006|SQLITE_READONLY": WRITES,
    r"08|57P|25P03": _BROKEN,
    r"42501": gettext_noop(
        "The user of {url} may not read {table}. Ask for access to the study's columns and to the key."
    ),
    r"42P01|SQLITE_ERROR no such table": gettext_noop(
        "{table} needs a table that {url} does not have. Check its name."
    ),
    r"42703|SQLITE_ERROR no such column": gettext_noop(
        "{table} needs a column that {url} does not have. Check its name."
    ),
    r"42|0A000|SQLITE_ERROR.*syntax": gettext_noop(
        "{table} is not valid SQL for {url}. Try it in a database client."
    ),
    r"57014|55P03|40": gettext_noop(
        "{url} cancelled the reading of {table}. Run again, or ask for a longer timeout."
    ),
    r"22021|22P05|.*decode to UTF-8": _NO_TEXT,
    r"SQLITE_NOTADB|SQLITE_CORRUPT": gettext_noop(
        "{url} is damaged, or is no SQLite database. Copy it again."
    ),
    r"SQLITE_BUSY|SQLITE_LOCKED": gettext_noop("{url} is being written to. Run again once that is done."),
}
_LOGIN_CAUSES = {
    r"password|authentication|access denied|login failed|pg_hba|role .* does not exist": gettext_noop(
        "{url} refused the login. Check the user, and give the password in the URL of --input or "
        "CGTKG_INPUT, or by the driver's own means, such as ~/.pgpass or PGPASSWORD. No folder remembers it."
    ),
    r"database .* does not exist|unknown database": gettext_noop("The server of {url} has no such database."),
    r"invalid connection option|invalid \w+ value": gettext_noop(
        "The driver refuses an option after the ? of {url}."
    ),
    r"unable to open database file": gettext_noop("{url} may not be read. Ask for access."),
}
_UNREACHABLE = gettext_noop("{url} cannot be reached. Check its host and port, and that the server runs.")
_OTHER = gettext_noop(
    "{url} failed to give {table}, with the error {code}. "
    "Its text is withheld, as it may quote a record: try the same in a database client."
)
_LIST_OF_TABLES = lazy_gettext("the list of tables")


def login_failure(url: DatabaseUrl, error: Exception) -> UserError:
    said = str(error.orig if isinstance(error, DBAPIError) else error)
    causes = (cause for sign, cause in _LOGIN_CAUSES.items() if re.search(sign, said, re.IGNORECASE))
    return DatabaseAwayError(lazy_gettext(next(causes, _UNREACHABLE), url=url))


@contextmanager
def plain_failures(url: DatabaseUrl, table: str = _LIST_OF_TABLES) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise UserError(failure_sentence(_NO_TEXT, url, table)) from None
    except DBAPIError as error:
        code = getattr(error.orig, "sqlstate", None) or getattr(error.orig, "sqlite_errorname", "")
        causes = (cause for sign, cause in _CAUSES.items() if re.match(sign, f"{code} {error.orig}"))
        cause = _BROKEN if error.connection_invalidated else next(causes, _OTHER)
        sentence = failure_sentence(cause, url, table, code or type(error.orig).__name__)
        raise (DatabaseAwayError if cause == _BROKEN else UserError)(sentence) from None


def failure_sentence(cause: str, url: DatabaseUrl, table: str, code: str = "") -> str:
    def word() -> str:
        sentence = gettext(cause, url=url, table=translated(table), code=code)
        return sentence[0].upper() + sentence[1:] if cause.startswith("{table}") else sentence

    return lazily(word)
