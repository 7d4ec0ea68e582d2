"""What the data must look like. Imports no DuckDB, torch or Dagster."""
