"""Work that needs both `pipelines` and `model`. Imports no Dagster."""
