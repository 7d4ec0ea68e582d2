"""Hashes of files, of settings, and of the code that a stage runs."""

import hashlib
import json
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[2]
# Parsing every module would add half a second to each command.
_RELATIVE_IMPORT = re.compile(r"^ *from (\.+)([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_LARGE_BYTES = 200_000
_PIECE_BYTES = 4_000_000
"""Large, since a thread that hashes beside others waits for Python's lock after each piece."""
# Nearly everything imports these, and none of them decides a result: they store it, word a message,
# or declare settings whose values are in the recipe.
_NOT_FOLLOWED = [
    _PACKAGE / "schemas" / name
    for name in ("store", "errors.py", "sentences.py", "study/study.py", "study/models")
]


def hash_file(path: Path) -> str:
    """A file's SHA-256. A large file is hashed once for as long as it stays untouched."""
    state = path.stat()
    if state.st_size < _LARGE_BYTES:
        return _hash_bytes(path)
    return _hash_untouched(path, (state.st_ino, state.st_size, state.st_mtime_ns, state.st_ctime_ns))


@cache
def _hash_untouched(path: Path, state: tuple[int, ...]) -> str:
    return _hash_bytes(path)


def _hash_bytes(path: Path) -> str:
    digest, piece = hashlib.sha256(), memoryview(bytearray(min(path.stat().st_size + 1, _PIECE_BYTES)))
    with path.open("rb", buffering=0) as file:
        while size := file.readinto(piece):
            digest.update(piece[:size])
    return digest.hexdigest()


def hash_json(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def hash_code(modules: Iterable[str]) -> str:
    """Hash these modules (such as `pipelines.splits`), all of ours that they import, and their data files."""
    waiting = []
    for module in modules:
        if not (file := _source(_PACKAGE.joinpath(*module.split(".")))):
            raise ModuleNotFoundError(f"cgtkg has no module {module}")
        waiting.append(file)
    sources: set[Path] = set()
    while waiting:
        if (source := waiting.pop()) not in sources:
            sources.add(source)
            waiting.extend(_imported_by(source))
    files = sources.union(*(_data_files(folder) for folder in {source.parent for source in sources}))
    return hash_json({_name(file): _hash_text(file) for file in files})


@cache
def _source(module: Path) -> Path | None:
    return next(filter(Path.is_file, (module.with_suffix(".py"), module / "__init__.py")), None)


@cache
def _imported_by(source: Path) -> list[Path]:
    modules = []
    for dots, dotted, names in _RELATIVE_IMPORT.findall(source.read_text(encoding="utf-8")):
        origin = source.parents[len(dots) - 1].joinpath(*dotted.split("."))
        modules += [origin, *(origin / name for name in re.findall(r"\w+", names))]
    files = filter(None, map(_source, modules))
    return [file for file in files if _not_followed(file) in (None, _not_followed(source))]


@cache
def _not_followed(file: Path) -> Path | None:
    return next(filter(file.is_relative_to, _NOT_FOLLOWED), None)


@cache
def _data_files(folder: Path) -> list[Path]:
    patterns = ("*.yaml", "*.sql", "*/*.po", "lists/*", "templates/*.html", "templates/*.css")
    return [file for pattern in patterns for file in folder.glob(pattern)]


@cache
def _name(file: Path) -> str:
    return file.relative_to(_PACKAGE).as_posix()


@cache
def _hash_text(file: Path) -> str:
    # Read as text, so that a checkout with Windows line endings is the same code.
    return hash_json(file.read_text(encoding="utf-8"))
