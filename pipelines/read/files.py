"""Which files a study's patterns name, and their bytes, whether plain, gzipped or zipped."""

import gzip
import io
import re
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import lru_cache, partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from ...schemas.encoding import detect_encoding
from ...schemas.errors import UserError, did_you_mean
from ...schemas.messages import any_of, lazy_gettext, paragraph
from ...schemas.store.folder import MARKER
from ...schemas.study.input import DatabaseUrl, Input, is_like_a_login
from .limits import check_packing

TABLE_SUFFIX = re.compile(
    r"\.(csv|tsv|tab|psv|txt|xls[xmb]?|parquet|pq|sas7bdat|xpt|z?sav|dta)(\.gz)?$", re.IGNORECASE
)
# Hidden files, Office's lock files and the copies that macOS adds to an archive.
CLUTTER = (".", "~$", "__MACOSX", "lost+found")
PAPERWORK = ("readme", "license", "licence", "changelog", "sha256sums", "说明")
GZIP_START = b"\x1f\x8b"
ZIP_ENCRYPTED, ZIP_UTF8_NAME = 0x1, 0x800

Archives = Callable[[Path], zipfile.ZipFile]


@dataclass(frozen=True)
class InputFile:
    name: str
    """Its path below the input, as messages and the quarantine give it."""
    path: Path
    """The file on disk, which may be an archive."""
    open_member: Callable[[], IO[bytes]] | None = field(default=None, compare=False)

    @contextmanager
    def open(self) -> Iterator[io.BufferedReader]:
        """The unpacked bytes."""
        with _plain_failures(self.name), ExitStack() as stack:
            stream: Any = stack.enter_context(
                self.open_member() if self.open_member else self.path.open("rb")
            )
            if stream.peek(2).startswith(GZIP_START):
                stream = stack.enter_context(gzip.GzipFile(fileobj=stream))
            yield io.BufferedReader(_Metered(self, stream))

    def start(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def unpacked(self, scratch: Path) -> Path:
        """A plain file with these bytes, for the formats that are not read from front to back."""
        with _plain_failures(self.name), self.path.open("rb") as stream:
            if not self.open_member and stream.read(2) != GZIP_START:
                return self.path
        copy = scratch / "unpacked"
        with self.open() as source, copy.open("wb") as target:
            shutil.copyfileobj(source, target)
        return copy


class _Metered(io.RawIOBase):
    """Stops an archive that unpacks without end."""

    def __init__(self, file: InputFile, stream: Any) -> None:
        self.name, self.stream = file.name, stream
        self.packed, self.unpacked = file.path.stat().st_size, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size: int = self.stream.readinto(buffer)
        self.unpacked += size
        check_packing(self.name, self.packed, self.unpacked)
        return size


def damaged(file: str) -> UserError:
    return UserError(lazy_gettext("{file} is damaged or cut short. Copy or export it again.", file=file))


@contextmanager
def _plain_failures(name: str) -> Iterator[None]:
    try:
        yield
    except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError):
        raise damaged(name) from None
    except NotImplementedError:
        raise UserError(
            lazy_gettext("{name} is packed in a way that cannot be read. Unpack it first.", name=name)
        ) from None
    except PermissionError:
        raise UserError(
            lazy_gettext("{name} may not be read. Close it in other programs, or ask for access.", name=name)
        ) from None


def find_files(root: Input | None, patterns: Sequence[str] = (), required: bool = True) -> list[InputFile]:
    """The files below `root` that match a pattern, at any depth and in any letter case, in name order.

    A pattern without a suffix names a table in any format, or a folder of such. No pattern means every
    table. A file given as `root` stands for any required pattern, so that an export may be renamed.
    """
    if root is None:
        raise UserError(
            lazy_gettext("The study does not say where the records are. Give --input, or add 'input:' to it.")
        )
    if isinstance(root, DatabaseUrl):
        raise UserError(
            lazy_gettext("{root} is a database, and these records can only be read from files.", root=root)
        )
    files = list_input(root)
    found = [file for file in files if any(_matches(file, pattern) for pattern in patterns or ["*"])]
    if found or not required:
        return found
    if root.is_file() and len(files) == 1:
        return files
    if root.name.casefold() in map(str.casefold, patterns):
        return find_files(root)
    if not patterns:
        raise UserError(
            lazy_gettext(
                "{root} holds no CSV, Excel, Parquet, SAS, SPSS or Stata file. Point --input at the records.",
                root=root,
            )
        )
    names = {PurePosixPath(file.name).name for file in files}
    hint = did_you_mean(patterns[0], names) or lazy_gettext("Check --input, and the study's 'file'.")
    raise UserError(
        paragraph(
            lazy_gettext("{root} holds no file named {names}.", root=root, names=any_of(patterns)), hint
        )
    )


def is_paperwork(name: str) -> bool:
    return PurePosixPath(name).name.casefold().startswith(PAPERWORK)


def _matches(file: InputFile, pattern: str) -> bool:
    name, pattern = file.name.casefold(), pattern.casefold().replace("\\", "/").removeprefix("./").rstrip("/")
    if pattern == "*" and is_paperwork(name):
        return False
    spellings = {name, name.removesuffix(".gz")} if "." in pattern else set()
    if TABLE_SUFFIX.search(name):
        spellings |= {TABLE_SUFFIX.sub("", name), *map(str, PurePosixPath(name).parents[:-1])}
    if file.open_member and ".zip/" in name and "." in pattern:
        spellings.add(name.partition(".zip/")[0] + ".zip")
    return any(_ends_with(spelling, pattern) for spelling in spellings) and (
        pattern != "*" or bool(TABLE_SUFFIX.search(name))
    )


def _ends_with(name: str, pattern: str) -> bool:
    literal = f"/{name}".endswith(f"/{pattern}")
    return literal or fnmatchcase(f"/{name}", f"*/{pattern.replace('**/', '')}")


def list_input(root: Path) -> list[InputFile]:
    """Every file of the input, with an archive's members in its place."""
    # An archive of thousands of files is opened once, and not once for each.
    archives: Archives = lru_cache(maxsize=1)(zipfile.ZipFile)
    if root.is_file():
        return _contents(root, root.name, archives)
    if not root.is_dir():
        if is_like_a_login(str(root)):
            raise UserError(
                lazy_gettext("Only the records may be a database's URL. Give any other table as a file.")
            )
        siblings = [path.name for path in root.parent.iterdir()] if root.parent.is_dir() else []
        hint = did_you_mean(root.name, siblings) or lazy_gettext("Check --input, or the study's 'input'.")
        raise UserError(paragraph(lazy_gettext("There is no file or folder {root}.", root=root), hint))
    return sorted(
        (
            file
            for path in _paths(root, set())
            for file in _contents(path, path.relative_to(root).as_posix(), archives)
        ),
        key=lambda file: file.name,
    )


def _paths(folder: Path, seen: set[Path]) -> Iterator[Path]:
    seen.add(folder.resolve())
    with _plain_failures(str(folder)):
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith(CLUTTER))
        for path in paths:
            if path.is_file():
                yield path
            # An output folder may lie inside the input, and its tables are no records.
            elif path.is_dir() and path.resolve() not in seen and not (path / MARKER).exists():
                yield from _paths(path, seen)


def _contents(path: Path, name: str, archives: Archives) -> list[InputFile]:
    if path.suffix.casefold() != ".zip":
        return [InputFile(name, path)]
    with _plain_failures(name):
        members = [member for member in archives(path).infolist() if not member.is_dir()]
    unpacked = sum(member.file_size for member in members)
    return [
        InputFile(
            f"{name}/{_member_name(member)}", path, partial(_open_member, archives, path, member, unpacked)
        )
        for member in sorted(members, key=lambda member: member.filename)
        if not any(step.startswith(CLUTTER) for step in PurePosixPath(member.filename).parts)
    ]


def _open_member(archives: Archives, path: Path, member: zipfile.ZipInfo, unpacked: int) -> IO[bytes]:
    if member.flag_bits & ZIP_ENCRYPTED:
        raise UserError(lazy_gettext("{file} has a password. Unpack it first.", file=path.name))
    check_packing(path.name, path.stat().st_size, unpacked)
    return archives(path).open(member)


def _member_name(member: zipfile.ZipInfo) -> str:
    """A member's name. Windows writes it in its own code page, which `zipfile` takes to be cp437."""
    if member.flag_bits & ZIP_UTF8_NAME or member.filename.isascii():
        return member.filename
    written = member.filename.encode("cp437")
    return written.decode(detect_encoding(written), errors="replace")
