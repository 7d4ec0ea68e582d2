"""One table, written for a page, for Dagster, for a spreadsheet or for a paper."""

import csv
import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, Self

from ...schemas.language import gettext, pgettext
from ...schemas.messages import paragraph
from .. import formats
from .escapes import latex_text, markdown_text, spreadsheet_text
from .page import render

MOST_COLUMNS_ON_A_PHONE = 4
MARK = "†"

Tone = Literal["plain", "best", "muted", "good", "warn", "bad"]


@dataclass(frozen=True)
class Cell:
    text: str
    value: float | None = None
    """The number behind the text. It is what a CSV holds, and it aligns the column to the right."""
    tone: Tone = "plain"
    """How the text is set: `best` is bold; `good`, `warn` and `bad` are coloured labels."""
    spread: Mapping[str, "Cell"] = field(default_factory=dict)
    """Its `SD`, or its `low` and `high`. They follow in brackets, and in a CSV have columns of their own."""

    @classmethod
    def of(cls, content: "Content") -> "Cell":
        if isinstance(content, Cell):
            return content
        if content is None:
            return cls(formats.MISSING, tone="muted")
        return cls(content) if isinstance(content, str) else cls(formats.count(content), content)

    @classmethod
    def share(cls, part: float, total: float = 1) -> Self:
        return cls(formats.share(part, total), 100 * part / total if total else math.nan)

    @classmethod
    def number(cls, value: float, decimals: int = 1) -> Self:
        return cls(formats.MISSING if math.isnan(value) else f"{value:,.{decimals}f}", value)

    @property
    def spread_text(self) -> str:
        return pgettext("between the ends of an interval", " to ").join(
            part.text for part in self.spread.values()
        )

    def __str__(self) -> str:
        return f"{self.text} ({self.spread_text})" if self.spread else self.text


Content = Cell | str | int | None


@dataclass(frozen=True)
class ReportTable:
    """A table with its caption and note. In a template, `{{ table }}` draws it."""

    name: str
    """Its file name without a suffix, and its anchor on the page. Ours, never a user's text."""
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Content]]
    note: str = ""
    stacked: bool = False
    """Whether a page puts each spread below its number, which saves width."""
    footnotes: Mapping[str, str] = field(default_factory=dict)
    """A sentence for some of the rows' first cells, or of the headings. A CSV has it in a column.

    An empty one leaves only the mark, for a page that explains it elsewhere.
    """

    @classmethod
    def of_columns(
        cls,
        name: str,
        caption: str,
        columns: Mapping[str, Sequence[Content]],
        note: str = "",
        *,
        stacked: bool = False,
    ) -> Self:
        return cls(name, caption, list(columns), list(zip(*columns.values(), strict=True)), note, stacked)

    @property
    def cells(self) -> list[list[Cell]]:
        return [[Cell.of(content) for content in row] for row in self.rows]

    @property
    def numeric(self) -> list[bool]:
        cells = self.cells
        return [any(row[place].value is not None for row in cells) for place in range(len(self.header))]

    @property
    def is_wide(self) -> bool:
        """Whether a phone has no room for its columns. A spread takes about as much as a column."""
        has_spread = any(cell.spread for row in self.cells for cell in row)
        return len(self.header) + has_spread > MOST_COLUMNS_ON_A_PHONE

    def _with_marks(self, gap: str = " ") -> Self:
        """The table with a mark on whatever has a footnote, and the footnotes at the start of its note."""
        if not self.footnotes:
            return self

        def mark(text: str) -> str:
            return text + gap + MARK if text in self.footnotes else text

        return replace(
            self,
            header=[mark(title) for title in self.header],
            rows=[[replace(first, text=mark(first.text)), *rest] for first, *rest in self.cells],
            note=paragraph(self._footnote, self.note),
            footnotes={},
        )

    @property
    def _footnote(self) -> str:
        sentences = paragraph(*dict.fromkeys(self.footnotes.values()))
        return f"{MARK} {sentences}" if sentences else ""

    def __html__(self) -> str:
        return render("table.html", table=self._with_marks("\N{NO-BREAK SPACE}"))

    def markdown(self) -> str:
        if self.footnotes:
            return f"{self._with_marks().markdown()}\n{markdown_text(self._footnote)}\n"

        def text(cell: Cell) -> str:
            return f"**{markdown_text(str(cell))}**" if cell.tone == "best" else markdown_text(str(cell))

        rows = [
            [markdown_text(title) for title in self.header],
            ["---:" if numeric else "---" for numeric in self.numeric],
            *([text(cell) for cell in row] for row in self.cells),
        ]
        grid = "\n".join(f"| {' | '.join(row)} |" for row in rows)
        return f"{markdown_text(self.caption)}\n\n{grid}\n"

    def latex(self) -> str:
        if self.footnotes:
            return self._with_marks().latex()

        def text(cell: Cell) -> str:
            return rf"\textbf{{{latex_text(str(cell))}}}" if cell.tone == "best" else latex_text(str(cell))

        lines = [
            r"\begin{table}",
            r"\centering\small",
            rf"\caption{{{latex_text(paragraph(self.caption, self.note))}}}",
            rf"\label{{tab:{self.name}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{''.join('r' if numeric else 'l' for numeric in self.numeric)}}}",
            r"\toprule",
            " & ".join(map(latex_text, self.header)) + r" \\",
            r"\midrule",
            *(" & ".join(map(text, row)) + r" \\" for row in self.cells),
            r"\bottomrule",
            r"\end{tabular}}",
            r"\end{table}",
        ]
        table = "\n".join(lines)
        font = "" if table.isascii() else ", and XeLaTeX with a font that has its characters"
        return f"% Needs \\usepackage{{booktabs,graphicx}}{font}\n{table}\n"

    def csv(self, **about: str) -> str:
        """The table as CSV. In place of a caption, each of `about` is a column that is alike in every row."""
        cells = self.cells
        spreads = {
            "SD": gettext("SD"),
            "low": pgettext("end of an interval", "low"),
            "high": pgettext("end of an interval", "high"),
        }
        columns: list[list[str | float]] = []
        for place, title in enumerate(self.header):
            column = [row[place] for row in cells]
            columns.append([spreadsheet_text(title), *map(_csv_field, column)])
            for part in dict.fromkeys(part for cell in column for part in cell.spread):
                fields = (_csv_field(cell.spread.get(part)) for cell in column)
                columns.append([spreadsheet_text(f"{title} {spreads[part]}"), *fields])
        if self.footnotes:
            on_columns = dict.fromkeys(self.footnotes.get(title, "") for title in self.header)
            notes = (paragraph(*on_columns, self.footnotes.get(first.text, "")) for first, *_ in cells)
            columns.append([pgettext("in a table", "Note"), *map(spreadsheet_text, notes)])
        columns += [[title, *[spreadsheet_text(text)] * len(cells)] for title, text in about.items()]
        text = io.StringIO()
        # With every text quoted, a spreadsheet that splits at semicolons cannot cut a formula out of one.
        csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(zip(*columns, strict=True))
        return text.getvalue()

    def save(self, folder: Path, **about: str) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        # Excel needs the byte order mark to show Chinese.
        (folder / f"{self.name}.csv").write_bytes(self.csv(**about).encode("utf-8-sig"))
        (folder / f"{self.name}.tex").write_bytes(self.latex().encode("utf-8"))


def _csv_field(cell: Cell | None) -> str | float:
    if cell is None or cell.text == formats.MISSING:
        return ""
    if cell.value is None:
        return spreadsheet_text(cell.text)
    return cell.value if isinstance(cell.value, int) else float(f"{cell.value:.6g}")
