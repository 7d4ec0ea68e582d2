"""From records to graph, splits, audit and reports. Imports no torch or Dagster."""
