"""Which encoding a user's text file was saved in."""

import chardet

HEAD_BYTES = 200_000
# Left to choose freely, detectors garble a GBK file that has few Chinese rows.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "gb18030", "cp1252"]


def detect_encoding(head: bytes) -> str:
    """A codec's name. Give a whole file, or whole lines that are not all ASCII, and decode strictly."""
    return chardet.detect(head, max_bytes=len(head) or 1, include_encodings=ENCODINGS)["encoding"] or "utf-8"
