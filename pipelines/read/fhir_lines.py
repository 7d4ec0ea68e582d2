"""The resources of an NDJSON file or a bundle, as one line of JSON each."""

import json
import re
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ...schemas.errors import UserError
from .files import InputFile
from .limits import BUNDLE_CHARACTERS
from .text import TextFile, read_lines

REFERENCE = re.compile(r'(?<="reference": )"[^"]*"')
TYPE_AND_ID = re.compile(r"([A-Z][A-Za-z]+)/([^/?]+)(?:/_history/.*)?$")


def resource_lines(file: InputFile, encoding: str | None) -> Iterator[pa.Table]:
    """A resource's row is its line in NDJSON, and its place among the entries in a bundle."""
    is_one_to_a_line = not file.name.casefold().removesuffix(".gz").endswith(".json")
    if is_one_to_a_line and not re.search(rb'"resourceType"\s*:\s*"Bundle"', file.start(1000)):
        for block in read_lines(file, encoding):
            yield block.filter(pc.match_substring_regex(block["line"], r"\S"))
    elif resources := [line for document in _documents(file, encoding) for line in _entries(document)]:
        yield pa.table({"row": range(1, len(resources) + 1), "line": resources})


def _documents(file: InputFile, encoding: str | None) -> Iterator[Any]:
    pieces, length = [], 0
    for piece in TextFile(file, encoding).pieces(BUNDLE_CHARACTERS):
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
    """A bundle's resources and deletions, with each link to a `fullUrl` made one to a type and id."""
    if not isinstance(document, dict):
        return
    if document.get("resourceType") != "Bundle":
        yield json.dumps(document)
        return
    listed = document["entry"] if isinstance(document.get("entry"), list) else []
    entries = [(entry.get("fullUrl"), _resource(entry)) for entry in listed if isinstance(entry, dict)]
    addresses = {
        json.dumps(url): json.dumps(_address(resource, url))
        for url, resource in entries
        if resource and isinstance(url, str)
    }
    for _, resource in entries:
        for line in _entries(resource):
            yield REFERENCE.sub(lambda link: addresses.get(link[0], link[0]), line)


def _resource(entry: dict[str, Any]) -> dict[str, Any] | None:
    """An entry's resource or, for a deletion, a resource that says only that."""
    match entry:
        case {"request": {"method": "DELETE", "url": str(url)}} if found := TYPE_AND_ID.search(url):
            return {"resourceType": found[1], "id": found[2], "deleted": True}
        case {"resource": {"resourceType": "Patient"} as patient, "fullUrl": str(url)}:
            return {**patient, "fullUrl": url}
        case {"resource": dict(resource)}:
            return resource
    return None


def _address(resource: dict[str, Any], url: str) -> str:
    """A resource's `Type/id`. One without an id is given the last part of its `fullUrl`."""
    return f"{resource.get('resourceType')}/{resource.setdefault('id', re.split('[/:]', url)[-1])}"
