"""The application: Dagster definitions, the command line and the Python API."""
