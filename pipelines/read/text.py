"""A text file, decoded, in pieces of whole lines."""

import io
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...schemas.encoding import HEAD_BYTES, detect_encoding
from ...schemas.errors import UserError
from .files import InputFile
from .limits import ROW_CHARACTERS

PIECE_CHARACTERS = 1 << 20


def read_pieces(file: InputFile, encoding: str | None, longest_line: int = ROW_CHARACTERS) -> Iterator[str]:
    """Every line ends in a plain line feed."""
    encoding = encoding or detect_encoding(file.start(HEAD_BYTES))
    try:
        with file.open() as raw, io.TextIOWrapper(raw, encoding) as stream:
            while text := stream.read(PIECE_CHARACTERS):
                if len(rest := stream.readline(longest_line)) == longest_line:
                    raise UserError(
                        f"{file.name} has a row of over {longest_line:,} characters, the limit. "
                        "Check that this is the right file."
                    )
                # Files that were joined end to end keep their byte order marks; fixed-width exports pad with NUL.
                text = (text + rest).replace("\ufeff", "").replace("\0", "")
                yield text if text.endswith("\n") else text + "\n"
    except UnicodeError:
        raise UserError(
            f"{file.name} is not {encoding} text throughout. Save it as UTF-8, "
            "or name its encoding in the study, as in 'encoding: gb18030'."
        ) from None
    except LookupError:
        raise UserError(
            f"'encoding': '{encoding}' is unknown. Try utf-8, gb18030, utf-16 or cp1252."
        ) from None


def split_lines(data: bytes) -> pa.Array:
    """Each line with its end, without a copy."""
    ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n")) + 1
    offsets = pa.py_buffer(np.concatenate([[0], ends]).astype(np.int32))
    return pa.StringArray.from_buffers(len(ends), offsets, pa.py_buffer(data))


def read_lines(file: InputFile, encoding: str | None) -> Iterator[pa.Table]:
    """Tables of `row` and `line`."""
    done = 0
    for text in read_pieces(file, encoding):
        lines = pc.ascii_rtrim(split_lines(text.encode()), "\n")
        yield pa.table({"row": np.arange(len(lines)) + done + 1, "line": lines})
        done += len(lines)
