"""FHIR R4, as Bulk NDJSON or bundles. Each resource type becomes a table: a study's `sheet` names it."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...schemas.errors import UserError
from ..database import Database
from .files import InputFile
from .grid import Block
from .header import Header, Row
from .limits import BUNDLE_CHARACTERS
from .spool import Spool
from .text import read_lines, read_pieces

JSON_SUFFIX = re.compile(r"\.(ndjson|jsonl|json)(\.gz)?$", re.IGNORECASE)
COLUMNS = (
    "id patient encounter part_of time end status relation category code display medication "
    "value low high range interpretation gender birth death"
)

_TEXT = "VARCHAR"
_LINK = {"reference": _TEXT, "display": _TEXT, "identifier": {"value": _TEXT}}
_CONCEPT = {"text": _TEXT, "coding": [{"system": _TEXT, "code": _TEXT, "display": _TEXT}]}
_NAMED = {"id": _TEXT, "code": _CONCEPT, "identifier": [{"system": _TEXT, "value": _TEXT}]}
_QUANTITY = {"value": _TEXT, "comparator": _TEXT}
_TIMES = "recordedDate authoredOn effectiveDateTime effectiveInstant performedDateTime onsetDateTime issued"
# All that is ever taken from a resource. Names, addresses and narratives are not among it.
SHAPE = {
    **_NAMED,
    **dict.fromkeys(["resourceType", "status", "gender", "birthDate", "deceasedDateTime"], _TEXT),
    **dict.fromkeys([*_TIMES.split(), "valueInteger", "valueString", "valueBoolean"], _TEXT),
    **dict.fromkeys(["subject", "encounter", "context", "partOf", "medicationReference"], _LINK),
    **dict.fromkeys(["verificationStatus", "medicationCodeableConcept", "valueCodeableConcept"], _CONCEPT),
    **{name: {"start": _TEXT} for name in ("effectivePeriod", "performedPeriod", "onsetPeriod")},
    "period": {"start": _TEXT, "end": _TEXT},
    "doNotPerform": "BOOLEAN",
    "category": [_CONCEPT],
    "interpretation": [_CONCEPT],
    "contained": [_NAMED],
    "diagnosis": [{"condition": _LINK}],
    "ingredient": [{"itemCodeableConcept": _CONCEPT, "itemReference": _LINK}],
    "valueQuantity": _QUANTITY,
    "referenceRange": [{"low": _QUANTITY, "high": _QUANTITY, "text": _TEXT}],
}

# A study reads the same files once for each resource type, and they are flattened only the first time.
_flattened: WeakKeyDictionary[Database, Sequence[InputFile]] = WeakKeyDictionary()


def is_fhir(files: Sequence[InputFile]) -> bool:
    return bool(files) and all(JSON_SUFFIX.search(file.name) for file in files)


def open_resources(
    db: Database, files: Sequence[InputFile], kind: str | None, encoding: str | None
) -> Iterator[tuple[InputFile, "Resources"]]:
    """The resources of one type, file by file. An export may well have none of them."""
    if kind is None:
        raise UserError(f"{files[0].name} is JSON, not a table. If it is FHIR, use --study fhir.")
    if _flattened.get(db) != files:
        _flatten(db, files, encoding)
        _flattened[db] = files
    cells = ", ".join(f'nullif("{name}", \'\') AS "{name}"' for name in COLUMNS.split())
    query = f"""SELECT {cells}, part, row, malformed, named FROM fhir_resources
        WHERE lower(type) = lower($kind) ORDER BY part, row"""
    batches = db.connection.sql(query, params={"kind": kind}).to_arrow_reader(100_000)
    part = None
    for part, own in groupby(_by_part(batches), key=lambda batch: batch["part"][0].as_py()):
        yield files[part], Resources(kind, own)
    if part is None:
        yield files[0], Resources(kind, ())


def _by_part(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        _, starts, lengths = np.unique(batch["part"], return_index=True, return_counts=True)
        yield from map(batch.slice, starts, lengths)


class Resources:
    head: Sequence[Row] = (COLUMNS.split(),)

    def __init__(self, kind: str, batches: Iterable[pa.RecordBatch]) -> None:
        self.sheet: str | None = kind
        self.batches = batches

    def body(self, header: Header) -> Iterator[Block]:
        for batch in self.batches:
            broken = batch.select(["row", "named"]).filter(batch["malformed"]).to_pylist()
            yield Block(
                batch["row"].to_numpy(),
                dict(enumerate(batch.columns[: len(header.names)])),
                {line["row"]: list(filter(None, line["named"])) for line in broken},
            )


def _flatten(db: Database, files: Sequence[InputFile], encoding: str | None) -> None:
    schema = pa.schema([("part", pa.int32()), ("row", pa.int64()), ("line", pa.string())])
    with Spool(db, "fhir_lines", schema) as lines:
        for part, file in enumerate(files):
            for block in _resource_lines(file, encoding):
                lines.add({name: block[name].combine_chunks() for name in ("row", "line")}, part)
    db.run("SET VARIABLE fhir_shape = $shape", shape=json.dumps(SHAPE))
    db.run(Path(__file__).with_suffix(".sql").read_text(encoding="utf-8"))
    if not db.count("SELECT count(type) FROM fhir_resources"):
        raise UserError(f"{files[0].name} holds no FHIR resources. Point --input at a FHIR R4 export.")


def _resource_lines(file: InputFile, encoding: str | None) -> Iterator[pa.Table]:
    """A resource's row is its line in NDJSON, and its place among the entries in a bundle."""
    is_one_to_a_line = not file.name.casefold().removesuffix(".gz").endswith(".json")
    if is_one_to_a_line and not re.search(rb'"resourceType"\s*:\s*"Bundle"', file.start(1000)):
        for block in read_lines(file, encoding):
            yield block.filter(pc.match_substring_regex(block["line"], r"\S"))
    elif resources := [line for document in _documents(file, encoding) for line in _entries(document)]:
        yield pa.table({"row": range(1, len(resources) + 1), "line": resources})


def _documents(file: InputFile, encoding: str | None) -> Iterator[Any]:
    pieces, length = [], 0
    for piece in read_pieces(file, encoding, BUNDLE_CHARACTERS):
        if (length := length + len(piece)) > BUNDLE_CHARACTERS:
            raise UserError(
                f"{file.name} is over {BUNDLE_CHARACTERS:,} characters, the limit. Export NDJSON."
            )
        pieces.append(piece)
    text, end = "".join(pieces), 0
    while start := re.compile(r"\S").search(text, end):
        try:
            document, end = json.JSONDecoder().raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            where = f", line {error.lineno:,}" if isinstance(error, json.JSONDecodeError) else ""
            raise UserError(f"{file.name}{where}: not valid JSON. Copy or export it again.") from None
        yield from document if isinstance(document, list) else [document]


def _entries(document: Any) -> Iterator[str]:
    """A bundle's resources, with each link to an entry's `fullUrl` made a link to its id."""
    if not isinstance(document, dict):
        return
    if document.get("resourceType") != "Bundle":
        yield json.dumps(document)
        return
    listed = document["entry"] if isinstance(document.get("entry"), list) else []
    entries = [
        entry for entry in listed if isinstance(entry, dict) and isinstance(entry.get("resource"), dict)
    ]
    ids = {
        json.dumps(url): json.dumps(entry["resource"].setdefault("id", re.split("[/:]", url)[-1]))
        for entry in entries
        if isinstance(url := entry.get("fullUrl"), str)
    }
    for entry in entries:
        for line in _entries(entry["resource"]):
            yield re.sub(r'(?<="reference": )"[^"]*"', lambda link: ids.get(link[0], link[0]), line)
