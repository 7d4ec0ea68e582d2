"""Sealing the sighting in a workbook's keys, with a secret that no workbook holds.

A sighting's digests are of dates and cells that the workbook does not show, and guessing recovers those.
"""

from base64 import b64decode, b64encode
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from secrets import token_hex

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV

from ...schemas.store.files import atomic_write
from ...schemas.study.study import Study
from ...schemas.tables.decisions import SEALED, SECRETS, Fact, Subject, key_of

SECRET_FILE = ".cgtkg-secret"
_SIGNS = b"-."
"""Base64's last two digits. Not "_": a spreadsheet takes _x9_ for an escape, and saves a tab."""
_PADDED_TO = 1536
"""Room for the most visits that a sighting tells of, so that a seal's length does not count them."""


class Seal:
    """It seals with the first of its secrets, and opens with any."""

    def __init__(self, secrets: Iterable[str]) -> None:
        self._ciphers = [AESSIV(bytes.fromhex(secret)) for secret in secrets]

    def key(self, subject: Subject) -> str:
        """The subject as a workbook may hold it."""
        if not (isinstance(subject, Fact) and subject.seen):
            return key_of(subject)
        padded = subject.seen.encode() + b" " * (-len(subject.seen) % _PADDED_TO)
        sealed = self._ciphers[0].encrypt(padded, [subject.code.encode()])
        return subject._replace(seen=SEALED + b64encode(sealed, _SIGNS).decode()).key

    def opened(self, subject: Subject) -> Subject:
        """The subject as the log holds it. Under an unknown secret, it is left with no sighting."""
        if not (isinstance(subject, Fact) and subject.seen.startswith(SEALED)):
            return subject
        for cipher in self._ciphers:
            with suppress(InvalidTag, ValueError):
                sealed = b64decode(subject.seen.removeprefix(SEALED), _SIGNS)
                padded = cipher.decrypt(sealed, [subject.code.encode()])
                return subject._replace(seen=padded.decode().rstrip())
        return subject.unseen


def known_secrets(study: Study, output: Path) -> list[str]:
    """All that can be read. Another user's file cannot."""
    found: set[str] = set()
    for folder in (output, *_lasting_folders(study, output)):
        with suppress(OSError, ValueError):
            found.update(_read(folder))
    return sorted(found)


def keep_secrets(study: Study, output: Path, logged: Iterable[str] = ()) -> None:
    """See that the output folder has a secret, and a copy outside it that outlives it.

    The `logged` ones go before a new one, which only hidden files would hold.
    """
    secrets = known_secrets(study, output) or sorted(logged) or [token_hex(32)]
    _write(output, secrets)
    for folder in _lasting_folders(study, output):
        with suppress(OSError, ValueError):
            _read(folder)  # A file that cannot be read may be another user's, and is never replaced.
            _write(folder, secrets)
            return


def _lasting_folders(study: Study, output: Path) -> list[Path]:
    folders = [study.decisions.parent, output.parent] if study.decisions else [output.parent]
    return [folder for folder in folders if not folder.resolve().is_relative_to(output.resolve())]


def _read(folder: Path) -> list[str]:
    file = folder / SECRET_FILE
    return SECRETS.validate_python(file.read_text(encoding="ascii").split()) if file.exists() else []


def _write(folder: Path, secrets: list[str]) -> None:
    file, content = folder / SECRET_FILE, "".join(f"{secret}\n" for secret in secrets).encode()
    if not file.exists() or file.read_bytes() != content:
        with atomic_write(file) as draft:
            draft.write_bytes(content)
