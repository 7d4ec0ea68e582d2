"""Expert review: a sample of facts goes out in a workbook, and comes back with verdicts."""
