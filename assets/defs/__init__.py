"""The stages as Dagster definitions. Nothing outside this folder and `definitions.py` imports Dagster."""
