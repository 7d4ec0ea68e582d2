"""A text file, decoded, in pieces of whole lines."""

import codecs
import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...schemas.encoding import detect_encoding
from ...schemas.errors import UserError
from ...schemas.messages import lazy_gettext
from .files import InputFile
from .limits import ROW_CHARACTERS

PIECE_BYTES = 1 << 20
TELLING_BYTES = 8 << 20
"""So much text, from the first letter that is not ASCII, tells the encoding."""


@dataclass
class TextFile:
    file: InputFile
    encoding: str | None
    """The study's, or else the one that was detected, which a second reading then uses."""

    def pieces(self, longest_line: int = ROW_CHARACTERS) -> Iterator[str]:
        """The file's text in pieces of whole lines, each of which ends in a plain line feed."""
        open_line: list[str] = []
        for text in self._decoded():
            # Files joined end to end keep their byte order marks; fixed-width exports pad with NUL.
            if "\ufeff" in text or "\0" in text:
                text = text.replace("\ufeff", "").replace("\0", "")
            if end := text.rfind("\n") + 1:
                yield "".join([*open_line, text[:end]])
                open_line = []
            open_line.append(text[end:])
            if sum(map(len, open_line)) > longest_line:
                raise UserError(
                    f"{self.file.name} has a row of over {longest_line:,} characters, the limit. "
                    "Check that this is the right file."
                )
        if any(open_line):
            yield "".join([*open_line, "\n"])

    def _decoded(self) -> Iterator[str]:
        try:
            yield from self._decode("strict")
        except UnicodeError:
            raise UserError(
                lazy_gettext(
                    "{file} is not {encoding} text throughout: line {line} is the first that fails. It may "
                    "be damaged, or joined from files of two encodings. Save it as UTF-8, or name its "
                    "encoding under 'encoding' in the study.",
                    file=self.file.name,
                    encoding=self.encoding,
                    line=self._first_undecodable_line(),
                )
            ) from None
        except LookupError:
            raise UserError(
                lazy_gettext(
                    "'encoding': '{encoding}' is unknown. Try utf-8, gb18030 or cp1252.",
                    encoding=self.encoding,
                )
            ) from None

    def _decode(self, errors: str) -> Iterator[str]:
        """The file's text. ASCII says nothing of an encoding, so that is told from the first other letter."""
        line_ends, decoder = io.IncrementalNewlineDecoder(None, translate=True), None
        with self.file.open() as stream:
            while data := stream.read(PIECE_BYTES):
                if not decoder and (self.encoding or not data.isascii()):
                    if not self.encoding:
                        # To a line's end, since half a letter would mislead.
                        data += stream.read(TELLING_BYTES) + stream.readline(ROW_CHARACTERS)
                        self.encoding = detect_encoding(data)
                    decoder = codecs.getincrementaldecoder(self.encoding)(errors)
                yield line_ends.decode(decoder.decode(data) if decoder else data.decode("ascii"))
            yield line_ends.decode(decoder.decode(b"", final=True) if decoder else "", final=True)

    def _first_undecodable_line(self) -> int:
        line = 1
        with suppress(UnicodeError):  # UTF-16 without its mark fails at once, even so.
            for text in self._decode("replace"):
                before, replaced, _ = text.partition("\ufffd")
                line += before.count("\n")
                if replaced:
                    break
        return line


def split_lines(data: bytes) -> pa.Array:
    """Each line with its end, without a copy."""
    ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n")) + 1
    offsets = pa.py_buffer(np.concatenate([[0], ends]).astype(np.int32))
    return pa.StringArray.from_buffers(len(ends), offsets, pa.py_buffer(data))


def read_lines(file: InputFile, encoding: str | None) -> Iterator[pa.Table]:
    """The file's lines with their numbers, as tables of `row` and `line`."""
    done = 0
    for text in TextFile(file, encoding).pieces():
        lines = pc.ascii_rtrim(split_lines(text.encode()), "\n")
        yield pa.table({"row": np.arange(len(lines)) + done + 1, "line": lines})
        done += len(lines)
