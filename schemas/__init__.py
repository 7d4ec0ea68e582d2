"""What the data must look like. Imports no DuckDB, torch or Dagster."""

__version__ = "0.5.1"
