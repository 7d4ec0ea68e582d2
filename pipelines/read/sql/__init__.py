"""A SQL database's tables, read in one snapshot into private copies, which the readers take as files."""
