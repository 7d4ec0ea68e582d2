"""Which encoding a user's text file was saved in."""

import codecs
import io
import re
from collections.abc import Iterator

import chardet

# Left to choose freely, detectors garble a GBK file that has few Chinese rows.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "gb18030", "cp1252"]
ENOUGH_BYTES = 20_000
_BLOCK_BYTES = 1 << 19
# The second byte of a GB18030 letter may be a digit or a bar, but is never below "0".
_SIGNS_AS_SPACES = bytes(32 if byte < ord("0") or byte in b";<>" else byte for byte in range(256))
_DIGITS_AND_BARS = re.compile(rb"(?<![\x80-\xff])[\d|]+")


def detect_encoding(text: bytes) -> str:
    """A codec's name, for a whole file or whole lines of one. Decode strictly."""
    if text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        # The detector trusts a mark only if the rest decodes, which UTF-16 cut at single bytes does not.
        return "utf-16"
    words = _distinct_words(text)
    return (
        chardet.detect(words, max_bytes=len(words) or 1, include_encodings=ENCODINGS)["encoding"] or "utf-8"
    )


def _distinct_words(text: bytes) -> bytes:
    """The words that are not ASCII, each once: 男 and 女 on every line would mislead the detector."""
    words: dict[bytes, None] = {}
    size = 0
    for run in _runs(text):
        for word in () if run.isascii() else _DIGITS_AND_BARS.split(run):
            if not word.isascii() and word not in words:
                words[word] = None
                size += len(word)
        if size > ENOUGH_BYTES:
            break
    return b" ".join(words)


def _runs(text: bytes) -> Iterator[bytes]:
    """What stands between spaces and signs, a block of lines at a time: the first is mostly enough."""
    stream = io.BytesIO(text)
    while block := stream.read(_BLOCK_BYTES) + stream.readline():
        yield from dict.fromkeys(block.translate(_SIGNS_AS_SPACES).split())
