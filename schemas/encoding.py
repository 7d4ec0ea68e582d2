"""Which encoding a user's text file was saved in."""

import chardet

HEAD_BYTES = 200_000
# Left to choose freely, detectors garble a GBK file that has few Chinese rows.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "gb18030", "cp1252"]


def detect_encoding(head: bytes) -> str:
    """The name of a Python codec for a file that starts with `head`. Decode strictly with it."""
    return chardet.detect(head[:HEAD_BYTES], include_encodings=ENCODINGS)["encoding"] or "utf-8"
