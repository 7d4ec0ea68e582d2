"""Runs' learning curves as markdown with inline images, for the Dagster UI."""

import base64
from collections import defaultdict
from pathlib import Path

from ...schemas.tables.runs import CURVE, RunCard
from ...schemas.tables.splits import cohort_title
from . import figures


def learning_curves(runs: list[Path]) -> str:
    """A figure of the loss and one of the validation MRR for each cohort. Empty if no run had epochs."""
    series: dict[tuple[str, str], list[figures.Line]] = defaultdict(list)
    for run in runs:
        key, curve = RunCard.read(run).key, CURVE.read(run).to_pylist()
        for column, title in {"valid_mrr": "Validation MRR", "loss": "Training loss"}.items():
            if points := {epoch["epoch"]: epoch[column] for epoch in curve if epoch[column] is not None}:
                label = "/".join(Path(key.path).parts[-2:])
                series[key.cohort, title].append(figures.Line(label, list(points), list(points.values())))
    images = []
    for (cohort, title), lines in series.items():
        caption = f"{title}, {cohort_title(cohort)}"
        svg = figures.lines("curve", caption, lines, "Epoch", caption).svg
        images.append(f"![{caption}](data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()})")
    return " ".join(images)
