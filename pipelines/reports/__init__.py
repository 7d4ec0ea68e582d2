"""Pages that open offline, and the one kit of tables, figures and formats that they share."""
