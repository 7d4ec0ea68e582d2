"""Figures as SVG. Their text stays text, so the reader's own fonts draw it, in any script."""

import html
import io
import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from itertools import accumulate, cycle
from pathlib import Path
from typing import TYPE_CHECKING, Any
from unicodedata import east_asian_width

from .. import formats
from .escapes import one_line
from .page import render
from .tables import ReportTable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

INK, GREY = "#1f2933", "#7b8794"
COLOURS = ("#1d6fa5", "#d1600f", "#17876b", "#a8488f", "#b58900", "#5aa9d6", "#6a51a3", "#8c564b")
WIDTH, HEIGHT = 4.8, 3.0
"""A figure's size in inches: half a page wide, and still legible on a phone."""
LONGEST_LABEL = 32
_MARKERS = "osD^vPX"
_MOST_MARKERS = 15
_STYLE: dict[str, Any] = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e4e7eb",
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    "lines.linewidth": 1.5,
    "lines.markersize": 4,
}


@dataclass(frozen=True)
class Figure:
    """A drawing with its caption. In a template, `{{ figure }}` draws it."""

    name: str
    """Its file name without a suffix, and its anchor on the page. Ours, never a user's text."""
    caption: str
    svg: str
    data: ReportTable | None = None
    """What is drawn, where no table on the page has it. It is saved as CSV."""

    def __html__(self) -> str:
        return render("figure.html", figure=self)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        titled = self.svg.replace(">", f">\n <title>{html.escape(one_line(self.caption))}</title>", 1)
        (folder / f"{self.name}.svg").write_bytes(titled.encode("utf-8"))


@dataclass(frozen=True)
class Line:
    label: str
    x: Sequence[float]
    y: Sequence[float]
    band: tuple[Sequence[float], Sequence[float]] | None = None
    """The lower and upper edge of a shaded area."""
    colour: str | None = None
    dashed: bool = False
    """Whether it is a line to compare with, which has no markers."""


def load_matplotlib() -> None:
    """Import all that `plot` needs, which takes longer than drawing a page's figures."""
    for module in ("figure", "style", "backends.backend_svg"):
        import_module(f"matplotlib.{module}")


def plot(name: str, caption: str, draw: "Callable[[Axes], None]", height: float = HEIGHT) -> Figure:
    """Make a figure of what `draw` puts on the axes, in the house style, and as the same bytes each time."""
    import matplotlib.figure
    import matplotlib.style

    svg = io.StringIO()
    with matplotlib.style.context(["default", _STYLE, {"svg.hashsalt": name}]), warnings.catch_warnings():
        # Our font only measures the text, and its warning would spell a user's word out in the log.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        figure = matplotlib.figure.Figure(figsize=(WIDTH, height), layout="constrained")
        draw(figure.add_subplot())
        figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    drawing = svg.getvalue()
    # Every figure numbers its groups alike, and a page may hold an id only once.
    return Figure(name, caption, re.sub(r'<g id="[^"]*"', "<g", drawing[drawing.index("<svg") :]))


def label(text: str) -> str:
    """A user's text, cut to what an axis or a legend has room for. A Chinese character counts double."""
    text = one_line(text)
    widths = accumulate(2 if east_asian_width(letter) in "WF" else 1 for letter in text)
    room = sum(width <= LONGEST_LABEL for width in widths)
    return text if room == len(text) else text[: room - 1] + "…"


def bars(
    name: str,
    caption: str,
    values: Sequence[tuple[str, float]],
    x_label: str,
    written: Callable[[Any], str] = formats.count,
) -> Figure:
    """A horizontal bar per (label, value), from the top down, each with its value `written` beside it."""

    def draw(axes: "Axes") -> None:
        places = range(len(values))
        drawn = axes.barh(places, [value for _, value in values], height=0.68, color=COLOURS[0])
        axes.bar_label(drawn, [written(value) for _, value in values], padding=3)
        axes.set_yticks(places, [label(text) for text, _ in values])
        axes.set(xlabel=x_label, xticks=[], ylim=(max(len(values), 1) - 0.4, -0.6))
        axes.margins(x=0.18)
        axes.tick_params(length=0)
        axes.spines["bottom"].set_visible(False)

    return plot(name, caption, draw, height=0.55 + 0.24 * len(values))


def lines(name: str, caption: str, series: Sequence[Line], x_label: str, y_label: str, **axis: Any) -> Figure:
    """Draw lines on one pair of axes. `axis` goes to matplotlib's `Axes.set`, as `ylim=(0, 1)` does."""

    def draw(axes: "Axes") -> None:
        from matplotlib.ticker import MaxNLocator

        handles = [
            _draw_line(axes, line, colour, marker)
            for line, colour, marker in zip(series, cycle(COLOURS), cycle(_MARKERS))
        ]
        if all(float(x).is_integer() for line in series for x in line.x if not line.dashed):
            axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
        axes.set(xlabel=x_label, ylabel=y_label, **axis)
        axes.grid(axis="y")
        axes.minorticks_off()
        for side in (axes.xaxis, axes.yaxis):
            if side.get_scale() == "log":  # Its own labels are formulas, which are switched off.
                side.set_major_formatter("{x:,g}")
        if labels:
            axes.figure.legend(handles, labels, loc="outside lower center", ncols=columns, columnspacing=1.2)

    labels = [label(line.label) for line in series if any(line.label for line in series)]
    columns = max(1, min(4, 62 // (8 + max(map(len, labels), default=0))))
    return plot(name, caption, draw, height=HEIGHT + 0.19 * -(-len(labels) // columns))


def _draw_line(axes: "Axes", line: Line, colour: str, marker: str) -> Any:
    colour = line.colour or colour
    if line.band:
        axes.fill_between(line.x, *line.band, color=colour, alpha=0.13, linewidth=0)
    marked = not line.dashed and len(line.x) <= _MOST_MARKERS
    style = "--" if line.dashed else "-"
    return axes.plot(line.x, line.y, color=colour, linestyle=style, marker=marker if marked else "")[0]
