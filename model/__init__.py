"""From a split folder to weights and ranks. Imports no DuckDB or Dagster."""
