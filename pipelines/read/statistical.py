"""SAS, SPSS and Stata files, with each cell as the text that its owner would read."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from ...schemas.encoding import detect_encoding
from ...schemas.errors import UserError
from .files import damaged
from .grid import Block
from .header import Header, Row
from .sheet import LARGEST_EXACT_SINGLE, as_rounded, as_text

BLOCK_ROWS = 500_000
TELLING_ROWS = 10_000
XPORT_RECORD_BYTES = 80

Program = Literal["dta", "old_dta", "sav", "sas7bdat", "xport"]
"""A format, by pyreadstat's name for it. Stata's is old up to version 13."""


class StatisticalTable:
    sheet: str | None = None

    def __init__(self, path: Path, name: str, program: Program, encoding: str | None) -> None:
        # It brings pandas with it, which no other format needs.
        import pyreadstat

        self.path, self.name, self.encoding = path, name, encoding
        self.reader = getattr(pyreadstat, f"read_{program.removeprefix('old_')}")
        self.failures = (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError)
        # A transport file does not say how many rows it has, so only its size shows a cut.
        if program == "xport" and path.stat().st_size % XPORT_RECORD_BYTES:
            raise damaged(name)
        if not encoding and program in ("xport", "old_dta"):
            self.encoding = self._undeclared_encoding()
        _, self.about = self._read(metadataonly=True)
        self.head: Sequence[Row] = [self.about.column_names]

    def body(self, header: Header) -> Iterator[Block]:
        names = {places[0]: header.names[places[0]] for places in header.places.values()}
        done, length = 0, BLOCK_ROWS
        while length == BLOCK_ROWS and done != self.about.number_rows:
            cells, _ = self._read(usecols=list(names.values()), row_offset=done, row_limit=BLOCK_ROWS)
            length = len(next(iter(cells.values()), ()))
            columns = {place: self._texts(name, cells[name]) for place, name in names.items()}
            yield Block(np.arange(done, done + length) + 1, columns)
            done += length
        if done < (self.about.number_rows or 0):
            raise damaged(self.name)

    def _read(self, **options: Any) -> tuple[dict[str, list[Any]], Any]:
        with self._plain_failures():
            cells, about = self.reader(
                self.path, output_format="dict", **{"encoding": self.encoding} | options
            )
        return cells, about

    def _undeclared_encoding(self) -> str:
        """SAS transport files, and Stata's before version 14, do not say which encoding they have."""
        cells, about = self._read(encoding="iso-8859-1", row_limit=TELLING_ROWS)
        labels = [label for labels in about.value_labels.values() for label in labels.values()]
        words = [*cells, *labels, *(cell for column in cells.values() for cell in column)]
        return detect_encoding(" ".join(word for word in words if isinstance(word, str)).encode("iso-8859-1"))

    def _texts(self, name: str, cells: list[Any]) -> pa.Array:
        """A value that has a label is that label."""
        labels = self.about.variable_value_labels.get(name, {})
        is_single_precision = self.about.readstat_variable_types[name] == "float"

        def text(cell: Any) -> str | None:
            if cell is None or (isinstance(cell, float) and math.isnan(cell)):
                return None
            if is_single_precision and isinstance(cell, float):
                if abs(cell) >= LARGEST_EXACT_SINGLE:
                    return labels.get(cell) or as_rounded(cell)
                cell = float(str(np.float32(cell)))
            return labels.get(cell) or as_text(cell) or None

        texts = {cell: text(cell) for cell in set(cells)}
        return pa.array([texts[cell] for cell in cells], pa.string())

    @contextmanager
    def _plain_failures(self) -> Iterator[None]:
        try:
            yield
        except self.failures as error:
            if isinstance(error, UnicodeError) or "encoding" in str(error) or "character set" in str(error):
                raise UserError(
                    f"{self.name} is not in the encoding that it is read in. "
                    "Name the right one in the study, as in 'encoding: gb18030'."
                ) from None
            raise damaged(self.name) from None
