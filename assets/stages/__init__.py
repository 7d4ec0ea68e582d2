"""The pipeline: `declared.py` lists every stage, and `runner.py` runs one."""
