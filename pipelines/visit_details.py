"""What a model is told of each of a graph's visits, beside its facts."""

from pathlib import Path

from ..schemas.tables.graph import PATIENTS, SEX, SEX_SO_FAR, VISITS
from .database import Database


def open_visits(db: Database, graph: Path) -> None:
    """Open `visits` and `patients`, and make the view `visit_details`, with the sex known at each visit."""
    db.open(graph, VISITS, PATIENTS)
    # The graph of an earlier version has only the patient's.
    sex = SEX_SO_FAR if SEX_SO_FAR.name in db.connection.view("visits").columns else SEX
    db.run(
        f"""CREATE VIEW visit_details AS
        SELECT subject_id, visit_index, day, days_since_previous, age, {sex.name} AS sex
        FROM visits JOIN patients USING (subject_id)"""
    )
